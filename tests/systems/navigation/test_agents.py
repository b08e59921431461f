import numpy as np
import pytest
from bodies import slab

from vitrail import Agent, NavMesh, Neighbours, Transform, VitrailError, load_scene, save_scene, step_until


@pytest.fixture
def walled(world):
    """A wall across x = 0, which can be passed beyond z = 4."""
    slab(world, size=(20, 1, 16))
    slab(world, (0, 1.5, -2), (0.4, 3, 12))
    return world.resources.add(NavMesh.bake(world))


def crowd(world, count, target, **options):
    places = np.column_stack(
        [-8 + np.arange(count) // 8 * 0.7, np.zeros(count), np.arange(count) % 8 * 0.7 - 6]
    )
    return world.spawn_many(Transform.many(places), Agent.many(speed=4, target=target, **options))


def test_an_agent_walks_round_a_wall_at_its_speed_and_faces_its_way(app, walled):
    app.world.spawn(place := Transform((-5, 0, -4)), agent := Agent(speed=4, base_offset=1))
    app.step(5)
    assert agent.target is None and place.position == (-5, 1, -4) and not agent.arrived

    agent.target = 5, 0, -4
    app.step(30)
    assert agent.velocity.length == pytest.approx(4, abs=1e-3) and place.forward == pytest.approx(
        agent.velocity / 4, abs=1e-3
    )
    step_until(app, lambda: agent.arrived)

    shortest = np.linalg.norm(np.diff(walled.path((-5, 0, -4), agent.target), axis=0), axis=1).sum()
    assert place.position == pytest.approx((5, 1, -4), abs=0.06) and app.time.elapsed == pytest.approx(
        shortest / 4 + 0.1, abs=0.15
    )


@pytest.mark.parametrize("count", [5, 60])
def test_a_crowd_gets_round_without_touching_the_wall_or_standing_in_one_another(app, walled, count):
    agents = crowd(app.world, count, (6, 0, -4), stop_distance=1)

    for _ in range(300):
        app.step(3)
        x, _, z = (places := app.world.gather(agents, Transform.position)).T
        assert np.hypot(np.maximum(np.abs(x) - 0.2, 0), np.maximum(z - 4, 0)).min() > 0.399
        assert not len(Neighbours(places, 0.35).pairs()[0])

    assert np.linalg.norm(places - (6, 0, -4), axis=1).max() < 1 + 0.4 * count**0.5


def test_two_that_meet_head_on_pass_each_other(app, walled):
    places = [Transform((5, 0, z)) for z in (-4, 4)]
    agents = [Agent(target=each.position) for each in reversed(places)]
    for each in zip(places, agents, strict=True):
        app.world.spawn(*each)

    for _ in range(200):
        app.step()
        assert (places[0].position - places[1].position).length > 0.55

    assert agents[0].arrived and agents[1].arrived


@pytest.mark.parametrize("count", [1, 16])
def test_agents_follow_a_target_that_moves(app, walled, count):
    agents = crowd(app.world, count, None)

    for angle in np.linspace(np.pi, 0, 500):
        app.world.scatter(agents, Agent.target, (7 * np.cos(angle), 0, 11 * np.sin(angle) - 5))
        app.step()
    app.step(90)

    assert (
        np.linalg.norm(app.world.gather(agents, Transform.position) - (7, 0, -5), axis=1).max()
        < 0.1 + 0.5 * count**0.5
    )


@pytest.mark.parametrize("count", [1, 16])
def test_agents_wait_for_a_door_and_jump_a_link(app, count):
    world = app.world
    slab(world, (-5, -0.5, -3), (10, 1, 8))
    slab(world, (7, 0.5, -3), (10, 1, 8))
    door = slab(world, (-3, 1.5, -3), (0.2, 3, 8))
    mesh = world.resources.add(NavMesh.bake(world, doors=[door]))
    mesh.link((-1, 0, -3), (3, 1, -3))
    agents, highest = crowd(world, count, (9, 1, -3)), 0
    app.step(60)
    assert world.gather(agents, Transform.position)[:, 0].max() < -7

    mesh.set_open(door)
    for _ in range(600):
        app.step()
        highest = max(highest, (places := world.gather(agents, Transform.position))[:, 1].max())

    assert places[:, 0].min() > 6 and places[:, 1] == pytest.approx(1) and highest > 1.5


@pytest.mark.parametrize("count", [3, 20])
def test_a_restored_crowd_goes_the_same_way_and_a_loaded_one_gets_there(app, walled, tmp_path, count):
    def later():
        app.step(120)
        return app.world.gather(agents, Transform.position).tolist()

    agents = crowd(app.world, count, (6, 0, -4))
    app.step(100)
    before = app.world.checkpoint()
    save_scene(app.world, tmp_path / "a.json")
    expected = later()
    app.world.restore(before)
    assert later() == expected

    app.world.despawn_many(agents)
    load_scene(app.world, tmp_path / "a.json")
    app.step(500)
    assert [place.x > 3 for _, (place, _) in app.world.query(Transform, Agent)] == [True] * count


def test_an_agent_with_no_mesh_says_what_to_do(app):
    app.world.spawn(Transform(), Agent(target=(1, 0, 0)))

    with pytest.raises(VitrailError, match=r"NavMesh\.bake"):
        app.step()


@pytest.mark.parametrize("count", [1, 11, 16])
def test_arrived_goes_by_the_way_that_is_left_and_by_the_real_target(app, walled, count):
    agents = crowd(app.world, count, (1, 0, 3), stop_distance=8, radius=0)
    step_until(app, lambda: app.world.gather(agents, Agent.arrived).all())
    assert app.world.gather(agents, Transform.position)[:, 0].max() < -2

    app.world.scatter(agents, Agent.target, (-100, 0, 0))
    for _ in range(100):
        app.step()
        assert not app.world.gather(agents, Agent.arrived).any()


def test_a_patrol_reaches_each_stop_and_a_crate_is_walked_up_to(app):
    slab(app.world, size=(16, 1, 16))
    slab(app.world, (5, 0.5, 0), (2, 1, 2))
    app.world.resources.add(NavMesh.bake(app.world))
    app.world.spawn(place := Transform(), agent := Agent())

    for agent.target, within in (((0, 0, 3), 0.06), ((-3, 0, 0), 0.06), ((5, 0, 0), 1.6)):
        step_until(app, lambda: agent.arrived)
        assert (place.position - agent.target).length < within


def test_a_jump_goes_on_after_a_save(app, walled, tmp_path):
    walled.link((-2, 0, 0), (2, 0, 0))
    entity = app.world.spawn(Transform((-3, 0, 0)), agent := Agent(target=(3, 0, 0)))
    step_until(app, lambda: agent.jumping)
    app.step(20)
    save_scene(app.world, tmp_path / "a.json", root=entity)

    (copy,) = load_scene(app.world, tmp_path / "a.json")
    app.step(10)

    assert app.world.get(copy, Transform).position == pytest.approx(
        app.world.get(entity, Transform).position, abs=1e-4
    )


@pytest.mark.parametrize("speed", [0.02, 0.1])
def test_a_slow_agent_keeps_its_speed_ten_kilometres_out(app, speed):
    slab(app.world, (10_000, -0.5, -8192), (9, 1, 9))
    app.world.resources.add(NavMesh.bake(app.world))
    app.world.spawn(idle := Transform((9997, 0, -8192)), Agent())
    app.world.spawn(place := Transform((10_000, 0, -8192)), Agent(speed=speed, target=(10_003, 0, -8196)))

    app.step(120)

    assert (place.x - 10_000, place.z + 8192) == pytest.approx((1.2 * speed, -1.6 * speed), abs=0.003)
    assert idle.position == (9997, 0, -8192)
