import pytest

from vitrail import VitrailError


def test_a_key_is_pressed_for_one_frame_and_held_until_released(app):
    seen = []
    app.add_system(
        lambda w, dt: seen.append((w.input.just_pressed("w"), w.input.held("w"), w.input.just_released("w")))
    )

    app.input.press("w")
    app.step()
    app.input.press("w")  # as a keyboard repeats it
    app.step()
    app.input.release("w")
    app.step(2)

    assert seen == [(True, True, False), (False, True, False), (False, False, True), (False, False, False)]


def test_shift_means_either_side(app):
    app.input.press("right_shift")

    assert (app.input.held("shift"), app.input.held("left_shift")) == (True, False)


def test_mouse_motion_and_scrolling_add_up_over_a_frame(app):
    for position in ((10, 10), (15, 8)):
        app.input.move_mouse(position)
        app.input.scroll(1)
    app.step()

    assert (app.input.mouse_position, app.input.mouse_delta, app.input.scroll_delta) == ((15, 8), (15, 8), 2)


def test_an_unknown_key_suggests_the_right_one(app):
    with pytest.raises(VitrailError, match="Did you mean 'space'"):
        app.input.held("SPACE")
