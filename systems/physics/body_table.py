"""Every entity that physics knows, as arrays, so that changes are found with no loop over them."""

from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from vitrail.components.physics.backend import Kind, Settings
from vitrail.components.physics.character import Character
from vitrail.components.physics.collider import Collider
from vitrail.components.physics.joint import Joint
from vitrail.components.physics.rigid_body import RigidBody
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import ENTITY, PARENT, AnyField, Block, changed_at, joined
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.rows import Rows
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.tables import shared_field
from vitrail.framework.ecs.ticks import next_tick
from vitrail.framework.reflection.registry import Transient

KINDS: tuple[Kind, ...] = get_args(Kind)
NO_BODY, DYNAMIC, KINEMATIC, STATIC, CHARACTER = range(-1, 4)  # their places in KINDS

BODY = hidden_fields(RigidBody)
PUSHES: tuple[AnyField, ...] = BODY.force, BODY.torque, BODY.impulse, BODY.twist
SPEEDS: tuple[AnyField, ...] = BODY.velocity, BODY.angular_velocity
_COLLIDER, _JOINT = shared_field(Collider), shared_field(Joint)
_SETTINGS: tuple[AnyField, ...] = (*(getattr(RigidBody, name) for name in Settings._fields[:-1]), BODY.lock)


def physical_blocks(storage: Storage) -> list[Block]:
    blocks = storage.blocks(Transform, Collider) + storage.blocks(Transform, RigidBody, without=(Collider,))
    return blocks + storage.blocks(Transform, Character, without=(Collider, RigidBody))


class BodyTable(Transient):
    def __init__(self, storage: Storage, blocks: list[Block]) -> None:
        self.rows, self._tick = Rows(blocks), next_tick()
        self._placed: list[Block] | None = None  # every block with a Transform, when it last looked
        self._is_linked = any(each.linked for each in blocks)
        self.entities, self.parents = joined(blocks, ENTITY, 0), joined(blocks, PARENT, 0)
        self.colliders, self.joints = joined(blocks, _COLLIDER, None), joined(blocks, _JOINT, None)
        self.settings = np.column_stack([joined(blocks, field, 0) for field in _SETTINGS])
        names = joined(blocks, RigidBody.kind, "")
        self.kinds = np.select([names == each for each in KINDS], list(range(len(KINDS))), NO_BODY)
        for block, start in zip(blocks, self.rows.starts, strict=False):
            if Character in block.types:
                self.kinds[start : start + len(block)] = CHARACTER
        self.has_dynamic_bodies = bool((self.kinds == DYNAMIC).any())
        self.characters = np.flatnonzero(self.kinds == CHARACTER)  # their rows
        # The entity whose body each row's collider is part of, or 0.
        self.owners = np.where(self.kinds == NO_BODY, 0, self.entities)
        hanging = np.flatnonzero((self.kinds == NO_BODY) & (self.parents > 0))
        parents, which = np.unique(self.parents[hanging], return_inverse=True)
        self.owners[hanging] = np.array(
            [_nearest_body(storage, each) for each in parents.tolist()], np.int64
        )[which]

    def is_current(self, storage: Storage) -> bool:
        # The storage gives the same list for as long as no block has come or gone.
        if (placed := storage.blocks(Transform)) is not self._placed:
            if physical_blocks(storage) != self.rows.blocks:
                return False
            self._placed = placed
        is_relinked = self._is_linked and storage.hierarchy.changed_at > self._tick
        return not is_relinked and changed_at(self.rows.blocks, RigidBody.kind, *_SETTINGS) < self._tick

    def take(
        self, fields: tuple[AnyField, ...], since: int = -1, only: str | None = None
    ) -> list[tuple[int, list[float]]]:
        """Each body for which any of these fields is not zero, with the values, which are zeroed."""
        taken: list[tuple[int, list[float]]] = []
        for block in self.rows.blocks:
            if RigidBody in block.types and block.changed_at(*fields) > since:
                values = np.column_stack([block.read(field) for field in fields])
                (rows,) = np.nonzero(values.any(axis=1))
                rows = rows if only is None else rows[block.read(RigidBody.kind)[rows] == only]
                taken += zip(block.entities[rows].tolist(), values[rows].tolist(), strict=True)
                for field in fields if len(rows) else ():
                    block.columns[field][rows] = 0
                    block.mark_written(field, rows)
        return taken

    def differences(self, before: "BodyTable", old: NDArray[np.intp]) -> dict[str, NDArray[np.intp]]:
        """The rows whose body, collider or joint has changed. `old` is each row's number before, or -1."""

        def changed(name: str, absent: Any) -> NDArray[np.bool_]:
            now, then = getattr(self, name), getattr(before, name)
            if now.dtype == object:
                now, then, absent = identities(now), identities(then), id(None)
            differs = now != np.concatenate([then, np.full((1, *then.shape[1:]), absent)])[old]
            return np.asarray(differs if differs.ndim == 1 else differs.any(axis=1))

        return {
            "body": np.flatnonzero(changed("kinds", NO_BODY) | changed("settings", 0)),
            "collider": np.flatnonzero(
                changed("colliders", None) | changed("owners", 0) | changed("kinds", NO_BODY)
            ),
            "joint": np.flatnonzero(changed("joints", None) | changed("kinds", NO_BODY)),
        }


def _nearest_body(storage: Storage, entity: int) -> int:
    for each in (entity, *storage.hierarchy.ancestors(entity)):
        held = storage.components(each)
        if Transform in held and (RigidBody in held or Character in held):
            return each
    return 0
