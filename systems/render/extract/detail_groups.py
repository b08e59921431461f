"""A LevelsOfDetail on an entity that has children, which governs all the parts below it as one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.levels_of_detail import LevelsOfDetail
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.transform import Transform
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.tables import shared_field
from vitrail.framework.math.matrices import Floats
from vitrail.systems.render.extract.ancestry import Ancestry
from vitrail.systems.render.extract.batch_keys import NOTHING, distinct_rows, numbered_levels


class DetailGroups:
    """Numbers such entities, which are called owners. Each array ends in one for the number -1, no group."""

    def __init__(self, ancestry: Ancestry) -> None:
        are_parents = np.isin(np.arange(len(ancestry.parents)), ancestry.parents)
        marked = ancestry.have(Transform, LevelsOfDetail) & are_parents
        numbers = np.where(marked, np.cumsum(marked) - 1, -1)
        self._rows, self._groups = ancestry.rows, numbers[ancestry.nearest(marked)][ancestry.parents]
        self.owners: NDArray[np.int64] = ancestry.entities[marked]
        self.above = np.append(self._groups[marked], -1)
        self.details = ancestry.column(shared_field(LevelsOfDetail), None)[marked]
        firsts, index = distinct_rows([identities(self.details)]) if len(self.owners) else ([], None)
        self.levels = numbered_levels([*(each.meshes for each in self.details[firsts]), {}])
        # Each owner's column of `levels`.
        self.near = np.append(np.zeros(len(self.owners), np.intp) if index is None else index, len(firsts))
        # An owner with no mesh of its own is a model's root: each of its levels stands in for all the parts.
        has_level = (self.levels.keys[1:] != NOTHING).any(axis=0)
        self.has_stand_in = np.append(~ancestry.have(MeshRenderer)[marked], False) & has_level[self.near]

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
            near = groups.near[numbers]
            keys = groups.levels.shown(eye, self.origins.take(numbers, axis=1), near)
            shown &= keys != NOTHING
            if self.are_meshes:
                shown &= (keys == near) | ~groups.has_stand_in[numbers]
            numbers = groups.above[numbers]
        return shown
