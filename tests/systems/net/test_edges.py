"""What happens around joining, leaving and stalling, and at awkward counts and values."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from netgame import OPTIONS, Bag, Chat, Health

from vitrail import ArgumentError, Columnar, NetworkError, Replicated, Transform, Vec3, link
from vitrail.systems.net.admission import Admission
from vitrail.systems.net.packing import pack_ids, rounded, rounded_from, unpack_ids
from vitrail.systems.net.protocol import VERSION, Hello
from vitrail.systems.net.schema import Schema


def count(app):
    return len(list(app.world.query(Replicated)))


@pytest.mark.parametrize("width", [50, 9000])
def test_any_number_of_movers_comes_through_in_any_slices(width):
    for total in range(1, 40):
        rows = np.random.default_rng(total).uniform(0, width, (total, 3)).astype(np.float32)
        head, items = rounded(Transform.position, rows)
        for some in range(1, total + 1):
            found = rounded_from(Transform.position, head + items[:some].tobytes(), some)
            assert np.abs(found - rows[:some]).max() < 0.003


@pytest.mark.parametrize("gaps", [[], [1, 1], [254, 255, 256], [1, 2**30, 7]])
def test_any_ids_come_through(gaps):
    ids = np.cumsum([5, *gaps])
    assert unpack_ids(pack_ids(ids)).tolist() == ids.tolist()


def test_a_few_that_come_and_go_among_many_leave_the_others_as_they_are(app, guest):
    world, net = app.world, link(app, guest, **OPTIONS)
    things = list(world.spawn_many(Transform.many(world.random.random((3000, 3))), Health(), Replicated()))
    for frame in range(30):
        world.despawn(things.pop(world.random.choice([0, -1, 1500])))
        things.append(world.spawn(Transform((frame, 0, 0)), Health(frame), Replicated()))
        world.get(things[frame * 7], Health).points = frame
        world.add(things[frame * 9], Bag())  # which moves it to another block
        net.step()
    net.step(12)

    own = [net.mirror(each) for each in things]
    for field in Transform.position, Health.points:
        assert (world.gather(things, field) == guest.world.gather(own, field)).all()
    assert len(guest.world) == 3000 and len(list(guest.world.query(Bag))) == len(list(world.query(Bag)))


def test_no_datagram_is_larger_than_a_packet(server, joined):
    (_, net), sizes, world = joined(), [], server.world
    things = world.spawn_many(Transform(), Health(), Replicated(), count=6000)
    world.despawn_many(things[(world.random.random(6000) < 0.5) | (things % 1000 < 300)])
    send, net._ends[1].send_datagrams = (
        net._ends[1].send_datagrams,
        lambda some: (sizes.extend(map(len, some)), send(some)),
    )

    for _ in range(12):
        for places, healths in world.columns(Transform, Health):
            places.rotate((0, 1, 0), 1).position[::2] += 0.01
            healths.charge[::3] += 1
        net.step()

    assert len(sizes) > 50 and 1000 < max(sizes) <= 1100


def test_mirrored_entities_outlive_a_clients_states(server, joined):
    client, net = joined()
    client.add_state("lobby")
    client.add_state("play")
    client.world.states.switch("lobby")
    net.step(10)

    client.world.states.switch("play")
    net.step(2)

    assert count(client) == count(server) == 1


def test_a_new_session_replaces_what_the_last_one_left(server, joined):
    client, net = joined()
    net.step(10)
    net.client.close()
    net.step(5)

    link(server, client, **OPTIONS).step(10)

    assert count(client) == count(server) == 2


def test_a_stall_of_the_server_is_not_held_against_a_client(server, joined):
    client, net = joined()
    for _ in range(400):
        net.client.send(Chat("a"))
        client.step()

    net.step(5)

    assert net.server.players == (2,)


@pytest.mark.parametrize("ending", ["close", "kick"])
@pytest.mark.parametrize("network", [{}, {"latency": 0.05, "loss": 0.5, "bandwidth": 30_000}])
def test_the_servers_last_messages_arrive(server, joined, ending, network):
    (client, net), heard = joined(**network), []
    client.add_system(lambda world, dt: heard.extend(net.client.read(Chat)))
    net.step(5)

    for chat in (chats := [Chat(f"Goodbye {number}") for number in range(1100 if network else 1)]):
        net.server.send(chat)
    net.server.close() if ending == "close" else net.server.kick(2)
    net.step_until(lambda: net.client.status == "closed", 600 if network else 3)

    assert [chat for _, chat in heard] == chats


def test_a_kicked_player_stays_out_and_others_still_come_in(server, joined):
    client, net = joined()
    net.server.kick(2, "be nice")
    net.step(3)

    net.client.reconnect()
    net.step(5)

    assert (net.client.reason, net.server.players) == ("this player was kicked: be nice", ())
    for _ in range(2):
        with pytest.raises(NetworkError, match="was kicked: be nice"):
            link(server, client, **OPTIONS)
    assert joined()[1].server.players == (3,)


def test_leaving_first_is_no_way_round_a_kick(joined):
    _, net = joined()
    net.client.close()
    net.step_until(lambda: not net.server.players)

    net.server.kick(2, "be nice")
    net.client.reconnect()
    net.step(5)

    assert (net.client.reason, net.server.players) == ("this player was kicked: be nice", ())
    with pytest.raises(ArgumentError, match="The player"):
        net.server.kick("2")


def test_a_kick_can_be_for_a_while(joined):
    (_, net), players = joined(), []
    net.server.kick(2, seconds=0.5)

    for _ in range(2):
        net.step(20)
        net.client.reconnect()
        net.step(5)
        players.append(net.server.players)

    assert players == [(), (2,)]


def test_a_kick_keeps_new_players_from_that_address_out_but_not_those_who_were_playing():
    door = Admission(schema := Schema([], []), "", "", 16)
    stranger = Hello(VERSION, classes=schema.classes)
    (kicked, _), (housemate, token) = (door.admit(stranger, "192.0.2.1", ()) for _ in range(2))

    door.ban(kicked, math.inf, "be nice")

    with pytest.raises(ValueError, match="was kicked"):
        door.check(stranger, "192.0.2.1", 0)
    assert door.check(Hello(VERSION, token=token, classes=schema.classes), "192.0.2.1", 0) == housemate
    assert door.check(stranger, "192.0.2.2", 0) == door.check(stranger, None, 0) == 0


def test_a_host_can_send_to_itself(server, joined):
    (client, net), heard = joined(), []
    client.add_system(lambda world, dt: heard.extend(net.client.read(Chat)))

    net.server.send(Chat("me"), to=1)
    net.step(10)

    assert heard == [(1, Chat("1: ME"))]


def test_a_reference_arrives_once_what_it_names_is_replicated(server, joined):
    client, net = joined()
    late = server.world.spawn(Transform())
    holder = server.world.spawn(Health(foe=late), Bag(giver=late), Replicated())
    net.step(10)

    server.world.add(late, Replicated())
    net.step(10)

    health, bag = (client.world.get(net.mirror(holder), each) for each in (Health, Bag))
    assert health.foe == bag.giver == net.mirror(late) != 0


def test_what_cannot_be_sent_is_named_and_the_clients_can_join_again_once_it_is_gone(server, joined):
    client, net = joined()
    wrong = server.world.spawn(Bag([print]), Replicated())
    with pytest.raises(NetworkError, match=r"A Bag cannot be sent: Bag.items\[0\]"):
        net.step(5)

    server.world.despawn(wrong)
    net.step(2)
    assert net.client.reason == "the server could not send its world"
    net.client.reconnect()
    net.step(9)
    assert count(client) == 1


def test_a_number_that_would_overflow_is_no_message(joined):
    with pytest.raises(ArgumentError, match="past the limit"):
        joined()[1].client.send(Chat("", where=Vec3(1e300, 0, 0)))


@pytest.mark.parametrize("base", [object, Columnar])
def test_a_field_of_another_type_is_refused(server, new_app, base):
    def power(kind):
        class Power(base):
            amount: kind

        return dataclass(Power) if base is object else Power

    link(server, new_app(), [power(float)])

    with pytest.raises(NetworkError, match="Power has other fields"):
        link(server, new_app(), [power(int)])


def test_a_class_that_only_one_side_lists_is_refused_though_both_know_it(server, new_app):
    @dataclass
    class Chest:
        bag: Bag

    link(server, new_app(), [Chest])

    with pytest.raises(NetworkError, match="only the client has Bag listed"):
        link(server, new_app(), [Chest, Bag])
