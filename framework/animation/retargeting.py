"""Tracks that were made for one skeleton, made over for another.

A joint turns away from its rest as the source's does, as seen in the model's space and not in its parent's.
So the two rigs may have other axes, units and joints in between. The target keeps its own bone lengths.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from vitrail.framework.animation.clip import Animated, Track
from vitrail.framework.animation.curves import Curves, unit
from vitrail.framework.animation.joint_names import match_names, meaning_in
from vitrail.framework.animation.posing import (
    NO_TURN,
    Array,
    Posing,
    applied,
    inverse,
    rows_of,
    times,
    turned,
)
from vitrail.framework.animation.skeleton import Skeleton

_SAME_POSE = np.cos(np.radians(15))  # limbs that point less far apart are a matter of build
_SAME_AXES = np.cos(np.radians(40))  # less than half way to any other choice of axes
_RATE = 60  # at which cubic tracks are sampled
_MOST_SAMPLES = 2**16
_YAWS = [np.array([[0], [np.sin(half)], [0], [np.cos(half)]]) for half in np.radians([0, 45, 90, 135])]


class Retargeting:
    def __init__(self, source: Skeleton, target: Skeleton) -> None:
        self._source, self._target = source, target
        self._from, self._to = Posing(source, {}), Posing(target, {})
        self.names = match_names(source.numbers, target.numbers)
        # By the target's joint, parents first: the source's, and the nearest joint above that has one too.
        self._pairs = dict(
            sorted((target.numbers[to], source.numbers[own]) for own, to in self.names.items())
        )
        self._above = {
            joint: next((each for each in target.above(joint) if each in self._pairs), None)
            for joint in self._pairs
        }

    def moved(self, tracks: Sequence[Track]) -> list[tuple[str, Animated]]:
        """What the result of `tracks` moves. One that fits nothing keeps its name, to be reported."""
        plain, posed = self._sorted(tracks)
        own = [(self._target.bones[joint].name, field) for joint, field in self._fields(posed)]
        return [(self.names.get(each.target, each.target), each.field) for each in plain] + own

    def tracks(self, tracks: Sequence[Track]) -> list[Track]:
        plain, posed = self._sorted(tracks)
        with np.errstate(all="ignore"):
            return [*(new for each in plain for new in self._renamed(each)), *self._posed(posed)]

    def morph_count(self, name: str) -> int:
        joint = self._target.numbers.get(name)
        return 0 if joint is None else len(self._target.bones[joint].morphs)

    def _sorted(self, tracks: Sequence[Track]) -> tuple[list[Track], list[Track]]:
        """Those that need only another name, and those that pose the skeleton."""
        if self._is_the_same_rig or not self._links:  # things that do not hang together are no skeleton
            return list(tracks), []
        is_posed = [each.field != "weights" and each.target in self._source.numbers for each in tracks]
        return (
            [each for each, posed in zip(tracks, is_posed, strict=True) if not posed],
            [each for each, posed in zip(tracks, is_posed, strict=True) if posed],
        )

    def _renamed(self, track: Track) -> Iterator[Track]:
        name, values = self.names.get(track.target, track.target), track.values
        if track.field == "weights" and track.target in self.names:
            own = self._source.bones[self._source.numbers[track.target]].morphs
            theirs = self._target.bones[self._target.numbers[name]].morphs
            if own != theirs and (same := match_names(theirs, own[: values.shape[-1]])):
                padded = np.concatenate([values, np.zeros_like(values[..., :1])], axis=-1)
                values = padded[..., [own.index(same[each]) if each in same else -1 for each in theirs]]
        is_same = name == track.target and values is track.values
        yield track if is_same else Track(name, track.field, track.times, values, track.interpolation)

    def _fields(self, tracks: Sequence[Track]) -> Iterator[tuple[int, Animated]]:
        """A joint also takes the motion of those above it that the target lacks."""
        fields: dict[int, set[Animated]] = {}
        for track in tracks:
            fields.setdefault(self._source.numbers[track.target], set()).add(track.field)
        shared = set(self._pairs.values())
        for joint, own in self._pairs.items() if fields else ():
            found = set(fields.get(own, ()))
            for each in self._source.above(own):
                if each in shared:
                    break
                if each in fields:
                    found |= {"position", *(fields[each] & {"rotation"})}
            if joint in self._realigned:
                found.add("rotation")
            yield from ((joint, field) for field in sorted(found))

    def _posed(self, tracks: Sequence[Track]) -> Iterator[Track]:
        if not tracks:
            return
        moments = _moments(tracks)
        sampled = {
            (self._source.numbers[each.target], str(each.field)): Curves([each])
            .at(moments)[:, 0]
            .astype(float)
            for each in tracks
        }
        moved: dict[tuple[int, str], Array] = {}
        source, target = Posing(self._source, sampled), Posing(self._target, moved)
        is_stepped = all(each.interpolation == "step" for each in tracks)
        for joint, field in self._fields(tracks):
            moved[joint, field] = values = np.nan_to_num(self._value(joint, field, source, target))
            rows = np.broadcast_to(values.T, (len(moments), len(values))).clip(-1e15, 1e15)
            yield Track(
                self._target.bones[joint].name, field, moments, rows, "step" if is_stepped else "linear"
            )

    def _value(self, joint: int, field: Animated, source: Posing, target: Posing) -> Array:
        own, parent, axes = self._pairs[joint], self._target.bones[joint].parent, self._axes[joint]
        above, start = self._above[joint], self._facing
        if field == "rotation":
            if above is not None:  # which this clip may leave alone
                start = times(source.rotation(self._pairs[above]), self._axes[above])
                start = times(target.rotation(above), inverse(start))
            return unit(times(inverse(target.rotation(parent)), start, source.rotation(own), axes))
        if field == "scale":
            growth = np.nan_to_num(
                source.local(own, "scale") / self._from.local(own, "scale"), nan=1, posinf=1
            )
            return self._to.local(joint, "scale") * applied(rows_of(inverse(axes)) ** 2, growth)
        if joint in self._hips and not self._rests_agree:  # the source's rest may be a crouch
            shift = self._size * turned(self._facing, source.position(own)) - _carried(
                target, parent, self._to, joint
            )
        else:
            rest = _carried(source, None if above is None else self._pairs[above], self._from, own)
            shift = self._size * turned(self._facing, source.position(own) - rest)
        inwards = np.linalg.pinv(np.nan_to_num(target.matrix(parent)[:, :3, :3]))
        return self._to.local(joint, "position") + applied(inwards, shift)

    @cached_property
    def _is_the_same_rig(self) -> bool:
        """In every joint that they share, and all above those."""

        def rest(skeleton: Skeleton, joint: int) -> list[float]:
            bones = (skeleton.bones[each] for each in (joint, *skeleton.above(joint)))
            return [part for bone in bones for part in (*bone.position, *bone.rotation, *bone.scale)]

        pairs = ((rest(self._source, own), rest(self._target, joint)) for joint, own in self._pairs.items())
        return all(len(a) == len(b) and np.allclose(a, b, 1e-5, 1e-5) for a, b in pairs)

    @cached_property
    def _links(self) -> dict[int, list[tuple[Array, Array]]]:
        """For each joint, the ways to those below it at rest: in the source, and in the target."""
        found: dict[int, list[tuple[Array, Array]]] = {}
        for joint, above in self._above.items():
            if above is not None:
                own = self._from.position(self._pairs[joint]) - self._from.position(self._pairs[above])
                theirs = self._to.position(joint) - self._to.position(above)
                ways = found.setdefault(above, [])
                if min(_length(own), _length(theirs)) > 1e-6 and joint not in self._hips:  # which float
                    ways.append((own, theirs))
        return found

    @cached_property
    def _has_the_same_axes(self) -> bool:
        return all(
            _cosine(
                turned(inverse(self._from.rotation(self._pairs[joint])), own),
                turned(inverse(self._to.rotation(joint)), theirs),
            )
            > _SAME_AXES
            for joint, ways in self._links.items()
            for own, theirs in ways
        )

    @cached_property
    def _yaw(self) -> Array:
        """The quarter turns that make the source's rest face as the target's does."""
        ways = [each for listed in self._links.values() for each in listed]
        return max(_YAWS, key=lambda yaw: round(sum(_cosine(turned(yaw, own), to) for own, to in ways), 1))

    @cached_property
    def _rests_agree(self) -> bool:
        limbs = (ways[0] for ways in self._links.values() if len(ways) == 1)
        return all(_cosine(turned(self._yaw, own), theirs) > _SAME_POSE for own, theirs in limbs)

    @cached_property
    def _copies_turns(self) -> bool:
        """Many programs store the frame that was on the screen as the rest, which then says nothing."""
        return self._has_the_same_axes and not self._rests_agree

    @cached_property
    def _facing(self) -> Array:
        return NO_TURN if self._copies_turns else self._yaw

    @cached_property
    def _axes(self) -> dict[int, Array]:
        """What turns each of the source's joints into the target's, when the two stand alike."""
        if self._copies_turns:
            return dict.fromkeys(self._pairs, NO_TURN)
        return {
            joint: times(
                inverse(times(self._facing, self._from.rotation(own))), lift, self._to.rotation(joint)
            )
            for joint, own in self._pairs.items()
            for lift in [self._lifts[joint]]
        }

    @cached_property
    def _lifts(self) -> dict[int | None, Array]:
        """What brings the target's rest into the source's, as an arm is lifted from an A to a T."""
        lifts: dict[int | None, Array] = {None: NO_TURN}
        for joint, above in self._above.items():
            lifts[joint] = lifts[above]
            if len(ways := self._links.get(joint, [])) == 1 and not self._copies_turns:
                wanted, now = turned(self._facing, ways[0][0]), turned(lifts[joint], ways[0][1])
                if _cosine(wanted, now) < _SAME_POSE:
                    lifts[joint] = times(_arc(now, wanted), lifts[joint])
        return lifts

    @cached_property
    def _realigned(self) -> set[int]:
        """Those that must turn even where the source's stay at rest."""
        return {joint for joint, above in self._above.items() if self._lifts[joint] is not self._lifts[above]}

    @cached_property
    def _legs(self) -> list[list[int]]:
        """Each from its foot up to the hips."""
        meaning, names = meaning_in(self._target.numbers), [bone.name for bone in self._target.bones]
        legs = []
        for foot in (joint for joint in self._pairs if meaning(names[joint])[1] == "foot"):
            chain = [foot, *(each for each in self._target.above(foot) if each in self._pairs)]
            top = next((n for n, each in enumerate(chain) if meaning(names[each])[1] == "hips"), 3)
            legs += [chain[: top + 1]] if len(chain) > top >= 2 else []
        return legs

    @cached_property
    def _hips(self) -> set[int]:
        return {leg[-1] for leg in self._legs} or {joint for joint, up in self._above.items() if up is None}

    @cached_property
    def _size(self) -> float:
        """The target's legs over the source's. With no legs, all its bones."""
        bones = [pair for leg in self._legs for pair in pairwise(leg[:-1])] or [
            (joint, above) for joint, above in self._above.items() if above is not None
        ]
        own = sum(
            _length(np.subtract(*(self._from.position(self._pairs[n]) for n in each))) for each in bones
        )
        theirs = sum(_length(self._to.position(one) - self._to.position(other)) for one, other in bones)
        return theirs / own if own > 1e-9 and theirs > 1e-9 else 1.0


