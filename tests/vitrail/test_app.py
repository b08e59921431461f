import gc
import weakref

import esper
import pytest
from scenes import BLUE, RED, centre, flat_camera, picture

from vitrail import UI, App, Button, Quit, Screen, Transform, VitrailError


def test_run_ends_on_quit_and_the_last_picture_stays(gl):
    flat_camera(gl.world, background="red")
    gl.add_system(lambda world, dt: world.time.frame == 3 and world.events.emit(Quit()))

    gl.run()

    assert (gl.time.frame, centre(gl.screenshot())) == (3, RED)
    with pytest.raises(VitrailError, match="closed"):
        gl.step()


def test_resizing(gl):
    gl.resize(33, 17)

    assert (picture(gl).shape, gl.world.resources[Screen].size) == ((17, 33, 3), (33, 17))


def test_two_apps_draw_in_turn_and_one_outlives_the_other(gl):
    flat_camera(gl.world, background="red")
    with App(size=(8, 8), backend="offscreen") as other:
        flat_camera(other.world, background="blue")
        other.step()
        assert (centre(picture(gl)), centre(other.screenshot())) == (RED, BLUE)

    assert centre(picture(gl)) == RED


def test_the_backend_none_has_no_pixels(app):
    app.step()

    with pytest.raises(VitrailError, match="offscreen"):
        app.screenshot()


@pytest.mark.parametrize("count", [1, pytest.param(5000, marks=pytest.mark.slow)])
def test_a_closed_apps_world_can_be_used_and_is_freed_though_its_components_refer_to_it(count):
    def played():
        with App(backend="none") as app:
            world = app.world
            world.spawn_many(Transform(), UI(Button("Go", lambda: world), visible=False), count=count)
            app.step()
        world.despawn(world.spawn(Transform()))
        assert len(list(world.query(Transform))) == count
        return weakref.ref(world)

    before, gone = set(esper.list_worlds()), played()
    gc.collect()

    assert gone() is None and set(esper.list_worlds()) <= before
