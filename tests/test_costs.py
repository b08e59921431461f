"""Speed is guarded by counts, since clocks differ from run to run."""

import gc
import sys
import tracemalloc
import weakref
from collections import Counter
from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
from processes import output, python
from scenes import draws, picture

from vitrail import (
    App,
    Camera,
    Emitter,
    LevelsOfDetail,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Name,
    Particles,
    Transform,
    World,
    load_scene,
    save_scene,
)
from vitrail.framework.ecs.tables import BLOCK_ROWS
from vitrail.systems import transforms as propagation
from vitrail.systems.render.extract.scene import Scene

MATRIX = 48  # bytes


def cubes(world, count, *more, spread=40):
    places = Transform.many(position=world.random.uniform(-spread / 2, spread / 2, (count, 3)), scale=0.5)
    looks = MeshRenderer.many(Mesh.cube(), color=world.random.random((count, 3)))
    return world.spawn_many(places, looks, *more)


def watch(world, **options):
    world.spawn(Transform().look_at((-1, -2, -1)), Light.directional(**options))
    return world.spawn(Transform((0, 0, 90)), Camera())


def spin(world, dt):
    for transform, _ in world.columns(Transform, MeshRenderer):
        transform.rotate((0, 1, 0), 1)


def python_calls(action):
    events = []
    sys.setprofile(lambda frame, event, _: events.append(event))
    try:
        action()
    finally:
        sys.setprofile(None)
    return events.count("call") + events.count("c_call")


@pytest.fixture
def gl_calls(gl, monkeypatch):
    """Steps once, and counts each OpenGL function, and the "bytes" put into buffers."""
    from pyglet import gl as opengl

    counts = Counter()

    def counted(name, function, *arguments):
        counts[name] += 1
        if name in ("glBufferData", "glBufferSubData") and arguments[0] != opengl.GL_UNIFORM_BUFFER:
            size, data = arguments[1 + ("Sub" in name) :][:2]
            counts["bytes"] += size * (data is not None)
        return function(*arguments)

    for name, function in list(vars(opengl).items()):
        if name.startswith("gl") and callable(function):
            monkeypatch.setattr(opengl, name, partial(counted, name, function))

    def step():
        gl.device.finish()  # so that no buffer is still in flight
        counts.clear()
        gl.step()
        del counts["glGetError"]  # which only tests ask for
        del (
            counts["glClientWaitSync"],
            counts["glDeleteSync"],
        )  # which follow the speed of the driver's thread
        return counts.copy()

    return step


@pytest.mark.parametrize("kind", ["opaque", "blended", "shadows", "trees", "levels"])
def test_python_calls_stay_flat_as_entities_grow_tenfold(kind):
    def calls(count):
        with App(backend="none") as app:
            watch(app.world, shadows=kind == "shadows")
            more = {"blended": Material.unlit(alpha="blend"), "levels": LevelsOfDetail({90: Mesh.quad()})}
            ids = cubes(app.world, count, more.get(kind, Material.phong()))
            for child, parent in ids.reshape(-1, 2) if kind == "trees" else ():
                app.world.set_parent(child, parent)
            app.add_system(spin)
            app.step(3)
            assert len(draws(app)) <= 2 + 2 * (kind == "levels")
            return python_calls(app.step)

    assert calls(16_000) <= 1.05 * calls(1600) + 120 * (kind == "blended")  # of so many, some tie in depth


def test_each_further_block_costs_few_python_calls(app):
    watch(app.world)
    app.add_system(spin)
    costs = []
    for count in (BLOCK_ROWS, 4 * BLOCK_ROWS):
        cubes(app.world, count)
        app.step(3)
        costs.append(python_calls(app.step))
    assert (costs[1] - costs[0]) / 4 < 400


def test_gl_calls_stay_flat_and_only_matrices_are_uploaded(gl, gl_calls):
    watch(gl.world)
    gl.add_system(spin)
    frames = []
    for count in (1024, 7000):
        cubes(gl.world, count)
        gl.step(3)
        frames.append(gl_calls())
    assert [frame.pop("bytes") for frame in frames] == [1024 * MATRIX, 8024 * MATRIX]
    assert frames[1].total() <= frames[0].total() + 2  # for a second block
    assert frames[1]["glDrawElementsInstanced"] == 1
    assert frames[0].total() < 60


