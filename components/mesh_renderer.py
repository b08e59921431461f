"""What makes an entity visible."""

from typing import TYPE_CHECKING

from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import BoolField, ColorField, IntField, ObjectField
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.math.color import ColorLike


class MeshRenderer(Columnar):
    """Draws a mesh at the entity's Transform, with its Material or else `Material.phong()`.

    `color` tints this entity alone, and never splits a batch.
    """

    mesh = ObjectField(Mesh)
    color = ColorField("white")
    layer = IntField(0, 0, 31)
    visible = BoolField(True)
    cast_shadows = BoolField(True)
    receive_shadows = BoolField(True)

    if TYPE_CHECKING:

        def __init__(
            self,
            mesh: Mesh,
            color: ColorLike = "white",
            layer: int = 0,
            visible: bool = True,
            cast_shadows: bool = True,
            receive_shadows: bool = True,
        ) -> None: ...
