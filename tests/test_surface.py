"""A program written against a release keeps working in every later one."""

from surface import lines, stored


def test_nothing_public_is_lost_or_changed():
    assert sorted(stored() - lines()) == []


def test_nothing_becomes_public_by_accident():
    assert sorted(lines() - stored()) == [], "If these are meant, run: python tests/support/surface.py"
