"""A Transform's position, rotation or scale, which clients show between one value and the next.

A straight line between two updates is the truth only while the motion is steady. So the server looks at every
frame, and finds the *breaks*: rows whose step is not what their last step foretold, such as a start, a stop,
a bounce or a teleport. For each of those a client is sent the exact values before and after, as keys. A sharp
break is shown as a jump, which is just what the server's own screen showed. So nothing needs to tell a
teleport from the first frame of a shot, and no game needs to announce one.
"""

from typing import NamedTuple

import numpy as np

from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.systems.net.id_sets import NO_IDS, Array, Reordering
from vitrail.systems.net.sending.columns import FloatColumn

# By how much a step differs from the last, in metres or in the parts of a quaternion or a scale.
_BEND, _JUMP = 0.02, 0.5
_SHARP = 0.3  # of the step's own length
SHORT_LEVER = 0.5  # metres, within which a rounded rotation swings a child by about a millimetre
_MOST_BENDS = 64  # in one frame, and one more for each hundred rows. A restless crowd keeps its sharpest


class Pace(NamedTuple):
    """How this sample's span compares with the last one's."""

    by_time: float
    by_steps: float  # for what a fixed system moves, since frames hold uneven numbers of steps
    seconds: float  # of the longer of the two
    time: float  # of this one


class Breaks(NamedTuple):
    rows: Array = NO_IDS
    are_sharp: Array = np.empty(0, bool)
    are_jumps: Array = np.empty(0, bool)  # the others are bends
    follow_jumps: Array = np.empty(0, bool)  # it jumped two samples ago, so the step between was one too


class PathColumn(FloatColumn):
    def __init__(self, field: AnyField, number: int) -> None:
        super().__init__(field, number)
        self.jumped_at, self.breaks = NO_IDS, Breaks()
        self.bent_at = np.empty(0)  # the time of its last break, even if that was not sent
        self.levers: Array | None = None  # for a rotation: the metres to the furthest thing that it swings
        # As they were in the last sample, in the order that the rows then had.
        self.before, self.was_stepping = self.values, np.empty(0, bool)
        self._relevered = NO_IDS
        self._step, self._is_stepping, self._rests = self.values, np.empty(0, bool), True

    def begin_sample(self) -> None:
        self.before, self.was_stepping, self.breaks = self.values, self._is_stepping, Breaks()

    def refit(self, reorder: Reordering, new: Array) -> None:
        super().refit(reorder, new)
        self.jumped_at, self._step = reorder(self.jumped_at, -9), reorder(self._step, 0)
        self._is_stepping, self.bent_at = reorder(self._is_stepping, False), reorder(self.bent_at, -1)
        self.levers = None if self.levers is None else reorder(self.levers, 0)

    def take_levers(self, levers: Array | None) -> None:
        """Before `follow`. What gains or loses a far child bends, so that it is exact from or until then."""
        if levers is not None or self.levers is not None:
            old, new = (0 if each is None else each for each in (self.levers, levers))
            differs = np.maximum(old, new) > 1.5 * np.minimum(old, new) + SHORT_LEVER
            self._relevered = np.flatnonzero(differs & self._is_stepping)
        self.levers = levers

    def follow(self, now: Array | None, sample: int, pace: Pace, forced: Array, smooth: Array | None) -> None:
        """`now` is None if nothing was written. The `forced` rows jump, and the `smooth` ones never bend."""
        if now is None and self._rests and not len(forced):
            return
        now = self.values if now is None else now
        step, last, stepped = now - self.values, self._step, self._is_stepping
        self.values, self._step, self._is_stepping = now, step, np.asarray(step.any(axis=0))
        self._rests = not self._is_stepping.any()
        self._note(self._is_stepping, self._is_stepping)

        # A longer frame lets smooth motion stray further from its tangent, by the square of its length.
        frames = max(pace.seconds / FIXED_DT, 1)
        bend, jump = _BEND * frames**2, _JUMP * frames
        error = self._swung(step - (last if pace.by_time == 1 else last * pace.by_time), slice(None))
        is_bound_to_bend = self._is_stepping != stepped
        is_bound_to_bend[self._relevered], self._relevered = True, NO_IDS
        is_suspect = is_bound_to_bend.copy()
        if max(error.max(initial=0), -error.min(initial=0)) > (limit := min(bend, jump) / 2):
            is_suspect |= (np.abs(error) > limit).any(axis=0)
        is_suspect[forced] = True
        if not len(rows := np.flatnonzero(is_suspect)):
            return

        step, last = step.take(rows, axis=1), last.take(rows, axis=1)
        errors = [step - last * each for each in (pace.by_time, pace.by_steps)]
        size = np.minimum(*map(_length, errors))
        swing = np.minimum(*(_length(self._swung(each, rows)) for each in errors))
        size[rows.searchsorted(forced)] = np.inf
        are_jumps = size > jump
        are_bends = ~are_jumps & ((swing > bend) | is_bound_to_bend[rows])
        if smooth is not None:
            are_bends &= ~smooth[rows]
        self.bent_at[rows[are_jumps | are_bends]] = pace.time
        if len(bends := np.flatnonzero(are_bends)) > (most := _MOST_BENDS + len(stepped) // 100):
            are_bends[bends[swing[bends].argpartition(-most)[:-most]]] = False
        kept = are_jumps | are_bends
        rows, are_sharp, are_jumps = rows[kept], (size > _SHARP * _length(step))[kept], are_jumps[kept]
        self.breaks = Breaks(rows, are_sharp, are_jumps, are_jumps & (self.jumped_at[rows] == sample - 2))
        self.jumped_at[rows[are_jumps & are_sharp]] = sample
        self.mark(rows[are_jumps], sample)

    def _swung(self, error: Array, rows: Array | slice) -> Array:
        """An error of these rows' rotations. With a long lever, it is the metres by which a child is off.

        A steady spin curves towards the middle of the quaternions' sphere, and that part turns nothing.
        """
        if self.levers is None:
            return error
        values, gain = (self.values - self._step)[:, rows], 2 * self.levers[rows]
        return np.where(gain > 1, (error - values * (error * values).sum(axis=0)) * gain, error)


def _length(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.square(vectors, dtype=float).sum(axis=0)))
