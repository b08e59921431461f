"""The errors and warnings that Vitrail raises. Each names the thing, the cause and the remedy."""

import difflib
import warnings
from collections.abc import Iterable


def well_formed(text: str) -> str:
    """With a ? for each half of a surrogate pair, which is how Python holds a byte that was not UTF-8.

    No library takes those. What enters from a desktop or a file is cleaned once, where it enters. A path
    must stay as it is, and so may a game's own string, so they are cleaned where a library is given them.
    """
    return text if text.isascii() else text.encode(errors="replace").decode()


class VitrailError(Exception):
    """The base of every error that Vitrail raises."""

    def __str__(self) -> str:
        return well_formed(super().__str__())  # since it may name a file


class ArgumentError(VitrailError, ValueError, TypeError):
    """A value, option or keyword that cannot be used."""


class UnknownAttributeError(VitrailError, AttributeError):
    """An attribute that does not exist or cannot be set."""


class MissingError(VitrailError, KeyError):
    """An entity, component or resource that is not there."""

    __str__ = Exception.__str__  # KeyError would print the message in quotes


class AssetError(VitrailError):
    """A file that is missing or cannot be understood."""


class OpenGLError(VitrailError):
    """OpenGL, or a display for a window, is not available."""


class ShaderError(VitrailError):
    """A shader that does not compile."""


class ReplayError(VitrailError):
    """A replay that does not do what was recorded. `frame` is the first that differs, in these `fields`."""

    def __init__(self, message: str, frame: int = 0, fields: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.frame, self.fields = frame, tuple(fields)


class VitrailWarning(UserWarning):
    """Vitrail carried on, but not quite as asked."""

    def __str__(self) -> str:
        return well_formed(super().__str__())


class WarnOnce:
    """Gives each distinct warning once, however many frames run into its cause."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def __call__(self, message: str) -> None:
        if message not in self._given:
            self._given.add(message)
            warnings.warn(message, VitrailWarning, stacklevel=2)


def suggest(wrong: object, valid: Iterable[object]) -> str:
    """The end of a message about a wrong name: the nearest valid one, then all of them."""
    names = [str(name) for name in valid]
    nearest = difflib.get_close_matches(str(wrong), names, n=1)
    hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{hint}Valid: {', '.join(names) or '(none)'}."


class NetworkError(VitrailError):
    """A game cannot be hosted or joined."""
