import io
import struct
import subprocess
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from fontfiles import ORANGE, builder, emoji, saved, variable
from fontTools.ttLib import TTFont
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from processes import missing
from scenes import BLUE, encode, flat_camera, near, picture
from ui import show

from vitrail import (
    UI,
    AssetError,
    Button,
    Label,
    Span,
    Text,
    Transform,
    VitrailError,
    VitrailWarning,
    WorldLabel,
)
from vitrail.framework.text.layout import lay_out
from vitrail.framework.text.masks import text_mask
from vitrail.framework.text.shaping import TextStyle

SHOWERS = {
    "Label": lambda text, **more: [UI(Label(text, 100, style={"shadow": "transparent"}, **more))],
    "Span": lambda text, **more: [UI(Label(Span(text, **more), 100, style={"shadow": "transparent"}))],
    "Text": lambda text, **more: [Text(text, size=100, anchor="center", **more)],
    "WorldLabel": lambda text, **more: [Transform(), WorldLabel(text, 1.5, **more)],
}
each_shower = pytest.mark.parametrize("shower", SHOWERS.values(), ids=SHOWERS)


@pytest.fixture
def file(tmp_path):
    def file(data):
        (path := tmp_path / f"{len(list(tmp_path.iterdir()))}.font").write_bytes(data)
        return path

    return file


@pytest.fixture
def shown(gl):
    flat_camera(gl.world, background="black")

    def shown(components):
        entity = gl.world.spawn(*components)
        pixels = picture(gl)
        gl.world.despawn(entity)
        return pixels

    return shown


@pytest.fixture
def noto_emoji():
    path = next(Path("/usr/share/fonts").glob("*/noto/NotoColorEmoji.ttf"), None)
    return path or missing("Tests of bitmap emoji need Debian's fonts-noto-color-emoji.")


def packed(data, flavor):
    font, file = TTFont(io.BytesIO(data), recalcTimestamp=False), io.BytesIO()
    font.flavor = flavor
    font.save(file)
    return file.getvalue()


def laid(text, font=None, **style):
    return lay_out(((text, TextStyle(100, font, **style)),))


def glyphs(text, font=None):
    return laid(text, font).lines[0].line.glyphs


def ink_size(text, font=None, **style):
    rows, columns = np.nonzero(text_mask(laid(text, font, **style), 20)[0].read()[..., 0] > 127)
    return np.ptp(columns) + 1, np.ptp(rows) + 1


def halves(pixels):
    """The colours in the middle of the left and right halves of what is drawn."""
    rows, columns = np.nonzero(pixels[..., :3].any(axis=2))
    return [pixels[int(rows.mean()), int(np.quantile(columns, share)), :3] for share in (0.25, 0.75)]


@pytest.mark.parametrize("flavor", ["woff", "woff2"])
@pytest.mark.parametrize("plain", [variable(), emoji("COLR 1", "a")], ids=["variable", "colour"])
def test_a_web_font_draws_as_the_font_inside_it(shown, file, flavor, plain):
    wanted = shown(SHOWERS["Label"]("a", font=file(plain)))

    assert (shown(SHOWERS["Label"]("a", font=file(packed(plain, flavor)))) == wanted).all()


def test_plain_text_imports_neither_font_tools_nor_icu(file):
    code = "import sys, vitrail as v; a = v.App(backend='none')"
    code += "; a.world.spawn(v.UI(v.Label('a é', font=sys.argv[1]))); a.step()"
    code += "; assert not {'fontTools', 'brotli', 'icu4py'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code, file(variable())], check=True)


@pytest.mark.parametrize(
    ("flavor", "place", "value", "cause"),
    [
        ("woff", 16, struct.pack(">I", 2**26 + 1), "limit of 64 MiB"),
        ("woff2", 16, struct.pack(">I", 2**26 + 1), "limit of 64 MiB"),
        ("woff", 56, struct.pack(">I", 2**26 + 1), "compression ratio 100"),
        ("woff2", 4, b"ttcf", "collection"),
        ("woff2", 8, bytes(4), "length"),
    ],
)
def test_a_web_font_past_the_limits_is_refused(file, flavor, place, value, cause):
    data = packed(variable(), flavor)

    with pytest.raises(AssetError, match=rf"0\.font cannot be read as a font: .*{cause}"):
        Label(font=file(data[:place] + value + data[place + 4 :]))


@each_shower
@pytest.mark.parametrize("kind", ["COLR 0", "COLR 1", "sbix"])
def test_an_emoji_keeps_its_colours_whatever_the_text_has(shown, file, shower, kind):
    for colour in halves(shown(shower("😊", font=file(emoji(kind)), color="blue"))):
        assert near(colour, ORANGE)


@pytest.mark.parametrize("shower", ["Label", "Text"])
@pytest.mark.parametrize("kind", ["COLR 0", "COLR 1", "sbix"])
def test_an_emoji_stands_where_a_letter_of_its_shape_would(shown, file, shower, kind):
    letter = shown(SHOWERS[shower]("😊", font=file(saved(builder({"😊": "square"}))), color="#ff8000"))

    assert np.abs(shown(SHOWERS[shower]("😊", font=file(emoji(kind)))) - letter.astype(int)).max() <= 1


@each_shower
def test_an_emoji_fades_with_its_text(shown, file, shower):
    pixels = shown(shower("😊", font=file(emoji("COLR 0")), color=(0, 0, 1, 0.5)))

    assert near(halves(pixels)[0], encode((0.5, 0.108, 0)))


@each_shower
def test_a_layer_may_ask_for_the_colour_of_the_text(shown, file, shower):
    left, right = halves(shown(shower("😊", font=file(emoji("two-tone")), color="blue")))

    assert near(left, ORANGE) and near(right, BLUE)


