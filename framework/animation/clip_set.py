"""The clips that an Animator can play, arranged for sampling. Animators with the same clips share one."""

import weakref
import zlib
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.animation.blends import Blend, Places
from vitrail.framework.animation.clip import Animated, Clip, Track
from vitrail.framework.animation.curves import Curves, unit
from vitrail.framework.errors import ArgumentError
from vitrail.framework.math.matrices import Floats
from vitrail.framework.reflection.registry import Transient

Pose: TypeAlias = dict[Animated, Floats]  # each is (parts, targets, characters)

_clip_sets: "weakref.WeakValueDictionary[tuple[Clip, ...], ClipSet]" = weakref.WeakValueDictionary()


class ClipSet(Transient):
    def __init__(self, clips: tuple[Clip, ...]) -> None:
        self.clips = clips
        # By number: the clips, and any combinations or blends of them that were asked for.
        self.playable: dict[int, Clip | Blend] = dict(enumerate(clips))
        self.names: dict[int, tuple[str, ...]] = {n: (clip.name,) for n, clip in enumerate(clips)}
        self._numbers: dict[tuple[Any, ...], int] = {names: n for n, names in self.names.items()}
        if len(self._numbers) < len(clips):
            raise ArgumentError(
                f"An Animator's clips need different names, not {[clip.name for clip in clips]}."
            )
        self.targets: dict[Animated, dict[str, int]] = {}  # all that any clip moves, numbered
        self.widths: dict[Animated, int] = {}
        for track in (track for clip in clips for track in clip.tracks):
            numbers = self.targets.setdefault(track.field, {})
            numbers.setdefault(track.target, len(numbers))
            self.widths[track.field] = max(self.widths.get(track.field, 0), track.values.shape[-1])
        self._curves: dict[int, list[tuple[Animated, list[int], Curves]]] = {}
        self._paths: dict[tuple[int, str], Curves | None] = {}

    @staticmethod
    def of(clips: tuple[Clip, ...]) -> "ClipSet":
        return _clip_sets.get(clips) or _clip_sets.setdefault(clips, ClipSet(clips))

    def __reduce__(self) -> tuple[Any, ...]:
        return (
            ClipSet,
            (self.clips,),
            {"playable": self.playable, "names": self.names, "_numbers": self._numbers},
        )

    def number(self, names: tuple[str, ...]) -> int:
        """Of a clip, or of several together. It comes from the names, so it is the same in every run."""
        valid = [clip.name for clip in self.clips]
        if tuple(checks.option("The clip", name, valid) for name in names) not in self._numbers:
            tracks = [track for name in names for track in self.clips[valid.index(name)].tracks]
            self._numbers[names] = number = len(valid) + zlib.crc32(repr(names).encode()) // 4
            marks: dict[str, tuple[float, ...]] = {}
            for mark, times in (
                each for name in names for each in self.clips[valid.index(name)].marks.items()
            ):
                marks[mark] = marks.get(mark, ()) + times
            self.playable[number], self.names[number] = Clip(" + ".join(names), tracks, marks), names
        return self._numbers[names]

    def blend_number(self, places: Places) -> int:
        if places not in self._numbers:
            mixed = Blend(places, tuple(self.number((name,)) for name, _ in places))
            self._numbers[places] = number = len(self.clips) + zlib.crc32(repr(places).encode()) // 4
            self.playable[number] = mixed
        return self._numbers[places]

    def clip(self, number: int) -> Clip:
        """One that is no blend."""
        found = self.playable[number]
        assert isinstance(found, Clip)
        return found

    def moved(self, number: int, field: Animated) -> set[int]:
        """The targets that a clip or a blend moves."""
        playable = self.playable[number]
        clips = playable.clips if isinstance(playable, Blend) else (number,)
        return {
            each
            for clip in clips
            for own, targets, _ in self._curves_of(clip)
            if own == field
            for each in targets
        }

    def path(self, number: int, target: str) -> Curves | None:
        """One target's position in a clip."""
        if (number, target) not in self._paths:
            tracks = [
                each for each in self.clip(number).tracks if (each.target, each.field) == (target, "position")
            ]
            self._paths[number, target] = Curves(tracks[-1:]) if tracks else None
        return self._paths[number, target]

    def sample(self, number: int, times: NDArray[Any], rest: Pose) -> Pose:
        """What the clip does not move stays as in `rest`."""
        pose = dict(rest)
        for field, targets, curves in self._curves_of(number):
            values = curves.at(times)
            if values.shape == rest[field].shape:
                pose[field] = values
            else:
                pose[field] = rest[field].copy() if pose[field] is rest[field] else pose[field]
                pose[field][: len(values), targets] = values
        return pose

    def _curves_of(self, number: int) -> list[tuple[Animated, list[int], Curves]]:
        if number not in self._curves:
            groups: dict[tuple[Any, ...], dict[int, Track]] = {}
            for track in self.clip(number).tracks:
                key = track.field, track.interpolation, track.values.shape, track.times.tobytes()
                groups.setdefault(key, {})[self.targets[track.field][track.target]] = track
            self._curves[number] = [
                (key[0], sorted(tracks), Curves([tracks[each] for each in sorted(tracks)]))
                for key, tracks in groups.items()
            ]
        return self._curves[number]


def blend(before: Pose, after: Pose, share: Floats) -> Pose:
    """`share` of the way, for each character."""
    mixed = {}
    for field, values in after.items():
        start = before[field]
        if field == "rotation":
            start = unit(start)
            start = np.where((start * values).sum(axis=0) < 0, -start, start)  # the short way round
        mixed[field] = start + (values - start) * share
    return mixed
