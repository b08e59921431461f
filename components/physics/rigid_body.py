"""What physics moves."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

import numpy as np

from vitrail.components.physics.availability import require_physics
from vitrail.components.physics.touching import TouchingField, mover_data
from vitrail.components.transform import Transform
from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import BoolField, ChoiceField, FloatField, IntField, Vec3Field
from vitrail.framework.math.vec3 import Vec3, VectorLike, vector
from vitrail.framework.reflection.data import tidy
from vitrail.framework.reflection.registry import register_type

if TYPE_CHECKING:
    from vitrail.components.physics.backend import Bodies

BodyKind: TypeAlias = Literal["dynamic", "kinematic", "static"]
Axis: TypeAlias = Literal["x", "y", "z", "rotate_x", "rotate_y", "rotate_z"]

_ZERO = Vec3()


@register_type(role="runtime")
@dataclass
class Simulated:
    """A resource that physics adds as it begins."""

    bodies: "Bodies"


def bounded(name: str, value: Any) -> Vec3:
    result = vector(name, value)
    if result.length > 1e12:
        checks.refuse(name, "no longer than 1e12", value)
    return result


def unlocked(speeds: Iterable[float], lock: int) -> tuple[float, ...]:
    """Without the parts whose bits are set, since rapier's locks do not hold against a speed that is set."""
    return tuple(0.0 if lock >> axis & 1 else part for axis, part in enumerate(speeds))


def _lock_bits(axes: Any) -> int:
    if isinstance(axes, str) or not isinstance(axes, Collection):
        checks.refuse("RigidBody.lock", 'a set of axes, such as {"z", "rotate_x"}', axes)
    return sum({1 << get_args(Axis).index(checks.option("An axis to lock", each, Axis)) for each in axes})


