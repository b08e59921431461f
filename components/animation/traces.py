"""What animation leaves on an entity so that it can undo its work, even after the cause is gone."""

from typing import Any

from vitrail.components.material import Material
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import FloatField, ObjectField, QuatField
from vitrail.framework.math.quat import Quat
from vitrail.framework.reflection.registry import Transient, register_type


@register_type(name="RootDriven", role="component")
class RootDriven(Columnar):
    """A Character whose level velocity was set by root motion."""


@register_type(name="Constrained", role="component")
class Constrained(Columnar):
    """A joint's rotation before a constraint, and after it. Without this, half a weight would creep on."""

    before: QuatField = QuatField(Quat())
    after: QuatField = QuatField(Quat())


@register_type(name="Flashing", role="component")
class Flashing(Columnar):
    """`flash` adds it. In the end, an entity that is still `glowing` gets its `usual` material back."""

    usual: ObjectField[Any] = ObjectField(Material)
    glowing: ObjectField[Any] = ObjectField(Material)
    seconds: FloatField = FloatField(0.0)


class Puppet(Transient):
    """Its entity follows one on a server, which says what marks its Animator passes, and when it goes."""

    __slots__ = ()


class PuppetTime(Transient):
    """A resource, with the seconds by which those Animators move on in this frame."""

    dt = 0.0
