import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vitrail import Color, Quat, Vec3, VitrailError

angles = st.floats(-180, 180)
rotations = st.builds(Quat.euler, angles, angles, angles)


def test_vectors_do_arithmetic_and_not_tuple_concatenation():
    assert (1, 1, 1) + Vec3(1, 2, 3) * 2 - (0, 0, 1) == (3, 5, 6)
    assert Vec3(1, 0, 0).cross((0, 1, 0)) == (0, 0, 1)
    assert (Vec3(3, 4, 0).length, Vec3().normalized(), Vec3().lerp((4, 0, 0), 0.25)) == (
        5,
        (0, 0, 0),
        (1, 0, 0),
    )


def test_turns_are_right_handed_and_euler_yaws_last():
    assert Quat.axis_angle((0, 1, 0), 90) * (0, 0, -1) == pytest.approx((-1, 0, 0))
    assert Quat.euler(45, 90, 0) * (0, 0, -1) == pytest.approx((-(0.5**0.5), 0.5**0.5, 0))


@given(rotations, rotations)
def test_products_compose_and_inverses_undo(a, b):
    point = Vec3(1, 2, 3)

    assert (a * b) * point == pytest.approx(a * (b * point), abs=1e-9)
    assert a.inverse() * (a * point) == pytest.approx(point)
    assert a.slerp(b, 1) * point == pytest.approx(b * point, abs=1e-6)


@given(rotations)
def test_looking_recovers_a_rotation(turn):
    found = Quat.looking(turn * (0, 0, -1), turn * (0, 1, 0))

    assert abs(np.dot(found, turn)) == pytest.approx(1)


def test_slerp_goes_the_short_way():
    assert Quat.euler(0, 350).slerp(Quat.euler(0, 10), 0.5) * (0, 0, -1) == pytest.approx((0, 0, -1))


@pytest.mark.parametrize("value", ["red", "RED", "#f00", "#ff0000ff", (1, 0, 0), np.array([1.0, 0, 0, 1])])
def test_colours_have_many_spellings(value):
    assert Color(value) == (1, 0, 0, 1)


def test_a_misspelt_colour_suggests_the_right_one():
    with pytest.raises(VitrailError, match="Did you mean 'tomato'"):
        Color("tomatoe")


@given(st.floats(-90, 90), st.floats(-180, 180), st.floats(-180, 180))
def test_to_euler_gives_angles_that_make_the_same_turn(x, y, z):
    turn = Quat.euler(x, y, z)

    assert abs(np.dot(Quat.euler(*turn.to_euler()), turn)) == pytest.approx(1)
