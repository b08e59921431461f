import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import picture
from ui import show

from vitrail import Label, Span, TextField, VitrailWarning
from vitrail.framework.text.layout import MAX_CHARACTERS, lay_out
from vitrail.framework.text.segments import grapheme_edges, line_edges, word_edges
from vitrail.framework.text.shaping import TextStyle

SOFT = "\u00ad"
SENTENCES = {
    "Thai": "ฉัน ชอบ กิน ข้าว ผัด กับ ไข่ ดาว ทุก วัน",
    "Lao": "ພາສາ ລາວ ເປັນ ພາສາ ທີ່ ສວຍງາມ",
    "Khmer": "ភាសាខ្មែរ ជា ភាសា ដ៏ ស្រស់ ស្អាត",
    "Burmese": "မြန်မာဘာသာ စကား သည် လှပ သည်",
}


def laid(text, width=None):
    return lay_out(((text, TextStyle(20)),), width)


def lines(text, width):
    return [each.line.text for each in laid(text, width).lines]


def parts(text, edges):
    return [text[start:end] for start, end in pairwise(edges)]


@pytest.mark.parametrize(
    "make",
    [
        lambda cut: Label(f"Zauber{cut}schwert", width=90),
        lambda cut: Label(f"Zauber{cut}schwert", width=90, align="right"),
        lambda cut: Label(f"Zauber{cut}schwert", width=90, align="center"),
        lambda cut: Label([Span(f"Zauber{cut}", "gold", bold=True), "schwert"], width=90),
        lambda cut: Label(f"אנציקלו{cut}פדיות", width=80, align="start"),
        lambda cut: TextField(f"Zauber{cut}schwert", width=110, lines=2),
    ],
)
def test_a_line_that_breaks_at_a_soft_hyphen_ends_in_a_hyphen(gl, make):
    ui = show(gl, make("-\n"))
    written = picture(gl)

    ui.root = make(SOFT)

    assert (picture(gl) == written).all()


@pytest.mark.parametrize("text", ["AV|AT|office|", "|של|ום", "س|سس", "end|\nnext"])
def test_a_soft_hyphen_is_otherwise_unseen(gl, text):
    ui = show(gl, Label(text.replace("|", ""), width=200))
    plain = picture(gl)

    ui.root.text = text.replace("|", SOFT)

    assert (picture(gl) == plain).all()


def test_the_hyphen_stays_at_the_end_of_a_latin_word_in_a_hebrew_line():
    line = laid(f"אב Zauber{SOFT}schwert", 110).lines[0].line

    assert "".join(line.text[each.start] for each in line.glyphs) == f"Zauber{SOFT} בא"


def test_the_hyphen_needs_room_too():
    text = f"Zau{SOFT}ber{SOFT}schwert"
    assert lines(text, laid("Zauber-").size[0])[0] == f"Zau{SOFT}ber{SOFT}"
    assert lines(text, laid("Zauber").size[0])[0] == f"Zau{SOFT}"


@given(st.text(st.sampled_from("mmoi " + SOFT), max_size=40), st.integers(45, 120))
def test_no_line_is_too_wide_and_no_letter_is_lost(text, width):
    assert laid(text, width).size[0] <= width + 1  # kerning across a break
    assert "".join(lines(text, width)) == text


@pytest.mark.parametrize("sentence", SENTENCES.values(), ids=SENTENCES)
def test_words_are_found_in_scripts_with_no_spaces(sentence):
    text = "😊 " + sentence.replace(" ", "") + " ok"

    assert [each.strip() for each in parts(text, line_edges(text))] == ["😊", *sentence.split(), "ok"]
    assert [each for each in parts(text, word_edges(text)) if each != " "] == ["😊", *sentence.split(), "ok"]


@pytest.mark.parametrize("width", range(50, 150, 20))
def test_thai_lines_hold_whole_words(width):
    text = SENTENCES["Thai"].replace(" ", "")
    marked = SENTENCES["Thai"].replace(" ", "\u200b")

    assert lines(text, width) == [each.replace("\u200b", "") for each in lines(marked, width)]


def test_a_build_without_the_dictionaries_still_wraps_thai(monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    text = "ภาษาไทยเป็นภาษาที่สวยงาม"

    broken = lines(text, 61)

    assert len(broken) > 2 and len(broken[0]) in grapheme_edges(text) and "".join(broken) == text


def test_a_text_past_the_limit_is_named_once(app):
    with pytest.warns(VitrailWarning, match="at most 100,000 characters") as caught:
        show(app, Label("a" + " " * MAX_CHARACTERS))
        app.step(2)

    assert len(caught) == 1
