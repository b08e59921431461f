"""Works out one batch's pose: its clip or blend, the fade from the last, root motion, and then each layer."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.components.animation.animator import ClipFinished
from vitrail.components.animation.layers import LayerSetup, Setup
from vitrail.components.animation.playhead import NO_CLIP
from vitrail.framework.animation.clip import Animated, Clip
from vitrail.framework.animation.clip_set import ClipSet
from vitrail.framework.animation.sampler import Pose, PoseSampler, blend
from vitrail.framework.ecs.block import AnyField, Block
from vitrail.framework.ecs.events import Events
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.ecs.rows import RowSelection
from vitrail.framework.math.quat import composed, inverse, unit
from vitrail.systems.animation.clocks import Playheads, Stride, advance, passed_marks

Array = NDArray[Any]
Mask = dict[Animated, set[int]]

_LEVEL = np.array([[1], [0], [1]], np.float32)


class Roots(NamedTuple):
    """For root motion."""

    to_animator: Array  # (3, 3, characters), from the space of the joint's parent
    to_joint: Array
    movers: Array  # the Character at or above each Animator, or -1 for an Agent, or 0


@dataclass(frozen=True, eq=False)
class CharacterBatch:
    """Characters with the same clips and layers, which in each play the same clip and fade from the same."""

    sampler: PoseSampler
    setup: Setup
    rows: NDArray[np.intp]
    targets: dict[Animated, tuple[AnyField, RowSelection]]
    rest: Pose
    masks: list[Mask]
    roots: Roots | None
    root: str | None  # the joint of those

    @property
    def clip_set(self) -> ClipSet:
        return self.sampler.clip_set


def play(events: Events, block: Block, batch: CharacterBatch, dt: float) -> Array | None:
    """Gives how far root motion takes each character, in its own space."""
    pose, travel = _base_pose(events, Playheads(block, batch.rows, None), batch, dt)
    for number, (layer, mask) in enumerate(zip(batch.setup.layers, batch.masks, strict=True)):
        pose = _layered(events, Playheads(block, batch.rows, number), batch, layer, mask, pose, dt)
    for name, values in pose.items():
        field, rows = batch.targets[name]
        rows.write(field, values.reshape(len(values), -1))
    return travel


def _base_pose(
    events: Events, heads: Playheads, batch: CharacterBatch, dt: float
) -> tuple[Pose, Array | None]:
    number, former, playing = (heads[name] for name in ("_clip", "_former", "playing"))
    if number[0] == NO_CLIP:
        return batch.rest, None
    dt *= bool(playing[0])  # one that is held is here for its layers
    strides, ended = advance(batch.clip_set, heads, int(number[0]), dt)
    pose, travel = _rooted(batch, strides)
    _announce_marks(events, batch, strides, heads, ended, playing & (dt > 0), None)
    if (before := heads["_fade_left"]).any():
        left = _count_down(heads, dt)
        if former[0] == NO_CLIP:
            start = {
                name: rows.read(field, len(pose[name])).reshape(pose[name].shape)
                for name, (field, rows) in batch.targets.items()
            }
            went = travel
        else:
            start, went = _rooted(batch, advance(batch.clip_set, heads, int(former[0]), dt, "_former_")[0])
            before = heads["_fade"]
        share = (1 - left / np.maximum(before, 1e-30)).astype(np.float32)
        pose, travel = blend(start, pose, share), None if travel is None else went + (travel - went) * share
        ended &= left == 0
    _finish(events, batch, heads, int(number[0]), ended & playing, None)
    return pose, travel


def _layered(
    events: Events,
    heads: Playheads,
    batch: CharacterBatch,
    layer: LayerSetup,
    mask: Mask,
    below: Pose,
    dt: float,
) -> Pose:
    number = int(heads["_clip"][0])
    former = int(heads["_former"][0])
    weight = heads["weight"].astype(np.float32)
    pose = start = below
    playing, is_fading = heads["playing"] != 0, heads["_fade_left"].any()
    ended = np.zeros_like(playing)
    if number != NO_CLIP:
        strides, ended = advance(batch.clip_set, heads, number, dt * playing)
        _announce_marks(events, batch, strides, heads, ended, playing & (weight > 0) & (dt > 0), layer.name)
        pose = _over(batch, number, strides, layer, mask, below, weight)
    if is_fading:
        if former != NO_CLIP:
            start = _over(
                batch,
                former,
                advance(batch.clip_set, heads, former, dt, "_former_")[0],
                layer,
                mask,
                below,
                weight,
            )
        left = _count_down(heads, dt)
        pose = blend(start, pose, (1 - left / np.maximum(heads["_fade"], 1e-30)).astype(np.float32))
        ended &= left == 0
    _finish(events, batch, heads, number, ended & playing, layer.name)
    return pose


def _over(
    batch: CharacterBatch,
    number: int,
    strides: list[Stride],
    layer: LayerSetup,
    mask: Mask,
    below: Pose,
    weight: Array,
) -> Pose:
    """Only what the clip moves, within the mask, is changed."""
    sampler, pose = batch.sampler, dict(below)
    own = _mixed([sampler.sample(each.clip, each.after, batch.rest) for each in strides], strides)
    if layer.additive:
        first = _mixed([_reference(batch, each) for each in strides], strides)
    for name, whole in below.items():
        if targets := sorted(sampler.moved(number, name) & mask[name]):
            under, values = whole[:, targets], own[name][:, targets]
            if layer.additive:
                values = _added(name, under, first[name][:, targets], values)
            pose[name] = whole.copy()
            pose[name][:, targets] = (
                values if weight.min() == 1 else blend({name: under}, {name: values}, weight)[name]
            )
    return pose


@functools.lru_cache(maxsize=256)
def _is_one_pose(clip: Clip) -> bool:
    return all((each.values == each.values[:1]).all() for each in clip.tracks)


def _reference(batch: CharacterBatch, stride: Stride) -> Pose:
    """What an additive clip's motion is measured from: its start, or if it never moves, the rest pose."""
    if _is_one_pose(batch.clip_set.clip(stride.clip)):
        return batch.rest
    return batch.sampler.sample(stride.clip, np.zeros_like(stride.after), batch.rest)