@register_type(name="RigidBody", role="component")
class RigidBody(Columnar):
    """Physics moves a "dynamic" body. The game moves a "kinematic" one, which pushes and is never pushed.

    Its shape is the Colliders on its entity and on those below it. Setting the Transform of a dynamic
    body teleports it. A `bullet` cannot pass through anything, however fast.
    """

    kind = ChoiceField[BodyKind]("dynamic", BodyKind)
    mass = FloatField(1.0, 1e-6, 1e12)
    damping = FloatField(0.0, 0, 1e6)
    angular_damping = FloatField(0.05, 0, 1e6)
    gravity_scale = FloatField(1.0, -1e6, 1e6)
    lock_rotation = BoolField(False)
    bullet = BoolField(False)
    # For a dynamic body the backend takes these two over. Most are never read, and fetching them all
    # at each step would double its cost.
    _velocity = Vec3Field(_ZERO)
    _angular_velocity = Vec3Field(_ZERO)
    _is_new = BoolField(True)  # so that the backend's body forgets the speed of any RigidBody before it
    # These wait for the next fixed step.
    _force = Vec3Field(_ZERO).flagged(saved=True)
    _torque = Vec3Field(_ZERO).flagged(saved=True)
    _impulse = Vec3Field(_ZERO).flagged(saved=True)
    _twist = Vec3Field(_ZERO).flagged(saved=True)
    _lock = IntField(0, 0, 63)
    _touching = TouchingField().flagged(saved=True)
    _needs_transform = True

    if TYPE_CHECKING:

        def __init__(
            self,
            kind: BodyKind = "dynamic",
            mass: float = 1.0,
            damping: float = 0.0,
            angular_damping: float = 0.05,
            gravity_scale: float = 1.0,
            lock_rotation: bool = False,
            bullet: bool = False,
            *,
            velocity: VectorLike = _ZERO,
            angular_velocity: VectorLike = _ZERO,
            lock: Collection[Axis] = (),
        ) -> None: ...

    @classmethod
    def _named(cls, values: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        require_physics("A RigidBody")
        stored = {"velocity": "_velocity", "angular_velocity": "_angular_velocity", "lock": "_lock"}
        checks.known_keywords("RigidBody()", named, [*cls._public, *stored])
        if "lock" in named:
            named = named | {"lock": _lock_bits(named["lock"])}
        return super()._named(values, {stored.get(name, name): value for name, value in named.items()})

    def copied_values(self) -> dict[str, Any]:
        speeds = {"_velocity": self.velocity, "_angular_velocity": self.angular_velocity}
        return super().copied_values() | speeds | {"_is_new": True}

    @property
    def lock(self) -> frozenset[Axis]:
        """The world's axes along which it cannot move, or about which it cannot turn."""
        return frozenset(axis for bit, axis in enumerate(get_args(Axis)) if self._lock >> bit & 1)

    @lock.setter
    def lock(self, axes: Collection[Axis]) -> None:
        self._lock = _lock_bits(axes)

    @property
    def velocity(self) -> Vec3:
        """In metres a second, in the world. A kinematic body moves by it too."""
        body = self._simulated()
        return self._velocity if body is None else body[0].velocity(body[1])

    @velocity.setter
    def velocity(self, value: VectorLike) -> None:
        if (body := self._simulated()) is None:
            self._velocity = bounded("RigidBody.velocity", value)
        else:
            body[0].set_speeds(body[1], unlocked(bounded("RigidBody.velocity", value), self._lock), None)

    @property
    def angular_velocity(self) -> Vec3:
        """In degrees a second, about the world's axes."""
        body = self._simulated()
        return self._angular_velocity if body is None else Vec3(*map(math.degrees, body[0].spin(body[1])))

    @angular_velocity.setter
    def angular_velocity(self, value: VectorLike) -> None:
        if (body := self._simulated()) is None:
            self._angular_velocity = bounded("RigidBody.angular_velocity", value)
        else:
            spin = map(math.radians, bounded("RigidBody.angular_velocity", value))
            body[0].set_speeds(body[1], None, unlocked(spin, self._lock >> 3))

    @property
    def sleeping(self) -> bool:
        """Whether it has come to rest, and costs nothing until it is disturbed."""
        body = self._simulated()
        return body is not None and body[0].is_sleeping(body[1])

    @checks.keywords
    def apply_force(self, force: VectorLike, at: VectorLike | None = None) -> None:
        """Newtons, for the next fixed step, through the centre of mass or through a point in the world."""
        push = bounded("A force", force)
        self._force, self._torque = self._force + push, self._torque + self._lever(at).cross(push)

    def apply_torque(self, torque: VectorLike) -> None:
        """Newton metres, for the next fixed step."""
        self._torque += bounded("A torque", torque)

    @checks.keywords
    def apply_impulse(self, impulse: VectorLike, at: VectorLike | None = None) -> None:
        """A kick in newton seconds, at the start of the next fixed step."""
        push = bounded("An impulse", impulse)
        self._impulse, self._twist = self._impulse + push, self._twist + self._lever(at).cross(push)

    def _save_(self) -> dict[str, Any]:
        data = mover_data(self, self._touching)
        speeds = {name: data.pop(name) for name in ("velocity", "angular_velocity")}
        return data | {name: tidy(np.array(each, np.float32)) for name, each in speeds.items() if any(each)}

    def _lever(self, at: VectorLike | None) -> Vec3:
        if at is None:
            return _ZERO
        point, body, owner = bounded("at", at), self._simulated(), self.storage_place.locate()
        if body is not None:
            return point - body[0].centre_of_mass(body[1])
        transform: Transform | None = None if owner is None else owner[0].components(owner[1]).get(Transform)
        return _ZERO if transform is None else point - transform.world_position

    def _simulated(self) -> "tuple[Bodies, int] | None":
        """The backend's bodies and its own entity, if it has a dynamic one there."""
        owner = self.storage_place.locate()
        if owner is None or self._is_new or (known := owner[0].resource(Simulated)) is None:
            return None
        return (
            (known.bodies, owner[1]) if self.kind == "dynamic" == known.bodies.kinds.get(owner[1]) else None
        )
