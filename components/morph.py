"""What blends a mesh towards its morph targets."""

from collections.abc import Mapping
from typing import Any

from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Columnar, handle_with
from vitrail.framework.ecs.fields import ObjectField, PackedField
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.geometry import MAX_MORPHS
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.math.vec3 import VectorLike
from vitrail.framework.reflection.registry import register_type


class _WeightsField(PackedField[tuple[float, ...], VectorLike]):
    """As wide as any mesh needs, so that every Morph shares one column."""

    shape = (MAX_MORPHS,)

    def parse(self, value: Any) -> tuple[float, ...]:
        return (*value, *[0.0] * (MAX_MORPHS - len(value)))

    def load(self, block: Any, row: int) -> tuple[float, ...]:
        return tuple(block.columns[self][row].tolist())


@register_type(name="Morph", role="component")
class Morph(Columnar):
    """The weights of a mesh's morph targets, by name: `morph["smile"] = 0.5`.

    It shapes its entity's mesh, and the meshes of any children that have no Morph of their own.
    """

    _names: ObjectField[tuple[str, ...]] = ObjectField(tuple)
    _weights = _WeightsField(()).flagged(sent="whole")
    _has_many = False

    @checks.keywords
    def __init__(self, mesh: Mesh, weights: Mapping[str, float] | None = None) -> None:
        morphs = checks.instance("The mesh", mesh, Mesh).geometry.morphs
        if morphs is None:
            raise ArgumentError(f"{mesh!r} has no morph targets. Make it with Mesh(..., morphs={{...}}).")
        super().__init__(_names=morphs.names)
        for name, weight in checks.instance("weights", weights or {}, Mapping).items():
            self[name] = weight

    @property
    def names(self) -> tuple[str, ...]:
        return self._names

    def __getitem__(self, name: str) -> float:
        return self._weights[self._index(name)]

    def __setitem__(self, name: str, weight: float) -> None:
        weights = list(self._weights)
        weights[self._index(name)] = checks.number(f"The weight of {name!r}", weight, -1e6, 1e6)
        self._weights = weights

    def _save_(self) -> dict[str, Any]:
        return {"weights": [[name, self[name]] for name in self.names]}

    @staticmethod
    def _load_(weights: Any) -> "Morph":
        checks.integer("The number of weights", len(checks.instance("weights", weights, list)), 1, MAX_MORPHS)
        names = tuple(checks.instance("A morph's name", name, str) for name, _ in weights)
        morph = handle_with(Morph, {"_names": names})
        for name, weight in weights:
            morph[name] = weight
        return morph

    def _index(self, name: str) -> int:
        return self._names.index(checks.option("The morph target", name, self._names))
