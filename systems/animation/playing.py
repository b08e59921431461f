"""Advances every Animator, and writes the poses into Transforms and Morphs.

Characters that play the same clips are sampled together. Python meets a single character only to bind
it to its targets, once, and to announce a mark or the end of its clip.
"""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.animation.animator import Animator
from vitrail.components.animation.layers import LayerSetup
from vitrail.components.animation.playhead import NO_CLIP
from vitrail.components.animation.traces import Puppet, PuppetTime, RootDriven
from vitrail.components.morph import Morph
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import ENTITY, AnyField, Block, changed_at
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.events import EventLog, Events
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.rows import Rows, equal_runs
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.errors import WarnOnce, suggest
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.reflection.data import ReplaceHooks, SaveHooks
from vitrail.framework.reflection.registry import describe, register_type
from vitrail.systems.animation import root_motion
from vitrail.systems.animation.binding import FIELDS, Binding, bind, named_below, with_rest_pose
from vitrail.systems.animation.mixing import CharacterBatch, Layer, play
from vitrail.systems.transforms import WorldMatrices

_HIDDEN = hidden_fields(Animator)
_CHOICES: tuple[AnyField, ...] = Animator.playing, _HIDDEN.clip, _HIDDEN.former, _HIDDEN.layer_choices


@register_type(role="runtime")
class AnimationState:
    def __init__(self, world: World) -> None:
        self.bindings: dict[int, Binding] = {}
        world.resources[SaveHooks][Animator] = _with_rest_pose
        if _unbind not in (hooks := world.resources[ReplaceHooks]):
            hooks.append(_unbind)
        self._rows: dict[Any, Rows] = {kind: Rows([]) for kind in (Transform, Morph, Animator)}
        self._cache = FrameCache()
        self._matrices = WorldMatrices(world.resources[Storage])
        self._ticks: object = None
        self._warn = WarnOnce()

    def advance(self, world: World, dt: float) -> None:
        storage = world.resources[Storage]
        blocks = (animators := storage.rows(Animator)).blocks
        if animators is not self._rows[Animator]:
            self._rows[Animator] = animators
            self.bindings = {entity: each for entity, each in self.bindings.items() if entity in world}
        if blocks:
            reachable = [
                block for block in storage.blocks(Transform) if block.linked or Animator in block.types
            ]
            if not self._rows[Transform].fits(reachable):
                self._rows[Transform] = Rows(reachable)
            self._rows[Morph] = storage.rows(Morph)
        batches = [(block, batch) for block in blocks for batch in self._batches(world, block)]
        # While the game is paused and nobody touches them, nothing is made to look changed.
        steered = [np.empty(0, np.int64)]
        puppet_dt = world.resources[PuppetTime].dt if PuppetTime in world.resources else 0.0
        if batches and (dt or puppet_dt or self._ticks != self._current_ticks()):
            for block, batch in batches:
                if Puppet in block.types:
                    play(Events(EventLog()), block, batch, puppet_dt)
                elif (steps := play(world.events, block, batch, dt)) is not None and batch.roots and dt:
                    entities, movers = block.read(ENTITY)[batch.rows], batch.roots.movers
                    root_motion.travel(world, self._matrices, entities, movers, steps, dt)
                    steered.append(movers[movers > 0])
            self._ticks = None if dt else self._current_ticks()
        if dt and (len(steered) > 1 or RootDriven in storage.database.classes):
            root_motion.stop_the_rest(world, np.concatenate(steered))
        self._cache.end_frame()

    def _current_ticks(self) -> list[tuple[Rows, int]]:
        return [
            (rows, changed_at(rows.blocks, *describe(kind).columns.values()))
            for kind, rows in self._rows.items()
        ]

    def _batches(self, world: World, block: Block) -> list[CharacterBatch]:
        places = self._rows[Transform], self._rows[Morph]
        key = block, block.changed_at(_HIDDEN.clip_set, _HIDDEN.setup), places
        groups = self._cache.get(key, partial(self._groups_of, world, block))
        return self._cache.get((key, block.changed_at(*_CHOICES)), lambda: list(_split(block, groups)))

    def _groups_of(self, world: World, block: Block) -> list[CharacterBatch]:
        storage, everyone, setups = world.resources[Storage], block.read(ENTITY), block.read(_HIDDEN.setup)
        for entity, clip_set in zip(everyone.tolist(), block.read(_HIDDEN.clip_set), strict=True):
            self.bindings[entity] = bind(storage, entity, clip_set, self.bindings.get(entity), self._warn)
        samplers = np.array([id(self.bindings[each].sampler) for each in everyone.tolist()])
        groups = []
        for rows in _equal_rows([samplers, identities(setups)]):
            setup, owners = setups[rows[0]], everyone[rows].tolist()
            bindings = [self.bindings[each] for each in owners]
            sampler, targets, rest, roots = bindings[0].sampler, {}, {}, None
            for name in sampler.targets:
                entities = np.array([binding.entities[name] for binding in bindings]).T
                holders = self._rows[FIELDS[name].owner]
                targets[name] = holders, holders.find(entities)
                rest[name] = np.array([binding.rest[name] for binding in bindings]).transpose(1, 2, 0)
            if (root := sampler.joint(setup.root)) is not None:
                place = sampler.targets["position"][root]
                joints = [each.entities["position"][place] for each in bindings]
                roots = root_motion.find_roots(storage, owners, joints)
            layers = [self._layer(storage, owners[0], bindings[0], each) for each in setup.layers]
            groups.append(CharacterBatch(sampler, layers, rows, targets, rest, roots, root))
        return groups

    def _layer(self, storage: Storage, owner: int, binding: Binding, layer: LayerSetup) -> Layer:
        """Characters that share a sampler are taken to have the same tree of joints."""
        named, within = named_below(storage, owner) if layer.mask else {}, set[int]()
        for joint in layer.mask or ():
            if joint in named:
                within.update(storage.hierarchy.family(named[joint]))
            else:
                hint = suggest(joint, named)
                self._warn(f"The layer {layer.name!r} masks {joint!r}, which its Animator lacks. {hint}")
        mask = {
            name: {place for place, entity in enumerate(entities) if layer.mask is None or entity in within}
            for name, entities in binding.entities.items()
        }
        return Layer(layer.name, layer.additive, mask)


