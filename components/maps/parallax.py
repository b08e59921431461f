"""What seems far away, or near, in a flat game."""

from vitrail.framework.ecs.columnar import Columnar, hidden_fields
from vitrail.framework.ecs.fields import FloatField, Vec3Field
from vitrail.framework.reflection.registry import register_type


@register_type(name="Parallax", role="component")
class Parallax(Columnar):
    """Its entity crosses the screen `x` and `y` times as fast as the rest. At 0 it stays with the camera.

    It is in its own place while the camera is at `origin`, which is in its parent's space.
    """

    x: FloatField = FloatField(0.5, -1e9, 1e9)
    y: FloatField = FloatField(0.5, -1e9, 1e9)
    origin: Vec3Field = Vec3Field((0, 0, 0))
    _shift = Vec3Field((0, 0, 0)).flagged(saved=True)  # that its position has had added
    _needs_transform = True


SHIFT = hidden_fields(Parallax).shift
