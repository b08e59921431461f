"""Tracks that were made for one skeleton, made over for another.

A joint turns away from its rest as the source's does, as seen in the model's space and not in its parent's.
So the two rigs may have other axes, units and joints in between. The target keeps its own bone lengths.

This is done once for each skeleton and gives ordinary tracks, so playing them costs what any clip does.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from vitrail.framework.animation.clip import Animated, Track
from vitrail.framework.animation.curves import Curves
from vitrail.framework.animation.joint_names import match_names
from vitrail.framework.animation.model_space import ModelSpacePose, rotated, rotation_matrices, transformed
from vitrail.framework.animation.rig_mapping import RigMapping
from vitrail.framework.animation.skeleton import Skeleton
from vitrail.framework.math.matrices import Array
from vitrail.framework.math.quat import composed, inverse, unit

_RATE = 60  # samples a second, where the keys alone will not do
_MOST_SAMPLES = 2**14  # unless a track has more keys


class Retargeting:
    def __init__(self, source: Skeleton, target: Skeleton) -> None:
        self._source, self._target, self._rigs = source, target, RigMapping(source, target)
        self.names = self._rigs.names

    def moved(self, tracks: Sequence[Track]) -> list[tuple[str, Animated]]:
        """What the result of `tracks` moves. One that fits nothing keeps its name, to be reported."""
        plain, posing = self._split(tracks)
        with np.errstate(all="ignore"):
            joints = [(self._target.bones[joint].name, field) for joint, field in self._fields(posing)]
        return [(self.names.get(each.target, each.target), each.field) for each in plain] + joints

    def tracks(self, tracks: Sequence[Track]) -> list[Track]:
        plain, posing = self._split(tracks)
        with np.errstate(all="ignore"):
            return [*map(self._renamed, plain), *self._retargeted(posing)]

    def morph_count(self, name: str) -> int:
        joint = self._target.numbers.get(name)
        return 0 if joint is None else len(self._target.bones[joint].morphs)

    def _split(self, tracks: Sequence[Track]) -> tuple[list[Track], list[Track]]:
        """Those that need only another name, and those that pose the skeleton."""
        plain, posing = list[Track](), list[Track]()
        for each in tracks:
            is_of_a_joint = each.field != "weights" and each.target in self._source.numbers
            (posing if is_of_a_joint and self._rigs.needs_retargeting else plain).append(each)
        return plain, posing

    def _renamed(self, track: Track) -> Track:
        """Morph weights are put in the target's order too. One that the source lacks is 0."""
        name, values = self.names.get(track.target, track.target), track.values
        if track.field == "weights" and track.target in self.names:
            own = self._source.bones[self._source.numbers[track.target]].morphs
            theirs = self._target.bones[self._target.numbers[name]].morphs
            if own != theirs and (same := match_names(theirs, own[: values.shape[-1]])):
                padded = np.concatenate([values, np.zeros_like(values[..., :1])], axis=-1)
                values = padded[..., [own.index(same[each]) if each in same else -1 for each in theirs]]
        is_same = name == track.target and values is track.values
        return track if is_same else Track(name, track.field, track.times, values, track.interpolation)

    def _fields(self, tracks: Sequence[Track]) -> Iterator[tuple[int, Animated]]:
        """What is animated in the target, parents first.

        A joint also takes the motion of its ancestors that the target lacks.
        """
        fields: dict[int, set[Animated]] = {}
        for track in tracks:
            fields.setdefault(self._source.numbers[track.target], set()).add(track.field)
        shared = set(self._rigs.sources.values())
        for joint, own in self._rigs.sources.items() if fields else ():
            found = set(fields.get(own, ()))
            for each in self._source.above(own):
                if each in shared:
                    break
                if each in fields:
                    found |= {"position", *(fields[each] & {"rotation"})}
            if self._rigs.is_realigned(joint):
                found.add("rotation")
            yield from ((joint, field) for field in sorted(found))

    def _retargeted(self, tracks: Sequence[Track]) -> Iterator[Track]:
        if not tracks:
            return
        is_stepped = all(each.interpolation == "step" for each in tracks)
        moments = _moments(tracks, is_stepped)
        sampled: dict[tuple[int, str], Array] = {
            (self._source.numbers[each.target], each.field): Curves([each]).at(moments)[:, 0].astype(float)
            for each in tracks
        }
        results: dict[tuple[int, str], Array] = {}  # filled parents first, so that children build on them
        source, target = ModelSpacePose(self._source, sampled), ModelSpacePose(self._target, results)
        solvers = {"position": self._position, "rotation": self._rotation, "scale": self._scale}
        for joint, field in self._fields(tracks):
            results[joint, field] = values = np.nan_to_num(solvers[field](joint, source, target))
            rows = np.broadcast_to(values.T, (len(moments), len(values))).clip(-1e15, 1e15)
            name = self._target.bones[joint].name
            yield Track(name, field, moments, rows, "step" if is_stepped else "linear")

    def _rotation(self, joint: int, source: ModelSpacePose, target: ModelSpacePose) -> Array:
        rigs, facing = self._rigs, self._rigs.facing
        if (parent := rigs.parents[joint]) is not None:
            # The clip may leave the parent alone, so the joint goes by where that really is.
            expected = composed(source.rotation(rigs.sources[parent]), rigs.offsets[parent])
            facing = composed(target.rotation(parent), inverse(expected))
        in_model = composed(facing, source.rotation(rigs.sources[joint]), rigs.offsets[joint])
        return unit(composed(inverse(target.rotation(self._target.bones[joint].parent)), in_model))

    def _scale(self, joint: int, source: ModelSpacePose, target: ModelSpacePose) -> Array:
        """It grows as the source's does, along whichever of its own axes lies that way."""
        rigs, own = self._rigs, self._rigs.sources[joint]
        growth = source.local(own, "scale") / rigs.source_rest.local(own, "scale")
        shares = rotation_matrices(inverse(rigs.offsets[joint])) ** 2
        along_its_axes = transformed(shares, np.nan_to_num(growth, nan=1, posinf=1))
        return np.asarray(rigs.target_rest.local(joint, "scale") * along_its_axes)

    def _position(self, joint: int, source: ModelSpacePose, target: ModelSpacePose) -> Array:
        """It leaves its rest as the source's does, in proportion to the legs."""
        rigs, own, holder = self._rigs, self._rigs.sources[joint], self._target.bones[joint].parent
        if joint in rigs.hips and not rigs.rests_agree:
            # The source's rest may be a crouch, so the hips are measured from the model's origin.
            wanted = rigs.size_ratio * rotated(rigs.facing, source.position(own))
            shift = wanted - _carried(target, holder, rigs.target_rest, joint)
        else:
            parent = rigs.parents[joint]
            rest = _carried(source, None if parent is None else rigs.sources[parent], rigs.source_rest, own)
            shift = rigs.size_ratio * rotated(rigs.facing, source.position(own) - rest)
        to_local = np.linalg.pinv(np.nan_to_num(target.matrix(holder)[:, :3, :3]))
        return np.asarray(rigs.target_rest.local(joint, "position") + transformed(to_local, shift))


