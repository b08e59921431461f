import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vitrail import Neighbours, VitrailError


@given(
    st.integers(0, 80),
    st.sampled_from([2, 3]),
    st.sampled_from([0.3, 1, 2.5, 50]),
    st.sampled_from([0, 1e9]),
    st.integers(0, 99),
)
def test_every_query_agrees_with_trying_all_pairs(count, width, radius, stray, seed):
    random = np.random.default_rng(seed)
    points, places = random.integers(-8, 8, (count, width)) / 2, random.uniform(-7, 7, (20, width))
    points[:1] += stray
    among, around = (np.linalg.norm(each[:, None] - points, axis=2) for each in (points, places))

    grid = Neighbours(points, radius)

    assert (
        sorted(map(sorted, zip(*grid.pairs(), strict=True)))
        == np.argwhere(np.triu(among <= radius, 1)).tolist()
    )
    assert sorted(map(list, zip(*grid.near(places), strict=True))) == np.argwhere(around <= radius).tolist()
    for distances, found in zip(around, grid.nearest(places), strict=True):
        assert found == -1 if distances.min(initial=99) > radius else distances[found] == distances.min()


def test_bad_points_and_hopeless_crowds_are_refused():
    with pytest.raises(VitrailError, match="finite"):
        Neighbours([(0, np.nan)], 1)
    with pytest.raises(VitrailError, match="smaller radius"):
        Neighbours(np.zeros((20_000, 2)), 1).pairs()