def _split(block: Block, groups: list[CharacterBatch]) -> Iterator[CharacterBatch]:
    """By what they play and fade from. Those that play nothing are left out."""
    for group in groups:
        playing, clip, former, layers = (block.read(field)[group.rows] for field in _CHOICES)
        layers = layers[:, : 2 * len(group.layers)]
        is_active = (playing & (clip != NO_CLIP)) | (layers != NO_CLIP).any(axis=1)
        for members in _equal_rows([playing, clip, former, *layers.T]):
            if is_active[members[0]]:
                yield group.take(members)


def _unbind(world: World, entities: Collection[int]) -> None:
    """Forget whatever was found by name among these, since their ids may come to name others."""
    if (state := world.resources.get(AnimationState)) is not None:
        gone, bound = set(entities), state.bindings.items()
        state.bindings = {k: each for k, each in bound if k not in gone and gone.isdisjoint(each.needs)}


def _with_rest_pose(world: World, entity: int, animator: Animator) -> Animator:
    state = world.resources.get(AnimationState)
    return with_rest_pose(animator, state.bindings.get(entity) if state else None)


def _equal_rows(columns: list[NDArray[Any]]) -> list[NDArray[np.intp]]:
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if (column != column[0]).any():
            _, own = np.unique(column, return_inverse=True)
            _, codes = np.unique(codes * len(column) + own, return_inverse=True)
    return equal_runs(codes)
