"""What bends a mesh with the entities that are its joints."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import ObjectField
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.framework.reflection.data import EntityRef
from vitrail.framework.reflection.registry import register_type

# Equal inverse binds become one array, by which the renderer knows characters that it can pose together.
_rigs: weakref.WeakValueDictionary[bytes, Floats] = weakref.WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Skeleton:
    joints: NDArray[np.int64]
    inverse_binds: Floats


@register_type(name="Skin", role="component")
class Skin(Columnar):
    """Moves each vertex of the entity's mesh with the joints that the mesh names for it.

    `inverse_binds` has a 4×4 matrix for each joint, from the mesh's space to that joint's at rest.
    The joints alone place the mesh: its entity's own Transform does not.
    """

    _skeleton = ObjectField(Skeleton)
    _has_many = False

    @checks.keywords
    def __init__(self, joints: Sequence[SupportsIndex] | NDArray[np.int64], inverse_binds: ArrayLike) -> None:
        ids, matrices = checks.array("joints", joints), checks.array("inverse_binds", inverse_binds)
        if ids.ndim != 1 or not len(ids) or ids.dtype.kind not in "iu":
            checks.refuse("joints", "a list of entities", joints)
        if matrices.shape != (len(ids), 4, 4) or not (np.abs(matrices) < 1e30).all():
            checks.refuse("inverse_binds", f"a finite 4×4 matrix for each of the {len(ids)} joints", matrices)
        rig = frozen(np.array(matrices, np.float32, order="C"))
        rig = _rigs.setdefault(rig.tobytes(), rig)
        super().__init__(_skeleton=Skeleton(frozen(ids.astype(np.int64)), rig))

    @property
    def joints(self) -> NDArray[np.int64]:
        return self._skeleton.joints

    @property
    def inverse_binds(self) -> Floats:
        return self._skeleton.inverse_binds

    def _save_(self) -> dict[str, Any]:
        return {"joints": list(map(EntityRef, self.joints.tolist())), "inverse_binds": self.inverse_binds}
