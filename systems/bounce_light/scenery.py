"""Which entities bounced light meets. All the rest are lit by it, but neither block it nor pass it on.

Any change to the scenery has every probe look again. So what moves is left out until it rests, and what is
small or has travelled is left out for good, since it will move again. What glows is never left out.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.components.material import Material
from vitrail.framework.errors import WarnOnce
from vitrail.framework.graphics.geometry import Geometry
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math.color import linear_color
from vitrail.framework.math.matrices import Floats
from vitrail.systems.render.extract.renderables import Renderables

MAX_ENTITIES = 32_768
_LOOKS_AT_REST = 2  # after which a thing that had moved counts as still
_TRAVELLED = 4  # times its radius, from where it was first seen
_LARGEST_TRAVELLER = 1.5  # metres of radius. A larger thing, such as a wall, counts wherever it rests


class SceneryRows(NamedTuple):
    """In the order of their entities."""

    entities: NDArray[np.int64]
    matrices: Floats
    radii: Floats
    colors: Floats
    properties: Floats
    casts: NDArray[np.bool_]
    kinds: NDArray[np.intp]

    def taking(self, chosen: NDArray[Any]) -> "SceneryRows":
        return SceneryRows(*(column[chosen] for column in self))


class Scenery(NamedTuple):
    rows: SceneryRows
    kinds: list[tuple[Geometry, Material]]
    boxes: Floats  # (2, rows, 3): the low corners, and the high ones
    bounds: Floats  # around those that have never moved


def glow_of(material: Material) -> float:
    return max(linear_color(material.emissive)[:3]) * material.emissive_strength


class SceneryWatch:
    def __init__(self) -> None:
        self.has_gloss = False  # whether anything, moving or not, mirrors its surroundings
        self._looked_at: object = None
        self._rows: SceneryRows | None = None
        self._is_calm = False  # so that looking at the same rows again would change nothing
        # For each of the rows: where it was first seen, and for how many looks it has been still.
        self._homes, self._rests = np.empty((0, 3), np.float32), np.empty(0, int)
        self._has_moved = self._has_travelled = np.empty(0, bool)
        self._signature: object = None
        self._materials: list[Material] = []

    def forget_motion(self) -> None:
        """At the next look everything counts as having always been where it is."""
        self._rows, self._is_calm = None, False
        if any(each.shader or RenderTexture in map(type, each.textures) for each in self._materials):
            self._signature = None  # there is no telling whether those look the same

    def look(
        self, sources: Sequence[Renderables], layers: int, spacing: float, warn: WarnOnce
    ) -> Scenery | None:
        """The scenery, if it is not as it was at the last look."""
        meshes = [each.stand_in or each for each in sources if not each.is_billboard]
        looked_at = meshes, layers, [*map(_versions, self._materials)]
        if looked_at == self._looked_at and self._is_calm:
            return None
        self._looked_at = looked_at
        self.has_gloss = any(key.material.shading == "pbr" for each in meshes for key in each.keys.distinct)
        rows, kinds = _gather(meshes, layers, warn)
        self._follow(rows)
        glows = np.array([glow_of(material) > 0 for _, material in kinds], bool)[rows.kinds]
        is_restless = self._has_travelled | (self._has_moved & (2 * rows.radii < spacing))
        kept = glows | ((self._rests >= _LOOKS_AT_REST) & ~is_restless)
        rows = rows.taking(kept)
        # Numbered by their first entity, so that the order of the blocks does not show.
        used, firsts, numbers = np.unique(rows.kinds, return_index=True, return_inverse=True)
        kinds = [kinds[each] for each in used[firsts.argsort()].tolist()]
        rows = rows._replace(kinds=firsts.argsort().argsort()[numbers])
        self._materials = [material for _, material in kinds]
        signature = kinds, [*map(_versions, self._materials)], [column.tobytes() for column in rows[1:]]
        if signature == self._signature:
            return None
        self._signature, boxes = signature, _boxes(rows, kinds)
        stayed = ~self._has_moved[kept]
        fixed = next((boxes[:, each] for each in (stayed & rows.casts, stayed) if each.any()), boxes)
        bounds = np.array([fixed[0].min(axis=0, initial=np.inf), fixed[1].max(axis=0, initial=-np.inf)])
        return Scenery(rows, kinds, boxes, bounds)

    def _follow(self, rows: SceneryRows) -> None:
        before, self._rows, count = self._rows, rows, len(rows.entities)
        homes, rests = rows.matrices[:, :, 3].copy(), np.full(count, _LOOKS_AT_REST - (before is not None))
        has_moved, has_travelled = np.zeros((2, count), bool)
        if before is not None:
            _, now, then = np.intersect1d(rows.entities, before.entities, True, return_indices=True)
            # A body that physics holds at rest still trembles.
            shifts = np.abs(rows.matrices[now] - before.matrices[then]).max(axis=(1, 2), initial=0)
            moves = shifts > 1e-3 * np.minimum(rows.radii[now], 1)
            rows.matrices[now[~moves]] = before.matrices[then[~moves]]
            rows.radii[now[~moves]] = before.radii[then[~moves]]
            is_far = np.linalg.norm(homes[now] - self._homes[then], axis=1) > _TRAVELLED * rows.radii[now]
            is_far &= rows.radii[now] < _LARGEST_TRAVELLER
            homes[now], rests[now] = self._homes[then], np.where(moves, 0, self._rests[then] + 1)
            has_moved[now] = self._has_moved[then] | moves
            has_travelled[now] = self._has_travelled[then] | is_far
        self._homes = homes
        self._rests = rests
        self._has_moved = has_moved
        self._has_travelled = has_travelled
        self._is_calm = bool((rests >= _LOOKS_AT_REST).all())


def _versions(material: Material) -> Hashable:
    return material.shader and material.shader.source, *(
        each.is_drawn if isinstance(each, RenderTexture) else each.version for each in material.textures
    )


def _gather(
    meshes: list[Renderables], layers: int, warn: WarnOnce
) -> tuple[SceneryRows, list[tuple[Geometry, Material]]]:
    chosen = []
    for each in meshes:
        is_solid = [
            key.mesh.triangle_count > 0 and bool(key.material.color_mask) for key in each.keys.distinct
        ]
        shown = each.shown.rows_in(layers) & (each.keys.per_row(is_solid) > 0)
        shown = shown if each.deformation is None else shown & ~each.deformation.rows
        chosen.append(np.flatnonzero(np.broadcast_to(shown, len(each.colors))))
    radii = np.concatenate([[], *(each.spheres.radii[own] for each, own in zip(meshes, chosen, strict=True))])
    if len(radii) > MAX_ENTITIES:
        warn(f"Bounced light meets only the largest {MAX_ENTITIES:,} entities. The rest are only lit by it.")
        is_large = np.zeros(len(radii), bool)
        is_large[np.argsort(-radii, kind="stable")[:MAX_ENTITIES]] = True
        masks = np.split(is_large, np.cumsum([*map(len, chosen)])[:-1])
        chosen = [own[mask] for own, mask in zip(chosen, masks, strict=True)]

    kinds: dict[tuple[Geometry, Material], int] = {}
    floats = [np.empty((0, *shape), np.float32) for shape in ((3, 4), (), (4,), (4, 4))]
    parts: list[Sequence[Any]] = [(np.empty(0, np.int64), *floats, np.empty(0, bool), np.empty(0, np.intp))]
    for each, own in zip(meshes, chosen, strict=True):
        assert each.entities is not None
        pairs = [(key.mesh.geometry, key.material) for key in each.keys.distinct]
        numbers = np.array([kinds.setdefault(pair, len(kinds)) for pair in pairs])
        part = SceneryRows(
            each.entities[own],
            each.poses.matrices.take(own),
            each.spheres.radii[own],
            each.colors[own],
            np.zeros((len(own), 4, 4), np.float32) if each.properties is None else each.properties[own],
            np.broadcast_to(each.casting.rows_in(layers), len(each.colors))[own],
            numbers[np.zeros(len(own), int) if each.keys.index is None else each.keys.index[own]],
        )
        parts.append(part)
    rows = SceneryRows(*map(np.concatenate, zip(*parts, strict=True)))
    usable = np.flatnonzero(np.isfinite(rows.matrices).all(axis=(1, 2)) & (rows.radii > 0))
    rows = rows.taking(usable[rows.entities[usable].argsort(kind="stable")])
    # Rows are followed from one look to the next by these numbers, so an entity's further rows get their own.
    further = np.arange(len(rows.entities)) - rows.entities.searchsorted(rows.entities)
    return rows._replace(entities=rows.entities + (further << 40)), list(kinds)


def _boxes(rows: SceneryRows, kinds: list[tuple[Geometry, Material]]) -> Floats:
    low, high = np.reshape([geometry.bounds for geometry, _ in kinds], (-1, 2, 3))[rows.kinds].swapaxes(0, 1)
    turns = rows.matrices[:, :, :3]
    middle = np.einsum("nij,nj->ni", turns, (low + high) / 2) + rows.matrices[:, :, 3]
    reach = np.einsum("nij,nj->ni", np.abs(turns), (high - low) / 2)
    return np.array([middle - reach, middle + reach], np.float32)