def _added(name: Animated, under: Array, first: Array, now: Array) -> Array:
    if name == "rotation":
        return composed(unit(under), composed(inverse(unit(first)), unit(now)))
    return np.asarray(
        under * now / np.where(first == 0, 1, first) if name == "scale" else under + now - first
    )


def _mixed(poses: list[Pose], strides: list[Stride]) -> Pose:
    pose, total = poses[0], strides[0].weights
    for other, stride in zip(poses[1:], strides[1:], strict=True):
        assert total is not None and stride.weights is not None
        total = total + stride.weights
        pose = blend(pose, other, np.asarray(stride.weights / np.maximum(total, 1e-30), np.float32))
    return pose


def _rooted(batch: CharacterBatch, strides: list[Stride]) -> tuple[Pose, Any]:
    """The pose without the root's level travel, and how much of that there was in this frame."""
    sampler, roots, joint = batch.sampler, batch.roots, batch.root
    poses = [sampler.sample(each.clip, each.after, batch.rest) for each in strides]
    if roots is None or joint is None:
        return _mixed(poses, strides), None
    travel = np.zeros((3, len(batch.rows)))
    for pose, stride in zip(poses, strides, strict=True):
        if (path := sampler.path(stride.clip, joint)) is not None:
            start, end = path.at(np.array([0, batch.clip_set.clip(stride.clip).duration]))[:, 0].T[:, :, None]
            after, before = path.at(stride.after)[:, 0], path.at(stride.before)[:, 0]
            gone, step = (
                (roots.to_animator * each).sum(axis=1) * _LEVEL
                for each in (after - start, after - before + (end - start) * stride.wraps)
            )
            pose["position"][:, sampler.targets["position"][joint]] -= (roots.to_joint * gone).sum(axis=1)
            travel += step * (1 if stride.weights is None else stride.weights)
    return _mixed(poses, strides), travel


def _count_down(heads: Playheads, dt: float) -> Array:
    heads["_fade_left"] = left = np.where((left := heads["_fade_left"] - dt) > 1e-9, left, 0)
    heads["_former"] = np.where(left == 0, NO_CLIP, heads["_former"])
    return left


def _announce_marks(events: Events, batch: CharacterBatch, *rest: Any) -> None:
    for event in passed_marks(batch.clip_set, *rest):
        events.emit(event)


def _finish(
    events: Events, batch: CharacterBatch, heads: Playheads, number: int, ended: Array, layer: str | None
) -> None:
    if ended.any():
        heads["playing"] = (heads["playing"] != 0) & ~ended
        for entity in heads.entities[ended].tolist():
            events.emit(ClipFinished(EntityId(entity), batch.clip_set.playable[number].name, layer))
