"""Each player is sent their share, and on a thin line the nearest of that first."""

import numpy as np
import pytest
from netgame import OPTIONS, Bag, Chat, Health

from vitrail import (
    App,
    ArgumentError,
    Name,
    Replicated,
    Transform,
    World,
    link,
    load_scene,
    save_scene,
)


def avatar(world, place=(0, 0, 0), player=2):
    return world.get(world.spawn(Transform(place), Replicated(player)), Transform)


def drift(world, dt):
    for places, _ in world.columns(Transform, Health):
        places.position[:, 1] += dt


def overheard(net):
    """All the bytes that the server sends to that client from now on."""
    heard, end = bytearray(), net._ends[1]
    frame, datagrams = end.send_frame, end.send_datagrams
    end.send_frame = lambda data: (isinstance(data, str) or heard.extend(data), frame(data))
    end.send_datagrams = lambda some: (heard.extend(b"".join(some)), datagrams(some))
    return heard


@pytest.mark.parametrize("flat_axis", [1, 2])
def test_each_player_has_just_what_is_in_range_of_anything_of_theirs(app, guest, flat_axis):
    world, random = app.world, app.world.random
    points, own = (random.uniform(-300, 300, (count, 3)) for count in (3000, 3))
    points[:, flat_axis] /= 20
    own[:, flat_axis], ranges = 0, random.choice([5, 40, 150, np.inf], 3000, p=[0.3, 0.5, 0.19, 0.01])
    things = world.spawn_many(Transform.many(points), Replicated.many(range=ranges))
    for place, player in zip(own, (2, 2, 3), strict=True):
        avatar(world, place, player)

    with App(backend="none") as other:
        nets = link(app, guest, [Transform]), link(app, other, [Transform])
        nets[0].step(5)

        for net, theirs in zip(nets, (own[:2], own[2:]), strict=True):
            is_near = np.linalg.norm(points[:, None] - theirs, axis=2).min(axis=1) <= ranges
            assert [
                bool(net.mirror(each)) for each in things
            ] == is_near.tolist() and 50 < is_near.sum() < 500


