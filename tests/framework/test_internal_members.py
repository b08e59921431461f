"""What a public class shares with the rest of Vitrail is of no concern to a game, and safe from it."""

import copy
import inspect
import pickle
import re

import pytest

import vitrail
from vitrail import Atlas, Mesh, RenderTexture, Shader, Sound, Texture
from vitrail.framework.checks import internal_members

MAKERS = [
    lambda: Mesh.cube().copy(),
    lambda: Texture([[7]]),
    lambda: RenderTexture((4, 4), format="hdr"),
    lambda: Atlas(Texture([[7]])),
    lambda: Shader("void surface(inout Surface s) {}"),
    lambda: Sound([0.5]),
]


@pytest.mark.parametrize("make", MAKERS)
def test_nothing_but_the_name_of_an_asset_can_be_assigned(make):
    asset = make()
    for name in (each for each in dir(asset) if each[0] != "_" and each != "name"):
        with pytest.raises(AttributeError, match=f"cannot be given a new '{name}'. It is read-only"):
            setattr(asset, name, None)


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_an_asset_can_be_copied(make, copier):
    asset = make()
    assert repr(copier(asset)._save_()) == repr(asset._save_())


def test_a_games_subclass_can_set_its_own_attributes():
    class Minimap(Texture):
        zoom: float

    minimap = Minimap([[7]])
    minimap.zoom, minimap.name = 2.0, "minimap"

    assert (minimap.zoom, minimap.name) == (2.0, "minimap")


def test_an_error_suggests_no_internal_name():
    with pytest.raises(AttributeError, match="positions") as caught:
        _ = Mesh.cube().geometri
    assert "geometry" not in str(caught.value)


def test_each_internal_name_is_a_member():
    classes = filter(inspect.isclass, (getattr(vitrail, name) for name in vitrail.__all__))
    for kind in classes:
        source = "".join(inspect.getsource(base) for base in kind.__mro__ if "_internal" in vars(base))
        for name in internal_members(kind):
            assert hasattr(kind, name) or re.search(rf"{name}: |self\.{name}\b", source), (
                f"{kind.__name__} has no {name}"
            )
