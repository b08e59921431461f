"""A world's lights as arrays, and the shader values that light one view."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.light import Light
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import ENTITY, AnyField, Block
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.errors import WarnOnce
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.math.color import to_linear
from vitrail.framework.math.matrices import Floats
from vitrail.systems.render.clusters import cluster_values
from vitrail.systems.render.view import View
from vitrail.systems.transforms import Poses, WorldMatrices

# These many travel as uniforms, and only they can cast shadows. The sizes are in shaders/lighting.glsl too.
MAX_DIRECTIONAL = 4
MAX_LOCAL = 8

_FIELDS = ENTITY, *Light._fields.values()


@dataclass(frozen=True, eq=False)
class Lights:
    """A row for each light, in the order they were spawned."""

    columns: dict[AnyField, NDArray[Any]]
    matrices: Floats

    @cached_property
    def with_buffers(self) -> list[int]:
        attached = self.columns[Light._buffers]
        return [
            row
            for row in np.flatnonzero(identities(attached) != id(Light._buffers.default)).tolist()
            if attached[row].entries
        ]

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


def gather_lights(storage: Storage, matrices: WorldMatrices, cache: FrameCache) -> Lights:
    blocks = storage.blocks(Transform, Light)
    poses = matrices.of(blocks)
    key = "lights", *poses, *(block.stamp(*_FIELDS) for block in blocks)
    return cache.get(key, lambda: _gather(blocks, poses))


def _gather(blocks: list[Block], poses: list[Poses]) -> Lights:
    columns = {
        field: np.concatenate(
            [np.empty((0, *field.shape), field.dtype), *(block.read(field) for block in blocks)]
        )
        for field in _FIELDS
    }
    matrices = np.concatenate([np.empty((0, 3, 4), np.float32), *(each.matrices for each in poses)])
    order = np.argsort(columns[ENTITY])
    return Lights({field: column[order] for field, column in columns.items()}, matrices[order])


@dataclass(frozen=True, eq=False)
class Lighting:
    """The lights that reach one view."""

    slots: dict[int, int]  # from a light's row to its place in the uniform arrays
    want_shadows: list[int]  # rows, the most important first
    values: dict[str, Any]
    keywords: frozenset[str]
    count: int


def light_view(lights: Lights, view: View, warn: WarnOnce) -> Lighting:
    packed, shadows = lights.packed, lights.columns[Light.shadows]
    brightness = packed[:, 1, :3].sum(axis=1)
    is_directional = lights.columns[Light.kind] == "directional"
    suns = np.flatnonzero(is_directional & (brightness > 0))
    if len(suns) > MAX_DIRECTIONAL:
        warn(f"More than {MAX_DIRECTIONAL} directional lights shine at once, so only the brightest are used.")
    suns = suns[np.argsort(-brightness[suns], kind="stable")][:MAX_DIRECTIONAL]

    local = np.flatnonzero(~is_directional & (brightness > 0))
    if len(local):
        positions, ranges = packed[local, 0, :3], packed[local, 0, 3]
        seen = (positions @ view.planes[:, :3].T + view.planes[:, 3]).min(axis=1) > -ranges
        importance = brightness[local] / (1 + ((positions - view.pose[:3, 3]) ** 2).sum(axis=1))
        local = local[seen][np.lexsort((-importance[seen], ~shadows[local[seen]]))]
    # A few lights are cheapest to try on every pixel; of many, only those with shadows are.
    direct = len(local) if len(local) <= MAX_LOCAL else min(int(shadows[local].sum()), MAX_LOCAL)

    slots = {row: slot for slot, row in enumerate(suns.tolist())}
    slots |= {row: slot for slot, row in enumerate(local[:direct].tolist(), MAX_DIRECTIONAL)}
    uniform = np.zeros((MAX_DIRECTIONAL + MAX_LOCAL, 3, 4), np.float32)
    uniform[list(slots.values())] = packed[list(slots)]
    values: dict[str, Any] = {"u_lights": uniform, "u_local_lights": direct}
    keywords = {f"VT_SUNS {len(suns)}"} | ({"VT_LOCAL_LIGHTS"} if direct else set())
    if direct < len(local):
        values |= cluster_values(packed[np.sort(local[direct:])], view)
        keywords |= (
            {"VT_CLUSTERS", "VT_CLUSTER_CONES"} if packed[local[direct:], 1, 3].any() else {"VT_CLUSTERS"}
        )
    reaching = np.concatenate([suns, local])
    return Lighting(slots, reaching[shadows[reaching]].tolist(), values, frozenset(keywords), len(reaching))
