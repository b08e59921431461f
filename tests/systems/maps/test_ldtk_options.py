"""Worlds, depths, parallax, and the rest of what LDtk has besides tiles."""

import json

import pytest
from mapfiles import CYAN, YELLOW, ldtk
from scenes import BLACK, BLUE, GREEN, RED, at, flat_camera, picture

from vitrail import ArgumentError, MapObject, Sprite, TileLayer, Transform, VitrailWarning, raycast


def tiles(*numbers, **more):
    placed = [{"px": [4 * n, 0], "t": each} for n, each in enumerate(numbers)]
    usual = {"__identifier": "Art", "__cWid": 2, "__cHei": 1, "__gridSize": 4, "layerDefUid": 1}
    return usual | {"__tilesetDefUid": 7, "gridTiles": placed} | more


def level(name, *layers, x=0, **more):
    return {
        "identifier": name,
        "worldX": x,
        "worldY": 0,
        "pxWid": 8,
        "pxHei": 4,
        "layerInstances": layers,
    } | more


@pytest.fixture
def project(load):
    def loaded(*levels, kind=(), sheet=(), **more):
        tree = json.loads(ldtk()) | {"worldLayout": "Free", "levels": levels} | more
        tree["defs"]["layers"][0].update(kind)
        tree["defs"]["tilesets"][0].update(sheet)
        return load(json.dumps(tree), "a.ldtk")

    return loaded


def place(world, name, root=None):
    return world.get(world.find(name, root), Transform).world_position[:2]


def test_every_world_is_read_and_they_stand_apart(world, project):
    worlds = [
        {"identifier": "Land", "levels": [level("One", tiles(1))]},
        {"identifier": "Sky", "levels": [level("One", tiles(1), x=-8), level("Cloud", tiles(1))]},
    ]
    both = project(worlds=worlds)
    whole, sky = both.spawn(world), both.spawn(world, level="Sky")

    assert (both.worlds, both.levels, both.size) == (("Land", "Sky"), ("One", "One 2", "Cloud"), (22, 1))
    assert [place(world, name, whole) for name in both.levels] == [(0, 0), (18, 0), (20, 0)]
    assert [place(world, name, sky) for name in both.levels[1:]] == [(-2, 0), (0, 0)]
    assert len(world.children(sky)) == 2


def test_a_higher_level_covers_all_of_a_lower_one_and_does_not_block_it(offscreen_app, project):
    world, attic = offscreen_app.world, level("Attic", tiles(2, 2), x=4, worldDepth=1)
    house = project(attic, level("Hall", tiles(1, 1), tiles(1)), level("Shed", tiles(2), x=40, worldDepth=-1))
    root = house.spawn(world, solid="Art")
    flat_camera(world)

    def solid():
        return [raycast(world, (x, 5, 0), (0, -1, 0)) is not None for x in (0.5, 2.5, 10.5)]

    assert [at(picture(offscreen_app), x, -0.5) for x in (0.5, 1.5)] == [YELLOW, CYAN]
    assert solid() == [True, False, True] and house.properties("Attic") == {"depth": 1}
    world.despawn(root)
    house.spawn(world, solid="Art", depth=1)
    assert solid() == [False, True, False]
    with pytest.raises(ArgumentError, match=r"depth.*\[-1, 0, 1\]"):
        house.spawn(world, depth=2)


@pytest.mark.parametrize(("scaling", "left", "right"), [(True, 1.5, 2.5), (False, 1.5, 3.5)])
def test_a_far_layer_shrinks_unless_it_is_told_not_to(offscreen_app, project, scaling, left, right):
    kind = {"parallaxFactorX": 0.5, "parallaxScaling": scaling}
    project(level("One", tiles(1, 1, __pxTotalOffsetX=4)), kind=kind).spawn(offscreen_app.world)
    offscreen_app.world.get(flat_camera(offscreen_app.world), Transform).x = 2

    pixels = picture(offscreen_app)

    edges = left - 0.1, left + 0.1, right - 0.1, right + 0.1
    assert [at(pixels, x - 2, -0.25) for x in edges] == [BLACK, YELLOW, YELLOW, BLACK]


def test_built_in_icons_keep_their_numbers_and_get_one_warning(app, project):
    icons = {"relPath": None, "embedAtlas": "LdtkIcons"}
    with pytest.warns(VitrailWarning, match="'Art' are LDtk's built-in icons") as said:
        loaded = project(level("One", tiles(700)), level("Two", tiles(3), x=8), sheet=icons)
    loaded.spawn(app.world, solid="Art")
    flat_camera(app.world)
    app.step()

    assert len(said) == 1 and app.world.get(app.world.find("Art"), TileLayer)[0, 0] == 700
    assert raycast(app.world, (0.5, 5, 0), (0, -1, 0)).point.y == pytest.approx(0)


def test_tags_and_groups_are_true_properties_and_an_entitys_picture_is_hidden(world, project):
    mob = {"__identifier": "Mob", "__pivot": [0, 0], "px": [0, 0], "width": 8, "height": 8, "__tags": ["foe"]}
    mob["__tile"] = {"tilesetUid": 7, "x": 4, "y": 0, "w": 4, "h": 4}
    kind = {
        "intGridValues": [{"value": 1, "groupUid": 3}],
        "intGridValuesGroups": [{"uid": 3, "identifier": "rock"}],
    }
    project(level("One", tiles(entityInstances=[mob], intGridCsv=[0, 1])), kind=kind).spawn(
        world, solid="rock"
    )

    assert world.get(world.find("Mob"), MapObject).properties == {"foe": True}
    assert not world.get(world.find("Mob"), Sprite).visible
    assert [raycast(world, (x, 5, 0), (0, -1, 0)) is not None for x in (0.5, 1.5)] == [False, True]


def test_a_background_repeats_and_a_large_tile_hangs_by_its_pivot(offscreen_app, project):
    crop = {"topLeftPx": [0, 0], "scale": [1, 1], "cropRect": [0, 0, 12, 4]}
    back = {
        "bgRelPath": "sheet.png",
        "bgPos": "Repeat",
        "__bgPos": crop,
        "bgPivotX": 0,
        "bgPivotY": 1,
        "pxHei": 6,
    }
    small = tiles(2, __gridSize=2)
    project(level("One", small, **back), kind={"tilePivotX": 1, "tilePivotY": 1}).spawn(offscreen_app.world)
    flat_camera(offscreen_app.world)

    pixels = picture(offscreen_app)

    assert [at(pixels, *each) for each in ((-0.4, 0.4), (0.25, -0.75), (0.75, -0.75), (0.25, -1.25))] == [
        CYAN,
        RED,
        GREEN,
        BLUE,
    ]
    assert [at(pixels, x, -0.25) for x in (1.9, 2.1)] == [YELLOW, BLACK]
