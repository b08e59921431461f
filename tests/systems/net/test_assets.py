"""What a game edits reaches its clients, at the price of the edit."""

import json

import numpy as np
import pytest
from gltf import image_bytes

from vitrail import (
    App,
    Atlas,
    Material,
    Mesh,
    MeshRenderer,
    Replicated,
    Terrain,
    Texture,
    TileLayer,
    Transform,
    VitrailWarning,
    WorldLabel,
    link,
    load_scene,
)
from vitrail.systems.net.patches import difference, patched

SHARED = [Transform, MeshRenderer, Material, Terrain, TileLayer]
NOISE = np.random.default_rng(0)


@pytest.fixture
def net(app, guest):
    return link(app, guest, SHARED)


def cost(net, edit):
    """In bytes, beyond those of an idle game."""
    net.step(12)
    start = net.server.bytes_sent
    net.step(12)
    idle = net.server.bytes_sent - start
    edit()
    net.step(12)
    return net.server.bytes_sent - start - 2 * idle


def test_a_texture_is_updated_in_place_and_may_change_its_size(app, guest, net):
    texture = Texture(pixels := NOISE.integers(0, 256, (256, 256, 3)))
    sign = app.world.spawn(Material.unlit(texture=texture), Replicated())
    theirs = guest.world.get(net.step_until(lambda: net.mirror(sign)), Material).texture
    pixels[100:104, 7:11] = 0

    assert cost(net, lambda: texture.update(pixels)) < 300
    assert theirs is not texture and (theirs.read() == texture.read()).all()

    cost(net, lambda: texture.update([[1, 2, 3]]))
    assert theirs.size == (3, 1) and (theirs.read() == texture.read()).all()


def test_a_mesh_is_updated_for_those_who_are_there_and_those_who_come(app, guest, net):
    mesh = Mesh(points := NOISE.random((3000, 3)))
    rock = app.world.spawn(Transform(), MeshRenderer(mesh), Replicated())
    points[1500] = 7

    assert cost(net, lambda: mesh.update(points)) < 300
    with App(backend="none") as late:
        (other := link(app, late, SHARED)).step(3)
        cost(net, lambda: mesh.update(points[:1503]))
        meshes = [
            each.world.get(own.mirror(rock), MeshRenderer).mesh for each, own in ((guest, net), (late, other))
        ]

    for theirs in meshes:
        assert all(
            np.array_equal(getattr(theirs, each), getattr(mesh, each)) for each in ("positions", "normals")
        )


def test_a_small_edit_of_a_terrain_is_small_and_keeps_the_other_patches(app, guest, net):
    ground = app.world.spawn(
        Transform(), terrain := Terrain(NOISE.random((257, 257)), solid=False), Replicated()
    )
    theirs = guest.world.get(net.step_until(lambda: net.mirror(ground)), Terrain)
    versions = theirs._field.versions

    for x in (-50, 20):
        assert cost(net, lambda x=x: terrain.edit(x, 10, 3, by=1)) < 600

    assert (theirs.heights == terrain.heights).all() and (theirs._field.versions != versions).sum() <= 4


def test_editing_one_of_two_terrains_that_shared_their_heights_leaves_the_other(app, guest, net):
    pair = app.world.spawn_many(Transform(), Terrain(np.zeros((9, 9)), solid=False), Replicated(), count=2)

    cost(net, lambda: app.world.get(pair[0], Terrain).edit(0, 0, 3, by=1))
    cost(net, lambda: setattr(app.world.get(pair[1], Terrain), "tile", 2))

    assert [guest.world.get(net.mirror(each), Terrain).heights.max() for each in pair] == [1, 0]


def test_one_tile_costs_little(app, guest, net):
    layer = TileLayer(Atlas(Texture(np.zeros((4, 4))), (4, 4)), NOISE.integers(0, 16, (128, 128)))
    level = app.world.spawn(Transform(), layer, Replicated())

    assert cost(net, lambda: layer.__setitem__((40, 50), None)) < 500
    assert guest.world.get(net.mirror(level), TileLayer)[40, 50] is None


def test_a_texture_from_a_file_can_be_edited_too(app, guest, net, tmp_path):
    (tmp_path / "poster.png").write_bytes(image_bytes([[1]]))
    texture = Texture.load(tmp_path / "poster.png")
    thing = app.world.spawn(Material.unlit(texture=texture), Replicated())

    for number in (5, 9):
        cost(net, lambda number=number: texture.update([[number]]))
        theirs = guest.world.get(net.mirror(thing), Material).texture
        assert theirs is not texture and theirs.read()[0, 0, 0] == number


def test_a_player_who_is_no_longer_shown_a_texture_gets_its_changes_only_when_they_are_again(app, guest, net):
    texture = Texture([[1]])
    card = app.world.spawn(Material.unlit(texture=texture), shared := Replicated())
    theirs = guest.world.get(net.step_until(lambda: net.mirror(card)), Material).texture

    cost(net, lambda: (setattr(shared, "only", ()), texture.update([[2]])))
    assert theirs.read()[0, 0, 0] == 1

    cost(net, lambda: setattr(shared, "only", None))
    assert guest.world.get(net.mirror(card), Material).texture.read()[0, 0, 0] == 2


def test_assets_that_are_out_of_use_are_forgotten_and_the_others_still_change(app, guest, net):
    texture, world = Texture([[1]]), app.world
    kept = world.spawn(Material.unlit(texture=texture), Replicated())
    sparks = [world.spawn(Replicated()) for _ in range(300)]
    for turn in range(6):
        for number, each in enumerate(sparks):
            world.add(each, Material.unlit((turn / 9, number / 300, 0)))
        net.step(3)

    cost(net, lambda: texture.update([[2]]))

    assert len(net.client.side.mirror.reader._held) < 1000
    assert guest.world.get(net.mirror(kept), Material).texture.read()[0, 0, 0] == 2
    assert guest.world.get(net.mirror(sparks[9]), Material) == world.get(sparks[9], Material)


def test_a_patch_makes_any_bytes_of_any_others():
    for _ in range(300):
        old, new = (NOISE.integers(0, 2, NOISE.integers(0, 7), np.uint8) for _ in range(2))
        assert patched(old, difference(old, new), lambda size: None).tolist() == new.tolist()


def test_what_stands_in_for_a_saves_missing_shader_and_font_travels(app, guest, tmp_path):
    shader = {"$Shader": {"file": {"$file": "glow.glsl"}}}
    components = {
        "Replicated": {},
        "Transform": {},
        "WorldLabel": {"text": "Hi", "font": {"$file": "runes.ttf"}},
        "Material": {"shading": "unlit", "color": "red", "shader": shader, "params": {"k": 1}},
    }
    scene = {"format": "vitrail-scene", "version": 1, "entities": [{"id": 1, "components": components}]}
    (path := tmp_path / "save.json").write_text(json.dumps(scene))
    with pytest.warns(VitrailWarning):
        load_scene(app.world, path)

    (net := link(app, guest, [Transform, Material, WorldLabel])).step(9)

    assert net.client.status == "connected", net.client.reason
    [(_, (material, label))] = guest.world.query(Material, WorldLabel)
    assert (material.color, material.shader, label.text) == (Material.unlit(color="red").color, None, "Hi")
