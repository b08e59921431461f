"""Every Agent's columns as one set of arrays, with places on the ground as complex numbers."""

from typing import Any

import numpy as np

from vitrail.components.navigation import Agent
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import ENTITY, Block
from vitrail.framework.math.matrices import Array
from vitrail.framework.reflection.registry import describe

ALL = slice(None)
STOREY = 1.0  # metres up or down, past which two do not meet

_FIELDS = {name.lstrip("_"): each for name, each in describe(Agent).columns.items()}
_FIELDS |= {"position": Transform.position, "rotation": Transform.rotation, "entity": ENTITY}


class Crowd:
    """`crowd[name]` reads a field. Write one only with `set`."""

    def __init__(self, blocks: list[Block]) -> None:
        self._blocks, self._columns = blocks, dict[str, Array]()
        self.positions = self["position"]  # at the start of the step, and in the world's space

    @property
    def feet(self) -> Array:
        """Their heights."""
        return np.asarray(self.positions[:, 1] - self["base_offset"])

    def __getitem__(self, name: str) -> Array:
        if name not in self._columns:
            parts = [each.read(_FIELDS[name]) for each in self._blocks]
            self._columns[name] = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return self._columns[name]

    def set(self, rows: Any, **fields: Any) -> None:
        for name, values in fields.items():
            column, field, start = self[name], _FIELDS[name], 0
            column[rows] = values
            for block in self._blocks:
                if len(self._blocks) > 1:
                    block.read(field)[:] = column[start : (start := start + len(block))]
                block.mark_written(field)


def is_somewhere(points: Array) -> Array:
    return np.asarray(points[:, 1] > -1e29)
