"""What a field declares decides whether it travels, and which numbers may arrive in it."""

import json
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import pytest

from vitrail import ArgumentError, Columnar, NetworkError, Range, Replicated, link, register_type
from vitrail.extend import FieldFlags
from vitrail.systems.net.protocol import Message, encode


@dataclass
class Player:
    health: Annotated[int, Range(0, 100)] = 100
    secret: Annotated[float, FieldFlags(sent=False)] = 0.0


class Rower(Columnar):
    health: Annotated[int, Range(0, 100)] = 100
    secret: Annotated[float, FieldFlags(sent=False)] = 0.0


class Rank(NamedTuple):
    stars: int


@dataclass
class Buy:
    count: Annotated[int, Range(1, 9)]
    is_paid: Annotated[bool, FieldFlags(sent=False)] = False


def mirrored(guest, kind):
    return [each for _, (each,) in guest.world.query(kind)]


@pytest.mark.parametrize("kind", [Player, Rower])
def test_a_field_that_is_not_sent_is_each_sides_own(app, guest, kind):
    held = app.world.get(app.world.spawn(Replicated(), kind(90, 5.0)), kind)
    net = link(app, guest, [kind])
    net.step_until(lambda: mirrored(guest, kind))
    (shown,) = mirrored(guest, kind)
    assert (shown.health, shown.secret) == (90, 0)

    shown.secret, held.secret, held.health = 1.0, 6.0, 80
    net.step_until(lambda: shown.health == 80)

    assert shown.secret == 1


def test_a_client_is_shown_the_nearest_number_in_bounds(app, guest):
    app.world.spawn(Replicated(), Player(-20))

    link(app, guest, [Player]).step_until(lambda: mirrored(guest, Player) == [Player(0)])

    assert mirrored(app, Player) == [Player(-20)]


def test_a_client_follows_a_named_tuple_that_is_replaced(app, guest):
    entity, net = app.world.spawn(Replicated(), Rank(1)), link(app, guest, [Rank])
    net.step_until(lambda: mirrored(guest, Rank))

    app.world.add(entity, Rank(2))
    net.step(20)

    assert mirrored(guest, Rank) == [Rank(2)]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"count": -1}, "from 1 to 9"),
        ({"count": {"$int": -1}}, "from 1 to 9"),
        ({"count": 1, "is_paid": True}, "no field 'is_paid'"),
    ],
)
def test_a_message_that_breaks_what_its_fields_declare_is_never_read(app, guest, fields, reason):
    net = link(app, guest, [], messages=[Buy])
    net.step(10)

    net._ends[0].send_frame(encode(Message(0, json.dumps(fields).encode())))
    net.step(8)

    assert reason in net.client.reason


def test_sending_such_a_message_raises_at_the_senders_line(app, guest):
    net = link(app, guest, [], messages=[Buy])
    net.step(10)

    with pytest.raises((ArgumentError, NetworkError), match=r"count .*from 1 to 9"):
        net.client.send(Buy(10))


def test_any_class_can_say_that_it_is_never_sent(app, guest):
    @register_type(sent=False)
    @dataclass
    class Cursor:
        x: float = 0.0

    with pytest.raises(ArgumentError, match="Cursor cannot be replicated"):
        link(app, guest, [Cursor])
