"""Whatever one peer sends, it is at most dropped, and the others play on."""

import contextlib
import json
import zlib

import msgspec
import netgame
import numpy as np
import pytest
from gltf import image_bytes
from hypothesis import given, settings
from hypothesis import strategies as st
from netgame import Bag, Chat, Health

from vitrail import (
    Animator,
    App,
    Clip,
    Material,
    Mesh,
    MeshRenderer,
    Name,
    PlayerLeft,
    Replicated,
    Session,
    Terrain,
    Texture,
    Track,
    Transform,
    WorldLabel,
    link,
)
from vitrail.systems.net import protocol
from vitrail.systems.net.protocol import (
    Asset,
    Changes,
    Column,
    Hello,
    Ids,
    Keys,
    Message,
    Moment,
    Moments,
    Motion,
    Patch,
    Rows,
    Update,
    encode,
)

ONE, ALL = Ids(1, 99), Ids(200_000, 1)


def moment(time=0, assets=(), **changes):
    return encode(Moments([Moment(time, 0, Changes(**changes), [], list(assets))]))


def replicated(kind):
    return Rows(kind, ONE, [Column(0, bytes(8))])


def whole(data):
    return Patch(0, 0, len(data), zlib.compress(data))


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
        ([encode(Moments([]))], "cannot be read"),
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
        ("WorldLabel", "secret.png"),
    ],
)
def test_a_server_cannot_make_a_client_open_a_file(new_app, tmp_path, monkeypatch, kind, data):
    (tmp_path / "secret.png").write_text("mine")
    monkeypatch.chdir(tmp_path)
    net = link(new_app(), new_app(), [Material, WorldLabel], messages=[Chat])
    column = Column(6, bytes(4), [json.dumps(data).encode()])
    rows = Rows(0, ONE, [], column) if kind == "Material" else Rows(2, ONE, [column])

    wire_of(net, True).send_frame(moment(spawned=ONE, added=[rows, replicated(1)]))
    net.step(2)

    assert net.client.status == "closed" and (
        "names a file" in net.client.reason or "has not loaded" in net.client.reason
    )