@pytest.mark.parametrize("scale", [(0.5, 0.5, 0.5), (0.3, 1.5, -0.7)])
def test_a_large_moving_block_is_composed_by_the_gpu_into_the_same_picture(gl, gl_calls, scale):
    def fill(app):
        watch(app.world)
        ids = cubes(app.world, 9000)
        app.world.scatter(ids, Transform.scale, np.tile(scale, (9000, 1)))
        app.world.scatter(ids, Transform.rotation, app.world.random.normal(size=(9000, 4)))

    with App(size=(320, 240), backend="offscreen", pipeline=gl.pipeline) as fresh:
        fill(gl), fill(fresh)
        gl.step()
        spin(gl.world, 0), spin(fresh.world, 0)
        assert gl_calls()["bytes"] == 9000 * 4 * (7 + len(set(scale)))
        assert (picture(gl) != picture(fresh)).any(axis=2).mean() < 0.002  # an edge may round the other way
        assert np.allclose(draws(gl)[0].matrices, draws(fresh)[0].matrices, atol=1e-5)


def test_many_sets_of_tags_cost_no_more_calls_and_are_one_draw():
    def calls(sets):
        with App(backend="none") as app:
            watch(app.world)
            ids = [cubes(app.world, 200 // sets, type("Tag", (), {})())[0] for _ in range(sets)]
            mover = app.world.get(ids[0], Transform)
            app.add_system(lambda world, dt: mover.rotate((0, 1, 0), 1))
            app.step(3)
            assert [draw.count for draw in draws(app)] == [200]
            return python_calls(app.step)

    assert calls(40) <= 1.05 * calls(1)


def test_a_still_scene_uploads_nothing_and_many_cameras_upload_once(gl, gl_calls):
    eye = gl.world.get(watch(gl.world), Transform)
    cubes(gl.world, 5000)
    gl.step(2)
    eye.x += 1
    assert gl_calls()["bytes"] == 0
    for number in range(15):
        gl.world.spawn(Transform((number / 9, 0, 90)), Camera(order=number))
    gl.add_system(spin)
    assert gl_calls()["bytes"] == 5000 * MATRIX


@pytest.mark.parametrize("moved", [1, 20, 300, 2000])
def test_only_the_rows_that_moved_are_uploaded_and_the_picture_is_a_fresh_one(gl, gl_calls, moved):
    def move(app):
        for entity in range(3, 3 + 2 * moved, 2):
            transform = app.world.get(entity, Transform)
            transform.position = transform.x / 2, transform.y / 2, 30
            transform.rotate((1, 0, 0), 30)

    with App(size=gl.screenshot().shape[1::-1], backend="offscreen", pipeline=gl.pipeline) as fresh:
        for app in (gl, fresh):
            watch(app.world)
            cubes(app.world, 5000)
        before = picture(gl)
        move(fresh)
        move(gl)
        assert gl_calls()["bytes"] == (moved if moved <= 20 else 5000) * MATRIX
        assert np.array_equal(picture(gl), picture(fresh))
        assert not np.array_equal(picture(gl), before)


def test_a_mesh_of_its_own_costs_two_gl_calls(gl, gl_calls):
    watch(gl.world)
    totals = []
    for _ in range(2):
        for x in range(20):
            gl.world.spawn(Transform(), MeshRenderer(Mesh(np.eye(3) + x)))
        gl.step(2)
        totals.append(gl_calls().total())
    assert totals[1] - totals[0] == 2 * 20


def test_a_huge_spawn_is_grouped_so_that_most_blocks_are_culled_whole(app):
    world, count = app.world, 12 * BLOCK_ROWS
    positions = world.random.uniform(-500, 500, (count, 3)).astype(np.float32) * (1, 0, 1)
    ids = world.spawn_many(Transform.many(position=positions), MeshRenderer.many(Mesh.cube()))
    assert np.allclose(world.gather(ids, Transform.position), positions)
    assert np.allclose(world.get(ids[12345], Transform).position, positions[12345])
    areas = [np.ptp(each.position[:, ::2], axis=0).prod() for (each,) in world.columns(Transform)]
    assert sum(areas) < 1.01 * 1000**2


def test_a_large_world_is_hidden_from_the_collector_and_still_freed():
    class Tag:
        pass

    gc.collect()
    before, world = len(gc.get_objects()), World()
    tag = weakref.ref(world.get(cubes(world, 20_000, Tag())[0], Tag))
    world.despawn_many(range(100, 200))
    storage = weakref.ref(world._storage)
    assert len(gc.get_objects()) - before < 2000
    del world
    gc.collect()
    assert (tag(), storage()) == (None, None)


def test_patched_matrices_are_right_and_leave_earlier_frames_as_they_were(app):
    world = app.world
    watch(world)
    transforms = [world.get(each, Transform) for each in cubes(world, 1100)]
    kept = []
    for frame in range(50):
        for row in world.random.integers(1100, size=frame % 4):
            transforms[row].x += 0.1
            transforms[row].rotate((0, 0, 1), 20)
        app.step()
        kept.append((app.frame, [each.world_matrix[:3] for each in transforms]))
    for frame, expected in kept:
        assert np.allclose(frame.buffers[0].draws[0].matrices, expected, atol=1e-5)


@pytest.mark.parametrize("way", ["handle", "columns"])
def test_moving_a_small_tree_recomputes_that_tree_and_no_other_block(app, monkeypatch, way):
    class Mover:
        pass

    world, tags = app.world, [Mover()] * (way == "columns")
    watch(world)
    level, cube = world.spawn(Transform()), Mesh.cube()
    world.spawn_many(Transform.many(), MeshRenderer.many(cube), count=BLOCK_ROWS + 2000, parent=level)
    root = world.spawn(Transform(), MeshRenderer(cube), *tags, parent=level)
    world.spawn(Transform(), MeshRenderer(cube), *tags, parent=root)
    app.step()
    scene = world.resources[Scene]
    before = {each.poses for each in scene.renderables}
    for name in ("rotation_rows", "interleave"):
        monkeypatch.setattr(propagation, name, Mock(wraps=getattr(propagation, name)))

    if way == "handle":
        world.get(root, Transform).x += 1
    for transform, _ in world.columns(Transform, Mover):
        transform.position += (1, 0, 0)
    app.step()

    for spy in (propagation.rotation_rows, propagation.interleave):
        assert sum(call.args[0].shape[-1] for call in spy.call_args_list) == 2
    assert len({each.poses for each in scene.renderables} - before) == 1


def test_an_app_that_uses_no_feature_pays_for_none(app):
    app.step(2)
    assert python_calls(app.step) <= 170
    app.world.spawn(Transform(), Camera())
    app.step(2)
    assert python_calls(app.step) <= 200


def test_a_feature_is_not_imported_until_it_is_used():
    script = "import sys, vitrail; vitrail.App(backend='none').step(); print(*sys.modules)"
    loaded = output(python("-c", script)).split()
    inner = "simulation", "playing", "pools", "drawing", "interaction", "moving", "checkpoints"
    assert [name for name in loaded if name.startswith("vitrail.") and name.endswith(inner)] == []
    assert {"rapier3d", "miniaudio", "msgspec", "pyglet", "numpy.random"}.isdisjoint(loaded)


def test_a_closed_app_is_freed_without_the_collector():
    with App(backend="none") as app:
        watch(app.world)
        cubes(app.world, 10)
        app.step()
    world = weakref.ref(app.world)
    gc.disable()
    del app
    is_freed = world() is None
    gc.enable()
    assert is_freed


def test_checkpoints_share_what_was_not_written_and_visit_no_entity():
    def costs(count):
        with App(backend="none") as app:
            cubes(app.world, count)
            first = app.world.checkpoint()
            spin(app.world, 0)
            tracemalloc.start()
            second = app.world.checkpoint()
            size = tracemalloc.get_traced_memory()[0]
            tracemalloc.stop()
            spin(app.world, 0)
            calls = [python_calls(partial(app.world.restore, each)) for each in (first, second)]
            return size, python_calls(app.world.checkpoint) + sum(calls)

    costs(10)
    (_, few), (size, many) = costs(1500), costs(15_000)
    assert size < 15_000 * 16 + 50_000  # the rotations alone
    assert many <= 1.05 * few


def test_saving_and_loading_take_few_python_calls_for_each_entity(tmp_path):
    def calls(count):
        cubes(world := World(), count, Material.phong())
        saving = python_calls(lambda: save_scene(world, tmp_path / "many.json"))
        loading = python_calls(lambda: load_scene(World(), tmp_path / "many.json"))
        return np.array([saving, loading, python_calls(lambda: cubes(World(), count, Material.phong()))])

    calls(1000)
    saving, loading, spawning = calls(15_000) - calls(1500)
    assert saving < 100 and loading < spawning + 100


def test_differently_set_particles_cost_in_proportion():
    def calls(count):
        with App(backend="none") as app:
            watch(app.world)
            for number in range(count):
                app.world.spawn(Transform((0, 0, -number)), Emitter(Particles(speed=1 + number), 60))
            app.step(3)
            return python_calls(app.step)

    assert calls(100) <= 10 * calls(10)


def test_finding_by_name_does_not_look_at_other_entities():
    def calls(count):
        world = World()
        world.spawn_many(Name("tree"), count=count)
        world.spawn(Name("door"))
        return python_calls(lambda: world.find("door"))

    assert calls(5000) == calls(5)
