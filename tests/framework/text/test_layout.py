import zlib

import font_roboto
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import flat_camera, picture
from ui import noto

from vitrail import UI, AssetError, Label, Span, Text, TextField, Transform, VitrailWarning, WorldLabel
from vitrail.framework.text.layout import MAX_CHARACTERS, lay_out
from vitrail.framework.text.masks import text_mask
from vitrail.framework.text.segments import grapheme_edges
from vitrail.framework.text.shaping import TextStyle

SHOWERS = {
    "Label": lambda text, font=None: [UI(Label(text, 40, font=font))],
    "Text": lambda text, font=None: [Text(text, size=40, anchor="center", font=font)],
    "WorldLabel": lambda text, font=None: [Transform(), WorldLabel(text, 0.7, font=font)],
}
each_shower = pytest.mark.parametrize("shower", SHOWERS.values(), ids=SHOWERS)


def laid(text, width=None, font=None):
    return lay_out(((text, TextStyle(20, font)),), width)


def lines(layout):
    return [each.line.text for each in layout.lines]


def from_the_left(text, font=None):
    return "".join(text[glyph.start] for glyph in laid(text, font=font).lines[0].line.glyphs)


def blobs(pixels):
    """The widths of the stretches of columns that have ink, from the left."""
    inked = np.r_[0, pixels.max(axis=(0, 2)) > 140, 0]
    return np.diff(np.flatnonzero(np.diff(inked)))[::2].tolist()


@pytest.mark.parametrize(
    ("text", "shown"),
    [("abc אבג def", "abc גבא def"), ("אבג 123 abc!", "!abc 123 גבא"), ("אב (12) גד", "דג )12( בא")],
)
def test_runs_are_ordered_by_the_bidirectional_algorithm(text, shown):
    assert from_the_left(text) == shown


@each_shower
@pytest.mark.parametrize("font", [None, "SansArabic"])
def test_arabic_is_joined(gl, shower, font):
    flat_camera(gl.world, background="black")
    gl.world.spawn(*shower("سسس سس", font and noto(font)))

    short, long = blobs(picture(gl))

    assert long > 1.2 * short  # and the first word is on the right


@each_shower
@pytest.mark.parametrize("font", [None, "SansHebrew"])
def test_hebrew_starts_on_the_right(gl, shower, font):
    flat_camera(gl.world, background="black")
    gl.world.spawn(*shower("ש ו", font and noto(font)))

    thin, wide = blobs(picture(gl))

    assert wide > 2 * thin


def test_a_colour_within_an_arabic_word_does_not_part_it():
    red, plain = TextStyle(20, color="red"), TextStyle(20)
    parted = lay_out((("سس", red), ("س", plain)))

    assert [g.number for g in parted.lines[0].line.glyphs] == [
        g.number for g in laid("سسس").lines[0].line.glyphs
    ]


def test_a_devanagari_vowel_goes_before_its_consonant():
    font = noto("SansDevanagari")
    alone, syllable = (laid(text, font=font).lines[0].line.glyphs for text in ("क", "कि"))

    assert [glyph.number == alone[0].number for glyph in syllable] == [False, True]


@pytest.mark.parametrize("width", range(60, 200, 10))
def test_no_japanese_line_starts_with_a_full_stop_or_ends_with_an_opening_bracket(width):
    text = "今日は晴れ。「明日」は雨です。そうですか、はい。"

    broken = lines(laid(text, width, noto("SansCJK")))

    assert "".join(broken) == text and len(broken) > 2
    assert not any(line[0] in "。、」" or line[-1] == "「" for line in broken)


def test_a_no_break_space_holds_and_a_hyphen_gives():
    assert lines(laid("go 10\u00a0km well-known", 70)) == ["go ", "10\u00a0km ", "well-", "known"]


@each_shower
def test_common_symbols_need_no_font_and_differ(gl, shower):
    flat_camera(gl.world, background="black")
    seen = set()
    for symbol in "♥★→✓♪⚔☠←▶∞":
        entity = gl.world.spawn(*shower(symbol))
        seen.add(picture(gl).tobytes())
        gl.world.despawn(entity)

    assert len(seen) == 10


@each_shower
def test_a_missing_glyph_warns_once_by_name_and_a_list_of_fonts_fills_it(app, shower):
    flat_camera(app.world)
    app.world.spawn(*shower("a 水 ש", [font_roboto.font_files["RobotoThin"], noto("SansCJK")]))
    app.step()

    with pytest.warns(VitrailWarning, match="'水' .U.6C34 CJK") as caught:
        for text in ("水", "a水", "水 b"):
            app.world.spawn(*shower(text))
            app.step(2)

    assert len(caught) == 1


@pytest.mark.parametrize("make", [Label, Text, WorldLabel, Span])
@pytest.mark.parametrize("length", [0, 5, 3000])
def test_a_broken_font_names_its_file(make, length, tmp_path):
    with open(good := font_roboto.font_files["Roboto"], "rb") as file:  # noqa: PTH123
        (tmp_path / "cut.ttf").write_bytes(file.read(length))

    with pytest.raises(AssetError, match=r"cut\.ttf cannot be read as a font"):
        make("a", font=[good, tmp_path / "cut.ttf"])


def test_text_has_the_same_pixels_on_every_machine():
    mask, _ = text_mask(laid("Waffle AV مرحبا שלום नमस्ते ♥"), 4)

    assert (mask.size, zlib.crc32((mask.read()[..., 0] >> 4).tobytes())) == ((263, 29), 892067312)


def test_no_markup_is_read():
    text = "<b>[color=red]{0} &amp; \\n *a* %s"

    assert from_the_left(text) == text


def test_text_past_the_limit_is_left_out():
    assert sum(map(len, lines(laid("word " * 2_000_000, 300)))) == MAX_CHARACTERS


ALPHABET = "ab fi.(1)\n\r\t\x00é\u0301אבسلا\u200d\u202e\u2067कि्ष👩\ud800水。"


@given(st.text(st.sampled_from(ALPHABET), max_size=30), st.sampled_from([None, 1, 60]))
def test_any_text_has_a_caret_at_each_grapheme_that_a_click_finds_again(text, width):
    layout, edges = laid(text, width), grapheme_edges(text)

    for edge in edges:
        caret = layout.caret(edge)
        found = layout.index_at((caret.x, caret.y + 1))
        assert (
            found in edges and abs(layout.caret(found).x - caret.x) <= 1 and layout.caret(found).y == caret.y
        )
        assert layout.line_span(edge)[0] <= edge
    assert all(each.width >= 0 for each in layout.rects(0, len(text)))
    assert text_mask(layout, 2)[0].size[1] == layout.size[1] + 2


def test_a_field_shows_what_a_label_does(gl):
    gl.world.spawn(
        ui := UI(TextField("سسس سس", width=300, style={"field": "black", "control": "black", "size": 40}))
    )
    in_field = blobs(picture(gl))

    ui.root = Label("سسس سس", 40)

    assert blobs(picture(gl)) == in_field
