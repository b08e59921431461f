"""What turns joints towards a target, after the clips have posed them."""

from typing import Any

from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import EntityField, FloatField, Vec3Field
from vitrail.framework.reflection.data import EntityRef, field_data
from vitrail.framework.reflection.registry import register_type


class _Constraint(Columnar):
    target: Vec3Field = Vec3Field((0, 0, 0))
    entity: EntityField = EntityField(0)
    weight: FloatField = FloatField(1.0, 0, 1)
    _needs_transform = True

    def _save_(self) -> dict[str, Any]:
        entity = {"entity": EntityRef(self.entity)} if self.entity else {}
        return field_data(self) | entity


@register_type(name="Reach", role="component")
class Reach(_Constraint):
    """On a hand or a foot: bends the two joints above it so that it gets to `target`, or as near as it can.

    `target` is in the world, or in the space of `entity` if that is given. The elbow or knee bends towards
    `pole`, which is a direction in the world; with none it bends the way that it already does.
    """

    pole: Vec3Field = Vec3Field((0, 0, 0))


@register_type(name="LookAt", role="component")
class LookAt(_Constraint):
    """Turns its entity, by at most `max_angle` degrees, so that its own `axis` points at `target`.

    `target` is in the world, or in the space of `entity` if that is given.
    """

    axis: Vec3Field = Vec3Field((0, 0, -1))
    max_angle: FloatField = FloatField(180.0, 0, 180)