@each_shower
def test_a_cbdt_emoji_has_the_colour_of_its_bitmap(shown, noto_emoji, shower):
    font = TTFont(noto_emoji)
    stored = font["CBDT"].strikeData[0][font.getBestCmap()[ord("🟨")]].imageData

    pixels = shown(shower("🟨", font=noto_emoji, color="blue"))

    assert near(halves(pixels)[0], Image.open(io.BytesIO(stored)).convert("RGBA").getpixel((40, 64))[:3])


def test_emoji_join_and_leave_digits_and_spaces_to_other_fonts(noto_emoji):
    assert [len(glyphs(each, noto_emoji)) for each in ("👩\u200d🚀", "👍🏽", "🇫🇷", "1\ufe0f\u20e3")] == [
        1
    ] * 4
    assert glyphs("1\ufe0f\u20e3", noto_emoji)[0].face.is_emoji
    assert laid("No. 1 # © 2", noto_emoji).size == laid("No. 1 # © 2").size


def test_a_variation_selector_chooses_between_a_symbol_and_an_emoji(file):
    colour, plain = file(emoji("COLR 0", "♥😊")), file(saved(builder({"♥": "left", "a": "left"})))

    def has_colours(text, *fonts):
        return glyphs(text, fonts)[0].face.has_colours

    assert not has_colours("♥", plain, colour) and has_colours("♥\ufe0f", plain, colour)
    assert has_colours("♥", colour, plain) and not has_colours("♥\ufe0e", colour, plain)


@each_shower
@pytest.mark.parametrize(
    "first",
    [saved(builder({"é": "blank"})), emoji("sbix", "é", b"\x89PNG" + bytes(20))],
    ids=["blank", "damaged"],
)
def test_a_font_that_cannot_draw_a_letter_leaves_it_to_the_next(shown, file, shower, first):
    assert (shown(shower("é", font=file(first))) == shown(shower("é"))).all()


def test_a_letter_that_no_font_can_draw_is_a_box_and_a_warning(shown, file):
    with pytest.warns(VitrailWarning, match="No font has '水'"):
        assert shown(SHOWERS["Label"]("水", font=file(saved(builder({"水": "blank"})))))[..., :3].any()


def test_svg_glyphs_are_named_once_and_hide_no_other_font(shown, file):
    fonts = [file(emoji("SVG")), file(emoji("COLR 0"))]
    with pytest.warns(VitrailWarning, match="0.font: its SVG glyphs are left out") as caught:
        pixels = shown(SHOWERS["Label"]("😊", font=fonts, weight=700))

    assert len(caught) == 1 and near(halves(pixels)[0], ORANGE)


def test_blank_letters_may_still_spell_an_icon(file):
    font = builder({"a": "blank", "e": "blank", "o": "gap"})
    font.addOpenTypeFeatures("feature liga { sub blank blank by square; } liga;")

    assert ink_size("ae", file(saved(font))) == (80, 70)


@pytest.mark.parametrize(
    ("style", "size"),
    [
        ({}, (55, 70)),
        ({"weight": 100}, (40, 70)),
        ({"weight": 1000}, (80, 70)),
        ({"bold": True}, (70, 70)),
        ({"italic": True}, (55, 80)),
    ],
)
def test_a_variable_font_is_regular_until_it_is_given_a_weight(file, style, size):
    assert ink_size("a", file(variable()), **style) == size


@each_shower
def test_all_text_takes_a_weight(shown, file, shower):
    font = file(variable())
    thin, black = ((shown(shower("a", font=font, weight=each))[..., 0] > 188).sum() for each in (100, 900))

    assert black / thin == pytest.approx(2, abs=0.08)


def test_the_theme_gives_widgets_their_weight_and_a_change_shows(gl, file):
    ui = show(gl, Button("a", style={"font": file(variable()), "size": 100, "text": "red", "weight": 100}))
    thin = (picture(gl)[..., 0] > 200).sum()

    ui.root.style = {**ui.root.style, "weight": 900}

    assert (picture(gl)[..., 0] > 200).sum() == 2 * thin == 80 * 70


def test_other_fonts_come_as_near_to_a_weight_as_they_can(file):
    stems = [ink_size("l", weight=each)[0] for each in (100, 300, 400, 500, 700, 900)]
    assert stems == sorted(set(stems))

    fixed = file(saved(builder({"a": "left"})))
    assert [ink_size("a", fixed, weight=each)[0] for each in (100, 500, 700)] == [40, 40, 42]


@each_shower
def test_a_wrong_weight_is_refused(shower):
    with pytest.raises(VitrailError, match="weight"):
        shower("a", weight=2000)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fonts")


@settings(max_examples=200)
@given(
    st.sampled_from(
        [
            *(emoji(kind) for kind in ("two-tone", "COLR 1", "sbix", "SVG")),
            *(packed(variable(), flavor) for flavor in (None, "woff", "woff2")),
        ]
    ),
    st.lists(st.tuples(st.integers(4, 2000), st.integers(0, 255)), min_size=1, max_size=4),
)
def test_a_damaged_font_is_drawn_or_refused(folder, data, changes):
    damaged = bytearray(data)
    for place, value in changes:
        damaged[place % len(data)] = value
    (path := folder / f"{hash(bytes(damaged))}.font").write_bytes(damaged)

    with suppress(AssetError), warnings.catch_warnings(action="ignore", category=VitrailWarning):
        assert text_mask(laid("a😊", Label(font=path).font, bold=True), 0)[0].size[1] == 125
