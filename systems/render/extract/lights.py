"""A world's lights as arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.light import LIGHT_BUFFERS, Light
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import ENTITY, AnyField, Block, joined
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.frame_cache import Latest
from vitrail.framework.math.color import to_linear
from vitrail.framework.math.matrices import Floats
from vitrail.systems.render.extract.hidden import Hidden
from vitrail.systems.transforms import Poses, WorldMatrices

_FIELDS = ENTITY, *Light._fields.values()


@dataclass(frozen=True, eq=False)
class Lights:
    """A row for each light that is not hidden, in the order they were spawned."""

    columns: dict[AnyField, NDArray[Any]]
    matrices: Floats

    @cached_property
    def with_buffers(self) -> list[int]:
        attached = self.columns[LIGHT_BUFFERS]
        ever_had_any = np.flatnonzero(identities(attached) != id(LIGHT_BUFFERS.default))
        return [row for row in ever_had_any.tolist() if attached[row].entries]

    @cached_property
    def are_directional(self) -> bool:
        """If all are, every view is lit alike."""
        return bool((self.columns[Light.kind] == "directional").all())

    @cached_property
    def packed(self) -> Floats:
        """(lights, 3, 4): position and range; colour and cone scale; the way to the light and cone offset."""
        column, packed = self.columns, np.zeros((len(self.matrices), 3, 4), np.float32)
        packed[:, 0, :3], packed[:, 0, 3] = self.matrices[:, :, 3], column[Light.range]
        packed[:, 1, :3] = to_linear(column[Light.color][:, :3]) * column[Light.intensity][:, None]
        back = self.matrices[:, :, 2]
        packed[:, 2, :3] = back / np.maximum(np.linalg.norm(back, axis=1, keepdims=True), 1e-30)
        half = np.radians(column[Light.angle]) / 2
        outer, inner = np.cos(half), np.cos(half * (1 - column[Light.edge]))
        packed[:, 1, 3] = scale = (column[Light.kind] == "spot") / np.maximum(inner - outer, 1e-5)
        packed[:, 2, 3] = np.where(scale > 0, -outer * scale, 1)
        return packed


def gather_lights(storage: Storage, matrices: WorldMatrices, hidden: Hidden | None, cache: Latest) -> Lights:
    blocks = storage.blocks(Transform, Light)
    poses = matrices.of(blocks)
    key = poses, hidden, [block.changed_at(*_FIELDS) for block in blocks]
    return cache.get("lights", key, lambda: _gather(blocks, poses, hidden))


def _gather(blocks: list[Block], poses: list[Poses], hidden: Hidden | None) -> Lights:
    columns = {field: joined(blocks, field) for field in _FIELDS}
    matrices = np.concatenate([np.empty((0, 3, 4), np.float32), *(each.matrices.array for each in poses)])
    order = np.argsort(columns[ENTITY])
    if hidden is not None:
        order = order[~hidden.has(columns[ENTITY][order])]
    return Lights({field: column[order] for field, column in columns.items()}, matrices[order])
