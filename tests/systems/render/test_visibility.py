import numpy as np
import pytest

import vitrail as v

WHITE = v.Texture(np.ones((4, 4, 4)))
THINGS = {
    "mesh": lambda: (v.MeshRenderer(v.Mesh.cube()), v.Material.unlit()),
    "sprite": lambda: (v.Sprite(WHITE),),
    "label": lambda: (v.WorldLabel("HH", size=2),),
    "particles": lambda: (v.Emitter(v.Particles(lifetime=9, speed=0, sizes=[2]), rate=120),),
    "tiles": lambda: (v.TileLayer(v.Atlas(WHITE), [[0, 0]]),),
    "text": lambda: (v.Text("HH", anchor="center"),),
    "interface": lambda: (v.UI(v.Label("HH")),),
    "terrain": lambda: (v.Terrain(np.zeros((9, 9)), size=2), v.Material.unlit()),
}


def look(app, frames=1):
    app.step(frames)
    return app.screenshot()[..., :3].astype(int)


def stage(world):
    world.spawn(v.Transform((0, 3, 4)).look_at((0, 0, 0)), v.Camera(background="black"))
    return world.spawn(v.Transform())


@pytest.mark.parametrize("thing", THINGS)
def test_every_kind_of_thing_is_hidden_with_its_grandparent(offscreen_app, thing):
    world = offscreen_app.world
    root = stage(world)
    world.spawn(v.Transform(), *THINGS[thing](), parent=world.spawn(v.Transform(), parent=root))
    assert look(offscreen_app, 3).max() > 100
    v.set_visible(world, root, False)
    assert not look(offscreen_app).any()
    assert v.pick(world, np.divide(offscreen_app.screenshot().shape[1::-1], 2)) is None
    v.set_visible(world, root, True)
    assert look(offscreen_app).max() > 100


def test_a_hidden_lamp_is_dark_and_a_hidden_box_has_no_shadow(offscreen_app):
    world = offscreen_app.world
    lamp, box = stage(world), world.spawn(v.Transform())
    world.spawn(v.Transform(), v.MeshRenderer(v.Mesh.plane(9)))
    dark = look(offscreen_app)
    world.spawn(v.Transform().look_at((1, -2, 0)), v.Light.directional(shadows=True), parent=lamp)
    bare = look(offscreen_app)
    world.spawn(v.Transform((0, 1, 0)), v.MeshRenderer(v.Mesh.cube()), parent=box)
    assert np.abs(look(offscreen_app) - bare).max() > 100
    v.set_visible(world, box, False)
    assert np.array_equal(look(offscreen_app), bare)
    v.set_visible(world, lamp, False)
    assert np.array_equal(look(offscreen_app), dark)


def test_hiding_and_showing_leaves_every_other_flag_alone(app):
    world = app.world
    stage(world)
    hero = world.spawn(v.Transform(), capsule := v.MeshRenderer(v.Mesh.capsule(), visible=False))
    held, spare, sheathed = (
        world.spawn(v.Transform((x, 0, 0)), v.MeshRenderer(v.Mesh.cube(), visible=x < 1), parent=hero)
        for x in (-1.5, 0, 1.5)
    )
    for entity, shown in (spare, False), (hero, False), (hero, True):
        v.set_visible(world, entity, shown)
    assert [v.is_visible(world, each) for each in (held, spare, sheathed)] == [True, False, False]
    assert not capsule.visible
    v.set_visible(world, sheathed, True)
    assert v.is_visible(world, sheathed)


def test_what_joins_a_hidden_parent_is_hidden_until_it_leaves(app):
    world = app.world
    end = root = stage(world)
    v.set_visible(world, root, False)
    app.step()
    for _ in range(70):
        end = world.spawn(v.Transform(), parent=end)
    cube = world.spawn(v.Transform(), v.MeshRenderer(v.Mesh.cube()), parent=end)
    assert not v.is_visible(world, cube)
    for parent, shown in (None, True), (root, False), (world.spawn(v.Transform()), True):
        world.set_parent(cube, parent)
        assert v.is_visible(world, cube) == shown


def test_being_hidden_is_checkpointed_and_saved(app, tmp_path):
    world = app.world
    root = stage(world)
    cube = world.spawn(v.Name("cube"), v.Transform(), v.MeshRenderer(v.Mesh.cube()), parent=root)
    before = world.checkpoint()
    v.set_visible(world, root, False)
    hidden = world.checkpoint()
    v.save_scene(world, tmp_path / "scene.json")
    for checkpoint, shown in (before, True), (hidden, False), (before, True):
        world.restore(checkpoint)
        assert v.is_visible(world, cube) == shown
    with v.App(backend="none") as other:
        v.load_scene(other.world, tmp_path / "scene.json")
        assert not v.is_visible(other.world, other.world.find("cube"))
        ((_, (flag,)),) = other.world.query(v.Visibility)
        flag.visible = True
        assert v.is_visible(other.world, other.world.find("cube"))


def test_one_hidden_emitter_leaves_the_particles_of_another(offscreen_app):
    world = offscreen_app.world
    stage(world)
    kind = v.Particles(lifetime=(0.03, 0.1), speed=0, sizes=[0.5], colors=["white"])
    left, _ = (world.spawn(v.Transform((x, 0, 0)), v.Emitter(kind, rate=300)) for x in (-1, 1))
    offscreen_app.step(10)
    v.set_visible(world, left, False)
    for _ in range(8):
        halves = np.array_split(look(offscreen_app), 2, axis=1)
        assert [each.any() for each in halves] == [False, True]


def test_a_widget_is_hidden_with_what_it_follows_and_takes_no_click(offscreen_app):
    world, clicks = offscreen_app.world, []
    root = stage(world)
    hero = world.spawn(v.Transform(), parent=root)
    world.spawn(v.UI(button := v.Button("Talk", on_click=lambda: clicks.append(1)), follow=hero))
    shown, middle = look(offscreen_app), button.rect.center
    v.set_visible(world, root, False)
    button.text = "Talk!"
    assert shown.any() and not look(offscreen_app).any()
    v.click(offscreen_app, middle)
    button.text = "Talk"
    v.set_visible(world, root, True)
    assert not clicks and look(offscreen_app).any()
    v.click(offscreen_app, middle)
    assert clicks == [1]


@pytest.mark.parametrize(
    ("flags", "wanted"), [((False, False), [True, True]), ((True, False), [True, False])]
)
def test_a_model_that_was_saved_with_every_part_off_can_be_shown(world, tmp_path, flags, wanted):
    """That is how a save with no Visibility holds a hidden model."""
    car = world.spawn(v.Transform())
    parts = [
        world.spawn(v.Transform(), v.MeshRenderer(v.Mesh.cube(), visible=on), parent=car) for on in flags
    ]
    v.save_scene(world, tmp_path / "save.json")
    v.load_scene(world, tmp_path / "save.json", replace=True)

    v.set_visible(world, car, True)

    assert [world.get(each, v.MeshRenderer).visible for each in parts] == wanted
