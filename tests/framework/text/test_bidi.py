from pathlib import Path

from processes import missing

from vitrail.framework.text.bidi import line_levels, paragraph_levels, visual_order

CASES = Path("/usr/share/unicode/BidiCharacterTest.txt")


def test_every_case_that_unicode_publishes_gets_its_levels_and_order():
    if not CASES.exists():
        missing("This needs Debian's unicode-data.")
    lines = [line for line in CASES.read_text("utf-8").splitlines() if line and line[0] != "#"]
    assert len(lines) > 90_000

    for line in lines:
        codes, direction, base, levels, order = line.split(";")
        text, wanted = "".join(chr(int(each, 16)) for each in codes.split()), levels.split()
        found, got = paragraph_levels(text, None if direction == "2" else int(direction))
        got = line_levels(text, got, found)
        assert [found, *(w == "x" or g for w, g in zip(wanted, got, strict=True))] == [
            int(base),
            *(w == "x" or int(w) for w in wanted),
        ], line
        assert [each for each in visual_order(got) if wanted[each] != "x"] == list(map(int, order.split())), (
            line
        )
