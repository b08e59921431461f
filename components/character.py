"""What walks."""

from typing import TYPE_CHECKING

from vitrail.components.rigid_body import bounded
from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import FloatField, IntField, Vec3Field
from vitrail.framework.math.vec3 import Vec3, VectorLike


class Character(Columnar):
    """Moves its entity by `velocity`, sliding its Collider along what it meets. A capsule is best.

    It falls, climbs steps and slopes, stops at ceilings, rides platforms, and pushes dynamic bodies
    as if it weighed `mass`. It takes no RigidBody.
    """

    step_height = FloatField(0.35, 0, 1e3)
    max_slope = FloatField(50.0, 0, 89)
    gravity_scale = FloatField(1.0, 0, 1e6)
    mass = FloatField(70.0, 0, 1e12)
    velocity = Vec3Field((0, 0, 0))
    _ground = IntField(0)
    _platform_velocity = Vec3Field((0, 0, 0))

    if TYPE_CHECKING:

        def __init__(
            self,
            step_height: float = 0.35,
            max_slope: float = 50.0,
            gravity_scale: float = 1.0,
            mass: float = 70.0,
            velocity: VectorLike = (0, 0, 0),
        ) -> None: ...

    @property
    def ground(self) -> int | None:
        """The entity that it stands on."""
        return self._ground or None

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
