"""Where entities are in the world, for whole arrays of them."""

import numpy as np

from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import PARENT
from vitrail.framework.ecs.rows import Rows
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.math.matrices import rotation_rows
from vitrail.framework.math.quat import product
from vitrail.systems.net.id_sets import Array
from vitrail.systems.net.schema import POSE


def world_poses(storage: Storage, children: Array) -> list[Array]:
    """Their positions, rotations and scales, each as (parts, entities). Any shear is left out."""
    rows = storage.rows(linked=True)
    (position, rotation, scale), entities = _local(rows, children)
    while entities.any():
        (offset, turn, size), entities = _local(rows, entities)
        position = offset + (np.array(rotation_rows(*turn)) * (size * position)).sum(axis=1)
        rotation, scale = np.array(product(turn, rotation)), size * scale
    return [each.astype(np.float32) for each in (position, rotation, scale)]


def _local(linked: Rows, entities: Array) -> tuple[list[Array], Array]:
    """Also gives their parents. What has no Transform, or is no entity, changes nothing."""
    pose = [np.array(field.default, float)[:, None].repeat(len(entities), axis=1) for field in POSE]
    parents = np.zeros(len(entities), np.int64)
    for block, rows, here in linked.split(linked.find(entities)):
        parents[here] = block.columns[PARENT][rows]
        for field, values in zip(POSE, pose, strict=True) if Transform in block.types else ():
            values[:, here] = block.columns[field][rows].T
    return pose, parents
