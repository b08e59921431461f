"""A Character has its own mass, and no more, when a body runs into it."""

import pytest
from bodies import ball, listen, slab, walker
from pytest import approx

from vitrail import Collider, RigidBody, Transform

TRUCK = Collider.box((4, 1.2, 2), friction=0)


@pytest.fixture(autouse=True)
def road(app):
    return slab(app.world, size=(400, 1, 40), friction=0)


@pytest.mark.parametrize("shape", ["capsule", "box"])
@pytest.mark.parametrize(("speed", "walking"), [(3, 0), (20, 0), (20, -4), (45, 0)])
def test_a_truck_carries_it_along(app, shape, speed, walking):
    truck, place, body = ball(app.world, (-2.5 - speed / 7, 0.6, 0), TRUCK, mass=1500, velocity=(speed, 0, 0))
    man, feet, character = walker(app.world, shape=shape)
    character.walk((walking, 0, 0))
    heard = listen(app)

    app.step(30)

    assert body.velocity.x == approx(speed * 1500 / 1570, abs=0.3)  # his feet drag a little
    assert feet.x == approx(place.x + 2.4, abs=0.1) and feet.y == approx(0, abs=0.02)
    assert [word for word, pair in heard if pair == {truck, man}] == ["enter"]


def test_a_truck_clears_a_queue(app):
    _, place, body = ball(app.world, (-4, 0.6, 0), TRUCK, mass=1500, velocity=(20, 0, 0))
    queue = [walker(app.world, (x, 0.05, 0))[1] for x in range(3)]

    app.step(30)

    assert body.velocity.x > 15 and min(each.y for each in queue) > -0.01
    assert all(each.x > place.x + 2 or abs(each.z) > 1.3 for each in queue)


def test_a_crate_of_its_own_weight_shares_its_speed_and_it_then_stops(app):
    _, _, body = ball(app.world, (-1.5, 0.5, 0), Collider.box(friction=0), mass=70, velocity=(8, 0, 0))
    _, feet, _ = walker(app.world, shape="box")
    app.step(8)
    assert body.velocity.x == approx(4, abs=0.3)

    app.step(90)
    rest = feet.x
    app.step(10)

    assert 0.8 < feet.x == approx(rest, abs=0.01) and body.velocity.length < 0.05


def test_an_engine_pushes_it_from_rest(app):
    _, place, body = ball(app.world, (-2.41, 0.6, 0), TRUCK, mass=1500)
    _, feet, _ = walker(app.world)
    app.add_system(lambda world, dt: body.apply_force((6000, 0, 0)), "fixed")

    app.step(60)

    assert body.velocity.x == approx((6000 - 700) / 1570, abs=0.2) and feet.x > place.x + 2.35


def test_against_a_wall_it_stops_the_truck_and_can_walk_out(app):
    slab(app.world, (2.05, 2, 0), (0.1, 4, 20))
    _, place, body = ball(app.world, (-4, 0.6, 0), TRUCK, mass=1500, velocity=(10, 0, 0))
    _, feet, character = walker(app.world)
    app.step(90)
    assert (feet.x, feet.y) == approx((1.6, 0), abs=0.03) and place.x < -0.7 and body.velocity.x < 0.01

    character.walk((0, 0, 3))
    app.step(60)
    assert feet.z > 2.5 and feet.x < 1.61


def test_a_weight_on_its_head_does_not_sink_it(app):
    _, place, _ = ball(app.world, (0, 3, 0), Collider.box(), mass=1000, lock_rotation=True)
    _, feet, _ = walker(app.world, shape="box")

    app.step(60)

    assert (feet.y, place.y) == approx((0, 2.3), abs=0.04)


def test_it_does_not_hold_back_the_body_that_it_rides(app):
    truck, place, body = ball(app.world, (0, 0.6, 0), TRUCK, mass=1500)
    app.world.spawn(Transform((-1.9, 1.1, 0)), Collider.box((0.2, 1, 2)), parent=truck)
    _, feet, _ = walker(app.world, (-1.39, 1.22, 0))
    app.step(10)
    body.velocity = 10, 0, 0

    app.step(30)

    assert body.velocity.x > 9.5 and feet.x == approx(place.x - 1.39, abs=0.05)


def test_a_rising_body_lifts_it(app):
    lift = RigidBody(mass=1000, gravity_scale=0, lock_rotation=True)
    slab(app.world, (0, 1, 0), (3, 0.2, 3), lift)
    _, feet, _ = walker(app.world, (0, 1.12, 0))
    app.step(10)
    lift.velocity = 0, 2, 0

    app.step(30)

    assert lift.velocity.y > 1.5 and feet.y > 1.9
