"""What makes an entity visible."""

from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import BoolField, ColorField, IntField, ObjectField
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.reflection.registry import register_type


@register_type(name="MeshRenderer", role="component")
class MeshRenderer(Columnar):
    """Draws a mesh at the entity's Transform, with its Material or else `Material.phong()`.

    `color` tints this entity alone, and never splits a batch.
    """

    mesh: ObjectField[Mesh] = ObjectField(Mesh)
    color: ColorField = ColorField("white")
    layer: IntField = IntField(0, 0, 31)
    visible: BoolField = BoolField(True)
    cast_shadows: BoolField = BoolField(True)
    receive_shadows: BoolField = BoolField(True)
    _needs_transform = True
