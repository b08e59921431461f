"""Hides an entity together with all that is below it."""

from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import BoolField
from vitrail.framework.reflection.registry import register_type


@register_type(name="Visibility", role="component")
class Visibility(Columnar):
    """While `visible` is False, nothing at or below the entity is drawn, shines, casts or is picked.

    What is below keeps its own flags, so it comes back as it was.
    """

    visible: BoolField = BoolField(True)
