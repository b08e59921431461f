"""A program that follows the manual of a release keeps working in every later one."""

import pytest
from manual_words import Page
from surface import is_shown, lines, promised, stored


def test_nothing_promised_is_lost_or_changed():
    assert sorted(stored() - lines()) == [], "A break needs an upgrade step in CHANGELOG.md"


def test_the_stored_list_is_what_the_manual_shows():
    assert sorted(promised() ^ stored()) == [], "If these are meant, run: python tests/support/surface.py"


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("Mesh.cone()", True),
        ("Mesh.cone(…) 0: radius=0.5", True),
        ("Mesh.cone(…) 1: height=1.0", False),
        ("Mesh.cone(…) segments=48", True),
        ("Mesh.torus()", False),
        ("Mesh.bounds", False),
        ("Camera.far", False),
        ("vitrail run --size", True),
        ("vitrail run --frames", False),
    ],
)
def test_only_what_is_written_as_code_beside_its_class_is_promised(line, shown):
    manual = [Page("`Mesh.cone(2, segments=5)` has bounds. Try `--size` and `far`."), Page("A Camera")]
    assert is_shown(line, manual) == shown
