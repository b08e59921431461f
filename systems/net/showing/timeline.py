"""All that a client has heard of the server's world, kept until its time comes.

A *moment* is all that is sure to arrive of one server frame. A client never shows a time for which it may
lack one, since it could then show what never happened. So small moments are repeated in the next datagrams,
which come sooner than QUIC's own repeat. A player whose line is full is sent none, and later gets one that
covers the gap.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import AnyField
from vitrail.framework.engine.world import World
from vitrail.systems.net.id_sets import Array
from vitrail.systems.net.packing import (
    checked,
    exact_from,
    head_size,
    is_continuous,
    numbers_from,
    rounded_from,
    unpack_ids,
)
from vitrail.systems.net.protocol import Changes, Keys, Message, Moment, Motion, Rows, Update
from vitrail.systems.net.schema import POSE, Schema
from vitrail.systems.net.showing.arrivals import Arrivals
from vitrail.systems.net.showing.clock import PlaybackClock
from vitrail.systems.net.showing.mirror import Jump, Mirror
from vitrail.systems.net.showing.tracks import EARLY, KeyBatch
from vitrail.systems.net.transport.connection import MAX_DATAGRAM, Violation

MOST_WAITING = 256 << 20  # bytes of moments
# Of rounded values that wait. Past either they are dropped, as any datagram may be.
_MOST_BATCHES, _MOST_ROWS = 4096, 1 << 22


class Timeline:
    def __init__(self, schema: Schema, mirror: Mirror, interval: float) -> None:
        self._kinds, self._mirror = schema.kinds, mirror
        self.clock, self.game_dt = PlaybackClock(interval), 0.0
        self._moments: deque[tuple[Moment, int]] = deque()  # with what each counts towards the limit
        self._jumps: deque[Jump] = deque()
        self._recent = 0.0, 0.0  # the last two times that had moments
        self._waiting, self._latest, self._has_begun = 0, 0.0, False
        self._arrivals = Arrivals(interval)
        self._paces: deque[tuple[float, float]] = deque([(0.0, 1.0)], 256)  # the server's, from each time on
        self._arrived = defaultdict[tuple[float, float, AnyField, bytes], list[tuple[Array, bytes]]](list)
        self._values: list[tuple[float, AnyField, Array, Array]] = []  # rounded, and not of a Transform

    def take_moments(self, moments: list[Moment], size: int) -> None:
        for moment in moments:
            if not self._latest <= moment.time >= moment.before:
                raise Violation("its time went backwards")
            cost = size // len(moments) + 256
            if moment.changes is not None:
                cost += 16 * self._rows_in(moment.changes)
            if (waiting := self._waiting + cost) > MOST_WAITING:
                raise Violation(f"more than the limit of {MOST_WAITING >> 20} MiB is waiting to be shown")
            if moment.changes is not None:
                self._take_keys(moment, moment.changes)
            self._moments.append((moment, cost))
            if moment.time > self._recent[1]:
                self._recent = self._recent[1], moment.time
            self._waiting, self._latest = waiting, moment.time
        self._arrivals.note_frame(self._latest, self.clock.own)
        if not self._has_begun and moments:
            self.clock.extend(moments[0].time, moments[0].time)

    def take_update(self, update: Update) -> None:
        self._arrivals.note_datagram(update)
        if update.pulse and update.time > self._paces[-1][0] and update.pulse.pace != self._paces[-1][1]:
            self._paces.append((update.time, update.pulse.pace))
        for motion in update.motions:
            self._take_motion(update.time, motion)

    def play(self, world: World, dt: float, frames: int) -> Iterator[Message]:
        """Moves on, with so many of the server's frames read, and gives the messages that are due."""
        clock = self.clock
        self._unpack_motions()
        clock.extend(*self._arrivals.reach(frames, clock.own), dt)
        clock.advance(dt)
        while len(self._paces) > 1 and self._paces[1][0] <= clock.shown:
            self._paces.popleft()
        _, pace = self._paces[0]
        self.game_dt = min(clock.shown - clock.shown_before, 1) * pace if self._has_begun else 0.0
        yield from self._apply(world)

    def finish(self, world: World) -> Iterator[Message]:
        """Shows all that is left, when the connection has ended."""
        self._unpack_motions()
        self.clock.finish(self._latest)
        self.game_dt = 0.0
        yield from self._apply(world)

    def _apply(self, world: World) -> Iterator[Message]:
        """The first moment is the world itself, which there is no reason to wait for."""
        moments, shown = self._moments, self.clock.shown + EARLY
        while moments and (moments[0][0].time <= shown or not self._has_begun):
            moment, cost = moments.popleft()
            self._has_begun, self._waiting = True, self._waiting - cost
            with self._mirror.reader.guarding_files():
                self._mirror.apply(world, moment)
            yield from moment.messages
        if self._values:
            for each in sorted((each for each in self._values if each[0] <= shown), key=lambda each: each[0]):
                self._mirror.write(world, *each)
            self._values = [each for each in self._values if each[0] > shown]
        while self._jumps and self._jumps[0].end <= shown:
            self._jumps.popleft()
        self._mirror.move(world, self.clock, list(takewhile(lambda each: each.start < shown, self._jumps)))

    def _rows_in(self, changes: Changes) -> int:
        """A run of ids costs the server nothing to name, so each thing may be said once."""
        changed = [(each.kind, column.field) for each in changes.changed for column in each.columns]
        added, removed = ({each.kind for each in rows} for rows in (changes.added, changes.removed))
        rows = [*changes.changed, *changes.added, *changes.removed]
        if len(set(changed)) < len(changed) or len(changed) + len(added) + len(removed) < len(rows):
            raise Violation("it sent the same thing twice")
        parts: list[Rows | Keys] = [*rows, *changes.keys]
        named = [changes.spawned, changes.gone, *(each.ids for each in parts)]
        return sum([each.count for each in named if each])

    def _take_keys(self, moment: Moment, changes: Changes) -> None:
        """A Transform's values are needed ahead of their time, and so is what does not go on smoothly."""
        jumping, tracks = [unpack_ids(changes.gone), numbers_from(changes.parents)[::2]], self._mirror.tracks
        for keys in sorted(changes.keys, key=lambda each: not each.is_before):
            field, ids = POSE[keys.field], unpack_ids(keys.ids)
            values = field.parse_many(exact_from(field, keys.data, len(ids)))
            jumps = np.unpackbits(np.frombuffer(keys.jumps, np.uint8), count=len(ids)).astype(bool)
            time = moment.before if keys.is_before else moment.time
            tracks[field].add(KeyBatch(time, True, ids, values, jumps))
            if not keys.is_before:
                jumping.append(ids[jumps])
            elif jumps.any():  # it is the second of two in a row, and the first had a moment
                start = self._recent[1] if self._recent[1] < moment.before else self._recent[0]
                self._jumps.append(Jump(start, moment.before, ids[jumps]))
        for rows in changes.added if self._has_begun or self._moments else ():
            if self._kinds[rows.kind].type is Transform:  # so that nothing slides to where it comes back
                jumping.append(ids := unpack_ids(rows.ids))
                for field, column in zip(POSE, rows.columns, strict=True):
                    values = field.parse_many(exact_from(field, column.data, len(ids)))
                    tracks[field].add(KeyBatch(moment.time, True, ids, values, np.ones(len(ids), bool)))
        if len(ids := np.concatenate(jumping)):
            self._jumps.append(Jump(moment.before, moment.time, ids))

    def _take_motion(self, time: float, motion: Motion) -> None:
        if motion.ids.count > MAX_DATAGRAM:
            raise Violation("a datagram names more entities than it can hold")
        ids = unpack_ids(motion.ids)
        for number, data in motion.columns:
            if not is_continuous(field := self._kinds[motion.kind].fields[number]):
                raise Violation(f"it rounded {field.label}")
            head = head_size(field, data)
            self._arrived[time, motion.since or 0.0, field, data[:head]].append((ids, data[head:]))

    def _unpack_motions(self) -> None:
        """Those of one update together, since there may be hundreds."""
        if not self._arrived:
            return
        arrived, self._arrived = self._arrived, defaultdict(list)
        keys = (each for track in self._mirror.tracks.values() for each in track.waiting)
        sizes = [len(each.ids) for each in keys if not each.is_exact]
        sizes += [len(ids) for _, _, ids, _ in self._values]
        batches, rows = len(sizes), sum(sizes)
        for (time, since, field, head), parts in arrived.items():
            ids = np.concatenate([each for each, _ in parts])
            if (batches := batches + 1) > _MOST_BATCHES or (rows := rows + len(ids)) > _MOST_ROWS:
                return
            data = b"".join([head, *(each for _, each in parts)])
            values = checked(field, rounded_from(field, data, len(ids)))
            if (track := self._mirror.tracks.get(field)) is None:
                self._values.append((time, field, ids, values))
            else:
                track.add(KeyBatch(time, False, ids, values, np.zeros(len(ids), bool), since))
