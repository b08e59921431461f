"""What holds two bodies together."""

from dataclasses import dataclass
from typing import Any, Literal, SupportsIndex

from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Shared
from vitrail.framework.errors import ArgumentError
from vitrail.framework.math.vec3 import Vec3, VectorLike, direction, vector
from vitrail.framework.reflection.data import EntityRef, attributes, exact_quat, plain
from vitrail.framework.reflection.registry import register_type


@register_type(role="component")
@dataclass(frozen=True, init=False)
class Joint(Shared):
    """Ties its entity's RigidBody to `other`'s, or with None to the world, as they stand when it is added.

    `anchor` and `axis` are in its own entity's space. The two bodies do not collide with each other.
    """

    kind: Literal["fixed", "hinge", "ball"]
    other: int | None
    anchor: Vec3
    axis: Vec3
    limits: tuple[float, ...] | None
    motor: float | None
    # For one that was saved: where its other end is, as a position and a quaternion seen from its own end.
    _rest: tuple[float, ...] | None = None

    def __init__(self, *_: Any, **__: Any) -> None:
        raise ArgumentError("Make a Joint with one of: Joint.fixed(), Joint.hinge(), Joint.ball().")

    @staticmethod
    @checks.keywords
    def fixed(other: SupportsIndex | None = None) -> "Joint":
        return _make("fixed", other, (0, 0, 0))

    @staticmethod
    @checks.keywords
    def ball(other: SupportsIndex | None = None, anchor: VectorLike = (0, 0, 0)) -> "Joint":
        return _make("ball", other, anchor)

    @staticmethod
    @checks.keywords
    def hinge(
        other: SupportsIndex | None = None,
        anchor: VectorLike = (0, 0, 0),
        axis: VectorLike = (0, 1, 0),
        limits: tuple[float, float] | None = None,
        motor: float | None = None,
    ) -> "Joint":
        """`limits` are the least and the most degrees from where it starts, and `motor` degrees a second."""
        span = None if limits is None else checks.numbers("limits", limits, 2)
        if span is not None and not -180 <= span[0] <= span[1] <= 180:
            checks.refuse("limits", "a least and a most angle, from −180 to 180", limits)
        return _make(
            "hinge", other, anchor, axis, span, None if motor is None else checks.number("motor", motor)
        )

    def _save_(self) -> dict[str, Any]:
        own = {"fixed": (), "ball": ("anchor",), "hinge": ("anchor", "axis", "limits", "motor")}[self.kind]
        other = None if self.other is None else EntityRef(self.other)
        return {"kind": self.kind, "other": other, **attributes(*own)(self), "rest": plain(self._rest)}

    @staticmethod
    def _load_(kind: Any, rest: Any = None, **fields: Any) -> "Joint":
        joint: Joint = getattr(Joint, checks.option("kind", kind, ("fixed", "hinge", "ball")))(**fields)
        numbers = None if rest is None else checks.numbers("rest", rest, 7)
        return joint if numbers is None else resting_at(joint, (*numbers[:3], *exact_quat(numbers[3:])))


def resting_at(joint: Joint, rest: tuple[float, ...]) -> Joint:
    vars(other := object.__new__(Joint)).update(vars(joint), _rest=rest)
    return other


def _make(
    kind: str, other: Any, anchor: Any, axis: Any = (1, 0, 0), limits: Any = None, motor: Any = None
) -> Joint:
    joint = object.__new__(Joint)
    vars(joint).update(kind=kind, other=None if other is None else checks.integer("The other entity", other))
    vars(joint).update(
        anchor=vector("anchor", anchor), axis=direction("axis", axis), limits=limits, motor=motor
    )
    return joint
