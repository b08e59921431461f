import numpy as np
import pytest
from bodies import ball, listen, slab, walker
from pytest import approx

from vitrail import Character, Collider, CollisionEnter, RigidBody, Transform, VitrailWarning


@pytest.fixture
def hero(app):
    """Its Transform is at its feet."""
    place, character = Transform(position=(0, 0.05, 0)), Character()
    app.world.spawn(place, character, Collider.capsule(0.4, 1.8, offset=(0, 0.9, 0)))
    return place, character


def test_it_stands_still_and_walks_at_an_even_speed(app, hero):
    (place, character), floor = hero, slab(app.world)
    app.step(30)
    assert (place.y, character.ground) == (approx(0, abs=0.02), floor)

    character.walk((3, 0, 0))
    path = np.array([app.step() or (*place.position, character.grounded) for _ in range(200)])

    assert np.diff(path[:, 0]) == approx(0.05, abs=1e-3)
    assert np.ptp(path[:, 1]) < 0.005 and path[:, 3].all()


@pytest.mark.parametrize("speed", [0.8, 3, 8])
@pytest.mark.parametrize(("height", "climbs"), [(0.1, True), (0.3, True), (0.5, False)])
def test_it_climbs_low_steps_only(app, hero, speed, height, climbs):
    place, character = hero
    slab(app.world)
    slab(app.world, (11, 0, 0), (20, 2 * height, 4))
    character.walk((speed, 0, 0))

    app.step(round(180 / speed))

    assert (place.y, place.x > 2) == (approx(height * climbs, abs=0.03), climbs)


@pytest.mark.parametrize(("tilt", "climbs"), [(20, True), (45, True), (60, False)])
def test_it_climbs_gentle_slopes_only_and_does_not_slide_on_them(app, hero, tilt, climbs):
    place, character = hero
    slab(app.world)
    slab(app.world, (2, 0, 0), (30, 0.1, 4), tilt=tilt)
    character.walk((3, 0, 0))
    app.step(120)
    assert place.y > 1 if climbs else place.y < 0.4

    character.walk((0, 0, 0))
    before = place.position
    app.step(60)
    assert not climbs or (place.position - before).length < 0.02


def test_it_keeps_its_feet_going_down_and_slides_off_what_is_too_steep(app, hero):
    place, character = hero
    hill = slab(app.world, (0, -0.2, 0), (60, 0.1, 4), tilt=-35)
    app.step(30)
    character.walk((6, 0, 0))
    assert all(app.step() or character.grounded for _ in range(60))

    app.world.despawn(hill)
    slab(app.world, place.position - (0, 2, 0), (60, 0.1, 4), tilt=-65)
    character.walk((0, 0, 0))
    before = place.position
    app.step(90)
    assert place.x > before.x + 1 and not character.grounded


def test_a_jump_is_as_high_as_arithmetic_says_unless_there_is_a_ceiling(app, hero):
    place, character = hero
    slab(app.world)
    app.step(10)
    character.jump(5)
    assert max(app.step() or place.y for _ in range(70)) == approx(25 / 19.62, abs=0.03)
    assert character.grounded

    slab(app.world, (0, 2.5, 0))
    character.jump(5)
    assert max(app.step() or place.y for _ in range(20)) == approx(0.2, abs=0.03)
    assert character.grounded  # it fell at once, and did not hang there


@pytest.mark.parametrize("velocity", [(2, 0, 0), (0, 3, 0), (0, -3, 1)])
def test_it_rides_a_platform(app, hero, velocity):
    (place, character), body = hero, RigidBody("kinematic")
    slab(app.world, (0, -0.5, 0), (2, 1, 2), body)
    app.step(10)
    body.velocity = velocity

    assert all(app.step() or character.grounded for _ in range(120))
    assert place.position == approx(np.multiply(velocity, 2), abs=0.04)


def test_it_rides_a_turntable(app, hero):
    slab(app.world, (-2, -0.5, 0), (6, 1, 6), body := RigidBody("kinematic"))
    app.step(10)
    body.angular_velocity = (0, 90, 0)

    app.step(60)

    assert hero[0].position == approx((-2, 0, -2), abs=0.04)


@pytest.mark.parametrize("walking", [0, -1])
def test_a_moving_wall_pushes_it(app, hero, walking):
    slab(app.world)
    slab(app.world, (-2, 1, 0), (1, 2, 4), RigidBody("kinematic", velocity=(2, 0, 0)))
    hero[1].walk((walking, 0, 0))

    app.step(120)

    assert hero[0].x == approx(2.9, abs=0.1)


