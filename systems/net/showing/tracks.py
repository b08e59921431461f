"""A Transform's position, rotation or scale, between the values that the server has sent."""

import bisect
import dataclasses

import numpy as np

from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import AnyField
from vitrail.systems.net.id_sets import NO_IDS, Array
from vitrail.systems.net.showing.clock import PlaybackClock
from vitrail.systems.net.showing.slots import Slots

EARLY = 1e-6  # seconds by which a time counts as reached, so that rounding puts nothing off by a frame


@dataclasses.dataclass(eq=False)
class KeyBatch:
    time: float
    is_exact: bool
    ids: Array
    values: Array
    are_jumps: Array  # it is not approached, but appears when its time comes
    since: float = 0.0  # one whose last key is older than this jumps too, as its way here is not known
    slots: Array = dataclasses.field(init=False)
    version: int = -1  # of the Slots, when those were looked up


class FieldTrack:
    """One field of every mirrored entity, as (parts, slots). Each goes from its last key towards its next."""

    def __init__(self, field: AnyField, slots: Slots) -> None:
        self.field, self._slots = field, slots
        self.waiting: list[KeyBatch] = []
        self.values: Array = np.empty((*field.shape, 0), np.float32)  # to show. It is replaced, never changed
        self._keys, self._times = self.values.copy(), np.empty(0)
        self._starts = np.empty(0)  # when each set off: its key's time, or later if it had nowhere to go
        self._is_idle = np.empty(0, bool)
        self._moving, self._steps, self._ends = NO_IDS, self.values, np.empty(0)
        self._sorted_for: object = None

    def place(self, slots: Array, values: Array, time: float) -> None:
        """At once. Anything older that waits is then passed over."""
        self._grow()
        self._keys[:, slots], self._times[slots], self._starts[slots] = values.T, time, time
        self._sorted_for = None

    def add(self, batch: KeyBatch) -> None:
        """Of two for the same time, an exact one counts, or else the first."""
        bisect.insort(self.waiting, batch, key=lambda each: (each.time, not each.is_exact))
        self._sorted_for = None

    def advance(self, clock: PlaybackClock, held: Array, held_at: float) -> None:
        """The `held` slots are shown as they were at that earlier time."""
        is_due = self.waiting and self.waiting[0].time <= clock.shown + EARLY
        state = self._slots.version, clock.known if self.waiting else None
        if is_due or state != self._sorted_for:
            self._sort(clock)
            self._sorted_for = self._slots.version, clock.known if self.waiting else None
        elif not len(self._moving):
            return
        self.values = self._keys.copy()
        if len(moving := self._moving):
            starts = self._starts[moving]
            when = np.where(held[moving], held_at, clock.shown) if len(held) else clock.shown
            shares = ((when - starts) / (self._ends - starts)).clip(0, 1).astype(np.float32)
            for part, step in zip(self.values, self._steps, strict=True):
                part[moving] += step * shares

    def _sort(self, clock: PlaybackClock) -> None:
        self._grow()
        np.maximum(self._starts, clock.shown_before, out=self._starts, where=self._is_idle)
        passed = bisect.bisect(self.waiting, clock.shown + EARLY, key=lambda each: each.time)
        for batch in self.waiting[:passed]:
            slots, own = self._newer(batch, self._times)
            self._times[slots] = self._starts[slots] = batch.time
            for part, values in zip(self._keys, batch.values.T, strict=True):
                part[slots] = values[own]
        del self.waiting[:passed]

        self._is_idle, found = np.ones(len(self._times), bool), []
        floors = self._times.copy()  # it is infinite once a slot's next key has been found
        for batch in self.waiting[: bisect.bisect(self.waiting, clock.known, key=lambda each: each.time)]:
            slots, own = self._newer(batch, floors)
            floors[slots], self._is_idle[slots] = np.inf, False
            if len(own := own[~batch.are_jumps[own] & (self._times[slots] >= batch.since)]):
                targets = batch.values.T.take(own, axis=1)
                found.append((batch.slots[own], targets, np.full(len(own), batch.time)))
        if not found:
            self._moving = NO_IDS
            return
        self._moving, targets, self._ends = (
            np.concatenate(each, axis=-1) for each in zip(*found, strict=True)
        )
        keys = self._keys.take(self._moving, axis=1)
        if self.field is Transform.rotation:
            targets = np.where(np.einsum("ij,ij->j", keys, targets) < 0, -targets, targets)
        self._steps = np.nan_to_num(targets - keys, copy=False)

    def _newer(self, batch: KeyBatch, times: Array) -> tuple[Array, Array]:
        """The slots that it has later values for, and the places of those."""
        if batch.version != self._slots.version:
            batch.slots, batch.version = self._slots.find(batch.ids), self._slots.version
        own = np.flatnonzero(times[batch.slots] < batch.time)
        return batch.slots[own], own

    def _grow(self) -> None:
        """A slot takes no keys until it has been placed."""
        if more := len(self._slots.entities) - len(self._times):
            self._keys = np.pad(self._keys, ((0, 0), (0, more)))
            self._times = np.append(self._times, np.full(more, np.inf))
            self._starts = np.append(self._starts, np.full(more, np.inf))
            self._is_idle = np.append(self._is_idle, np.ones(more, bool))
