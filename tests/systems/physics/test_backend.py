"""What any physics backend must do, with no App. A new one joins `BACKENDS`."""

import dataclasses
import math

import numpy as np
import pytest
from pytest import approx

from vitrail import Collider, Joint, Vec3, World
from vitrail.components.physics.backend import Filter, Settings, Stance
from vitrail.systems.physics.rapier.backend import RapierBackend

BACKENDS = [RapierBackend]
FLOOR, BALL, OTHER = 1, 2, 3
DOWN, ALL = Vec3(0, -1, 0), Filter(range(31))


def pose(*position):
    return *position, 0, 0, 0, 1


def add(physics, entity, position, collider, kind=None, mass=1):
    if kind:
        physics.bodies.set(entity, kind, Settings(mass, 0, 0, 1, 0, 0, 0), pose(*position))
    physics.colliders.set(entity, entity if kind else 0, collider)
    physics.colliders.place(entity, np.array([*pose(*position), 1, 1, 1], np.float32))
    physics.bodies.weigh()


def run(physics, steps, stances=None):
    return [physics.step(stances or {}, ()) for _ in range(steps)]


def collisions(steps):
    return [({a.entity, b.entity}, started) for step in steps for a, b, started, *_ in step.collisions]


@pytest.fixture(params=BACKENDS)
def physics(request):
    """It has a floor whose top is at 0."""
    physics = request.param()
    physics.set_gravity(Vec3(0, -10, 0))
    add(physics, FLOOR, (0, -0.5, 0), Collider.box((40, 1, 40)))
    return physics


def test_a_body_falls_lands_sleeps_and_parts_when_it_is_removed(physics):
    add(physics, BALL, (0, 2.5, 0), Collider.sphere(), "dynamic")

    last = run(physics, 30)[-1]
    assert last.awake == [BALL] and last.poses == approx(np.array([pose(0, 2.5 - 1.25, 0)]), abs=0.02)
    assert physics.bodies.velocity(BALL) == approx((0, -5, 0), abs=1e-4)

    steps = run(physics, 120)
    assert collisions(steps) == [({FLOOR, BALL}, True)] and physics.colliders.touched_by(BALL) == [FLOOR]
    assert physics.bodies.is_sleeping(BALL) and steps[-1].awake == []

    physics.bodies.remove(BALL)
    assert collisions(run(physics, 1)) == [({FLOOR, BALL}, False)] and list(physics.colliders.solids) == [
        FLOOR
    ]


def test_a_force_lasts_one_step_and_an_impulse_is_divided_by_the_mass(physics):
    add(physics, BALL, (0, 50, 0), Collider.sphere(), "dynamic", mass=4)

    physics.bodies.push(BALL, [240, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0])
    run(physics, 6)

    assert physics.bodies.velocity(BALL) == approx((1, -1, 2), abs=1e-4)


def test_a_collider_that_is_set_again_does_not_collide_again(physics):
    add(physics, BALL, (0, 0.5, 0), Collider.box(), "dynamic")
    run(physics, 5)

    add(physics, BALL, (0, 0.5, 0), Collider.box((2, 1, 2)), "dynamic")

    assert collisions(run(physics, 5)) == []


def test_a_rope_holds_its_length(physics):
    add(physics, BALL, (0, 9, 0), Collider.sphere(), "dynamic")
    physics.joints.add(BALL, Joint.rope(other_anchor=(0, 10, 0), length=3), (1, 1, 1))

    run(physics, 90)

    assert physics.colliders.pose(BALL) == approx(pose(0, 7, 0), abs=0.01)


def test_a_one_way_collider_is_passed_from_below_and_landed_on(physics):
    add(physics, OTHER, (0, 2, 0), Collider.box((4, 0.2, 4), one_way=True))
    add(physics, BALL, (0, 0.5, 0), Collider.sphere(), "dynamic")
    physics.bodies.set_speeds(BALL, (0, 8, 0), None)

    run(physics, 120)

    assert physics.colliders.pose(BALL)[1] == approx(2.6, abs=0.01)


def test_a_box_slides_over_seams(physics):
    for x in range(10):
        add(physics, 10 + x, (x, 0.5, 0), Collider.box(friction=0))
    add(physics, BALL, (0, 1.25, 0), Collider.box(0.5, friction=0), "dynamic")
    physics.bodies.set_speeds(BALL, (4, 0, 0), None)

    run(physics, 120)

    assert physics.colliders.pose(BALL) == approx(pose(8, 1.25, 0), abs=0.02)


