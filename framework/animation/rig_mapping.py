"""How two skeletons differ at rest: in their names, axes, facing, pose and size. No motion is involved.

`joint` is always a number in the target, and `sources[joint]` is the same joint in the source.
"""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vitrail.framework.animation.joint_names import match_names, meaning_in
from vitrail.framework.animation.model_space import IDENTITY, ModelSpacePose, rotated
from vitrail.framework.animation.skeleton import Skeleton
from vitrail.framework.math.matrices import Array
from vitrail.framework.math.quat import composed, inverse, unit

_SAME_POSE = np.cos(np.radians(15))  # limbs that point less far apart differ in build, and not in pose
_SAME_AXES = np.cos(np.radians(40))  # less than half way to any other choice of axes
_QUARTER_TURNS = [np.array([[0], [np.sin(half)], [0], [np.cos(half)]]) for half in np.arange(4) * np.pi / 4]


class _Limb(NamedTuple):
    """The vector from a joint to one below it, in each model's space."""

    source: Array
    target: Array


class RigMapping:
    def __init__(self, source: Skeleton, target: Skeleton) -> None:
        self._source, self._target = source, target
        self.source_rest, self.target_rest = ModelSpacePose(source, {}), ModelSpacePose(target, {})
        self.names = match_names(source.numbers, target.numbers)  # from the source's to the target's
        pairs = ((target.numbers[to], source.numbers[own]) for own, to in self.names.items())
        self.sources = dict(sorted(pairs))  # which puts parents first
        # The nearest ancestor that both have. Either may have joints in between.
        self.parents = {
            joint: next((each for each in target.above(joint) if each in self.sources), None)
            for joint in self.sources
        }

    @cached_property
    def needs_retargeting(self) -> bool:
        """Not where the rests are equal, nor for loose objects, which are no skeleton."""
        is_tree = any(each is not None for each in self.parents.values())
        return is_tree and not all(map(self._has_the_same_rest, self.sources))

    @cached_property
    def rests_agree(self) -> bool:
        """Whether they stand in one pose. Joints that branch are not asked, since those differ in build."""
        single = (limbs[0] for limbs in self._limbs.values() if len(limbs) == 1)
        return all(_cosine(rotated(self._yaw, each.source), each.target) > _SAME_POSE for each in single)

    @cached_property
    def facing(self) -> Array:
        """The rotation from the source's model space to the target's."""
        return IDENTITY if self._ignores_rests else self._yaw

    @cached_property
    def offsets(self) -> dict[int, Array]:
        """Where the two stand alike, a joint's rotation is `facing`, times its source's, times this."""
        if self._ignores_rests:
            return dict.fromkeys(self.sources, IDENTITY)
        return {
            joint: composed(
                inverse(composed(self.facing, self.source_rest.rotation(own))),
                self._corrections[joint],
                self.target_rest.rotation(joint),
            )
            for joint, own in self.sources.items()
        }

    def is_realigned(self, joint: int) -> bool:
        """Whether it must turn even while the source stays at rest."""
        return self._corrections[joint] is not self._corrections[self.parents[joint]]

    @cached_property
    def hips(self) -> set[int]:
        """The joints that carry the body. With no legs, those are the topmost."""
        return {leg[-1] for leg in self._legs} or {joint for joint, up in self.parents.items() if up is None}

    @cached_property
    def size_ratio(self) -> float:
        """The length of the target's legs over the source's. With no legs, that of all their bones."""
        bones = [pair for leg in self._legs for pair in pairwise(leg[:-1])]
        bones = bones or [(joint, parent) for joint, parent in self.parents.items() if parent is not None]
        limbs = [self._limb(parent, joint) for joint, parent in bones]
        source, target = sum(_length(each.source) for each in limbs), sum(_length(e.target) for e in limbs)
        return target / source if source > 1e-9 and target > 1e-9 else 1.0

    def _has_the_same_rest(self, joint: int) -> bool:
        source, target = _local_rests(self._source, self.sources[joint]), _local_rests(self._target, joint)
        return len(source) == len(target) and np.allclose(source, target, 1e-5, 1e-5)

    def _limb(self, start: int, end: int) -> _Limb:
        source, target = self.source_rest.position, self.target_rest.position
        return _Limb(source(self.sources[end]) - source(self.sources[start]), target(end) - target(start))

    @cached_property
    def _limbs(self) -> dict[int, list[_Limb]]:
        """By the joint that they start at. Hips move freely over a root, so no limb leads to them."""
        found: dict[int, list[_Limb]] = {}
        for joint, parent in self.parents.items():
            if parent is not None and joint not in self.hips:
                limb = self._limb(parent, joint)
                if min(map(_length, limb)) > 1e-6:
                    found.setdefault(parent, []).append(limb)
        return found

    @cached_property
    def _legs(self) -> list[list[int]]:
        """Each from its foot up to the hips. Where no joint is called that, it is the third above."""
        meaning, legs = meaning_in(self._target.numbers), []
        parts = {joint: meaning(self._target.bones[joint].name)[1] for joint in self.sources}
        for foot in (joint for joint, part in parts.items() if part == "foot"):
            chain = [foot, *(each for each in self._target.above(foot) if each in self.sources)]
            top = next((place for place, each in enumerate(chain) if parts[each] == "hips"), 3)
            if 2 <= top < len(chain):
                legs.append(chain[: top + 1])
        return legs

    @cached_property
    def _yaw(self) -> Array:
        """The quarter turn that best lays the source's limbs along the target's. Near ties go to none."""
        limbs = [each for listed in self._limbs.values() for each in listed]

        def likeness(yaw: Array) -> float:
            return round(sum(_cosine(rotated(yaw, each.source), each.target) for each in limbs), 1)

        return max(_QUARTER_TURNS, key=likeness)

    @cached_property
    def _ignores_rests(self) -> bool:
        """Many programs store whichever frame was on the screen as the rest, and that says nothing of a rig.

        So two rigs with the same axes in other poses are taken for one, and rotations are copied as they are.
        """
        return self._has_the_same_axes() and not self.rests_agree

    def _has_the_same_axes(self) -> bool:
        """Whether each limb runs along the same axis of the joint that it starts at."""
        return all(
            _cosine(
                rotated(inverse(self.source_rest.rotation(self.sources[joint])), limb.source),
                rotated(inverse(self.target_rest.rotation(joint)), limb.target),
            )
            > _SAME_AXES
            for joint, limbs in self._limbs.items()
            for limb in limbs
        )

    @cached_property
    def _corrections(self) -> dict[int | None, Array]:
        """What brings the target's rest into the source's, as an arm is lifted from an A-pose to a T-pose."""
        found: dict[int | None, Array] = {None: IDENTITY}
        for joint, parent in self.parents.items():
            found[joint] = found[parent]
            if len(limbs := self._limbs.get(joint, [])) == 1 and not self._ignores_rests:
                wanted, now = rotated(self.facing, limbs[0].source), rotated(found[joint], limbs[0].target)
                if _cosine(wanted, now) < _SAME_POSE:
                    found[joint] = composed(_shortest_arc(now, wanted), found[joint])
        return found


def _local_rests(skeleton: Skeleton, joint: int) -> list[float]:
    """Of a joint and all its ancestors."""
    bones = (skeleton.bones[each] for each in (joint, *skeleton.above(joint)))
    return [part for bone in bones for part in (*bone.position, *bone.rotation, *bone.scale)]


def _length(vector: Array) -> float:
    return float(np.linalg.norm(vector))


def _cosine(one: Array, other: Array) -> float:
    return float((one * other).sum()) / (_length(one) * _length(other))


def _shortest_arc(start: Array, end: Array) -> Array:
    """Between opposite directions it is about any axis across them."""
    axis, cosine = np.cross(start, end, axis=0) / (_length(start) * _length(end)), _cosine(start, end)
    if cosine < -0.9999:
        axis = np.cross(start, np.eye(3)[:, [np.abs(start).argmin()]], axis=0)
    return unit(np.vstack([axis, [max(1 + cosine, 0)]]))
