"""Where sounds are heard from."""


class Listener:
    """A tag for the entity that hears. Without one, it is the first camera that draws on the screen."""

    __slots__ = ()
