"""What happens around joining, leaving and stalling, and at awkward counts and values."""

from dataclasses import dataclass

import numpy as np
import pytest
from netgame import OPTIONS, Bag, Chat, Health

from vitrail import ArgumentError, Columnar, NetworkError, Replicated, Transform, Vec3, link
from vitrail.systems.net.packing import rounded, rounded_from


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
def test_the_servers_last_message_arrives(server, joined, ending):
    (client, net), heard = joined(), []
    client.add_system(lambda world, dt: heard.extend(net.client.read(Chat)))
    net.step(5)

    net.server.send(Chat("Goodbye"))
    net.server.close() if ending == "close" else net.server.kick(2)
    net.step(3)

    assert (heard, net.client.status) == ([(1, Chat("Goodbye"))], "closed")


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
