"""What one player has been sent, and what they are sent next."""

from typing import Any

import numpy as np
from msgspec import Raw

from vitrail.framework.ecs.world import World
from vitrail.systems.net.id_sets import NO_IDS, Array, carried, places_in
from vitrail.systems.net.protocol import Asset, Changes, Message, Moment, encode
from vitrail.systems.net.sending.assets import names_in
from vitrail.systems.net.sending.changes import Difference
from vitrail.systems.net.sending.interest import NOTHING, View
from vitrail.systems.net.sending.motion import Movers
from vitrail.systems.net.sending.watching import Watch

_NEAR = 2.0  # metres, within which all count as equally near
_MESSAGES_A_MOMENT = 1024  # so that no frame passes the limit


class Feed:
    """`shared` is a dictionary that lasts for one sample, in which players who need the same find it."""

    def __init__(self, player: int) -> None:
        self.player, self.view = player, NOTHING
        self.sample = -1  # the last that they have, or will once the moments are sent
        self.moments: list[Raw] = []  # that wait for the next update
        self.messages: list[Message] = []
        self._time = 0.0
        self._assets: dict[str, int] = {}  # with their revisions
        self._book = 0, 0  # its counts of changes and sweeps
        self._waited: tuple[Array, Array] | None = (
            None  # on a thin line: ids, and the updates that they missed
        )

    def follow(self, world: World, watch: Watch, is_update: bool, shared: dict[Any, Any]) -> None:
        """Brings them up to the latest sample."""
        view, changes, names = watch.interest.views[self.player], None, list[str]()
        if is_first := self.sample < 0:  # what happened before they came is no news to them
            self.sample, self._time = watch.sample - 1, watch.time
        if (
            view.ids is not self.view.ids
            or self.sample != watch.sample - 1
            or (watch.news is not None and watch.news[view.rows].any())
        ):
            key = id(self.view.ids), view, self.sample, self._waited is None
            if key not in shared:
                found = Difference(watch, self.view.ids, view, self.sample, key[-1]).changes(world)
                data = encode(found) if found != Changes() else b""
                shared[key] = data, watch.book.closure(names_in([data])), self.view  # which keeps the id
            changes, names, _ = shared[key]
        book, assets, forgotten = watch.book, list[Asset](), list[str]()
        if names or (book.changes, book.sweeps) != self._book:
            assets, forgotten = self._assets_for(watch, view, names, shared)
        messages, self.messages = (self.messages, []) if is_update else ([], self.messages)
        if is_first or changes or assets or forgotten or messages:  # the first is the world, even if empty
            first, part = messages[:_MESSAGES_A_MOMENT], Raw(changes) if changes else None
            self.moments.append(Raw(encode(Moment(watch.time, self._time, part, first, assets, forgotten))))  # type: ignore[arg-type]
        for start in range(_MESSAGES_A_MOMENT, len(messages), _MESSAGES_A_MOMENT):
            more = messages[start : start + _MESSAGES_A_MOMENT]
            self.moments.append(Raw(encode(Moment(watch.time, watch.time, None, more))))
        self.view, self.sample, self._time = view, watch.sample, watch.time

    def _assets_for(
        self, watch: Watch, view: View, names: list[str], shared: dict[Any, Any]
    ) -> tuple[list[Asset], list[str]]:
        """An asset that they hold is kept up to date only while something that they are shown uses it."""
        book, held = watch.book, self._assets
        forgotten = (
            [name for name in held if name not in book.entries] if book.sweeps != self._book[1] else []
        )
        for name in forgotten:
            del held[name]
        revised = book.revised & held.keys() if book.changes != self._book[0] else ()
        if stale := {name for name in revised if held[name] != book.entries[name].revision}:
            if view not in shared:
                used = (table.assets(watch.rows_in(table, view)[0]) for table in watch.tables)
                shared[view] = set(book.closure(set().union(*used)))
            names = [*sorted(stale & shared[view]), *names]
        self._book = book.changes, book.sweeps
        return list(book.missing(names, held)), forgotten

    def motions(
        self, watch: Watch, movers: Movers, budget: float, used: int, shared: dict[Any, Any]
    ) -> list[list[Raw]]:
        """For each datagram. If not all fit, the near go often, and the far when they have waited."""
        view = self.view
        if budget < movers.widest * len(view.ids) and (costs := movers.costs(view)).sum() > budget:
            ids, waited = self._waited or (NO_IDS, NO_IDS)
            waited = (waited if ids is view.ids else carried(waited, places_in(ids, view.ids), 0)) + 1
            order = np.argsort((watch.distances(self.player, view) + _NEAR) / waited, kind="stable")
            chosen = np.sort(order[: costs[order].cumsum().searchsorted(budget) + 1])
            waited[chosen], self._waited = 0, (view.ids, waited)
            return movers.packed(View(view.ids[chosen], view.rows[chosen]), used)
        self._waited = None
        if (key := (view, used)) not in shared:
            shared[key] = movers.packed(view, used)
        found: list[list[Raw]] = shared[key]
        return found