def _moments(tracks: Sequence[Track], is_stepped: bool) -> Array:
    """When to sample the skeleton: at every key, and wherever a straight line between two would be wrong."""
    keys = [each.times for each in tracks]
    for each in tracks:
        if each.interpolation == "cubic":
            start, end = each.times[0], each.times[-1]
            keys.append(np.linspace(start, end, int(min((end - start) * _RATE, _MOST_SAMPLES)) + 1))
        elif each.interpolation == "step" and not is_stepped:
            jumps = each.times[1:][np.diff(each.values, axis=0).any(axis=1)]
            keys.append(np.nextafter(jumps.astype(np.float32), np.float32(-np.inf)))  # it holds until then
    moments = np.unique(np.concatenate(keys).astype(np.float32))
    # Tracks whose keys all fall apart would need memory by the square of their number.
    most = max(_MOST_SAMPLES, 2 * max(len(each.times) for each in tracks))
    return moments if len(moments) <= most else np.linspace(moments[0], moments[-1], most, dtype=np.float32)


def _carried(pose: ModelSpacePose, ancestor: int | None, rest: ModelSpacePose, joint: int) -> Array:
    """Where the joint would be if it only went along with the ancestor."""
    offset = np.linalg.pinv(np.nan_to_num(rest.matrix(ancestor))) @ rest.matrix(joint)
    return np.asarray((pose.matrix(ancestor) @ offset)[:, :3, 3].T)
