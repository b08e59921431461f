"""Works out one batch's pose: its clip or blend, the fade from the last, root motion, and then each layer."""

import functools
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.components.animation.playhead import NO_CLIP
from vitrail.framework.animation.clip import Animated, Clip
from vitrail.framework.animation.sampler import Pose, PoseSampler, blend
from vitrail.framework.ecs.block import Block
from vitrail.framework.ecs.events import Events
from vitrail.framework.ecs.rows import Rows, RowSelection
from vitrail.framework.math.matrices import Array
from vitrail.framework.math.quat import composed, inverse, unit
from vitrail.systems.animation.binding import FIELDS
from vitrail.systems.animation.clocks import Playheads, Stride, advance, announce_marks, count_down, finish

_LEVEL = np.array([[1], [0], [1]], np.float32)


class Roots(NamedTuple):
    """For root motion."""

    to_animator: Array  # (3, 3, characters), from the space of the joint's parent
    to_joint: Array
    movers: Array  # the Character at or above each Animator, or -1 for an Agent, or 0


class Layer(NamedTuple):
    name: str
    is_additive: bool
    mask: dict[Animated, set[int]]  # the targets that it may move


@dataclass(frozen=True, eq=False)
class CharacterBatch:
    """Characters of one block that have the same clips, skeleton and layers."""

    sampler: PoseSampler
    layers: list[Layer]
    rows: NDArray[np.intp]
    targets: dict[Animated, tuple[Rows, NDArray[np.intp]]]  # with their numbers, as (targets, characters)
    rest: Pose
    roots: Roots | None
    root: str | None  # the joint of those

    def take(self, members: NDArray[np.intp]) -> "CharacterBatch":
        return replace(
            self,
            rows=self.rows[members],
            targets={name: (rows, numbers[:, members]) for name, (rows, numbers) in self.targets.items()},
            rest={name: each.take(members, axis=2) for name, each in self.rest.items()},
            roots=self.roots and Roots(*(each[..., members] for each in self.roots)),
        )

    @functools.cached_property
    def selections(self) -> dict[Animated, RowSelection]:
        return {name: RowSelection(rows, numbers.ravel()) for name, (rows, numbers) in self.targets.items()}


def play(events: Events, block: Block, batch: CharacterBatch, dt: float) -> Array | None:
    """Gives how far root motion takes each character, in its own space.

    In each layer, all of them must play the same clip and fade from the same.
    """
    heads = Playheads(events, batch.sampler.clip_set, block, batch.rows)
    pose, travel = _base_pose(heads, batch, dt)
    for number, layer in enumerate(batch.layers):
        heads = Playheads(events, heads.clip_set, block, batch.rows, number, layer.name)
        pose = _layered(heads, batch, layer, pose, dt)
    for name, values in pose.items():
        batch.selections[name].write(FIELDS[name], values.reshape(len(values), -1))
    return travel


def _base_pose(heads: Playheads, batch: CharacterBatch, dt: float) -> tuple[Pose, Array | None]:
    number, former, playing = int(heads["_clip"][0]), int(heads["_former"][0]), heads["playing"]
    if number == NO_CLIP:
        return batch.rest, None
    dt *= bool(playing[0])  # one that is held is here for its layers
    strides, ended = advance(heads, number, dt)
    pose, travel = _rooted(batch, strides)
    announce_marks(heads, strides, ended, playing & (dt > 0))
    if (before := heads["_fade_left"]).any():
        left = count_down(heads, dt)
        if former == NO_CLIP:
            start = {
                name: rows.read(FIELDS[name], len(pose[name])).reshape(pose[name].shape)
                for name, rows in batch.selections.items()
            }
            went = travel
        else:
            start, went = _rooted(batch, advance(heads, former, dt, "_former_")[0])
            before = heads["_fade"]
        share = (1 - left / np.maximum(before, 1e-30)).astype(np.float32)
        pose, travel = blend(start, pose, share), None if travel is None else went + (travel - went) * share
        ended &= left == 0
    finish(heads, number, ended & playing)
    return pose, travel


def _layered(heads: Playheads, batch: CharacterBatch, layer: Layer, below: Pose, dt: float) -> Pose:
    number = int(heads["_clip"][0])
    former = int(heads["_former"][0])
    weight = heads["weight"].astype(np.float32)
    pose = start = below
    playing, is_fading = heads["playing"] != 0, heads["_fade_left"].any()
    ended = np.zeros_like(playing)
    if number != NO_CLIP:
        strides, ended = advance(heads, number, dt * playing)
        announce_marks(heads, strides, ended, playing & (weight > 0) & (dt > 0))
        pose = _over(batch, layer, number, strides, below, weight)
    if is_fading:
        if former != NO_CLIP:
            start = _over(batch, layer, former, advance(heads, former, dt, "_former_")[0], below, weight)
        left = count_down(heads, dt)
        pose = blend(start, pose, (1 - left / np.maximum(heads["_fade"], 1e-30)).astype(np.float32))
        ended &= left == 0
    finish(heads, number, ended & playing)
    return pose


def _over(
    batch: CharacterBatch, layer: Layer, number: int, strides: list[Stride], below: Pose, weight: Array
) -> Pose:
    """Only what the clip moves, within the mask, is changed."""
    sampler, pose = batch.sampler, dict(below)
    own = _mixed([sampler.sample(each.clip, each.after, batch.rest) for each in strides], strides)
    if layer.is_additive:
        first = _mixed([_reference(batch, each) for each in strides], strides)
    for name, whole in below.items():
        if targets := sorted(sampler.moved(number, name) & layer.mask[name]):
            under, values = whole[:, targets], own[name][:, targets]
            if layer.is_additive:
                values = _added(name, under, first[name][:, targets], values)
            if weight.min() < 1:
                values = blend({name: under}, {name: values}, weight)[name]
            pose[name] = whole.copy()
            pose[name][:, targets] = values
    return pose


@functools.lru_cache(maxsize=256)
def _is_one_pose(clip: Clip) -> bool:
    return all((each.values == each.values[:1]).all() for each in clip.tracks)


def _reference(batch: CharacterBatch, stride: Stride) -> Pose:
    """What an additive clip's motion is measured from: its start, or if it never moves, the rest pose."""
    if _is_one_pose(batch.sampler.clip_set.clip(stride.clip)):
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
            duration = sampler.clip_set.clip(stride.clip).duration
            start, end = path.at(np.array([0, duration]))[:, 0].T[:, :, None]
            after, before = path.at(stride.after)[:, 0], path.at(stride.before)[:, 0]
            gone, step = (
                (roots.to_animator * each).sum(axis=1) * _LEVEL
                for each in (after - start, after - before + (end - start) * stride.wraps)
            )
            pose["position"][:, sampler.targets["position"][joint]] -= (roots.to_joint * gone).sum(axis=1)
            travel += step * (1 if stride.weights is None else stride.weights)
    return _mixed(poses, strides), travel
