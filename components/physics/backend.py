"""All that physics asks of the library that does the simulating.

Only numbers, arrays and immutable descriptions pass through, so another library can stand behind it. A body,
a collider or a joint is named by its entity. A pose is seven numbers: a position, then x, y, z, w. Angles are
in radians. A backend is copied by checkpoints, and goes on from one exactly as it did the first time.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from numpy.typing import NDArray

from vitrail.components.physics.collider import Collider
from vitrail.components.physics.joint import Joint
from vitrail.components.ray import Hit
from vitrail.framework.math.matrices import Floats
from vitrail.framework.math.vec3 import Vec3, VectorLike

Pose: TypeAlias = VectorLike
Kind: TypeAlias = Literal["dynamic", "kinematic", "static", "character"]

SKIN = 0.01  # the gap that a Character keeps from the ground
SLIDE_GAP = 0.008  # that a slide keeps: less than SKIN, so that a level slide never grazes a level floor
_LEAST_KNOCK = 0.5  # metres a second. It stands firm against a lighter body that would give it less
_LEAST_SHARE = 0.3  # of a push that must lie along a way in which it is free to move


class Settings(NamedTuple):
    mass: float
    damping: float
    angular_damping: float
    gravity_scale: float
    lock_rotation: float  # this and the next are 0 or 1
    bullet: float
    lock: float  # a bit for each axis, in the order of `Axis`


@dataclass  # with no slots, which a checkpoint would have to copy one by one
class Solid:
    """A collider that a backend holds."""

    entity: int
    owner: int  # the entity of its body, or 0
    kind: Kind  # of that body
    collider: Collider
    scale: tuple[float, ...] = ()
    is_replaced: bool = False  # set when a load takes its entity away. Two such part with no Collision

    @property
    def is_mover(self) -> bool:
        return self.kind in ("dynamic", "character")

    @property
    def is_scenery(self) -> bool:
        """Whether it is solid from every side, and nothing can push it."""
        return not (self.collider.trigger or self.collider.one_way or self.is_mover)


class Filter(NamedTuple):
    """Which colliders a query sees."""

    layers: Collection[int] = ()
    triggers: bool = False
    met_by: int = 0  # a body's collider: in place of the two above, whatever could stop that
    accepts: Callable[[Solid], bool] | None = None


class Collision(NamedTuple):
    """A collider that is set again, and touches what it did before, neither starts nor ends one."""

    first: Solid
    second: Solid
    has_started: bool
    is_trigger: bool
    impulse: float


class Shove(NamedTuple):
    """A contact that the backend left alone: to it a Character has infinite mass, and would stop a truck."""

    character: int
    collider: int
    body: int
    point: Vec3
    normal: Vec3  # towards the Character
    depth: float  # of their overlap, once the body has made its step
    bounce: float


class Stance(NamedTuple):
    """How a Character meets bodies in one step."""

    mass: float
    knockback: Vec3
    free: Vec3  # 1 for each axis that is not locked
    is_grounded: bool
    ground: int  # the body that it rides, which it never holds back; or 0
    pinned_by: list[int]  # the bodies that have driven it into scenery, and so are stopped by it

    def way(self, normal: Vec3) -> Vec3:
        """The part of a push that can move it."""
        return normal * self.free * (1, not (self.is_grounded and normal.y < 0.7), 1)

    def gives_way(self, body: int, mass: float, normal: Vec3, speed: float) -> bool:
        if body in self.pinned_by or self.way(normal).length < _LEAST_SHARE:
            return False
        is_hard = speed * mass > _LEAST_KNOCK * (mass + self.mass)
        return mass >= self.mass or is_hard or (speed > 0 and self.knockback.dot(normal) > 0)


class Step(NamedTuple):
    awake: list[int]  # the dynamic bodies that may have moved
    poses: Floats  # of those
    collisions: list[Collision]
    shoves: list[Shove]


class Bump(NamedTuple):
    """Something that a slide ran into."""

    entity: int
    point: Vec3
    normal: Vec3
    place: Vec3  # of the Character, then
    remaining: Vec3  # of the slide


class Bodies(Protocol):
    kinds: dict[int, Kind]

    def set(self, entity: int, kind: Kind, settings: Settings, pose: Pose) -> None:
        """Add a body at this pose, or change one and leave it where it is."""

    def remove(self, entity: int) -> None:
        """With its colliders."""

    def weigh(self) -> None:
        """Spread each body's mass evenly through its colliders. It must follow a change to either."""

    def teleport(self, entity: int, pose: Pose) -> None: ...

    def steer(self, entity: int, pose: Pose) -> None:
        """Have a kinematic body travel there during the next step, pushing what is in its way."""

    def nudge(self, entities: list[int], positions: Floats) -> None:
        """Move bodies by so little that nothing else need know."""

    def push(self, entity: int, values: Sequence[float]) -> None:
        """A force and a torque for the next step, then an impulse and an angular one: twelve numbers."""

    def kick(self, entity: int, impulse: Vec3, point: Vec3) -> None: ...

    def velocity(self, entity: int, point: Vec3 | None = None) -> Vec3: ...

    def spin(self, entity: int) -> Vec3: ...

    def set_speeds(self, entity: int, velocity: VectorLike | None, spin: VectorLike | None) -> None: ...

    def centre_of_mass(self, entity: int) -> Vec3: ...

    def motions(self, entities: list[int]) -> NDArray[Any]:
        """(count, 6): each one's velocity, then its centre of mass in its own space."""

    def is_sleeping(self, entity: int) -> bool: ...