@pytest.mark.parametrize(
    ("frames", "reason"),
    [
        ([moment(5), moment(4)], "time went backwards"),
        ([moment(spawned=ONE, added=[replicated(0)])] * 2, "spawned an entity twice"),
        ([moment(spawned=ONE)], "is not Replicated"),
        ([moment(spawned=Ids(200_001, 1))], "cannot be read"),
        ([moment(spawned=Ids(2, 1, b"\0"))], "out of order"),
        ([moment(removed=[Rows(0, ALL)] * 2)], "the same thing twice"),
        ([moment(), *[moment(1e6, gone=ALL)] * 100], "limit of 256 MiB is waiting"),
        ([moment(keys=[Keys(0, False, ONE, b"\xff" * 12, b"\0")])], "must be finite"),
        ([moment(spawned=ONE, added=[Rows(0, ONE)])], "left out part"),
        ([moment(assets=[Asset("1", False, [Patch(0, 0, 2**30, b"")])])], "pass the limit of 256 MiB"),
        ([moment(assets=[Asset("1", False, [Patch(0, 0, 2, zlib.compress(bytes(10**6)))])])], "does not fit"),
        ([moment(assets=[Asset("1", False, [Patch(0, 0, 2, b"junk")])])], "is damaged"),
        ([moment(assets=[Asset("1", True, [whole(b"{}")])])], "cannot be read"),
        ([encode(Update(0, 1, 1, [Motion(0, ALL, [])]))], "more entities than it can hold"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_server_that_breaks_a_rule_is_left_with_the_reason(app, guest, frames, reason):
    end = wire_of(net := link(app, guest, [Transform]), True)

    for each in frames:
        end.send_frame(each) if b"Moments" in each else end.send_datagrams([each])
    guest.step(20)

    assert net.client.status == "closed" and reason in net.client.reason


def test_motion_for_a_time_that_never_comes_does_not_pile_up(app, guest, monkeypatch):
    monkeypatch.setattr("vitrail.systems.net.showing.timeline._MOST_ROWS", 500)
    end = wire_of(net := link(app, guest, [Transform]), True)
    kind = [each.type for each in net.client.side.schema.kinds].index(Transform)

    for number in range(20):
        end.send_datagrams(
            [encode(Update(1e6 + number, None, 1, [Motion(kind, Ids(50, 1), [(0, bytes(601))])]))]
        )
        guest.step()

    assert len(net.client.side.mirror.tracks[Transform.position].waiting) == 10


def test_a_server_cannot_repaint_a_texture_that_the_client_read_from_a_file(app, guest, tmp_path):
    (tmp_path / "own.png").write_bytes(image_bytes([[1]]))
    texture, net = Texture.load(tmp_path / "own.png"), link(app, guest, [Material])
    app.world.spawn(Material.unlit(texture=texture), Replicated())
    net.step(9)
    [name] = [name for name, each in net.client.side.mirror.reader._assets.items() if each is texture]
    other = json.dumps({"$Texture": {"array": [[200]]}}).encode()

    wire_of(net, True).send_frame(moment(0.2, [Asset(name, False, [whole(other)])]))
    guest.step(20)

    assert net.client.status == "connected" and texture.read()[0, 0, 0] == 1


def test_another_protocol_is_refused_with_the_reason(joined):
    _, net = joined()
    net.client.reconnect()
    net.client.side._has_greeted = True

    wire_of(net).send_frame(encode(Hello(protocol.VERSION + 1)))
    net.step(2)

    assert "protocol 2, and the client 3" in net.client.reason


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
        and data.draw(st.integers(0, 7))
    ):
        owner = child
    owner[place] = data.draw(VALUES)
    return encode(tree)


def busy_game(frames):
    """Gives a server and its link after each frame of a game that says everything that the protocol can."""
    with contextlib.ExitStack() as closing:
        server, client = (closing.enter_context(netgame.build(App((8, 8), backend="none"))) for _ in range(2))
        net = link(server, client, [*netgame.COMPONENTS, Animator, Terrain], latency=0.02, messages=[Chat])
        world, texture, mesh = server.world, Texture([[1, 2]]), Mesh(np.eye(3))
        clip = Clip("a", [Track("a", "scale", [0, 0.05], [(1, 1, 1), (2, 2, 2)])], marks={"b": [0.02]})
        look = MeshRenderer(mesh), Material.unlit(texture=texture), Animator([clip]).play("a")
        first = world.spawn(place := Transform(), Name("a"), health := Health(), *look, Replicated())
        second = world.spawn(Transform(), Bag(["b"], first), Replicated(range=50), parent=first)
        world.spawn(Transform(), ground := Terrain(np.zeros((3, 3)), solid=False), Replicated())
        net.client.send(Chat("hello"))
        edits = {
            3: lambda: (texture.update([[1, 3]]), mesh.update(2 * np.eye(3)), ground.edit(0, 0, 1, by=1)),
            5: lambda: (world.set_parent(second, None), world.remove(second, Bag)),
            8: lambda: world.despawn(second),
        }
        for frame in range(frames):
            place.rotate((0, 1, 0), 5).x += frame < 6
            health.charge, health.points = frame / 3, frame
            edits.get(frame, tuple)()
            yield server, client, net
        assert net.server.status == "connected" and first in world


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:A clip animates")  # whose target a changed packet may take away
@pytest.mark.parametrize("from_server", [False, True])
@settings(max_examples=80)
@given(data=st.data())
def test_no_changed_packet_makes_either_side_raise(from_server, data):
    chosen, seen = data.draw(st.integers(0, 10)), set()
    for server, client, net in busy_game(16):
        (server if from_server else client).step()
        inbox = wire_of(net, not from_server).inbox
        for place, (due, number, is_frame, packet) in enumerate(inbox):
            if number not in seen and len(seen) == chosen and isinstance(packet, bytes):
                inbox[place] = due, number, is_frame, mutated(data, packet)
            seen.add(number)
        (client if from_server else server).step()
