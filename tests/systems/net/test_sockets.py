"""Real QUIC, on this machine alone, with a server that each test starts."""

import contextlib
import datetime
import socket
import subprocess
import sys
import time

import netgame
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from netgame import OPTIONS, Chat
from relay import relay

from vitrail import ArgumentError, NetworkError, Quit, Replicated, Session, Transform, host, join
from vitrail.systems.net.transport.sockets import remote_address

RIGHT = OPTIONS | {"password": "sesame", "version": "1.0"}


@contextlib.contextmanager
def serving(*arguments):
    with subprocess.Popen(
        [sys.executable, netgame.__file__, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        port, fingerprint = process.stdout.readline().split()
        yield int(port), fingerprint
        assert process.poll() is None


@pytest.fixture(scope="module")
def remote():
    with serving() as found:
        yield found


def until(app, condition):
    end = time.monotonic() + 20
    while not (value := condition()):
        assert time.monotonic() < end, app.world.resources[Session].reason
        app.step()
        time.sleep(0.005)
    return value


def test_a_player_joins_walks_talks_and_comes_back(new_app, remote):
    client, (port, fingerprint) = new_app(), remote
    session = join(client, f"127.0.0.1:{port}", fingerprint=fingerprint.upper(), **RIGHT)
    (own, _), player = until(client, session.controlled)[0], session.player
    assert len(list(client.world.query(Replicated))) > 500

    client.input.press("right")
    session.send(Chat("hi"))
    assert until(client, lambda: session.read(Chat)) == [(1, Chat(f"{player}: HI"))]
    until(client, lambda: client.world.get(own, Transform).x > 3)
    session.reconnect()

    until(client, lambda: own not in client.world and session.controlled())
    assert session.player == player and client.world.get(session.controlled()[0][0], Transform).x > 1


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"password": "open"}, "the password is wrong"),
        ({"password": ""}, "asks for a password"),
        ({"version": "1.1"}, "has version '1.0' of the game, and the client '1.1'"),
        ({"messages": []}, "only the server has the message Chat"),
        ({"fingerprint": "0" * 64}, "does not have that fingerprint"),
        ({"fingerprint": None}, "certificate|hostname|subjectAltName"),
    ],
)
def test_a_client_is_refused_with_the_reason(new_app, remote, options, reason):
    session = join(
        client := new_app(), ("127.0.0.1", remote[0]), **RIGHT | {"fingerprint": remote[1]} | options
    )

    until(client, lambda: session.status == "closed")

    assert session.player == 0 and any(each in session.reason for each in reason.split("|")), session.reason


def test_noise_and_an_oversized_frame_harm_only_their_sender(new_app, remote):
    apps = new_app(), new_app()
    good, bad = (join(each, ("127.0.0.1", remote[0]), fingerprint=remote[1], **RIGHT) for each in apps)
    until(apps[1], bad.controlled)
    with socket.socket(type=socket.SOCK_DGRAM) as noise:
        for size in (0, 1, 30, 1300):
            for first in (b"\x40", b"\xc0\0\0\0\1\x08"):
                noise.sendto(first + apps[0].world.random.bytes(size), ("127.0.0.1", remote[0]))

    bad.side._connection.send_frame(bytes(1_000_000))

    until(apps[1], lambda: bad.status == "closed")
    assert "limit of 16,384 bytes" in bad.reason and until(apps[0], good.controlled)


def together(apps, condition):
    until(apps[0], lambda: ([each.step() for each in apps[1:]], condition())[1])


