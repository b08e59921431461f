"""What despawns its entity after a while."""

from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import FloatField
from vitrail.framework.reflection.registry import register_type


@register_type(name="Lifetime", role="component")
class Lifetime(Columnar):
    """Despawns its entity, with its descendants, after `seconds` of game time. Unlike a timer, it is saved.

    `seconds` counts down in each fixed step, and may be read or set at any moment.
    """

    seconds: FloatField = FloatField(1.0, 0)
