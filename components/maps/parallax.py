"""What seems far away, or near, in a flat game."""

from typing import Any, Self

from vitrail.framework.ecs.columnar import Columnar, hidden_fields, with_values
from vitrail.framework.ecs.fields import FloatField, Vec3Field
from vitrail.framework.reflection.data import field_data
from vitrail.framework.reflection.registry import register_type


@register_type(name="Parallax", role="component")
class Parallax(Columnar):
    """Its entity crosses the screen `x` and `y` times as fast as the rest. At 0 it stays with the camera.

    It is in its own place while the camera is at `origin`, which is in its parent's space.
    """

    x: FloatField = FloatField(0.5, -1e9, 1e9)
    y: FloatField = FloatField(0.5, -1e9, 1e9)
    origin: Vec3Field = Vec3Field((0, 0, 0))
    _shift = Vec3Field((0, 0, 0))  # that its position has had added
    _needs_transform = True

    def _save_(self) -> dict[str, Any]:
        return field_data(self, "_shift")

    @classmethod
    def _load_(cls, **options: Any) -> Self:
        return with_values(cls(), options, "_shift")


SHIFT = hidden_fields(Parallax).shift
