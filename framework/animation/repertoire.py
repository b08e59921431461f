"""The clips that an Animator can play, arranged for sampling. Animators with the same clips share one."""

import weakref
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.animation.clip import Animated, Clip, Track
from vitrail.framework.animation.curves import Curves, unit
from vitrail.framework.errors import ArgumentError
from vitrail.framework.math.matrices import Floats

Pose: TypeAlias = dict[Animated, Floats]  # each is (parts, targets, characters)

_repertoires: "weakref.WeakValueDictionary[tuple[Clip, ...], Repertoire]" = weakref.WeakValueDictionary()


class Repertoire:
    def __init__(self, clips: tuple[Clip, ...]) -> None:
        self.clips = clips
        self.playable = list(clips)  # and after them, any combinations that were asked for
        self._numbers: dict[tuple[str, ...], int] = {(clip.name,): n for n, clip in enumerate(clips)}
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

    @staticmethod
    def of(clips: tuple[Clip, ...]) -> "Repertoire":
        return _repertoires.get(clips) or _repertoires.setdefault(clips, Repertoire(clips))

    def __reduce__(self) -> tuple[Any, ...]:
        return Repertoire, (self.clips,), {"playable": self.playable, "_numbers": self._numbers}

    def number(self, names: tuple[str, ...]) -> int:
        """The place in `playable` of a clip, or of several played together."""
        valid = [clip.name for clip in self.clips]
        if tuple(checks.option("The clip", name, valid) for name in names) not in self._numbers:
            tracks = [track for name in names for track in self.clips[valid.index(name)].tracks]
            self._numbers[names] = len(self.playable)
            self.playable.append(Clip(" + ".join(names), tracks))
        return self._numbers[names]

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
            for track in self.playable[number].tracks:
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
