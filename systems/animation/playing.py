"""Advances every Animator, and writes the poses into Transforms and Morphs.

Characters that play the same clips are sampled together. Python meets a single character only to bind
it to its targets, once, and to announce a mark or the end of its clip.
"""

import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.animation.animator import Animator
from vitrail.components.animation.layers import LayerSetup, Setup
from vitrail.components.animation.playhead import NO_CLIP
from vitrail.components.animation.traces import Puppet, PuppetTime, RootDriven
from vitrail.components.models import Origin
from vitrail.components.morph import Morph
from vitrail.components.transform import Transform
from vitrail.framework.animation.clip import Animated
from vitrail.framework.animation.clip_set import ClipSet, Pose
from vitrail.framework.ecs.block import ENTITY, AnyField, Block
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.events import EventLog, Events
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.rows import Rows, RowSelection, equal_runs
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import WarnOnce, suggest
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.reflection.data import SaveHooks
from vitrail.framework.reflection.registry import Transient, describe
from vitrail.systems.animation import root_motion
from vitrail.systems.animation.mixing import Batch, Mask, Roots, play
from vitrail.systems.transforms import WorldMatrices

_HIDDEN = hidden_fields(Animator)
_FIELDS: dict[Animated, AnyField] = {
    "position": Transform.position,
    "rotation": Transform.rotation,
    "scale": Transform.scale,
    "weights": hidden_fields(Morph).weights,
}
_CHOICES: tuple[AnyField, ...] = Animator.playing, _HIDDEN.clip, _HIDDEN.former, _HIDDEN.layer_choices


@dataclass(frozen=True, eq=False)
class _Binding(Transient):
    """One character's targets, and the pose in which they were first found."""

    clip_set: ClipSet
    entities: dict[Animated, list[int]]
    rest: Pose  # without the last axis
    needs: set[int]  # all of `entities`; if one is missing, the names are looked up again


@dataclass(frozen=True, eq=False)
class _Group:
    """The characters of one block that have the same clips and layers."""

    clip_set: ClipSet
    setup: Setup
    rows: NDArray[np.intp]
    targets: dict[Animated, NDArray[np.intp]]  # (targets, characters), as numbered rows
    rest: Pose
    masks: list[Mask]
    roots: Roots | None


