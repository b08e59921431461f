"""Starting a server, and joining one."""

import re
from collections.abc import Iterable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from vitrail.framework import checks
from vitrail.framework.asset_store import find_asset
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.errors import ArgumentError, NetworkError
from vitrail.framework.files import PathLike
from vitrail.framework.input.state import InputState
from vitrail.systems.net.client import Client
from vitrail.systems.net.schema import Schema
from vitrail.systems.net.server import Server
from vitrail.systems.net.session import Session, begin, open_session

PORT, MAX_PLAYERS = 47800, 256
_STRANGERS = 32  # connections beyond the players, that are still shaking hands or closing


@checks.keywords
def host(
    app: BaseApp,
    components: Iterable[type] = (),
    port: int | None = PORT,
    address: str = "127.0.0.1",
    *,
    messages: Iterable[type] = (),
    version: str = "",
    password: str = "",
    max_players: int = 16,
    rate: float = 20.0,
    certificate: PathLike | None = None,
    key: PathLike | None = None,
) -> Session:
    """Make this game the server. Its Replicated entities go to clients, `rate` times a second.

    Only this machine can join, unless `address` is another, such as "0.0.0.0". Port 0 takes any that is free,
    and None opens no socket. With no `certificate` it makes one, which players know by its fingerprint.
    """
    rate = checks.number("rate", rate, 1, 60)
    most = checks.integer("max_players", max_players, 1, MAX_PLAYERS)
    server = Server(unjoined(app).world, Schema(components, messages), version, password, rate, most)
    if port is not None:
        _require_quic()
        from vitrail.systems.net.transport.listener import QuicListener

        where = checks.instance("address", address, str), checks.integer("port", port, 0, 65535)
        server.listener = QuicListener(*where, _found(certificate), _found(key), most + _STRANGERS)
        _keep_real_time(app)
    return begin(app, server)


@checks.keywords
def join(
    app: BaseApp,
    address: str | tuple[str, int],
    components: Iterable[type] = (),
    *,
    messages: Iterable[type] = (),
    fingerprint: str | None = None,
    authority: PathLike | None = None,
    version: str = "",
    password: str = "",
    token: str = "",
    files: Iterable[PathLike] = (),
) -> Session:
    """Start to join the server at "name:port". It goes on as the game steps: see the session's `status`.

    The server's certificate must have this `fingerprint`, or else be signed for its name by the `authority`
    or by a public one. `files` are those that the server's assets may come from, besides any already loaded.
    """
    if fingerprint is not None:
        fingerprint = re.sub(r"[\s:]", "", checks.instance("fingerprint", fingerprint, str)).lower()
        if not re.fullmatch("[0-9a-f]{64}", fingerprint) or authority is not None:
            checks.refuse("fingerprint", "the server's 64 hexadecimal digits, with no authority", fingerprint)
    schema, where = Schema(components, messages), _parts(address)
    _require_quic()
    from vitrail.systems.net.transport import quic

    connect = partial(quic.connect, *where, fingerprint, _found(authority))
    _keep_real_time(unjoined(app))
    token, found = checks.instance("token", token, str), list(map(find_asset, files))
    return begin(app, Client(schema, version, password, token, found, connect))


def unjoined(app: BaseApp) -> BaseApp:
    if open_session(app):
        raise NetworkError("This App is already in a game. Close its session first.")
    return app


def _found(path: PathLike | None) -> Path | None:
    return find_asset(path) if path else None


def _keep_real_time(app: BaseApp) -> None:
    app.world.resources[InputState].window.has_peers = True


def _parts(address: Any) -> tuple[str, int]:
    try:
        url = urlsplit(f"//{address.strip()}") if isinstance(address, str) else None
        name, port = (url.hostname, url.port or PORT) if url else address
    except (ValueError, TypeError):
        name = None
    if not name or not isinstance(name, str):
        raise ArgumentError(
            f'The address must be a name and a port, such as "127.0.0.1:{PORT}", not {address!r:.100}.'
        )
    return name, checks.integer("The port", port, 1, 65535)


def _require_quic() -> None:
    if find_spec("aioquic") is None:
        raise NetworkError('Playing over a network needs pip install "vitrail[net]".')
