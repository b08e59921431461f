"""When a server samples its world, and how much of each update a player's line has room for."""

from collections.abc import Collection
from typing import Any

from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.engine.world import World
from vitrail.systems.net.peer import Peer
from vitrail.systems.net.protocol import Pulse, Update, encode
from vitrail.systems.net.schema import Schema
from vitrail.systems.net.sending.motion import Movers
from vitrail.systems.net.sending.watching import Watch

_SLOW_PULSE = 0.2  # seconds between signs of life, on a line that is full
_PAYLOAD = 0.9  # the share of a datagram that is not its head


def pace_of(world: World) -> float:
    return 0.0 if world.time.paused else world.time.scale


class Broadcast:
    """It lasts for as long as anybody is there to be told."""

    def __init__(self, schema: Schema, interval: float) -> None:
        self._watch, self._interval = Watch(schema), interval
        self.due, self._pace, self._tick = 0.0, 1.0, -1

    def is_due(self, world: World, time: float) -> bool:
        """For an update. One goes at once when the game pauses or goes on, since clients predict by that."""
        return time >= self.due - 1e-6 or (pace_of(world) == 0) != (self._pace == 0)

    def send(self, world: World, time: float, peers: Collection[Peer], leaving: Collection[Peer]) -> int:
        """At the end of each frame. Those who are leaving get all that is left. Gives the bytes sent."""
        watch, everybody = self._watch, [*peers, *leaving]
        watch.listen(world)
        # In a frame with no fixed step, what those move would seem to have stopped.
        is_worth_a_look = world.time.tick != self._tick or time - watch.time >= 1.5 * FIXED_DT
        if not leaving and not (is_worth_a_look and time > watch.time):
            return 0
        is_update, self._tick = bool(leaving) or self.is_due(world, time), world.time.tick
        watch.take_sample(world, max(time, watch.time + 1e-6), [each.player for each in everybody], is_update)
        if not is_update:
            for peer in peers:
                if not peer.is_held:
                    peer.feed.follow(world, watch, False)
            return 0
        if time >= self.due - 1e-6:
            self.due = max(self.due + self._interval, time + self._interval / 2)
        self._pace, movers = pace_of(world), Movers(watch, self._interval)
        sent = sum(self._update(world, each, movers, each in leaving) for each in everybody)
        told = [each.feed.sample for each in peers if each.feed.sample >= 0]
        watch.forget_before(min(told, default=watch.sample))
        return sent

    def _update(self, world: World, peer: Peer, movers: Movers, is_last: bool) -> int:
        """Nothing new is given to a full line. What changes meanwhile goes once, as it is by then."""
        watch, line = self._watch, peer.connection
        # Datagrams leave before frames. So motion would only delay the world itself, and on a line that is
        # too thin for even the smallest update it would keep every frame waiting for ever.
        must_drain = (backlog := line.backlog) and (peer.is_joining or peer.has_overrun)
        room = 0 if must_drain else line.bandwidth * self._interval - backlog
        (tick, poses), shown = peer.poses, watch.interest.views[peer.player].ids
        # A player's own entity may be hidden from them too, and its pose tells of what carries it.
        poses = [each for each in poses if each[0] in shown[shown.searchsorted(each[0]) :][:1]]
        pulse, peer.is_held = Pulse(tick, self._pace, poses), room <= 0 and not is_last
        if peer.is_held:
            if watch.time - peer.pulsed_at < _SLOW_PULSE:
                return 0
            sent, datagrams = 0, [encode(Update(watch.time, None, 1, [], pulse))]
        else:
            peer.feed.follow(world, watch, True)
            sent, datagrams = peer.send_moments(), peer.repeats()
            used = 24 + 48 * len(pulse.owned)
            budget = _PAYLOAD * max(room - sent - used - sum(map(len, datagrams)), room / 2)
            parts: list[Any] = peer.feed.motions(world, watch, movers, budget, used)
            datagrams += [
                encode(Update(watch.time, peer.frames, len(parts), each, None if place else pulse))
                for place, each in enumerate(parts)
            ]
            peer.has_overrun = sum(map(len, datagrams)) > room
        line.send_datagrams(datagrams)
        peer.pulsed_at = watch.time
        return sent + sum(map(len, datagrams))