def test_a_rising_platform_catches_it_in_the_air(app, hero):
    slab(app.world, (0, -3, 0), (4, 0.2, 4), RigidBody("kinematic", velocity=(0, 4, 0)))

    app.step(120)

    assert hero[0].y == approx(5.1, abs=0.04)


def test_it_slides_along_walls_pushes_crates_and_reports_what_it_meets(app, hero):
    (place, character), heard = hero, listen(app)
    floor, wall = slab(app.world), slab(app.world, (0, 1, -1), (40, 2, 1))
    zone = slab(app.world, (2, 1, 0), (0.2, 2, 4), trigger=True)
    crate, crate_place, _ = ball(app.world, (4, 0.5, 0.1), Collider.box(), mass=5)
    character.walk((3, 0, -1))

    app.step(150)

    assert place.z == approx(-0.09, abs=0.05) and crate_place.x > 5
    for other in (floor, wall, zone):
        assert heard.count(("enter", {1, other})) == 1
    assert ("exit", {1, zone}) in heard and ("enter", {1, crate}) in heard


def test_it_needs_a_collider(app):
    app.world.spawn(Transform(), Character())

    with pytest.warns(VitrailWarning, match="Add Collider.capsule"):
        app.step()


@pytest.mark.parametrize("way", [(3, 0, 0), (2, 0, 1)])
def test_it_walks_up_stairs_and_down_again_without_leaving_them(app, hero, way):
    place, character = hero
    slab(app.world)
    for number in range(1, 9):
        slab(app.world, (10.5 + 0.3 * number, 0, 0), (20, 0.5 * number, 30))
    app.step(10)

    for sign, height in ((1, 2), (-1, 0)):
        character.walk(np.multiply(way, sign))
        assert all(app.step() or character.grounded for _ in range(150))
        assert place.y == approx(height, abs=0.03)


@pytest.mark.parametrize(
    ("start", "body"),
    [
        ((-3, 1, 0), {"velocity": (12, 0, 0)}),
        ((0, 4, 0), {"velocity": (0, -5, 0)}),
        ((-30, 1, 0), {"velocity": (300, 0, 0), "bullet": True}),
        ((-1.5, 1, 0), {"velocity": (2, 0, 0), "kind": "kinematic"}),
    ],
)
@pytest.mark.parametrize("walking", [0, -1])
def test_a_body_that_hits_it_enters_once_and_exits_once(app, hero, start, body, walking):
    slab(app.world)
    app.step(10)
    heard = listen(app)
    hero[1].walk((walking * bool(start[0]), 0, 0))
    thrown, *_ = ball(app.world, start, Collider.sphere(0.2, bounce=0.8), gravity_scale=0, **body)

    app.step(45)
    app.world.despawn(thrown)
    app.step(2)

    assert [each for each in heard if 1 in each[1]] == [("enter", {1, thrown}), ("exit", {1, thrown})]


def test_a_hit_on_it_says_how_hard(app, hero):
    slab(app.world)
    thrown, *_ = ball(
        app.world, (-1, 1, 0), Collider.sphere(0.2), mass=2, velocity=(5, 0, 0), gravity_scale=0
    )

    events = [each for _ in range(12) for each in app.step() or app.world.events.read(CollisionEnter)]

    assert [each.impulse for each in events if each.other(1) == thrown] == [approx(10, rel=0.1)]


def test_two_characters_that_meet_are_reported_once(app, hero):
    slab(app.world)
    heard, (other, _, character) = listen(app), walker(app.world, (2, 0.05, 0))
    hero[1].walk((2, 0, 0))
    character.walk((-2, 0, 0))

    app.step(40)

    assert [each for each in heard if each[1] == {1, other}] == [("enter", {1, other})]


def test_a_slow_ball_does_not_push_it_along(app, hero):
    slab(app.world)
    ball(app.world, (-1, 1, 0), Collider.sphere(0.2), velocity=(0.3, 0, 0), gravity_scale=0)

    app.step(180)

    assert hero[0].x == approx(0, abs=1e-3)


def test_a_rigid_body_beside_it_is_named(app):
    app.world.add(walker(app.world)[0], RigidBody())

    with pytest.warns(VitrailWarning, match=r"RigidBody of entity .* does nothing"):
        app.step()