def _moments(tracks: Sequence[Track]) -> Array:
    keys = [each.times for each in tracks]
    for each in tracks:
        if each.interpolation == "cubic":
            start, end = each.times[0], each.times[-1]
            keys.append(np.linspace(start, end, int(min((end - start) * _RATE, _MOST_SAMPLES)) + 1))
    return np.unique(np.concatenate(keys).astype(np.float32))


def _carried(posed: Posing, carrier: int | None, rest: Posing, joint: int) -> Array:
    """Where the joint would be if it only went along with the carrier."""
    offset = np.linalg.pinv(np.nan_to_num(rest.matrix(carrier))) @ rest.matrix(joint)
    return np.asarray((posed.matrix(carrier) @ offset)[:, :3, 3].T)


def _length(way: Array) -> float:
    return float(np.linalg.norm(way))


def _cosine(one: Array, other: Array) -> float:
    return float((one * other).sum()) / (_length(one) * _length(other))


def _arc(start: Array, end: Array) -> Array:
    """The shortest turn between two directions. Between opposite ones it is about any axis across them."""
    axis, cosine = np.cross(start, end, axis=0) / (_length(start) * _length(end)), _cosine(start, end)
    if cosine < -0.9999:
        axis = np.cross(start, np.eye(3)[:, [np.abs(start).argmin()]], axis=0)
    return unit(np.vstack([axis, [max(1 + cosine, 0)]]))