def test_nothing_flickers_at_the_edge_and_what_comes_back_is_as_it_is_now(app, guest):
    net, own, seen = link(app, guest, **OPTIONS), avatar(app.world), []
    thing = app.world.spawn(Transform((50, 0, 0)), health := Health(), Replicated(range=50))
    for frame in range(60):
        own.x = (-1) ** (frame // 5) * 2
        seen.append((net.step(), net.mirror(thing))[1])
    assert len(set(seen)) == 1 and seen[0]

    own.x = -7
    net.step(10)
    health.points, own.x = 4, -1
    net.step(10)
    assert net.mirror(thing) is None and len(guest.world) == 1

    own.x = 0
    assert guest.world.get(net.step_until(lambda: net.mirror(thing)), Health).points == 4


def test_a_secret_and_all_below_it_never_goes_on_another_players_wire(server, joined):
    (first, mine), (_, theirs) = joined(), joined()
    heard, told = overheard(theirs), overheard(mine)
    hand = server.world.spawn(Transform(), shared := Replicated(only={2}))
    card = server.world.spawn(Transform(), Name("the ace of spades"), Replicated(), parent=hand)
    mine.step(10)

    assert b"ace of spades" in told and b"ace of spades" not in heard and theirs.mirror(card) is None
    assert first.world.get(mine.mirror(hand), Replicated).only is None  # nor does who else has it

    shared.only = [3]
    mine.step(10)
    assert mine.mirror(card) is None and theirs.mirror(card)


@pytest.mark.parametrize("wait", [30, 31, 32])
def test_where_something_teleports_to_out_of_range_is_not_sent(app, guest, wait):
    net, _ = link(app, guest, [Transform]), avatar(app.world)
    rogue = app.world.spawn(place := Transform((5, 0, 0)), Replicated(range=20))
    net.step(wait)
    heard = overheard(net)

    place.x = 777.25
    net.step(10)

    assert np.float32(777.25).tobytes() not in heard and net.mirror(rogue) is None


def test_ranges_are_measured_in_the_world_and_a_player_always_has_their_own(app, guest):
    net, world = link(app, guest, [Name]), app.world  # with no Transforms on the wire
    train = world.spawn(Transform((1000, 0, 0)), Replicated(range=10))
    rider = world.spawn(Transform((100, 0, 0)), Replicated(2, range=1), parent=train)
    purse = world.spawn(Name("purse"), Replicated(2, range=1))  # it is nowhere, so it sees nothing
    near, far = (world.spawn(Transform((x, 0, 0)), Replicated(range=10)) for x in (1105, 0))

    net.step(5)

    assert [bool(net.mirror(each)) for each in (train, rider, purse, near, far)] == [True] * 4 + [False]


def test_references_are_mended_when_what_they_name_comes_into_range_or_leaves(app, guest):
    net, own = link(app, guest, **OPTIONS), avatar(app.world)
    boss = app.world.spawn(Transform((99, 0, 0)), Replicated(range=10))
    holder = app.world.spawn(Health(foe=boss), Bag(giver=boss), Replicated())

    for own.x in (0, 99, 0, 99):
        net.step(10)

    health, bag = (guest.world.get(net.mirror(holder), each) for each in (Health, Bag))
    assert health.foe == bag.giver == net.mirror(boss) != 0

    own.x = 0
    net.step(10)

    health, bag = (guest.world.get(net.mirror(holder), each) for each in (Health, Bag))
    assert not health.foe and not bag.giver


def test_a_client_cannot_name_what_is_hidden_from_it(server, joined):
    (_, net), heard = joined(), []
    thing = server.world.spawn(shared := Replicated())
    server.add_system(lambda world, dt: heard.extend(net.server.read(Chat)))
    own = net.step_until(lambda: net.mirror(thing))

    shared.only = ()
    server.step()
    net.client.send(Chat("mine", own))
    net.step(2)

    assert heard == [(2, Chat("mine", None))]


def test_a_large_world_costs_a_player_about_what_their_part_of_it_would():
    def per_second(is_whole):
        with App(backend="none") as server, App(backend="none") as client:
            own = points if is_whole else points[np.linalg.norm(points, axis=1) < 50]
            server.world.spawn_many(Transform.many(own), Health(), Replicated(range=50))
            server.add_system(drift)
            net, _ = link(server, client, [Transform]), avatar(server.world)
            net.step(12)
            before = net.client.bytes_received
            net.step(30)
            return net.client.bytes_received - before

    points = np.random.default_rng(0).uniform(-443, 443, (20_000, 3)) * (1, 0, 1)
    assert per_second(True) < 1.25 * per_second(False)


def test_a_client_spawns_a_crowd_in_one_call(app, guest, monkeypatch):
    calls, real = [], World.spawn_many
    things = app.world.spawn_many(Transform(), Health.many(points=np.arange(500)), Name("ant"), Replicated())
    for name in ("spawn", "add"):
        monkeypatch.setattr(World, name, lambda *_, name=name: calls.append(name))
    monkeypatch.setattr(
        World, "spawn_many", lambda *given, **named: (calls.append("many"), real(*given, **named))[1]
    )

    (net := link(app, guest, **OPTIONS)).step(3)

    assert calls == ["many"] and guest.world.get(net.mirror(things[123]), Health).points == 123


@pytest.mark.parametrize("is_in_a_level", [False, True])
def test_on_a_thin_line_the_near_stay_fresh_the_far_get_their_turn_and_nothing_piles_up(
    app, guest, is_in_a_level
):
    net, _ = link(app, guest, [Transform], latency=0.05, bandwidth=20_000), avatar(app.world)
    places = np.arange(1, 1001)[:, None] * (0.5, 0, 0)  # they would take 160,000 bytes a second
    things = app.world.spawn_many(Transform.many(places), Health(), Replicated())
    if is_in_a_level:
        level = app.world.spawn(Transform(), Replicated())
        for each in things:
            app.world.set_parent(each, level)
    app.add_system(drift)
    net.step(330)  # until the furthest, which also waited for the world itself, has had its first turn
    own, before, lags = [net.mirror(each) for each in things], net.client.bytes_received, []

    for _ in range(120):
        net.step()
        lags.append(
            (app.world.gather(things, Transform.position) - guest.world.gather(own, Transform.position))[:, 1]
        )

    assert (
        np.max(lags, axis=0)[:10].max() < 0.25 and 0.8 < np.mean(lags, axis=0)[-20:].min() < np.max(lags) < 4
    )
    assert 30_000 < net.client.bytes_received - before <= 41_100 and net._ends[1].backlog < 2000
    app.remove_system(drift)
    net.step(90)
    assert (app.world.gather(things, Transform.position) == guest.world.gather(own, Transform.position)).all()


def test_values_that_change_faster_than_a_line_can_carry_go_less_often(app, guest):
    def count(world, dt):
        for (healths,) in world.columns(Health):
            healths.points += 1

    net = link(app, guest, [Health], bandwidth=20_000)
    things = app.world.spawn_many(Health.many(points=np.arange(500)), Replicated())
    app.add_system(count)

    net.step(300)

    lag = app.world.get(things[0], Health).points - guest.world.get(net.mirror(things[0]), Health).points
    assert lag < 45 and net._ends[1].backlog < 4200


def test_a_world_that_takes_over_half_a_minute_to_arrive_still_does(app, guest):
    app.world.spawn_many(Transform.many(app.world.random.random((5000, 3))), Replicated())
    net = link(app, guest, [Transform], bandwidth=1500)

    for _ in range(200):
        app.step(dt=0.25)
        guest.step(dt=0.25)

    assert net.client.status == "connected" and len(guest.world) == 5000


def test_range_and_only_are_checked_and_saved(app, guest, tmp_path):
    for wrong in {"range": -1}, {"only": 2}, {"only": ["2"]}:
        with pytest.raises(ArgumentError, match=next(iter(wrong))):
            Replicated(**wrong)
    app.world.spawn_many(Replicated.many(range=[1, np.inf, 3], only=[{2, 3}, None, []]))
    app.world.spawn_many(Replicated.many(only=[4]), count=300)

    save_scene(app.world, tmp_path / "a.json")
    load_scene(guest.world, tmp_path / "a.json")

    found = {
        (each.range, each.only and tuple(sorted(each.only))) for _, (each,) in guest.world.query(Replicated)
    }
    assert found == {(1, (2, 3)), (np.inf, None), (3, frozenset()), (np.inf, (4,))}


def test_the_rounding_of_motion_does_not_give_away_where_a_hidden_entity_is(app, guest):
    with App(backend="none") as other:
        net, _ = link(app, guest, [Transform]), link(app, other, [Transform])
        app.world.spawn_many(Transform.many(app.world.random.random((9, 3))), Health(), Replicated())
        app.world.spawn(Transform((-77.25, 0, 0)), Health(), Replicated(only={3}))
        app.add_system(drift)
        heard = overheard(net)

        net.step(20)

        assert len(heard) > 500 and np.float32(-77.25).tobytes() not in heard


@pytest.mark.parametrize("limit", [{"only": {3}}, {"range": 5}])
def test_what_hangs_from_a_secret_by_joints_that_are_not_sent_is_secret_too(app, guest, limit):
    net, world = link(app, guest, [Transform]), app.world
    avatar(world)
    spy, friend = (world.spawn(Transform((50, 0, 0)), each) for each in (Replicated(**limit), Replicated()))
    arm = world.spawn(Transform(), parent=spy)
    sword = world.spawn(Transform(), Replicated(), parent=world.spawn(parent=arm))
    for holder in (spy, friend, spy, None):
        world.set_parent(arm, holder)
        net.step(10)
        assert bool(net.mirror(sword)) == (holder != spy)
        assert not net.mirror(spy)


@pytest.mark.parametrize("bandwidth", [1000, 1800, 2400, 3000])
def test_motion_does_not_starve_the_frames_on_a_line_too_thin_for_one_update(app, guest, bandwidth):
    net, world = link(app, guest, [Transform, Name], latency=0.05), app.world
    avatar(world)
    world.spawn_many(Transform.many(np.arange(300).reshape(100, 3)), Health(), Replicated())
    app.add_system(drift)
    net.step(30)
    net.set(bandwidth=bandwidth)
    net.step(30)
    sign = world.spawn(Name(np.random.default_rng(0).bytes(700).hex()), Replicated())
    net.step_until(lambda: net.mirror(sign), limit=240)


def test_the_place_of_a_players_own_entity_is_not_sent_while_it_is_hidden_from_them(app, guest):
    net, world = link(app, guest, [Transform]), app.world
    van = world.spawn(Transform((50, 0, 0)), Replicated(only={3}))
    net.step(30)
    before = net.client.bytes_received
    net.step(30)
    idle = net.client.bytes_received - before

    world.spawn(Transform(), Replicated(owner=2), parent=world.spawn(Transform(), parent=van))
    net.step(30)

    assert net.client.bytes_received == before + 2 * idle
