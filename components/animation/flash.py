"""A mesh that glows for a moment."""

from typing import Any

from vitrail.components.material import Material
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import FloatField, ObjectField
from vitrail.framework.reflection.registry import register_type


@register_type(name="Flashing", role="component")
class Flashing(Columnar):
    """`flash` adds it. In the end, an entity that is still `glowing` gets its `usual` material back."""

    usual: ObjectField[Any] = ObjectField(Material)
    glowing: ObjectField[Any] = ObjectField(Material)
    seconds: FloatField = FloatField(0.0)
