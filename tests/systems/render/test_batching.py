import sys

import numpy as np
from scenes import BLUE, GREEN, RED, at, draws, flat_camera, picture, quad, sun

from vitrail import Camera, Material, Mesh, MeshRenderer, Transform


def cubes(world, count, **options):
    positions = np.random.default_rng(1).uniform(-1, 1, (count, 3))
    return world.spawn_many(
        Transform.many(position=positions, scale=0.01), MeshRenderer.many(Mesh.cube(), **options)
    )


def test_three_colours_on_one_mesh_are_one_draw_with_the_right_pixels(either):
    flat_camera(either.world)
    for x, color in ((-1.5, "red"), (0, "lime"), (1.5, "blue")):
        either.world.spawn(*quad(color, x, size=1))

    pixels = picture(either)

    assert [at(pixels, x, 0) for x in (-1.5, 0, 1.5)] == [RED, GREEN, BLUE]
    assert [draw.count for draw in draws(either)] == [3]


def test_of_13000_cubes_one_is_despawned_and_gone_next_frame(app):
    flat_camera(app.world)
    entities = cubes(app.world, 13_000)
    app.world.get(entities[6000], MeshRenderer).color = "red"
    app.step()
    (before,) = draws(app)

    app.world.despawn(entities[6000])
    app.step()

    (after,) = draws(app)
    assert (after.count, after.colors.min()) == (12_999, 1)
    assert (before.count, before.colors.min()) == (13_000, 0)  # a frame does not change afterwards


def test_entities_batch_across_component_sets_and_blocks(app):
    class Tag:
        pass

    flat_camera(app.world)
    cubes(app.world, 40_000)
    app.world.spawn(Transform(), MeshRenderer(Mesh.cube()), Material.phong(), Tag())
    app.world.spawn(Transform(), MeshRenderer(Mesh.cube()), Material.phong(shininess=5))
    app.step()

    assert sorted(draw.count for draw in draws(app)) == [1, 40_001]


def test_the_frustum_layers_and_visibility_cull(app):
    app.world.spawn(Transform(), Camera(far=50, layers={0, 2}))
    app.world.spawn(*quad("red", z=-5, layer=2))
    app.world.spawn(*quad("blue", x=20, z=-5, size=40))  # its centre is out of view, and its edge in
    for hidden in (quad(z=5), quad(z=-60), quad(x=20, z=-5), quad(z=-5, layer=1), quad(z=-5, visible=False)):
        app.world.spawn(*hidden)
    app.step()

    assert sorted(draws(app)[0].colors.tolist()) == [[0, 0, 1, 1], [1, 0, 0, 1]]


def test_every_kind_of_change_shows_in_the_next_frame(gl):
    world = gl.world
    flat_camera(world)
    entity = world.spawn(*quad("red"))
    assert at(picture(gl), 0, 0) == RED

    for (view,) in world.columns(MeshRenderer):
        view.color = "white"
    world.add(entity, Material.unlit("blue"))
    world.get(entity, Transform).x = 1.5
    assert (at(picture(gl), 0, 0), at(picture(gl), 2.4, 0.9)) == ((0, 0, 0), BLUE)

    world.get(entity, MeshRenderer).mesh = Mesh.sphere()
    assert at(picture(gl), 2.4, 0.9) == (0, 0, 0)


def test_what_did_not_change_is_not_rebuilt(app):
    flat_camera(app.world)
    cubes(app.world, 100)
    app.add_system(
        lambda world, dt: [view.position.sum() for (view,) in world.columns(Transform, read_only=Transform)]
    )

    app.step()
    (first,) = draws(app)
    app.step()

    assert draws(app)[0].instances.table is first.instances.table


def test_a_frame_makes_no_python_call_for_each_entity(app):
    def calls():
        app.step()
        events = []
        sys.setprofile(lambda *_: events.append(1))
        app.step()
        sys.setprofile(None)
        return len(events)

    flat_camera(app.world)
    sun(app.world, shadows=True)
    app.add_system(
        lambda world, dt: [view.rotate((0, 1, 0), 1) for view, _ in world.columns(Transform, MeshRenderer)]
    )
    cubes(app.world, 2000)
    few = calls()
    cubes(app.world, 14_000)

    assert calls() < few * 1.2


def test_a_printed_buffer_reads_as_a_list_of_what_the_frame_does(app):
    camera = flat_camera(app.world)
    cubes(app.world, 3)
    app.step()

    assert str(app.frame.buffers[0]).splitlines() == [
        f"camera {camera}:",
        "  set time",
        f"  set view of camera {camera}, with 0 lights",
        "  set target screen samples + depth, 320×240, 4× MSAA",
        "  clear colour to #000000ff and depth",
        "  opaque:",
        "    draw 3 × cube with Material.phong()",
    ]
