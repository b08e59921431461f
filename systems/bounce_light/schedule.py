"""Spreads the work on probes over frames.

Each frame's share is a count of probes and never a time, so every run gives the same pictures.
"""

from collections.abc import Callable

import numpy as np

from vitrail.framework.math.matrices import Array
from vitrail.systems.bounce_light.probes import ROW, Probes
from vitrail.systems.render.record.encoder import Encoder

_FRAMES_TO_TRACE = 64  # for all the probes, unless that would be over a ROW of them in each
_FRAMES_TO_BOUNCE, _MAX_BOUNCE_ROWS = 3, 12
_BOUNCES = 30  # after the last change. Walls that give back 90% are then within 4% of their final light
_BOUNCES_BEFORE_MIRRORS = 8
_MIRROR_PATIENCE = 120  # frames, for which mirrors wait for the light to stop changing
_EASING = 0.1  # of the way to the latest light, in each frame
_FRESH = np.iinfo(np.int64).max


class ProbeSchedule:
    def __init__(self, probes: Probes) -> None:
        self.probes, self.is_settled, self.is_presentable = probes, False, False
        self._positions = np.full((probes.count, 3), np.inf)
        self._distances = np.zeros(probes.count)  # from the eye, in cells
        self._spacings = np.concatenate([np.full(each.count, each.spacing) for each in probes.grids])
        # The frame since which each slot's light, and its mirror, have been out of date.
        self._stale, self._stale_mirrors = np.full((2, probes.count), _FRESH)
        self._is_misplaced = np.ones(probes.count, bool)
        self._has_gloss = False
        self._frame = self._next_row = self._rows_to_bounce = self._first_bounces = 0

    def follow(self, eye: Array, has_gloss: bool) -> None:
        if (positions := self.probes.follow(eye)) is not None:
            is_new = np.abs(positions - self._positions).max(axis=1) > self._spacings / 2
            self._positions, self._stale[is_new], self._is_misplaced[is_new] = positions, -1, True
            self.is_settled = False
        self.is_settled &= has_gloss <= self._has_gloss
        self._has_gloss = has_gloss
        if not self.is_settled:
            self._distances = np.linalg.norm(self._positions - eye, axis=1) / self._spacings

    def outdate(self, has_new_scenery: bool) -> None:
        self._stale, self.is_settled = np.minimum(self._stale, self._frame), False
        self._is_misplaced |= has_new_scenery

    def advance(self, encoder: Encoder) -> None:
        probes, self._frame = self.probes, self._frame + 1
        share = min(-(-probes.count // _FRAMES_TO_TRACE), ROW)
        traced = self._trace(encoder, share)
        if self._rows_to_bounce > 0:
            self._bounce(encoder, min(-(-probes.rows // _FRAMES_TO_BOUNCE), _MAX_BOUNCE_ROWS))
        mirrored, is_calm = 0, self._rows_to_bounce <= (_BOUNCES - _BOUNCES_BEFORE_MIRRORS) * probes.rows
        if is_calm or self._stale_mirrors.min() < self._frame - _MIRROR_PATIENCE:
            mirrored = self._mirror(encoder, max(share // 4, 1) if traced else share)
        self.is_settled = not (traced or mirrored or self._rows_to_bounce > 0)
        # New grids take over from old ones only once they have had a few bounces.
        self._first_bounces += self._stale.min() >= 0
        self.is_presentable |= self._first_bounces > _BOUNCES_BEFORE_MIRRORS * _FRAMES_TO_BOUNCE
        probes.show(encoder, 1 if self.is_settled else _EASING)

    def finish(self, encoder: Encoder) -> None:
        if self.is_settled:
            return
        while _as_job(encoder, self._trace, ROW):
            pass
        self._next_row = 0
        while self._rows_to_bounce > 0:
            _as_job(encoder, self._bounce, self.probes.rows)
        while _as_job(encoder, self._mirror, ROW):
            pass
        self.probes.show(encoder, 1)
        self.is_settled = self.is_presentable = True

    def _oldest(self, since: Array, count: int) -> Array:
        """It takes them off the list. Of those that have waited equally long, the nearest come first."""
        waiting = np.flatnonzero(since != _FRESH)
        slots: Array = waiting[np.lexsort((self._distances[waiting], since[waiting]))[:count]]
        since[slots] = _FRESH
        return slots

    def _trace(self, encoder: Encoder, count: int) -> int:
        if len(slots := self._oldest(self._stale, count)):
            if len(misplaced := slots[self._is_misplaced[slots]]):
                self.probes.place(encoder, misplaced)
                self._is_misplaced[misplaced] = False
            self.probes.trace(encoder, slots)
            self.probes.gather(encoder, slots)
            self._stale_mirrors[slots] = np.minimum(self._stale_mirrors[slots], self._frame)
            self._rows_to_bounce = _BOUNCES * self.probes.rows
        return len(slots)

    def _bounce(self, encoder: Encoder, count: int) -> None:
        rows = range(self._next_row, min(self._next_row + count, self.probes.rows))
        self.probes.gather(encoder, rows)
        self._next_row, self._rows_to_bounce = rows.stop % self.probes.rows, self._rows_to_bounce - len(rows)

    def _mirror(self, encoder: Encoder, count: int) -> int:
        if self._has_gloss and len(slots := self._oldest(self._stale_mirrors, count)):
            self.probes.mirror(encoder, slots)
            return len(slots)
        return 0


def _as_job(encoder: Encoder, work: Callable[[Encoder, int], int | None], count: int) -> int | None:
    """Between frames a group goes to the GPU on its own, and this one is about a frame's work."""
    with encoder.scope("probes"):
        return work(encoder, count)
