"""Moves playheads on, for characters that play the same thing, and tells what they passed."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.components.animation.animator import Animator, ClipEvent, ClipFinished
from vitrail.components.animation.layers import PLACES
from vitrail.components.animation.playhead import NO_CLIP
from vitrail.framework.animation.blends import Blend
from vitrail.framework.animation.clip_set import ClipSet
from vitrail.framework.ecs.block import ENTITY, Block
from vitrail.framework.ecs.events import Events
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.math.matrices import Array
from vitrail.framework.reflection.registry import describe

_COLUMNS = describe(Animator).columns
_MOST_PASSES = 1000  # of one mark in one frame


@dataclass(slots=True)
class Playheads:
    """Some rows' Animators, or one layer of them, by the names of `Playhead`."""

    events: Events  # where they tell what they passed
    clip_set: ClipSet
    _block: Block
    _rows: NDArray[np.intp]
    _layer: int | None = None
    layer_name: str | None = None

    def __getitem__(self, name: str) -> Array:
        return self._column(name)[0][self._rows]

    def __setitem__(self, name: str, values: Any) -> None:
        column, field = self._column(name)
        if (differs := column[self._rows] != values).any():
            column[self._rows] = values
            self._block.mark_written(field, self._rows[differs])

    @property
    def entities(self) -> Array:
        return self._block.columns[ENTITY][self._rows]

    def _column(self, name: str) -> tuple[Array, Any]:
        if self._layer is None:
            return self._block.columns[_COLUMNS[name]], _COLUMNS[name]
        wide, width, place = PLACES[name]
        return self._block.columns[_COLUMNS[wide]][:, self._layer * width + place], _COLUMNS[wide]


class Stride(NamedTuple):
    """One clip's part in a frame. Each array has an item for each character."""

    clip: int
    weights: Array | None  # None if it plays alone
    before: Array  # seconds
    after: Array
    wraps: Array  # how often it came round, which is negative backwards


def advance(heads: Playheads, number: int, dt: Any, prefix: str = "") -> tuple[list[Stride], Array]:
    """Also gives who has reached the end. With the prefix "_former_" it is the clip that is fading out."""
    playable = heads.clip_set.playable[number]
    before, loops = heads[prefix + "time"], heads[prefix + "loop"] != 0
    speeds, end = heads[prefix + "speed"], playable.duration
    parts: list[tuple[int, Any, float]] = [(number, None, 1.0)]
    if isinstance(playable, Blend):
        weights = playable.weights(np.stack([heads[prefix + "at_x"], heads[prefix + "at_y"]]))
        lengths = np.array([heads.clip_set.clip(each).duration for each in playable.clips])
        # A clip that is one pose has no cycle to keep in step with.
        cycle = (lengths @ weights) / np.maximum((lengths > 0) @ weights, 1e-30)
        speeds = speeds / np.where(cycle > 0, cycle, np.inf)
        every = zip(playable.clips, weights, lengths.tolist(), strict=True)
        parts = [(clip, weight, length) for clip, weight, length in every if weight.max() > 1e-9]
    times = before + speeds * dt
    # The slack lets 60 steps of 1/60 s reach an end at 1 s, despite rounding.
    ended = ~loops & np.where(speeds < 0, times <= 1e-6, (times >= end - 1e-6) & (speeds > 0))
    held = np.where(ended, end * (speeds > 0), times.clip(0, end))
    (wraps, wrapped), (earlier, start) = np.divmod(times, end or np.inf), np.divmod(before, end or np.inf)
    heads[prefix + "time"] = after = np.where(loops, wrapped, held)
    before, wraps = np.where(loops, start, before.clip(0, end)), (wraps - earlier) * loops * (end > 0)
    strides = [Stride(clip, weight, before * length, after * length, wraps) for clip, weight, length in parts]
    return strides, ended


def count_down(heads: Playheads, dt: float) -> Array:
    """Gives the seconds that are left of each fade."""
    heads["_fade_left"] = left = np.where((left := heads["_fade_left"] - dt) > 1e-9, left, 0)
    heads["_former"] = np.where(left == 0, NO_CLIP, heads["_former"])
    return left


def finish(heads: Playheads, number: int, ended: Array) -> None:
    if ended.any():
        heads["playing"] = (heads["playing"] != 0) & ~ended
        name = heads.clip_set.playable[number].name
        for entity in heads.entities[ended].tolist():
            heads.events.emit(ClipFinished(EntityId(entity), name, heads.layer_name))


def announce_marks(heads: Playheads, strides: list[Stride], ended: Array, counts: Array) -> None:
    """In the order in which they were passed. Of a blend, only those of its heaviest clip that has any."""
    marked = [each for each in strides if heads.clip_set.clip(each.clip).marks]
    heaviest = np.array([each.weights for each in marked]).argmax(axis=0) if len(marked) > 1 else 0
    found = []
    for place, (number, weights, before, after, wraps) in enumerate(marked):
        clip = heads.clip_set.clip(number)
        is_heard = counts & (heaviest == place) & (True if weights is None else weights > 1e-6)
        marks = [(name, min(time, clip.duration)) for name, times in clip.marks.items() for time in times]
        for name, time in marks:
            # It depends on the stored times alone, so no rounding can count a mark twice or miss it.
            is_past = (after > time) | (ended & (after >= time) & (after > 0))
            passes = (wraps + is_past - (before > time)) * is_heard
            if time == clip.duration:  # which a clip that plays backwards starts on
                passes -= (before == time) & (after < time) & (wraps == 0) & is_heard
            for row in np.flatnonzero(passes).tolist():
                first = (time - before[row]) * np.sign(passes[row])
                first += clip.duration * (first < 0)
                event = ClipEvent(EntityId(heads.entities[row]), clip.name, name, heads.layer_name)
                count = min(int(abs(passes[row])), _MOST_PASSES)
                found += [(first + n * clip.duration, event) for n in range(count)]
    for _, event in sorted(found, key=lambda each: each[0]):
        heads.events.emit(event)
