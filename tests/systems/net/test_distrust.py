"""Whatever one peer sends, it is at most dropped, and the others play on."""

import contextlib
import json

import msgspec
import netgame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from netgame import Bag, Chat, Health

from vitrail import (
    App,
    Material,
    Mesh,
    MeshRenderer,
    Name,
    PlayerLeft,
    Replicated,
    Session,
    Transform,
    WorldLabel,
    link,
)
from vitrail.systems.net import protocol
from vitrail.systems.net.protocol import Changes, Column, Hello, Message, Rows, encode


def wire_of(net, from_server=False):
    return net._ends[from_server]


def chat(**fields):
    return encode(Message(0, json.dumps({"text": "a"} | fields).encode()))


@pytest.mark.parametrize(
    ("frames", "reason"),
    [
        ([b"\x80\x04cos\nsystem\n."], "cannot be read"),
        ([bytes(20_000)], "limit of 16,384 bytes"),
        ([chat()] * 400, "limit of 120 messages a second"),
        ([chat(text="x" * 15_000)] * 30, "bytes a second"),
        ([encode(Hello(1))], "out of turn"),
        ([encode(Changes(0))], "cannot be read"),
        ([chat(text={"$file": "netgame.py"})], "must be text"),
        ([chat(text={"$list": []})], "must be text"),
        ([chat(text={"$Bag": {}})], "must be text"),
        ([chat(where=[1, 2, {"$float": "nan"}])], "finite"),
        ([encode(Message(0, b"[" * 9000))], "cannot be read"),
        ([encode(Message(7, b"{}"))], "cannot be read"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_client_that_breaks_a_rule_is_dropped_with_the_reason(server, joined, frames, reason):
    (_, good), (_, bad), left = joined(), joined(), []
    server.add_system(lambda world, dt: left.extend(world.events.read(PlayerLeft)))

    for each in frames:
        wire_of(bad).send_frame(each)
    good.step(8)

    assert (
        [each.player for each in left] == [3] and reason in bad.client.reason and good.server.players == (2,)
    )


def test_a_client_can_name_only_the_entities_that_it_is_shown(server, joined):
    (_, net), heard = joined(), []
    server.add_system(lambda world, dt: heard.extend(world.resources[Session].read(Chat)))

    wire_of(net).send_frame(chat(about={"$entity": server.world.spawn(Transform())}))
    net.step(2)

    assert heard == [(2, Chat("a", None))]


def test_one_that_stops_reading_is_dropped(server, joined):
    client, net = joined()
    server.step(5)
    wire_of(net).now += 40

    server.step(5)

    assert net.server.players == () and client.step(5) is None and "too far behind" in net.client.reason


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        (
            "Material",
            {"shading": "unlit", "texture": {"$Texture": {"file": {"$file": "secret.png 00000000"}}}},
        ),
        ("Material", {"shading": "unlit", "texture": {"$Texture": {"file": {"$path": "secret.png"}}}}),
        ("Material", {"shading": "unlit", "shader": {"$Shader": {"source": '#include "secret.png"'}}}),
        ("WorldLabel", ["secret.png"]),
    ],
)
def test_a_server_cannot_make_a_client_open_a_file(new_app, tmp_path, monkeypatch, kind, data):
    (tmp_path / "secret.png").write_text("mine")
    monkeypatch.chdir(tmp_path)
    net = link(new_app(), new_app(), [Material, WorldLabel], messages=[Chat])
    one, text = (99).to_bytes(4, "little"), json.dumps(data).encode()
    rows = Rows(0, one, [], [text]) if kind == "Material" else Rows(2, one, [Column(6, bytes(4), text)])

    wire_of(net, True).send_frame(encode(Changes(0, one, added=[rows])))
    net.step(2)

    assert net.client.status == "closed" and (
        "names a file" in net.client.reason or "has not loaded" in net.client.reason
    )


def test_another_protocol_is_refused_with_the_reason(joined):
    _, net = joined()
    net.client.reconnect()
    net.client._side._has_greeted = True

    wire_of(net).send_frame(encode(Hello(protocol.VERSION + 1)))
    net.step(2)

    assert "protocol 1, and the client 2" in net.client.reason


VALUES = st.sampled_from(
    [
        None,
        -1,
        0,
        1,
        3,
        2**31,
        2**63,
        0.5,
        float("nan"),
        1e300,
        "",
        b"",
        b"\xff" * 4,
        b"{}",
        b"[1]",
        [],
        [0],
        {},
    ]
)


def mutated(data, original):
    if data.draw(st.booleans()):
        start = data.draw(st.integers(0, len(original)))
        new = data.draw(st.binary(max_size=4))
        return original[:start] + new + original[start + data.draw(st.sampled_from([len(new), 0, 9999])) :]
    tree = owner = msgspec.msgpack.decode(original)
    while (
        isinstance(child := owner[place := data.draw(st.integers(0, len(owner) - 1))], list)
        and child
        and data.draw(st.booleans())
    ):
        owner = child
    owner[place] = data.draw(VALUES)
    return encode(tree)


@pytest.mark.slow
@pytest.mark.parametrize("from_server", [False, True])
@settings(max_examples=120)
@given(data=st.data())
def test_no_changed_packet_makes_either_side_raise(from_server, data):
    with contextlib.ExitStack() as closing:
        server, client = (closing.enter_context(netgame.build(App((8, 8), backend="none"))) for _ in range(2))
        net, world = link(server, client, **netgame.OPTIONS), server.world
        first = world.spawn(
            place := Transform(),
            Name("a"),
            Health(),
            MeshRenderer(Mesh.cube()),
            Material.unlit(),
            Replicated(),
        )
        world.spawn(Transform(), Bag(["b"], first), Replicated(), parent=first)
        net.client.send(Chat("hello"))
        inbox, chosen = wire_of(net, not from_server).inbox, data.draw(st.integers(0, 9))

        for frame in range(12):
            place.rotate((0, 1, 0), 5).x += frame < 6
            (server if from_server else client).step()
            if 0 <= chosen < len(inbox) and isinstance(inbox[chosen][3], bytes):
                inbox[chosen] = *inbox[chosen][:3], mutated(data, inbox[chosen][3])
            chosen -= len(inbox)
            (client if from_server else server).step()

        assert net.server.status == "connected" and first in world