class AnimationState:
    def __init__(self, world: World) -> None:
        self.bindings: dict[int, _Binding] = {}
        world.resources[SaveHooks][Animator] = _with_rest_pose
        self._rows: dict[Any, Rows] = {kind: Rows([]) for kind in (Transform, Morph, Animator)}
        self._cache = FrameCache()
        self._matrices = WorldMatrices(world.resources[Storage])
        self._stamp: object = None
        self._warn = WarnOnce()

    def advance(self, world: World, dt: float) -> None:
        storage = world.resources[Storage]
        blocks = storage.blocks(Animator)
        if not self._rows[Animator].fits(blocks):
            self._rows[Animator] = Rows(blocks)
            self.bindings = {entity: each for entity, each in self.bindings.items() if entity in world}
        if blocks:
            reachable = [
                block for block in storage.blocks(Transform) if block.linked or Animator in block.types
            ]
            self._rows[Transform] = self._rows[Transform].refitted(reachable)
            self._rows[Morph] = self._rows[Morph].refitted(storage.blocks(Morph))
        batches = [(block, batch) for block in blocks for batch in self._batches(world, block)]
        # While the game is paused and nobody touches them, nothing is made to look changed.
        steered = [np.empty(0, np.int64)]
        puppet_dt = world.resources[PuppetTime].dt if PuppetTime in world.resources else 0.0
        if batches and (dt or puppet_dt or self._stamp != self._current_stamp()):
            for block, batch in batches:
                if Puppet in block.types:
                    play(Events(EventLog()), block, batch, puppet_dt)
                elif (steps := play(world.events, block, batch, dt)) is not None and batch.roots and dt:
                    movers = batch.roots.movers
                    root_motion.travel(
                        world, self._matrices, block.read(ENTITY)[batch.rows], movers, steps, dt
                    )
                    steered.append(movers[movers > 0])
            self._stamp = None if dt else self._current_stamp()
        if dt and (len(steered) > 1 or RootDriven in storage.database.classes):
            root_motion.stop_the_rest(world, np.concatenate(steered))
        self._cache.end_frame()

    def _current_stamp(self) -> list[tuple[Rows, int]]:
        return [
            (rows, sum(block.stamp(*describe(kind).columns.values()) for block in rows.blocks))
            for kind, rows in self._rows.items()
        ]

    def _batches(self, world: World, block: Block) -> list[Batch]:
        places = self._rows[Transform], self._rows[Morph]
        key = block, block.stamp(_HIDDEN.clip_set, _HIDDEN.setup), places
        groups = self._cache.get(key, partial(self._groups_of, world, block))
        return self._cache.get(
            (key, block.stamp(*_CHOICES)),
            lambda: [batch for each in groups for batch in self._split(block, each)],
        )

    def _groups_of(self, world: World, block: Block) -> list[_Group]:
        clip_sets, setups, groups = block.read(_HIDDEN.clip_set), block.read(_HIDDEN.setup), []
        storage = world.resources[Storage]
        for rows in _equal_rows([identities(clip_sets), identities(setups)]):
            clip_set, setup, owners = clip_sets[rows[0]], setups[rows[0]], block.read(ENTITY)[rows].tolist()
            bindings = [self._binding(world, each, clip_set) for each in owners]
            targets, rest, roots = {}, {}, None
            for name in clip_set.targets:
                entities = np.array([binding.entities[name] for binding in bindings]).T
                targets[name] = self._rows[_FIELDS[name].owner].find(entities)
                rest[name] = np.array([binding.rest[name] for binding in bindings]).transpose(1, 2, 0)
            if setup.root is not None:
                place = clip_set.targets["position"][setup.root]
                roots = root_motion.find_roots(
                    storage, owners, [each.entities["position"][place] for each in bindings]
                )
            masks = [self._mask(storage, owners[0], bindings[0], each) for each in setup.layers]
            groups.append(_Group(clip_set, setup, rows, targets, rest, masks, roots))
        return groups

    def _mask(self, storage: Storage, owner: int, binding: _Binding, layer: LayerSetup) -> Mask:
        """Characters that have the same clips are taken to have the same skeleton."""
        named = dict(reversed(list(storage.named(owner, fences=(Animator, Origin))))) if layer.mask else {}
        for joint in set(layer.mask or ()) - named.keys():
            self._warn(
                f"The layer {layer.name!r} masks {joint!r}, which its Animator lacks. {suggest(joint, named)}"
            )
        within = {
            each
            for joint in layer.mask or ()
            if joint in named
            for each in storage.hierarchy.family(named[joint])
        }
        return {
            name: {place for place, entity in enumerate(entities) if layer.mask is None or entity in within}
            for name, entities in binding.entities.items()
        }

    def _split(self, block: Block, group: _Group) -> list[Batch]:
        playing, clip, former, layers = (block.read(field)[group.rows] for field in _CHOICES)
        layers = layers[:, : 2 * len(group.setup.layers)]
        is_active = (playing & (clip != NO_CLIP)) | (layers != NO_CLIP).any(axis=1)
        return [
            Batch(
                group.clip_set,
                group.setup,
                group.rows[members],
                {name: self._selection(name, each[:, members]) for name, each in group.targets.items()},
                {name: each.take(members, axis=2) for name, each in group.rest.items()},
                group.masks,
                group.roots and Roots(*(each[..., members] for each in group.roots)),
            )
            for members in _equal_rows([playing, clip, former, *layers.T])
            if is_active[members[0]]
        ]

    def _selection(self, name: Animated, numbers: NDArray[np.intp]) -> tuple[AnyField, RowSelection]:
        return _FIELDS[name], RowSelection(self._rows[_FIELDS[name].owner], numbers.ravel())

    def _binding(self, world: World, entity: int, clip_set: ClipSet) -> _Binding:
        known = self.bindings.get(entity)
        known = known if known is not None and known.clip_set is clip_set else None
        if known is not None and world.resources[Storage].database.entities.keys() >= known.needs:
            return known
        storage = world.resources[Storage]
        nearest = dict(reversed(list(storage.named(entity, fences=(Animator, Origin)))))
        entities, rest = {}, {}
        saved = (
            dict(_HIDDEN.rest.stored(storage.components(entity)[Animator]))
            if entity not in self.bindings
            else {}
        )
        for name, targets in clip_set.targets.items():
            field, width = _FIELDS[name], clip_set.widths[name]
            entities[name] = [nearest.get(target, 0) for target in targets]
            holders: list[Any] = [storage.components(each).get(field.owner) for each in entities[name]]
            if None in holders and known is None:
                self._warn(
                    f"A clip animates the {name} of {list(targets)[holders.index(None)]!r}, but below its "
                    f"Animator no entity has that Name and a {field.owner.__name__}."
                )
            values = [field.default if each is None else getattr(each, field.name) for each in holders]
            rest[name] = np.array(values, np.float32)[:, :width].T
            for column, target in enumerate(targets if saved else ()):
                if len(saved.get((name, target), ())) == width:
                    rest[name][:, column] = saved[name, target]
            if known is not None:  # those still there have moved since, but their rest has not
                rest[name] = np.where(
                    np.equal(entities[name], known.entities[name]), known.rest[name], rest[name]
                )
        self.bindings[entity] = _Binding(clip_set, entities, rest, set().union(*entities.values()))
        return self.bindings[entity]


def _with_rest_pose(world: World, entity: int, animator: Animator) -> Animator:
    """A copy to save, which remembers all that it moves as it was before it first did."""
    binding = (
        world.resources[AnimationState].bindings.get(entity) if AnimationState in world.resources else None
    )
    if binding is None or binding.clip_set is not _HIDDEN.clip_set.stored(animator):
        return animator
    pose = (
        ((name, target), values)
        for name, targets in binding.clip_set.targets.items()
        for target, values in zip(targets, binding.rest[name].T, strict=True)
    )
    _HIDDEN.rest.__set__(saved := copy.copy(animator), tuple(pose))
    return saved


def _equal_rows(columns: list[NDArray[Any]]) -> list[NDArray[np.intp]]:
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if (column != column[0]).any():
            codes = np.unique(
                codes * len(column) + np.unique(column, return_inverse=True)[1], return_inverse=True
            )[1]
    return equal_runs(codes)
