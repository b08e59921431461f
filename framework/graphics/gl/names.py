"""OpenGL objects that are deleted when Python drops them."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeAlias

from pyglet import gl

Trash: TypeAlias = list[tuple[str, int]]


class GLName:
    """Owns one object. Its context may not be current when it is dropped, so it goes to the trash."""

    __slots__ = ("__weakref__", "_kind", "_trash", "id")

    def __init__(self, kind: str, trash: Trash) -> None:
        self._kind, self._trash = kind, trash
        if kind == "Program":
            self.id: int = gl.glCreateProgram()
        else:
            made = gl.GLuint()
            getattr(gl, f"glGen{kind}")(1, made)
            self.id = made.value

    def __del__(self) -> None:
        self._trash.append((self._kind, self.id))


def empty_trash(trash: Trash) -> None:
    while trash:
        kind, name = trash.pop()
        if kind == "Program":
            gl.glDeleteProgram(name)
        else:
            getattr(gl, f"glDelete{kind}")(1, gl.GLuint(name))


def get_int(query: Callable[..., Any], *arguments: int) -> int:
    result = ctypes.c_int()
    query(*arguments, result)
    return result.value


def has_extension(name: str) -> bool:
    """Of the current context."""
    return bool(gl.current_context.get_info().have_extension(name))
