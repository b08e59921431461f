"""Where sounds are heard from."""

from vitrail.framework.reflection.registry import register_type


@register_type(name="Listener", role="component")
class Listener:
    """A tag for the entity that hears. Without one, it is the first camera that draws on the screen."""

    __slots__ = ()
