"""Applies detail groups to a scene: each part learns its group, and a root gets a row for its levels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.fields import identities
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.instances import Matrices
from vitrail.framework.math.matrices import Floats, frozen, is_mirrored
from vitrail.systems.render.extract.batch_keys import BatchKeys, distinct_rows, with_levels
from vitrail.systems.render.extract.detail_groups import DetailGroups, Membership
from vitrail.systems.render.extract.renderables import (
    NO_LAYERS,
    Deformation,
    Layers,
    Renderables,
    spheres_around,
)
from vitrail.systems.transforms import Poses, WorldMatrices


@dataclass(frozen=True, eq=False)
class _StandIns:
    """Roots that take their material, colour, layer and skin from some rows of one source."""

    source: int
    rows: NDArray[np.intp]
    groups: NDArray[np.intp]
    entities: NDArray[np.int64]
    keys: BatchKeys
    shown: Layers
    casting: Layers


class ModelLevels:
    def __init__(self, groups: DetailGroups) -> None:
        self._groups, self._version = groups, -1
        self._matrices: Floats = np.empty(0, np.float32)  # (3, 4, owners)

    def applied(
        self, found: list[Renderables], meshes: int, matrices: WorldMatrices, version: int, cache: FrameCache
    ) -> list[Renderables]:
        """The first `meshes` of `found` are those of MeshRenderers."""
        if not len(self._groups.owners):
            return found
        if version != self._version:
            now, self._version = matrices.at(self._groups.owners, cache), version
            if not np.array_equal(now, self._matrices):
                self._matrices, self._origins = now, np.pad(now[:, 3], ((0, 0), (0, 1)))
                self._moment = object()
        parts = [self._with_groups(each, cache) for each in found]
        key = self, *((each.keys, each.shown, each.casting) for each in parts[:meshes])
        for plan in cache.get(key, lambda: [*self._plans(parts[:meshes])]):
            source = parts[plan.source]
            parts.append(cache.get((plan, source), partial(self._stand_ins, plan, source)))
        return parts

    def _with_groups(self, source: Renderables, cache: FrameCache) -> Renderables:
        if (owners := source.entities) is None:
            return source
        # The entry keeps the id taken.
        numbers, _ = cache.get((self, id(owners)), lambda: (_if_any(self._groups.of(owners)), owners))
        if numbers is None:
            return source
        membership = Membership(self._groups, numbers, self._origins, not source.is_billboard)
        return cache.get((self._moment, source), lambda: replace(source, membership=membership))

    def _plans(self, sources: list[Renderables]) -> Iterator[_StandIns]:
        """Each root follows the part that has the most triangles, of those that show."""
        groups, found = self._groups, [np.empty((5, 0), np.int64)]
        for number, source in enumerate(sources):
            if source.membership is not None and source.entities is not None:
                count, above = len(source.colors), source.membership.numbers
                sizes = source.keys.per_row([key.mesh.triangle_count for key in source.keys.distinct])
                facts = np.broadcast_arrays(
                    -sizes.astype(np.int64), source.entities, number, np.arange(count)
                )
                while (above >= 0).any():
                    chosen = groups.has_stand_in[above] & (source.shown.bits != 0)
                    found.append(np.array([above, *facts])[:, chosen])
                    above = groups.above[above]
        table = np.concatenate(found, axis=1)
        table = table[:, np.lexsort(table[2::-1])]
        owners, _, _, numbers, rows = table[:, np.unique(table[0], return_index=True)[1]]
        for number in np.unique(numbers).tolist():
            source, own, lead = sources[number], owners[numbers == number], rows[numbers == number]
            keys = _keys(source.keys, lead, groups.details[own])
            # The bits may be one value that stands for every row.
            layers = [Layers.of(each.bits.take(lead, mode="clip")) for each in (source.shown, source.casting)]
            yield _StandIns(number, lead, own, groups.owners[own], keys, *layers)

    def _stand_ins(self, plan: _StandIns, parts: Renderables) -> Renderables:
        rows, entries = plan.rows, self._matrices[:, :, plan.groups]
        matrices, mirrored = entries.transpose(2, 0, 1).copy(), is_mirrored(entries)
        stretch = np.linalg.norm(matrices[:, :, :3], axis=(1, 2))
        offsets, radii = plan.keys.row_spheres
        radii = stretch * (radii + (0 if offsets is None else np.linalg.norm(offsets, axis=1)))
        poses = Poses(Matrices(matrices), entries[:, 3], stretch, mirrored if mirrored.any() else None)
        inputs, bent = np.zeros((len(rows), 4), np.float32), parts.deformation
        if bent is not None:  # a level that has joints follows the part's skin, which may carry it far off
            inputs[:, :2] = bent.inputs[rows, :2]
            away = np.linalg.norm(parts.spheres.centers[:, rows] - poses.origins, axis=0)
            radii = radii + away * bent.rows[rows]
            bent = Deformation(
                inputs, bent.rows[rows], bent.margins[rows], bent.boxes[..., rows], mirrored, bent.place
            )
        above = _if_any(self._groups.above[plan.groups])
        made = Renderables(
            poses,
            plan.keys,
            frozen(parts.colors[rows]),
            spheres_around(poses.origins, radii, radii.max()),
            plan.shown,
            plan.casting,
            poses.mirrored,
            None if parts.properties is None else frozen(parts.properties[rows]),
            frozen(inputs),
            bent,
            entities=plan.entities,
            is_pickable=True,
            source=(_StandIns, parts.source),
            membership=None if above is None else Membership(self._groups, above, self._origins, True),
        )
        return replace(made, stand_in=replace(made, shown=NO_LAYERS))  # light bounces off the parts alone


def _if_any(numbers: NDArray[np.intp]) -> NDArray[np.intp] | None:
    return numbers if (numbers >= 0).any() else None


def _keys(parts: BatchKeys, rows: NDArray[np.intp], levels: NDArray[Any]) -> BatchKeys:
    """Close up a root shows nothing. Its first mesh is then only what picking meets."""
    firsts, index = distinct_rows([identities(levels), *([] if parts.index is None else [parts.index[rows]])])
    tables = [levels[each].meshes for each in firsts]
    distinct = [
        parts.of_row(rows[first])._replace(mesh=next(each for each in table.values() if each is not None))
        for first, table in zip(firsts, tables, strict=True)
    ]
    return with_levels(distinct, index, len(rows), [{0.0: None} | each for each in tables])
