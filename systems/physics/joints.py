"""Ties a Joint again when its other end gains or loses its body."""

from vitrail.components.physics.backend import Backend
from vitrail.components.physics.joint import Joint
from vitrail.framework.math.vec3 import VectorLike


class Ties:
    def __init__(self, physics: Backend) -> None:
        self._joints = physics.joints
        self._others: dict[int, int | None] = {}  # what each entity's joint names
        self._tied_to: dict[int | None, set[int]] = {}  # whose joints name each entity
        self.loosened: set[int] = set()  # those whose joints must be set again

    def __contains__(self, entity: object) -> bool:
        return entity in self._others or entity in self._tied_to

    def set(self, entity: int, joint: Joint | None, scale: VectorLike = ()) -> None:
        if entity in self._others:
            self._tied_to[other := self._others.pop(entity)].remove(entity)
            if not self._tied_to[other]:
                del self._tied_to[other]
        if joint is not None:
            self._others[entity] = joint.other
            self._tied_to.setdefault(joint.other, set()).add(entity)
        self._joints.set(entity, joint, scale)

    def loosen(self, other: int) -> None:
        self.loosened.update(self._tied_to.get(other, ()))
