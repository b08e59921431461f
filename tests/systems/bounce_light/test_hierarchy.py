import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vitrail.systems.bounce_light.bvh import build_hierarchy
from vitrail.systems.bounce_light.grids import MAX_PROBES, Volume, plan_grids


def finished(work):
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value


@given(st.integers(1, 300), st.integers(1, 2), st.integers(0, 99), st.booleans())
def test_a_walk_finds_every_box_that_holds_a_point(count, leaf_size, seed, has_twins):
    random = np.random.default_rng(seed)
    low = random.integers(0, 2, (count, 3)) * 1.0 if has_twins else random.uniform(0, 4, (count, 3))
    high, point = low + (2 if has_twins else random.exponential(1, (count, 3))), random.uniform(0, 4, 3)

    nodes, order = finished(build_hierarchy(low, high, leaf_size))

    found, node = set(), 0
    while node >= 0:
        (*least, skip), (*most, link) = nodes[node]
        holds = (least <= point).all() and (point <= most).all()
        if holds and link < 0:
            found.update(order[-1 - int(link) :][:leaf_size])
        node = int(link if holds and link >= 0 else skip)
    assert sorted(order) == list(range(count))
    assert found >= set(np.flatnonzero(((low <= point) & (point <= high)).all(axis=1)))


sides = st.tuples(*[st.sampled_from([0, 0.01, 3, 20, 500, 1e5])] * 3).filter(any)


@given(st.lists(st.tuples(sides, st.sampled_from([None, 0.001, 0.5, 50])), min_size=1, max_size=8))
def test_any_volumes_are_covered_within_the_limit_of_probes(wanted):
    volumes = [
        Volume((n, 0, 0), (n + size[0], *size[1:]), spacing) for n, (size, spacing) in enumerate(wanted)
    ]

    grids = plan_grids(volumes)

    assert sum(each.count for each in grids) <= MAX_PROBES and len(grids) <= 8
    for volume in volumes:
        coarsest = [each for each in grids if each.volume is volume][-1]
        coarsest.follow(np.zeros(3))
        nodes = coarsest.positions()
        assert (nodes.min(axis=0) < volume.low).all() and (nodes.max(axis=0) > volume.high).all()


def test_a_grid_that_slides_one_cell_renews_one_layer_of_its_probes():
    grid = plan_grids([Volume((0, 0, 0), (400, 10, 400))])[0]
    grid.follow(np.array([200.0, 2, 200]))
    before = grid.positions()

    assert not grid.follow(np.array([200.3, 2, 200]))
    assert any(grid.follow(np.array([x, 2, 200])) for x in np.arange(200.3, 202, 0.1))

    assert grid.spacing == 1
    assert (np.abs(grid.positions() - before).max(axis=1) > 0.5).sum() == grid.shape[1] * grid.shape[2]
