"""Who may join a server, and as which player."""

import hmac
import itertools
import secrets
from collections.abc import Collection

from vitrail.systems.net.protocol import HOST, VERSION, Hello
from vitrail.systems.net.schema import Schema
from vitrail.systems.net.transport.connection import Violation

_REMEMBERED = 256  # players who have left
_MOST_BANS = 65_536


class Admission:
    def __init__(self, schema: Schema, version: str, password: str, max_players: int) -> None:
        self._schema, self._version, self._password, self._most = schema, version, password, max_players
        self._tokens: dict[str, tuple[int, str | None]] = {}  # the player, and where they last came from
        self._bans: dict[tuple[str, str | None], tuple[float, str]] = {}  # until when, and why
        self._numbers = itertools.count(HOST + 1)

    def check(self, hello: Hello, address: str | None, now: float) -> int:
        """Gives the number that they had before, or 0. It raises Violation with the reason to refuse them."""
        if hello.protocol != VERSION:
            raise Violation(
                f"the server speaks Vitrail's protocol {VERSION}, and the client {hello.protocol}"
            )
        if self._password and not hmac.compare_digest(hello.password.encode(), self._password.encode()):
            raise Violation("the password is wrong" if hello.password else "the server asks for a password")
        if hello.version != self._version:
            raise Violation(
                f"the server has version {self._version!r} of the game, and the client {hello.version!r}"
            )
        if (difference := self._schema.difference(hello.classes)) is not None:
            raise Violation(difference)
        # Somebody who was playing from the same address as a kicked player can still come back.
        player, _ = self._tokens.get(hello.token, (0, None))
        for key in ("token", hello.token), ("token", hello.former), ("address", None if player else address):
            until, reason = self._bans.get(key, (now, ""))
            if now < until:
                raise Violation(f"this player was kicked: {reason}")
        return player

    def admit(self, hello: Hello, address: str | None, players: Collection[int]) -> tuple[int, str]:
        """Gives their number and their token."""
        if len(players) >= self._most:
            raise Violation(f"the server is full, with {self._most} players")
        if hello.token in self._tokens:
            token, (player, _) = hello.token, self._tokens.pop(hello.token)
        else:
            for old in [key for key, (each, _) in self._tokens.items() if each not in players][:-_REMEMBERED]:
                del self._tokens[old]
            token, player = secrets.token_hex(16), next(self._numbers)
        self._tokens[token] = player, address
        return player, token

    def ban(self, player: int, until: float, reason: str) -> None:
        """They may have left already."""
        for token, (each, address) in self._tokens.items():
            if each == player:
                self._bans["token", token] = until, reason
                if address is not None:
                    self._bans["address", address] = until, reason
        while len(self._bans) > _MOST_BANS:
            del self._bans[next(iter(self._bans))]
