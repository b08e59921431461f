import pytest
from scenes import BLUE, RED, centre, flat_camera, picture

from vitrail import App, Quit, Screen, VitrailError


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
