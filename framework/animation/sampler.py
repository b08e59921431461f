"""Takes poses from the clips of a set, for the characters that have one skeleton."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.animation.blends import Blend
from vitrail.framework.animation.clip import WIDTHS, Animated, Clip, Track
from vitrail.framework.animation.clip_set import ClipSet
from vitrail.framework.animation.curves import Curves
from vitrail.framework.animation.joint_names import match_names
from vitrail.framework.animation.retargeting import Retargeting
from vitrail.framework.animation.skeleton import Skeleton
from vitrail.framework.math.matrices import Floats
from vitrail.framework.math.quat import unit
from vitrail.framework.reflection.registry import Transient

Pose: TypeAlias = dict[Animated, Floats]  # each is (parts, targets, characters)


class PoseSampler(Transient):
    """A track that was made for another skeleton is retargeted when its clip is first played."""

    def __init__(self, clip_set: ClipSet, skeleton: Skeleton | None) -> None:
        self.clip_set, self.skeleton = clip_set, skeleton
        self._fits: dict[Skeleton | None, Retargeting] = {
            each: Retargeting(each, skeleton) for each in clip_set.skeletons if skeleton and each != skeleton
        }
        self.targets: dict[Animated, dict[str, int]] = {}  # all that any clip moves, numbered
        self.widths: dict[Animated, int] = {}
        for fit, tracks in (each for clip in clip_set.clips for each in self._by_source(clip)):
            for target, field in fit.moved(tracks) if fit else [(each.target, each.field) for each in tracks]:
                numbers = self.targets.setdefault(field, {})
                numbers.setdefault(target, len(numbers))
                own = fit.morph_count(target) if fit and field == "weights" else WIDTHS.get(field, 0)
                self.widths[field] = max(self.widths.get(field, 0), own)
            for each in (each for each in tracks if each.field == "weights"):
                self.widths["weights"] = max(self.widths["weights"], each.values.shape[-1])
        self._curves: dict[int, list[tuple[Animated, list[int], Curves]]] = {}
        self._paths: dict[tuple[int, str], Curves | None] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return PoseSampler, (self.clip_set, self.skeleton)

    def joint(self, name: str | None) -> str | None:
        """What the skeleton calls one whose position is animated. `name` may be the clips' word for it."""
        if name is None:
            return None
        own = next((fit.names[name] for fit in self._fits.values() if name in fit.names), name)
        return match_names([own], self.targets.get("position", {})).get(own)

    def moved(self, number: int, field: Animated) -> set[int]:
        """The targets that a clip or a blend moves."""
        playable = self.clip_set.playable[number]
        clips = playable.clips if isinstance(playable, Blend) else (number,)
        curves = (each for clip in clips for each in self._curves_of(clip))
        return {each for own, targets, _ in curves if own == field for each in targets}

    def path(self, number: int, target: str) -> Curves | None:
        """One target's position in a clip."""
        if (number, target) not in self._paths:
            tracks = {each.target: each for each in self._tracks(number) if each.field == "position"}
            self._paths[number, target] = Curves([tracks[target]]) if target in tracks else None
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
            for track in self._tracks(number):
                key = track.field, track.interpolation, track.values.shape, track.times.tobytes()
                groups.setdefault(key, {})[self.targets[track.field][track.target]] = track
            self._curves[number] = [
                (key[0], sorted(tracks), Curves([tracks[each] for each in sorted(tracks)]))
                for key, tracks in groups.items()
            ]
        return self._curves[number]

    def _tracks(self, number: int) -> list[Track]:
        """Clips that play together are fitted one by one, as they were when their targets were listed."""
        clips = (self.clip_set.clip(self.clip_set.number((name,))) for name in self.clip_set.names[number])
        groups = (each for clip in clips for each in self._by_source(clip))
        return [track for fit, tracks in groups for track in (fit.tracks(tracks) if fit else tracks)]

    def _by_source(self, clip: Clip) -> Iterator[tuple[Retargeting | None, list[Track]]]:
        groups: dict[Skeleton | None, list[Track]] = {}
        for track in clip.tracks:
            groups.setdefault(track.skeleton, []).append(track)
        return ((self._fits.get(source), tracks) for source, tracks in groups.items())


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
