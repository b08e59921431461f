"""Every entity that physics knows, as arrays, so that changes are found with no loop over them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.physics.character import Character
from vitrail.components.physics.collider import Collider
from vitrail.components.physics.joint import Joint
from vitrail.components.physics.rigid_body import RigidBody
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import ENTITY, PARENT, AnyField, Block
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.rows import Rows
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.tables import shared_field
from vitrail.framework.reflection.registry import Transient

NO_BODY, DYNAMIC, KINEMATIC, STATIC, CHARACTER = range(5)

COLLIDER, JOINT = shared_field(Collider), shared_field(Joint)
SETTINGS: tuple[AnyField, ...] = (
    RigidBody.mass,
    RigidBody.damping,
    RigidBody.angular_damping,
    RigidBody.gravity_scale,
    RigidBody.lock_rotation,
    RigidBody.bullet,
    hidden_fields(RigidBody).lock,
)


def physical_blocks(storage: Storage) -> list[Block]:
    blocks = storage.blocks(Transform, Collider) + storage.blocks(Transform, RigidBody, without=(Collider,))
    return blocks + storage.blocks(Transform, Character, without=(Collider, RigidBody))


def table_key(storage: Storage, blocks: list[Block]) -> list[Any]:
    """Differs whenever the table might."""
    key = [
        (each, each.changed_at(RigidBody.kind, *SETTINGS) if RigidBody in each.types else each.layout)
        for each in blocks
    ]
    return [*key, any(each.linked for each in blocks) and storage.hierarchy.changes]


class BodyTable(Transient):
    def __init__(self, storage: Storage, blocks: list[Block]) -> None:
        self.rows, self.key = Rows(blocks), table_key(storage, blocks)
        self.entities, self.parents = self.column(ENTITY, 0), self.column(PARENT, 0)
        self.colliders, self.joints = self.column(COLLIDER, None), self.column(JOINT, None)
        self.settings = np.column_stack([self.column(field, 0) for field in SETTINGS])
        names = self.column(RigidBody.kind, "")
        self.kinds = (
            (names == "dynamic") * DYNAMIC + (names == "kinematic") * KINEMATIC + (names == "static") * STATIC
        )
        for block, start in zip(blocks, self.rows.starts, strict=False):
            if Character in block.types:
                self.kinds[start : start + len(block)] = CHARACTER
        # The entity whose body each row's collider is part of, or 0.
        self.owners = np.where(self.kinds == NO_BODY, 0, self.entities)
        hanging = np.flatnonzero((self.kinds == NO_BODY) & (self.parents > 0))
        parents, which = np.unique(self.parents[hanging], return_inverse=True)
        self.owners[hanging] = np.array(
            [_nearest_body(storage, each) for each in parents.tolist()], np.int64
        )[which]

    def column(self, field: AnyField, missing: Any) -> NDArray[Any]:
        parts = [
            block.read(field)
            if field in block.columns
            else np.full((len(block), *field.shape), missing, field.dtype)
            for block in self.rows.blocks
        ]
        return np.concatenate([np.empty((0, *field.shape), field.dtype), *parts])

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
