"""Where an entity is, which way it faces and how large it is."""

import functools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.framework import checks
from vitrail.framework.ecs.block import Home
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.columns import Columns
from vitrail.framework.ecs.fields import PositionField, QuatField, Vec3Field
from vitrail.framework.ecs.hierarchy import rebased
from vitrail.framework.errors import ArgumentError
from vitrail.framework.math import quat
from vitrail.framework.math.matrices import Floats, Matrix, compose, compose_many, frozen, rigid
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3, VectorLike, vector
from vitrail.framework.reflection.registry import register_type

Space: TypeAlias = Literal["local", "world"]


class _ScaleField(Vec3Field):
    """One number stands for all three axes."""

    if TYPE_CHECKING:

        def __set__(self, handle: Any, value: float | VectorLike) -> None: ...

    def parse(self, value: Any) -> Vec3:
        return super().parse(checks.one_or_each(self.label, value, 3))

    def _as_array(self, values: Any) -> NDArray[Any]:
        given = super()._as_array(values)
        if given.ndim == 1 and len(given) != 3:
            checks.refuse(self.label, "one scale for all, or of shape (count, 1) or (count, 3)", given)
        return np.repeat(given, 3, axis=1) if given.shape[1:] == (1,) else given


class _Coordinate:
    """One part of the position, which can be set alone."""

    def __init__(self, axis: int) -> None:
        self._axis = axis

    def __get__(self, transform: "Transform", owner: type) -> float:
        return self if transform is None else transform.position[self._axis]

    def __set__(self, transform: "Transform", value: float) -> None:
        position = list(transform.position)
        position[self._axis] = checks.number("Transform.position", value)
        _set_position(transform, tuple.__new__(Vec3, position))


class _WorldPosition:
    """Where it is in the world. Like `x`, it is no property, since a settable one would be saved."""

    def __get__(self, transform: "Transform", owner: type) -> Vec3:
        return self if transform is None else Vec3(*transform.world_matrix[:3, 3])

    def __set__(self, transform: "Transform", value: VectorLike) -> None:
        point = vector("Transform.world_position", value)
        transform.position = _to_parent(_parent_matrix(transform), "world_position")[:3] @ (*point, 1)


class _WorldRotation:
    """Which way it faces in the world. Under a mirror or an uneven scale, Z is exact and Y comes next."""

    def __get__(self, transform: "Transform", owner: type) -> Quat:
        return self if transform is None else _turned_by(_parent_matrix(transform), transform.rotation)

    def __set__(self, transform: "Transform", value: Quat) -> None:
        turn = checks.instance("Transform.world_rotation", value, Quat)
        transform.rotation = _turned_by(_to_parent(_parent_matrix(transform), "world_rotation"), turn)


@functools.lru_cache(maxsize=64)
def _turning_matrix(turn: Quat, local: bool) -> Floats:
    return np.array(quat.product(np.eye(4), turn) if local else quat.product(turn, np.eye(4)), np.float32)


class TransformColumns(Columns["Transform"]):
    """The transforms of a block: `position` and `scale` are (rows, 3), `rotation` is (rows, 4)."""

    __slots__ = ()

    @property
    def forward(self) -> Floats:
        """Each row's −Z, in the space that its position is in."""
        rotation = self._live().columns[Transform.rotation][: len(self)]
        ones = np.ones((len(self), 3), np.float32)
        return frozen(-compose_many(ones, rotation, ones)[:, :, 2])

    @checks.keywords
    def rotate(self, axis: ArrayLike, degrees: ArrayLike, space: Space = "local") -> Self:
        """Turn every row. The axis and the angle may each be one for all or one for each row."""
        local = checks.option("space", space, Space) == "local"
        rotation = self._unguarded(self._field("rotation"))  # a turn leaves a rotation valid
        if not local and self._live().linked:
            axis = self._in_parent_spaces(axis)
        if np.ndim(axis) == 1 and np.ndim(degrees) == 0:
            # A product with one fixed quaternion is linear, so a single matrix turns the whole block.
            turn = Quat.axis_angle(axis, degrees)  # type: ignore[arg-type]
            rotation.T[...] = _turning_matrix(turn, local) @ rotation.T
            return self
        turns = quat.turns(axis, degrees)
        if len(turns) not in (1, len(self)):
            raise ArgumentError(f"rotate() got {len(turns)} axes or angles for a block of {len(self)} rows.")
        rotation.T[...] = quat.product(rotation.T, turns.T) if local else quat.product(turns.T, rotation.T)
        return self

    def _in_parent_spaces(self, axis: ArrayLike) -> Floats:
        """A world axis as each row's parent sees it, worked out once for each distinct parent."""
        block = self._live()
        _, first, which = np.unique(block.parents[: len(self)], return_index=True, return_inverse=True)
        children = self.entities[first].tolist()
        frames = np.array([rigid(matrix_above(block.home, child))[:3, :3] for child in children])
        axes: Floats = (np.atleast_2d(checks.array("axis", axis))[:, None] @ frames[which])[:, 0]
        return axes


