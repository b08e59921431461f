"""What finds its own way."""

from typing import TYPE_CHECKING, Any

import numpy as np

from vitrail.framework.ecs.columnar import Columnar, with_values
from vitrail.framework.ecs.fields import BoolField, FloatField, IntField, ObjectField, Vec3Field
from vitrail.framework.math.vec3 import Vec3, VectorLike
from vitrail.framework.reflection.data import field_data
from vitrail.framework.reflection.registry import register_type

NOWHERE = Vec3(0, -(2.0**100), 0)  # how a column holds None
_JUMP = "left_at", "jump_from", "jump_to", "jumped"


class _TargetField(Vec3Field):
    def parse(self, value: Any) -> Vec3:
        return NOWHERE if value is None else super().parse(value)

    def _as_array(self, values: Any) -> Any:
        return super()._as_array(NOWHERE if values is None else values)

    if TYPE_CHECKING:

        def __set__(self, handle: Any, value: VectorLike | None) -> None: ...

    else:

        def __set__(self, handle, value):
            if handle.arrived and not np.allclose(self.parse(value), self.stored(handle)):
                handle.arrived = False
            super().__set__(handle, value)

        def __get__(self, handle, owner):
            value = super().__get__(handle, owner)
            return None if handle is not None and value == NOWHERE else value

    def stored(self, handle: Any) -> Any:
        value = super().stored(handle)
        return NOWHERE if value is None else value


@register_type(name="Agent", role="component")
class Agent(Columnar):
    """Walks to its `target` on the world's NavMesh, and keeps `radius` clear of others. With None it stands.

    It stops within `stop_distance`, and turns to face its way at `turn_speed` degrees a second. Its Transform
    is `base_offset` above the ground. `velocity`, `arrived` and `jumping` are for reading.
    """

    speed: FloatField = FloatField(3.0, 0, 1e4)
    target: _TargetField = _TargetField(NOWHERE)
    radius: FloatField = FloatField(0.3, 0, 1e3)
    stop_distance: FloatField = FloatField(0.05, 0, 1e6)
    turn_speed: FloatField = FloatField(720.0, 0, 1e9)
    base_offset: FloatField = FloatField(0.0, -1e3, 1e3)
    velocity: Vec3Field = Vec3Field((0, 0, 0))
    arrived: BoolField = BoolField(False)
    jumping: BoolField = BoolField(False)
    _drift = Vec3Field((0, 0, 0)).flagged(saved=True)  # its velocity, averaged
    _impatience = FloatField(0.0).flagged(saved=True)  # seconds for which others have kept it from getting on
    _is_urged = BoolField(False).flagged(saved=True)  # it has arrived, but walks on to make room for another
    _rest = FloatField(0.0).flagged(saved=True)  # seconds until it may look for a detour again
    # Where it was left, on which triangle of which mesh. It is looked for again only if those have changed.
    _left_at = Vec3Field(NOWHERE).flagged(saved=True)
    _triangle = IntField(-1)
    _mesh = IntField(0)
    _jump_from = Vec3Field(NOWHERE).flagged(saved=True)
    _jump_to = Vec3Field(NOWHERE).flagged(saved=True)
    _jumped = FloatField(0.0).flagged(saved=True)  # the share of the way
    # For one with a target of its own: the rest of its way, with the next stop apart from those after it.
    _planned_for = Vec3Field(NOWHERE)
    _next = Vec3Field(NOWHERE)
    _landing = Vec3Field(NOWHERE)  # if it jumps from the next stop
    _beyond = FloatField(0.0)  # how far it is from the next stop to the last
    _misses = BoolField(False)  # the last stop is far from the target
    _later: ObjectField[tuple[Any, ...]] = ObjectField(tuple, ())
    _waited = FloatField(0.0)  # seconds for which it has needed a new way, or been held up
    _wary = FloatField(0.0)  # seconds for which it will cut no corner, after being held up
    _detour = IntField(0)  # how many of its stops lead round others that stand in its way
    _left_flow = BoolField(False)  # after a detour it keeps a path of its own, until its target moves
    _needs_transform = True

    def _save_(self) -> dict[str, Any]:
        """Its way is planned anew when it is loaded."""
        return {key: each for key, each in field_data(self).items() if self.jumping or key not in _JUMP}

    @classmethod
    def _load_(cls, arrived: bool = False, **options: Any) -> Any:
        return with_values(cls(), options | {"arrived": arrived})
