"""Cheaper meshes for what is far away."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Shared
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.reflection.registry import register_type

MAX_LEVELS = 8


@register_type(name="LevelsOfDetail", role="component")
@dataclass(frozen=True, slots=True, weakref_slot=True, init=False)
class LevelsOfDetail(Shared):
    """From each distance to the camera on, a mesh in place of the MeshRenderer's, or None for nothing.

    On an entity that has no MeshRenderer, such as a model's root, each mesh stands in for all the meshes
    below it. None always hides what is below too. It is immutable, like a Material,
    and one serves any number of entities.
    """

    _levels: tuple[tuple[float, Mesh | None], ...]

    def __init__(self, meshes: Mapping[float, Mesh | None]) -> None:
        checks.integer("The number of levels", len(checks.instance("meshes", meshes, Mapping)), 1, MAX_LEVELS)
        levels = {
            checks.number("Each distance", distance, 0): (
                None if mesh is None else checks.instance("Each level", mesh, Mesh)
            )
            for distance, mesh in meshes.items()
        }
        object.__setattr__(self, "_levels", tuple(sorted(levels.items())))

    @property
    def meshes(self) -> dict[float, Mesh | None]:
        """Nearest first."""
        return dict(self._levels)

    def _save_(self) -> dict[str, Any]:
        return {"meshes": list(map(list, self._levels))}

    @staticmethod
    def _load_(meshes: Any) -> "LevelsOfDetail":
        return LevelsOfDetail(dict(checks.instance("meshes", meshes, list)))

    def __repr__(self) -> str:
        return f"LevelsOfDetail({self.meshes})"