@register_type(name="Transform", role="component")
class Transform(Columnar):
    """A position, rotation and scale, relative to the entity's parent if it has one."""

    position: PositionField = PositionField((0, 0, 0))
    rotation: QuatField = QuatField(Quat())
    scale: _ScaleField = _ScaleField((1, 1, 1))

    x = _Coordinate(0)
    y = _Coordinate(1)
    z = _Coordinate(2)
    world_position = _WorldPosition()
    world_rotation = _WorldRotation()

    @classmethod
    def columns_type(cls) -> type[TransformColumns]:
        return TransformColumns

    @checks.keywords
    def rotate(self, axis: VectorLike, degrees: float, space: Space = "local") -> Self:
        """Turn about one of the entity's own axes, or about one of the world's."""
        if space == "local":
            _turn(self, quat.turn(axis, degrees))
        else:
            checks.option("space", space, Space)
            seen_from_parent = vector("axis", axis) @ rigid(_parent_matrix(self))[:3, :3]
            self.rotation = Quat.axis_angle(seen_from_parent, degrees) * self.rotation
        return self

    @checks.keywords
    def look_at(self, point: VectorLike, up: VectorLike = (0, 1, 0)) -> Self:
        """Point forward (−Z) at a point in the world. Looking at its own position changes nothing."""
        to_parent = np.linalg.pinv(_parent_matrix(self))
        forward = to_parent[:3] @ (*vector("point", point), 1) - self.position
        if np.abs(forward).max() > 1e-9:
            self.rotation = Quat.looking(forward, to_parent[:3, :3] @ vector("up", up))
        return self

    @property
    def world_matrix(self) -> Matrix:
        """From this entity's space to the world's, current whenever it is read."""
        return frozen(_parent_matrix(self) @ local_matrix(self))

    @property
    def forward(self) -> Vec3:
        """The unit vector along −Z, in the world."""
        return -self._world_axis(2)

    @property
    def right(self) -> Vec3:
        return self._world_axis(0)

    @property
    def up(self) -> Vec3:
        return self._world_axis(1)

    def _world_axis(self, column: int) -> Vec3:
        return Vec3(*self.world_matrix[:3, column]).normalized()


_IDENTITY = frozen(np.eye(4))
# These skip the check of the attribute's name.
_set_position, _turn = Transform.position.__set__, Transform.rotation.multiply


def local_matrix(transform: Transform) -> Matrix:
    return compose(transform.position, transform.rotation, transform.scale)


def matrix_above(home: Home, entity: int) -> Matrix:
    """The world matrix of an entity's parent. An ancestor with no Transform changes nothing."""
    return _matrix_of(home.ancestors(entity))


def _matrix_of(ancestors: Iterable[dict[type, Any]]) -> Matrix:
    matrix = _IDENTITY
    for components in ancestors:
        if Transform in components:
            matrix = local_matrix(components[Transform]) @ matrix
    return matrix


def _parent_matrix(transform: Transform) -> Matrix:
    owner = transform.storage_place.locate()
    return _IDENTITY if owner is None else _matrix_of(owner[0].ancestors(owner[1]))


def _to_parent(matrix: Matrix, what: str) -> Matrix:
    if np.linalg.cond(matrix[:3, :3]) > 1e12:
        raise ArgumentError(
            f"{what} cannot place an entity under a parent with a scale of 0, which flattens all that is "
            "below it. Scale the parent up first, or set the entity's own position and rotation."
        )
    return np.linalg.inv(matrix)


def _turned_by(matrix: Matrix, turn: Quat) -> Quat:
    if np.array_equal(matrix[:3, :3], _IDENTITY[:3, :3]):
        return turn
    return quat.from_axes(*rigid(matrix @ compose((0, 0, 0), turn, (1, 1, 1)))[:3, :3].T)


@rebased.register
def _rebased(transform: Transform, ancestors: Iterable[dict[type, Any]]) -> Callable[[], None]:
    change = _to_parent(_matrix_of(ancestors), "keep_world=True") @ _parent_matrix(transform)
    local, turn = change @ local_matrix(transform), _turned_by(change, transform.rotation)
    # What is left once the turn is taken out is the scale, and perhaps a shear, which no Transform can hold.
    scale = np.diag(compose((0, 0, 0), turn.inverse(), (1, 1, 1)) @ local)[:3]
    kept = Transform(local[:3, 3], turn, scale)

    def apply() -> None:
        transform.position, transform.rotation, transform.scale = kept.position, kept.rotation, kept.scale

    return apply
