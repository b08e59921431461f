"""What holds two bodies together."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, SupportsIndex

from vitrail.components.physics.availability import require_physics
from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Shared
from vitrail.framework.errors import ArgumentError
from vitrail.framework.math.vec3 import Vec3, VectorLike, direction, vector
from vitrail.framework.reflection.data import EntityRef, attributes, exact_quat, plain
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import checked, register_type

_ENDS = "anchor", "other_anchor", "length"
_SAVED = {
    "fixed": (),
    "ball": ("anchor",),
    "hinge": ("anchor", "axis", "limits", "motor"),
    "slider": ("axis", "limits", "motor"),
    "spring": (*_ENDS, "stiffness", "damping"),
    "rope": _ENDS,
}


@register_type(name="Joint", role="component")
@dataclass(frozen=True, init=False)
class Joint(Shared):
    """Ties its entity's RigidBody to `other`'s, or with None to the world, as they stand when it is added.

    `anchor` and `axis` are in its own entity's space. The two bodies do not collide with each other, unless
    it is a spring or a rope.
    """

    kind: Literal["fixed", "hinge", "ball", "slider", "spring", "rope"]
    other: int | None
    anchor: Vec3
    axis: Vec3
    limits: tuple[float, ...] | None
    motor: float | None
    other_anchor: Vec3 | None = None
    length: Annotated[float | None, Range(0, 1e9)] = None
    stiffness: Annotated[float | None, Range(0)] = None
    damping: Annotated[float | None, Range(0)] = None
    # For one that was saved: where its other end is, as a position and a quaternion seen from its own end.
    _rest: tuple[float, ...] | None = None
    _internal = "rest"

    def __init__(self, *_: Any, **__: Any) -> None:
        raise ArgumentError(
            "Make a Joint with one of: Joint.fixed(), .hinge(), .ball(), .slider(), .spring(), .rope()."
        )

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
        return _make("hinge", other, anchor, axis, span, motor)

    @staticmethod
    @checks.keywords
    def slider(
        other: SupportsIndex | None = None,
        axis: VectorLike = (1, 0, 0),
        limits: tuple[float, float] | None = None,
        motor: float | None = None,
    ) -> "Joint":
        """`limits` are the least and the most metres from where it starts, and `motor` metres a second."""
        span = None if limits is None else checks.numbers("limits", limits, 2)
        if span is not None and span[0] > span[1]:
            checks.refuse("limits", "a least and a most distance", limits)
        return _make("slider", other, (0, 0, 0), axis, span, motor)

    @staticmethod
    @checks.keywords
    def spring(
        other: SupportsIndex | None = None,
        anchor: VectorLike = (0, 0, 0),
        other_anchor: VectorLike = (0, 0, 0),
        length: float | None = None,
        stiffness: float = 50.0,
        damping: float = 1.0,
    ) -> "Joint":
        """It pulls and pushes towards its `length`, with `stiffness` newtons for each metre."""
        stiffness, damping = checks.number("stiffness", stiffness), checks.number("damping", damping)
        forces = checked(Joint, stiffness=stiffness, damping=damping)
        return changed(Joint.rope(other, anchor, other_anchor, length), kind="spring", **forces)

    @staticmethod
    @checks.keywords
    def rope(
        other: SupportsIndex | None = None,
        anchor: VectorLike = (0, 0, 0),
        other_anchor: VectorLike = (0, 0, 0),
        length: float | None = None,
    ) -> "Joint":
        """Its ends stay within `length`, which by default is how far apart they start.

        `other_anchor` is in the other entity's space, or with no other in the world.
        """
        return changed(
            _make("rope", other, anchor),
            other_anchor=vector("other_anchor", other_anchor),
            **checked(Joint, length=length),
        )

    @property
    def rest(self) -> tuple[float, ...] | None:
        return self._rest

    def _save_(self) -> dict[str, Any]:
        own = _SAVED[self.kind]
        other = None if self.other is None else EntityRef(self.other)
        return {"kind": self.kind, "other": other, **attributes(*own)(self), "rest": plain(self._rest)}

    @staticmethod
    def _load_(kind: Any, rest: Any = None, **fields: Any) -> "Joint":
        joint: Joint = getattr(Joint, checks.option("kind", kind, _SAVED))(**fields)
        numbers = None if rest is None else checks.numbers("rest", rest, 7)
        return joint if numbers is None else changed(joint, _rest=(*numbers[:3], *exact_quat(numbers[3:])))


def changed(joint: Joint, **fields: Any) -> Joint:
    vars(other := object.__new__(Joint)).update(vars(joint), **fields)
    return other


def _make(
    kind: str, other: Any, anchor: Any, axis: Any = (1, 0, 0), limits: Any = None, motor: Any = None
) -> Joint:
    require_physics("A Joint")
    return changed(
        object.__new__(Joint),
        kind=kind,
        other=None if other is None else checks.integer("The other entity", other),
        anchor=vector("anchor", anchor),
        axis=direction("axis", axis),
        limits=limits,
        motor=None if motor is None else checks.number("motor", motor),
    )