class Colliders(Protocol):
    """Bodies slide over the seams between flush scenery, and meet only the tops of one-way colliders."""

    solids: dict[int, Solid]

    def set(self, entity: int, owner: int, collider: Collider) -> None:
        """Add one or change it. `place` must follow."""

    def place(self, entity: int, place: Floats) -> None:
        """A pose and a scale, in its body's space if it has one. A body's own takes only the scale."""

    def remove(self, entity: int) -> None: ...

    def of(self, body: int) -> list[int]: ...

    def touched_by(self, entity: int) -> list[int]:
        """As the last step found."""

    def pose(self, entity: int) -> tuple[float, ...]:
        """This and the next follow a teleport only after a step, a query or the making of a Probe."""

    def bounds(self, entity: int) -> tuple[Vec3, Vec3]:
        """The centre and the half sides of its box."""

    def position_at(self, entity: int, body_pose: Pose) -> Vec3:
        """Where it would be if its body had this pose."""

    def carried(self, entity: int, then: Pose, origin: Vec3, point: Vec3) -> Vec3:
        """How far a point on it, measured from `origin`, has gone since it had that pose."""


class Joints(Protocol):
    def add(self, entity: int, joint: Joint, scale: VectorLike) -> None:
        """Tie two bodies as they stand. An `other` that has no body is the world."""

    def remove(self, entity: int) -> None: ...

    def as_it_stands(self, entity: int, joint: Joint) -> Joint:
        """One that holds the same way when it is added to bodies that have moved since this one was."""


class Probe(Protocol):
    """A shape that is not in the world. A pose is that of its middle."""

    def cast(self, pose: Pose, way: Vec3, reach: float, among: Filter) -> Hit | None: ...

    def overlap(self, pose: Pose, among: Filter) -> list[Solid]: ...

    def near(self, pose: Pose, among: Filter) -> tuple[Vec3, list[Solid]]:
        """The centre of its box, and those whose own boxes meet that, with perhaps a few more."""


class Sweeper(Protocol):
    """A Character's shape among what is near it, with only those one-way tops that it is above."""

    solids: list[Solid]

    def slide(self, place: Vec3, by: Vec3, passing: Collection[int]) -> tuple[Vec3, list[Bump]]:
        """Where it ends. It goes through the entities in `passing`."""

    def cast(self, place: Vec3, way: Vec3, reach: float) -> Hit | None: ...

    def ray(self, start: Vec3, way: Vec3, reach: float) -> tuple[float, Vec3] | None:
        """The distance and the normal."""

    def beside(self, place: Vec3) -> list[int]:
        """The entities that it all but touches."""

    def push(self, place: Vec3, by: Vec3, mass: float) -> None:
        """Shove the dynamic bodies that are in the way of a slide."""


class Queries(Protocol):
    """Each sees every change that was made before it."""

    def ray(self, start: Vec3, way: Vec3, reach: float, among: Filter) -> Hit | None: ...

    def movers_near(self, entity: int) -> set[int]:
        """The dynamic bodies and the Characters whose boxes meet a collider's."""

    def probe(self, collider: Collider, scale: VectorLike) -> Probe: ...

    def sweeper(
        self, entity: int, origin: Vec3, body_pose: Pose, reach: float, max_slope: float, has_movers: bool
    ) -> Sweeper:
        """Good within `reach` of the pose. That, and its every place, is measured from `origin`."""


class Backend(Protocol):
    @property
    def bodies(self) -> Bodies: ...
    @property
    def colliders(self) -> Colliders: ...
    @property
    def joints(self) -> Joints: ...
    @property
    def queries(self) -> Queries: ...

    def set_gravity(self, gravity: Vec3) -> None: ...

    def step(self, stances: Mapping[int, Stance], landed: Collection[int]) -> Step:
        """One fixed step. A contact to which a Character's stance gives way is not solved, and is a Shove.

        A one-way collider holds up the colliders in `landed`, however deep in it they are.
        """
