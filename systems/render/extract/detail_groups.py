"""A LevelsOfDetail on an entity that has children, which governs all the parts below it as one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.levels_of_detail import LevelsOfDetail
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import Block
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.tables import shared_field
from vitrail.framework.math.matrices import Floats
from vitrail.systems.render.extract.ancestry import Ancestry
from vitrail.systems.render.extract.batch_keys import distinct_rows


class DetailGroups:
    """Numbers such entities, which are called owners. Each array ends in one for the number -1, no group."""

    def __init__(self, ancestry: Ancestry) -> None:
        def is_owner(block: Block) -> NDArray[np.bool_]:
            return np.full(len(block), {Transform, LevelsOfDetail} <= block.types)

        def levels_of(block: Block) -> NDArray[Any]:
            is_there = LevelsOfDetail in block.types
            return block.read(shared_field(LevelsOfDetail)) if is_there else np.full(len(block), None)

        marked = ancestry.column(is_owner, False) & np.isin(
            np.arange(len(ancestry.parents)), ancestry.parents
        )
        numbers = np.where(marked, np.cumsum(marked) - 1, -1)
        self._rows, self._groups = ancestry.rows, numbers[ancestry.nearest(marked)][ancestry.parents]
        self.owners: NDArray[np.int64] = ancestry.entities[marked]
        self.above = np.append(self._groups[marked], -1)
        self.levels: NDArray[Any] = ancestry.column(levels_of, None)[marked]
        has_mesh = ancestry.column(lambda block: np.full(len(block), MeshRenderer in block.types), False)
        firsts, index = distinct_rows([identities(self.levels)]) if len(self.owners) else ([], None)
        kinds = np.append(np.zeros(len(self.owners), np.intp) if index is None else index, -1)
        tables = [each.meshes for each in self.levels[firsts]]
        distances = np.full((max(map(len, tables), default=0), len(tables) + 1), np.inf, np.float32)
        is_there = np.ones((len(distances) + 1, len(tables) + 1), bool)
        for kind, meshes in enumerate(tables):
            distances[: len(meshes), kind] = list(meshes)
            is_there[1 : len(meshes) + 1, kind] = [each is not None for each in meshes.values()]
        self.distances, self.is_there = distances[:, kinds], is_there[:, kinds]  # as in `Levels`
        # An owner with no mesh of its own is a model's root: each of its levels stands in for all the parts.
        has_level = np.array([any(each is not None for each in table.values()) for table in tables] + [False])
        self.has_stand_in = np.append(~has_mesh[marked], False) & has_level[kinds]

    def of(self, entities: NDArray[np.int64]) -> NDArray[np.intp]:
        """The group of the nearest owner above each."""
        return self._groups[self._rows.find(entities)]


@dataclass(frozen=True, eq=False)
class Membership:
    """The group of each row of some renderables, and where the owners are."""

    groups: DetailGroups
    numbers: NDArray[np.intp]
    origins: Floats  # (3, groups + 1)
    are_meshes: bool  # a label or smoke stays for as long as any level shows

    def shown_from(self, eye: NDArray[Any], rows: NDArray[np.intp]) -> NDArray[np.bool_]:
        groups, numbers, shown = self.groups, self.numbers.take(rows), np.ones(len(rows), bool)
        while (numbers >= 0).any():
            offsets = self.origins.take(numbers, axis=1) - eye[:, None].astype(np.float32)
            distances = np.sqrt(np.einsum("ij,ij->j", offsets, offsets))
            passed = (distances >= groups.distances.take(numbers, axis=1)).sum(axis=0)
            shown &= groups.is_there[passed, numbers]
            if self.are_meshes:
                shown &= (passed == 0) | ~groups.has_stand_in[numbers]
            numbers = groups.above[numbers]
        return shown