@pytest.mark.parametrize("ending", ["kick", "close", "leave"])
def test_all_the_last_messages_arrive_though_packets_are_lost(new_app, ending):
    server, client, heard = new_app(), new_app(), []
    serving = host(server, port=0, **OPTIONS)
    with relay(serving.port, loss=0.15) as port:
        joining = join(client, ("127.0.0.1", port), fingerprint=serving.fingerprint, **OPTIONS)
        together([client, server], joining.controlled)
        sender, receiver, listener = (
            (joining, serving, server) if ending == "leave" else (serving, joining, client)
        )
        listener.add_system(lambda world, dt: heard.extend(chat for _, chat in receiver.read(Chat)))

        for chat in (chats := [Chat(str(number) * 1000) for number in range(20)]):
            sender.send(chat)
        if ending == "kick":
            serving.kick(2, "enough")
        else:
            (client if ending == "leave" else server).close()
        still_open = [client, server] if ending == "kick" else [listener]
        together(still_open, lambda: not serving.players if ending == "leave" else joining.status == "closed")

        assert heard == chats
        assert joining.reason == {"kick": "enough", "close": "the server has closed"}.get(
            ending, "the player has left"
        )


@pytest.mark.parametrize("steps_first", [0, 1])
def test_a_client_that_loads_for_long_after_join_still_connects(new_app, remote, monkeypatch, steps_first):
    session = join(client := new_app(), ("127.0.0.1", remote[0]), fingerprint=remote[1], **RIGHT)
    client.step(steps_first)

    monkeypatch.setattr(time, "monotonic", lambda real=time.monotonic: real() + 11)

    assert until(client, session.controlled)


def test_all_of_a_large_update_leaves_in_its_own_frame(new_app):
    server, client = new_app(), new_app()
    things = server.world.spawn_many(Transform.many(server.world.random.random((5000, 3))), Replicated())
    serving = host(server, port=0, **OPTIONS)
    joining = join(client, ("127.0.0.1", serving.port), fingerprint=serving.fingerprint, **OPTIONS)
    server.add_system(
        lambda world, dt: world.scatter(
            things, Transform.position, world.gather(things, Transform.position) + dt
        )
    )
    together([client, server], joining.controlled)

    def has_a_whole_update():
        nonlocal before
        size, before = joining.bytes_received - before, joining.bytes_received
        return size > 5000 * 8

    before = joining.bytes_received
    together([client, server], has_a_whole_update)


def test_only_another_machine_has_an_address_to_keep_out():
    senders = "127.0.0.1", "::1", "::ffff:127.0.0.1", "192.0.2.1", "::ffff:192.0.2.1"
    assert [remote_address((each, 1)) for each in senders] == [None] * 3 + ["192.0.2.1"] * 2


def test_a_certificate_is_checked_against_its_authority(new_app, tmp_path):
    key, now, name = (
        ec.generate_private_key(ec.SECP256R1()),
        datetime.datetime.now(datetime.UTC),
        x509.Name.from_rfc4514_string("CN=localhost"),
    )
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - datetime.timedelta(1), now + datetime.timedelta(1)
    )
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False).sign(
        key, hashes.SHA256()
    )
    (public := tmp_path / "a.pem").write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
    (private := tmp_path / "a.key").write_bytes(
        key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
    )

    with serving(public, private) as (port, _):
        for address, authority, status in (
            ("localhost", public, "connected"),
            ("127.0.0.1", public, "closed"),
            ("localhost", None, "closed"),
        ):
            session = join(client := new_app(), (address, port), authority=authority, **RIGHT)
            until(client, lambda: session.status != "connecting")  # noqa: B023
            assert session.status == status
            session.close()


def test_a_host_listens_on_this_machine_alone_and_frees_its_port(new_app):
    session = host(app := new_app(), port=0)
    port = session.port
    assert session.side.listener._socket.getsockname() == ("127.0.0.1", port)
    with pytest.raises(NetworkError, match="Cannot listen"):
        host(new_app(), port=port)
    with pytest.raises(ArgumentError, match="a name and a port"):
        join(new_app(), "127.0.0.1:port")

    app.close()

    assert host(new_app(), port=port).port == port


def test_a_server_with_no_window_waits_between_its_frames(new_app, monkeypatch):
    host(app := new_app(), port=0, **OPTIONS)
    monkeypatch.setattr(
        "vitrail.framework.platform.pacing.FrameLimiter.wait", lambda _, cap: caps.append(cap)
    )
    app.add_system(lambda world, dt: world.time.frame == 3 and world.events.emit(Quit()))
    caps = []

    app.run()

    assert caps == [60] * 3