def test_queries_see_what_was_just_added_and_keep_to_their_filter(physics):
    add(physics, BALL, (0, 3, 0), Collider.sphere(layer=2), "dynamic")
    add(physics, OTHER, (0, 5, 0), Collider.box(trigger=True))
    queries, top = physics.queries, Vec3(0, 9, 0)
    filters = ALL._replace(triggers=True), ALL, Filter({0}), ALL._replace(accepts=lambda each: not each.owner)

    hits = [queries.ray(top, DOWN, 20, each) for each in (*filters, Filter(met_by=BALL))]
    probe = queries.probe(Collider.sphere(), (2, 2, 2))

    assert [each.entity for each in hits] == [OTHER, BALL, FLOOR, FLOOR, FLOOR]
    assert [each.distance for each in hits] == approx([3.5, 5.5, 9, 9, 9])
    assert probe.cast(pose(*top), DOWN, 20, ALL).distance == approx(4.5, abs=1e-3)
    assert [each.entity for each in probe.overlap(pose(0, 2, 0), ALL)] == [BALL]


def test_a_sweeper_stops_at_a_wall_and_finds_the_floor(physics):
    add(physics, OTHER, (2.5, 1, 0), Collider.box((1, 4, 4)))
    add(physics, BALL, (0, 1, 0), Collider.sphere(), "character")
    sweeper, start = physics.queries.sweeper(BALL, Vec3(), pose(0, 1, 0), 4, math.pi / 4, True), Vec3(0, 1, 0)

    end, bumps = sweeper.slide(start, Vec3(3, 0, 0), ())

    assert end == approx((1.5, 1, 0), abs=0.01) and bumps[0].normal == approx((-1, 0, 0), abs=1e-3)
    assert sweeper.beside(end) == [OTHER]
    assert sweeper.slide(start, Vec3(3, 0, 0), [OTHER]) == ((3, 1, 0), [])
    assert sweeper.cast(start, DOWN, 2).distance == approx(0.5, abs=1e-3)


def test_a_character_that_gives_way_is_shoved_and_stops_nothing(physics):
    physics.set_gravity(Vec3())
    add(physics, OTHER, (0, 5, 0), Collider.sphere(), "character")
    add(physics, BALL, (-1.2, 5, 0), Collider.sphere(), "dynamic", mass=500)
    physics.bodies.set_speeds(BALL, (3, 0, 0), None)

    shove, *_ = run(physics, 10, {OTHER: Stance(70, Vec3(), Vec3(1, 1, 1), False, 0, [])})[-1].shoves

    assert (shove.character, shove.body) == (OTHER, BALL) and shove.normal == approx((1, 0, 0))
    assert physics.bodies.velocity(BALL) == approx((3, 0, 0))


def test_it_goes_on_from_a_checkpoint_as_it_did_before(physics):
    add(physics, BALL, (0, 1, 0), Collider.box(), "dynamic")
    physics.bodies.kick(BALL, Vec3(2, 0, 0), Vec3(0, 1.4, 0.3))
    world = World()
    world.resources.add(physics)
    start = world.checkpoint()
    first = [each.poses.tobytes() for each in run(physics, 40)]

    world.restore(start)

    assert [each.poses.tobytes() for each in run(physics, 40)] == first


def test_all_that_comes_out_is_plain_data(physics):
    def packages(value):
        parts = value if isinstance(value, tuple | list | set) else ()
        if dataclasses.is_dataclass(value):
            parts = [getattr(value, each.name) for each in dataclasses.fields(value)]
        return {type(value).__module__.partition(".")[0]}.union(*map(packages, parts))

    add(physics, BALL, (0, 0.5, 0), Collider.sphere(), "dynamic")
    sweeper = physics.queries.sweeper(BALL, Vec3(), pose(0, 1, 0), 2, 1, True)
    results = [
        run(physics, 2),
        physics.bodies.motions([BALL]),
        physics.bodies.centre_of_mass(BALL),
        physics.colliders.bounds(BALL),
        physics.queries.probe(Collider.box(), (1, 1, 1)).near(pose(0, 0, 0), ALL),
        sweeper.slide(Vec3(0, 1, 0), DOWN, ()),
        sweeper.ray(Vec3(0, 1, 0), DOWN, 2),
    ]

    assert packages(results) == {"builtins", "numpy", "vitrail"}
