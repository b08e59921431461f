"""Finds the entities that each Animator's clips move, and the pose in which they rest."""

import copy
import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np

from vitrail.components.animation.animator import Animator
from vitrail.components.models import Origin
from vitrail.components.morph import Morph
from vitrail.components.transform import Transform
from vitrail.framework.animation.clip import WIDTHS, Animated
from vitrail.framework.animation.clip_set import ClipSet
from vitrail.framework.animation.sampler import Pose, PoseSampler
from vitrail.framework.animation.skeleton import Bone, Skeleton
from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.errors import WarnOnce
from vitrail.framework.reflection.registry import Transient

FIELDS: dict[Animated, AnyField] = {
    "position": Transform.position,
    "rotation": Transform.rotation,
    "scale": Transform.scale,
    "weights": hidden_fields(Morph).weights,
}
_HIDDEN = hidden_fields(Animator)
_samplers: "weakref.WeakValueDictionary[Any, PoseSampler]" = weakref.WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Binding(Transient):
    """One character's targets, and the pose in which they were first found."""

    sampler: PoseSampler
    entities: dict[Animated, list[int]]
    rest: Pose  # without the last axis
    needs: set[int]  # all of `entities`; if one is missing, the names are looked up again


def named_below(storage: Storage, entity: int) -> dict[str, int]:
    """The nearest of each name, but none within another model."""
    return dict(reversed(list(storage.names.named(entity, fences=(Animator, Origin)))))


def bind(storage: Storage, entity: int, clip_set: ClipSet, former: Binding | None, warn: WarnOnce) -> Binding:
    known = former if former is not None and former.sampler.clip_set is clip_set else None
    if known is not None and storage.database.entities.keys() >= known.needs:
        return known
    nearest, own = named_below(storage, entity), storage.components(entity)
    saved = dict(_HIDDEN.rest.stored(own[Animator])) if known is None else {}
    skeleton = former.sampler.skeleton if former and clip_set.skeletons else None
    if clip_set.skeletons:
        skeleton = own[Origin].model.skeleton if Origin in own else skeleton
        skeleton = skeleton or _skeleton_below(storage, entity, nearest, saved)
    key = clip_set, skeleton
    sampler = known.sampler if known else _samplers.get(key) or _samplers.setdefault(key, PoseSampler(*key))
    entities, rest = {}, {}
    for name, targets in sampler.targets.items():
        field, width = FIELDS[name], sampler.widths[name]
        entities[name] = [nearest.get(target, 0) for target in targets]
        holders: list[Any] = [storage.components(each).get(field.owner) for each in entities[name]]
        if None in holders and known is None:
            warn(
                f"A clip animates the {name} of {list(targets)[holders.index(None)]!r}, but below its "
                f"Animator no entity has that Name and a {field.owner.__name__}."
            )
        values = [field.default if each is None else getattr(each, field.name) for each in holders]
        rest[name] = np.array(values, np.float32)[:, :width].T
        for column, target in enumerate(targets if saved else ()):
            if len(saved.get((name, target), ())) == width:
                rest[name][:, column] = saved[name, target]
        if known is not None:  # those still there have moved since, but their rest has not
            is_same = np.equal(entities[name], known.entities[name])
            rest[name] = np.where(is_same, known.rest[name], rest[name])
    return Binding(sampler, entities, rest, set().union(*entities.values()))


def with_rest_pose(animator: Animator, binding: Binding | None) -> Animator:
    """A copy to save, which remembers all that it moves as it was before it first did."""
    if binding is None or binding.sampler.clip_set is not _HIDDEN.clip_set.stored(animator):
        return animator
    pose = (
        ((name, target), values)
        for name, targets in binding.sampler.targets.items()
        for target, values in zip(targets, binding.rest[name].T, strict=True)
    )
    _HIDDEN.rest.__set__(saved := copy.copy(animator), tuple(pose))
    return saved


def _skeleton_below(storage: Storage, root: int, named: dict[str, int], saved: dict[Any, Any]) -> Skeleton:
    """Of a rig that is no model's. `saved` has the rest pose, if it was saved in the middle of a clip."""
    names, numbers, bones = {each: name for name, each in named.items()}, dict[int, int](), list[Bone]()
    for joint in reversed(names):
        chain = [joint, *storage.hierarchy.ancestors(joint)]
        parent = None
        for each in reversed(chain[: chain.index(root)]):
            if each not in numbers:
                own, name = storage.components(each), names.get(each, "")
                place = own.get(Transform) or Transform()
                position, rotation, scale = (
                    tuple(np.array(saved.get((field, name), getattr(place, field)), np.float32).tolist())
                    for field in WIDTHS
                )
                morphs = own[Morph].names if Morph in own else ()
                numbers[each] = len(bones)
                bones.append(Bone(name, parent, position, rotation, scale, morphs))
            parent = numbers[each]
    return Skeleton(tuple(bones))
