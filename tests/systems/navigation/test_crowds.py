"""Agents among others, off the mesh and under parents."""

import numpy as np
import pytest
from bodies import slab
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from vitrail import Agent, Animator, App, Clip, Collider, Name, NavMesh, Quat, Track, Transform, step_until


def bake(world, *walls, size=(20, 1, 14), **options):
    """Each wall is its x, z, width and depth."""
    slab(world, size=size)
    for x, z, width, depth in walls:
        slab(world, (x, 1, z), (width, 2, depth))
    return world.resources.add(NavMesh.bake(world, cell_size=0.1, **options))


def doorway(width, length=0.5):
    return [(0, side * (4 + width / 2), length, 8) for side in (-1, 1)]


def everyone_arrives(app, walkers, seconds, others=()):
    """Gives the least distance that there was between two agents, after the first second."""
    world, is_there, least = app.world, np.zeros(len(walkers), bool), np.inf
    for step in range(seconds * 60):
        app.step()
        if step > 60:
            places = world.gather([*walkers, *others], Transform.position)
            apart = np.linalg.norm(places - places[:, None], axis=2)
            least = min(least, apart[np.triu_indices(len(places), 1)].min(initial=np.inf))
        if (is_there := is_there | world.gather(walkers, Agent.arrived)).all():
            return least
    pytest.fail(f"These did not arrive: {world.gather(walkers, Transform.position)[~is_there]}")


ROW = [(0, z) for z in np.arange(-3, 4) * 0.6]
CUP = [(1.8 * np.cos(angle), 1.8 * np.sin(angle)) for angle in np.linspace(-2, 2, 13)]


@pytest.mark.parametrize(
    ("guards", "speed", "walls"),
    [(ROW, 3, []), (CUP, 0, []), (ROW[3:], 3, [(0, -0.9, 16, 1)]), ([(0, 0.3)], 0, [(0, -0.9, 16, 1)])],
)
def test_an_agent_goes_round_those_that_stand_and_leaves_them_at_their_posts(app, guards, speed, walls):
    world = app.world
    bake(world, *walls)
    standing = [world.spawn(Transform((x, 0, z)), Agent(speed)) for x, z in guards]
    runner = world.spawn(Transform((-3, 0, 0.1)), Agent(target=(3, 0, 0.1)))

    assert everyone_arrives(app, [runner], 6, standing) > 0.5
    assert world.gather(standing, Transform.position)[:, ::2] == approx(np.array(guards), abs=0.15)


