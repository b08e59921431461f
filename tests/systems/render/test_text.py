import numpy as np
import pytest
from scenes import RED, flat_camera, picture

from vitrail import Text, VitrailWarning


def ink(app):
    rows, columns = np.nonzero(picture(app).max(axis=2) > 128)
    return columns.min(), rows.min(), columns.max(), rows.max()


@pytest.mark.parametrize(
    ("anchor", "x", "y"), [("top_left", 0, 0), ("center", 160, 120), ("bottom_right", 320, 240)]
)
def test_text_sits_at_its_anchor_and_moves_by_its_offset(gl, anchor, x, y):
    text = Text("H", anchor=anchor)
    gl.world.spawn(text)
    left, top, right, bottom = box = ink(gl)

    text.offset = (-3, -4)

    assert abs((left + right) / 2 - x) < 18 and abs((top + bottom) / 2 - y) < 20
    assert np.subtract(ink(gl), box).tolist() == [-3, -4, -3, -4]


def test_text_is_drawn_over_every_camera_in_its_own_colour(offscreen_app):
    offscreen_app.world.spawn(Text("H", size=90, color="red"))
    flat_camera(offscreen_app.world, order=99, background="white")

    assert (picture(offscreen_app) == RED).all(axis=2).sum() > 500


def test_the_font_has_accents_greek_and_cyrillic(gl):
    text, seen = Text(), set()
    gl.world.spawn(text)

    with pytest.warns(VitrailWarning, match="U.10FFFD"):
        for text.text in ("é", "Ω", "Ж", "\U0010fffd", ""):
            seen.add(picture(gl).tobytes())

    assert len(seen) == 5
