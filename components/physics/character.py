"""What walks."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from vitrail.components.physics.availability import require_physics
from vitrail.components.physics.rigid_body import bounded
from vitrail.components.physics.touching import TouchingField, mover_data
from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import FloatField, IntField, ObjectField, Vec3Field
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.math.vec3 import Vec3, VectorLike
from vitrail.framework.reflection.data import EntityRef
from vitrail.framework.reflection.registry import register_type


class _LockField(ObjectField[frozenset[str]]):
    if TYPE_CHECKING:

        def __set__(self, handle: Any, value: Collection[str]) -> None: ...

    def parse(self, value: Any) -> frozenset[str]:
        if isinstance(value, str) or not isinstance(value, Collection):
            checks.refuse(self.label, 'a set of axes, such as {"z"}', value)
        return frozenset(checks.option("An axis to lock", each, ("x", "y", "z")) for each in value)


@register_type(name="Character", role="component")
class Character(Columnar):
    """Moves its entity by `velocity`, sliding its Collider along what it meets. A capsule is best.

    It falls, climbs steps and slopes, stops at ceilings, rides platforms, and pushes and is pushed by
    dynamic bodies as if it weighed `mass`. It takes no RigidBody. Nothing moves it along the axes in `lock`.
    """

    step_height: FloatField = FloatField(0.35, 0, 1e3)
    max_slope: FloatField = FloatField(50.0, 0, 89)
    gravity_scale: FloatField = FloatField(1.0, 0, 1e6)
    mass: FloatField = FloatField(70.0, 0, 1e12)
    velocity: Vec3Field = Vec3Field((0, 0, 0))
    lock: _LockField = _LockField(frozenset, frozenset())
    _platform_velocity = Vec3Field((0, 0, 0)).flagged(saved=True)
    _knockback = Vec3Field((0, 0, 0)).flagged(saved=True)  # the level speed that bodies have given it
    _ground = IntField(0).flagged(saved=True, sent="once")  # which changes too often to be worth sending
    _touching = TouchingField().flagged(saved=True)

    @classmethod
    def _named(cls, values: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        require_physics("A Character")
        return super()._named(values, named)

    @property
    def ground(self) -> int | None:
        """The entity that it stands on."""
        return EntityId(self._ground) if self._ground else None

    @property
    def grounded(self) -> bool:
        return self._ground != 0

    @property
    def platform_velocity(self) -> Vec3:
        """The level speed that it keeps from the ground that it left, and moves by until it lands."""
        return self._platform_velocity

    def walk(self, velocity: VectorLike) -> None:
        """Set the level part of the velocity, and leave the rise or fall alone."""
        x, _, z = bounded("The velocity", velocity)
        self.velocity = x, self.velocity.y, z

    def jump(self, speed: float) -> None:
        """Leave the ground, or the air, at this many metres a second."""
        self.velocity = self.velocity.x, checks.number("speed", speed, 0, 1e6), self.velocity.z
        self._ground = 0

    def _save_(self) -> dict[str, Any]:
        ground = {"ground": EntityRef(self._ground, weak=True)} if self._ground else {}
        return mover_data(self, self._touching) | ground
