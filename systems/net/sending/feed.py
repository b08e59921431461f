"""What one player has been sent, and what they are sent next."""

from msgspec import Raw

from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.systems.net.protocol import Asset, Changes, Message, Moment, encode
from vitrail.systems.net.sending.assets import names_in
from vitrail.systems.net.sending.changes import Difference
from vitrail.systems.net.sending.interest import NOTHING, PlayerView
from vitrail.systems.net.sending.motion import Movers
from vitrail.systems.net.sending.thinning import SendPriorities, by_steadiness, distances
from vitrail.systems.net.sending.watching import Watch

_RECOVERY = 3  # whole updates before a line is no longer thin, since one or two may be lost
_SLIDE = 2.5  # updates, over which what is steady may slide on a thin line
_MESSAGES_A_MOMENT = 1024  # so that no frame passes the limit


class Feed:
    def __init__(self, player: int) -> None:
        self.player, self.view = player, NOTHING
        self.sample = -1  # the last that they have, or will once the moments are sent
        self.moments: list[Raw] = []  # that wait for the next update
        self.messages: list[Message] = []
        self._time = 0.0
        self._assets: dict[str, int] = {}  # with their revisions
        self._book = 0, 0  # its counts of changes and sweeps
        self._thin_for = 0  # the updates for which the line still counts as thin
        self._turns = SendPriorities()

    def follow(self, world: World, watch: Watch, is_update: bool) -> None:
        """Brings them up to the latest sample."""
        view, changes, names = watch.interest.views[self.player], b"", list[str]()
        if is_first := self.sample < 0:  # what happened before they came is no news to them
            self.sample, self._time = watch.sample - 1, watch.time
        if self.sample != watch.sample - 1:  # their line has been full
            self._thin_for = _RECOVERY
        if (
            view.ids is not self.view.ids
            or self.sample != watch.sample - 1
            or (watch.news is not None and watch.news[view.rows].any())
        ):
            key = id(self.view.ids), view, self.sample, bool(self._thin_for)
            changes, names, _ = watch.shared.get(key, lambda: self._changes(world, watch, view))
        book, assets, forgotten = watch.book, list[Asset](), list[str]()
        if names or (book.changes, book.sweeps) != self._book:
            assets, forgotten = self._assets_for(watch, view, names)
        messages, self.messages = (self.messages, []) if is_update else ([], self.messages)
        if is_first or changes or assets or forgotten or messages:  # the first is the world, even if empty
            first, part = messages[:_MESSAGES_A_MOMENT], Raw(changes) if changes else None
            self.moments.append(Raw(encode(Moment(watch.time, self._time, part, first, assets, forgotten))))  # type: ignore[arg-type]
        for start in range(_MESSAGES_A_MOMENT, len(messages), _MESSAGES_A_MOMENT):
            more = messages[start : start + _MESSAGES_A_MOMENT]
            self.moments.append(Raw(encode(Moment(watch.time, watch.time, None, more))))
        self.view, self.sample, self._time = view, watch.sample, watch.time

    def _changes(self, world: World, watch: Watch, view: PlayerView) -> tuple[bytes, list[str], PlayerView]:
        """With the assets that they name, and the old view, whose ids must keep their address."""
        found = Difference(watch, self.view.ids, view, self.sample, bool(self._thin_for)).changes(world)
        data = encode(found) if found != Changes() else b""
        return data, watch.book.closure(names_in([data])), self.view

    def _assets_for(self, watch: Watch, view: PlayerView, names: list[str]) -> tuple[list[Asset], list[str]]:
        """An asset that they hold is kept up to date only while something that they are shown uses it."""
        book, held = watch.book, self._assets
        was_swept = book.sweeps != self._book[1]
        forgotten = [name for name in held if name not in book.entries] if was_swept else []
        for name in forgotten:
            del held[name]
        revised = book.revised & held.keys() if book.changes != self._book[0] else ()
        if stale := {name for name in revised if held[name] != book.entries[name].revision}:
            used = (table.assets(watch.rows_in(table, view)[0]) for table in watch.tables)
            shown = watch.shared.get(view, lambda: set(book.closure(set().union(*used))))
            names = [*sorted(stale & shown), *names]
        self._book = book.changes, book.sweeps
        return list(book.missing(names, held)), forgotten

    def motions(
        self, world: World, watch: Watch, movers: Movers, budget: float, used: int
    ) -> list[list[Raw]]:
        """For each datagram."""
        view = self.view
        if budget < movers.widest * len(view.ids) and (costs := movers.costs(view)).sum() > budget:
            metres = distances(watch, world.resources[Storage], self.player, view)
            view = self._turns.choose(view, watch.trees, metres, costs, budget)
            self._thin_for = _RECOVERY + 1
        if self._thin_for:
            self._thin_for -= 1
            since = max(watch.time - _SLIDE * movers.interval, 1e-9)
            steady, bent = by_steadiness(watch, view, since)
            return [*movers.packed(steady, used, since), *filter(None, movers.packed(bent, 0, watch.time))]
        return watch.shared.get((view, used), lambda: movers.packed(view, used))