def test_a_pack_gets_round_a_cup_of_stunned_agents(app):
    bake(app.world)
    for x, z in CUP:
        app.world.spawn(Transform((x, 0, z)), Agent(0))
    places = Transform.many([(-4 - n // 4 * 0.7, 0, n % 4 * 0.7 - 1) for n in range(12)])

    everyone_arrives(app, app.world.spawn_many(places, Agent(target=(7, 0, 0), stop_distance=3)), 20)


def test_a_stunned_agent_bars_a_door_and_the_other_door_is_found(app):
    world = app.world
    bake(world, (0, -4.1, 0.5, 7), (0, 2.8, 0.5, 4.4), (0, 7, 0.5, 1), size=(12, 1, 14))
    plugs = [world.spawn(Transform((0, 0, z)), Agent(0, radius=0.5)) for z in (0, 5.75)]
    runner = world.spawn(place := Transform((-2, 0, 0)), Agent(5, (2, 0, 0)))
    app.step(330)
    assert place.x < -0.6

    world.despawn(plugs.pop())
    assert everyone_arrives(app, [runner], 8, plugs) > 0.7


@pytest.mark.parametrize("target", [None, (-4, 0, 0)])
def test_two_get_past_each_other_in_a_passage_for_one(app, target):
    bake(app.world, *doorway(1.1, 4))
    runner = app.world.spawn(Transform((-3, 0, 0)), Agent(target=(4, 0, 0)))
    other = app.world.spawn(Transform((1, 0, 0)), Agent(target=target))

    everyone_arrives(app, [runner, other] if target else [runner], 12)


def test_twenty_pass_twenty_in_a_door_without_walking_through_one_another(app):
    world = app.world
    bake(world, *doorway(3), size=(30, 1, 14))
    walkers = [
        world.spawn(
            Transform((-way * (2 + n // 5), 0, n % 5 * 2 - 4)),
            Agent(target=(10 * way, 0, 0), stop_distance=3),
        )
        for way in (-1, 1)
        for n in range(20)
    ]

    assert everyone_arrives(app, walkers, 20) > 0.3


def all_arrive_on_a_random_level(seed):
    random = np.random.default_rng(seed)
    with App(backend="none") as app:
        world = app.world
        for _ in range(random.integers(2, 10)):
            place = Transform(random.uniform((-7, 1, -6), (7, 1, 6)), Quat.euler(y=random.uniform(0, 180)))
            world.spawn(place, Collider.box(random.uniform((0.3, 2, 1), (3, 2, 8))))
        mesh = bake(world, size=(16, 1, 14))
        # These are too far apart for one's target to be under another that stays there.
        grid = [(x, 0, z) for x in np.arange(-7, 7.1, 1.4) for z in np.arange(-6, 6.1, 1.5)]
        spots = [each for each in random.permutation(grid) if (mesh.nearest(each) - each).length < 0.1]
        around = [(x, 0, z) for x in (-1, 0, 1) for z in (-1, 0, 1)]
        roomy = [each for each in spots if all((mesh.nearest(p) - p).length < 0.1 for p in each + around)]
        stunned = roomy[:2]
        spots = [each for each in spots if not any(each is other for other in stunned)]
        for spot in stunned:
            world.spawn(Transform(spot), Agent(0))
        for spot in spots[:8]:
            world.spawn(Transform(spot), Agent())
        journeys = [(start, end, 0.05) for start, end in zip(spots[8:20], spots[::-1], strict=False)]
        journeys += [(start, spots[0], 3) for start in spots[20:36]]
        walkers = [
            world.spawn(Transform(start), Agent(random.uniform(3, 5), end, random.uniform(0.2, 0.4), within))
            for start, end, within in journeys
            if mesh.path(start, end) is not None
        ]
        everyone_arrives(app, walkers, 60)


@pytest.mark.parametrize("seed", [21, *(pytest.param(each, marks=pytest.mark.slow) for each in (0, 13, 26))])
def test_everyone_who_has_a_way_gets_there(seed):
    """On these levels the shared way dithers beside an idle agent, or a queue wedges itself in a gap."""
    all_arrive_on_a_random_level(seed)


@pytest.mark.slow
@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(1, 2**32))
def test_everyone_who_has_a_way_gets_there_on_any_level(seed):
    all_arrive_on_a_random_level(seed)


def test_an_agent_is_not_caught_in_a_slit_beside_a_round_corner(app):
    app.world.spawn(Transform((0, 1, 1.1), Quat.euler(y=25)), Collider.box((1.2, 2, 4)))
    bake(app.world, (0, -2.5, 1, 5), size=(10, 1, 8.2))
    runner = app.world.spawn(Transform((4, 0, 3.6)), Agent(target=(-1, 0, -2), radius=1.2))

    everyone_arrives(app, [runner], 6)


def test_those_that_have_arrived_move_up_a_passage_for_the_rest(app):
    bake(app.world, *doorway(1.1, 18))
    places = Transform.many([(-8 + n * 0.7, 0, 0) for n in range(8)])

    assert everyone_arrives(app, app.world.spawn_many(places, Agent(5, (5, 0, 0), stop_distance=6)), 8) > 0.4


@pytest.mark.parametrize("count", [1, 12])
def test_a_stop_distance_may_be_long(app, count):
    bake(app.world, size=(90, 1, 4))
    places = Transform.many([(-44 + n, 0, 0) for n in range(count)])
    archers = app.world.spawn_many(places, Agent(20, (40, 0, 0), 0, stop_distance=70))

    everyone_arrives(app, archers, 1)
    assert app.world.gather(archers, Transform.position)[:, 0] == approx(-30, abs=1)


def test_an_agent_off_the_mesh_stays_until_it_has_a_target_and_then_walks_to_it(app):
    bake(app.world)
    app.world.spawn(far := Transform((16, 1, 0)), agent := Agent(6))
    app.world.spawn(near := Transform((11, 0, 3)), Agent())
    app.world.spawn(above := Transform((0, 30, 3)), Agent())
    app.world.spawn(below := Transform((0, -30, 5)), Agent())
    app.step(3)
    assert (far.position, above.position, below.position) == (
        (16, 1, 0),
        (0, 0, 3),
        (0, 0, 5),
    ) and near.x < 10

    agent.target = 7, 0, 0
    for _ in range(95):
        before = far.position
        app.step()
        assert (far.position - before).length < 0.101
    assert agent.arrived and far.y == 0


@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize(
    ("turn", "scale"),
    [((0, 70, 0), 1), ((-90, 0, 0), 0.01), ((20, 30, 40), 2), ((180, 0, 0), 1), ((0, 0, 0), (-1, 2, 3))],
)
def test_an_agent_under_any_parent_walks_upright_in_the_world(app, count, turn, scale):
    world = app.world
    bake(world, size=(8, 1, 8))
    for _ in range(count):
        parent = world.spawn(Transform((1, 0, 2), Quat.euler(*turn), scale))
        world.spawn(place := Transform(), agent := Agent(radius=0), parent=world.spawn(parent=parent))
    app.step(2)
    assert agent.velocity == (0, 0, 0)

    agent.target = -2, 0, -2
    app.step(30)

    up, back = (each / np.linalg.norm(each) for each in place.world_matrix[:3, 1:3].T)
    assert place.world_position == approx((1 - 0.9, 0, 2 - 1.2), abs=1e-3)
    assert agent.velocity == approx((-1.8, 0, -2.4), abs=1e-3)
    assert (*up, *back) == approx((0, 1, 0, 0.6, 0, 0.8), abs=1e-4)


def test_a_parent_that_moves_carries_its_agent_over_the_ground(app):
    bake(app.world)
    group = app.world.spawn(above := Transform())
    app.world.spawn(place := Transform((1, 0, 0)), agent := Agent(), parent=group)
    app.step()

    above.position = 2, 1, 3
    app.step()
    assert place.world_position == approx((3, 0, 3))

    agent.target = 0, 0, 3
    step_until(app, lambda: agent.arrived)
    assert place.world_position == approx((0, 0, 3), abs=0.06)


@pytest.mark.parametrize("on_child", [False, True])
def test_root_motion_keeps_the_clip_of_an_agent_in_place(app, on_child):
    world = app.world
    bake(world)
    walker = model = world.spawn(place := Transform(), Agent(target=(5, 0, 0)))
    if on_child:
        model = world.spawn(Transform(), parent=walker)
    world.spawn(Name("hips"), hips := Transform(), parent=model)
    clip = Clip("walk", [Track("hips", "position", [0, 1], [(0, 1, 0), (0, 1, -2)])])
    world.add(model, animator := Animator([clip], root_motion="hips"))
    animator.play("walk")

    app.step(40)

    assert (*place.position, *hips.world_position) == approx((2, 0, 0, 2, 1, 0), abs=1e-4)
