"""Uniform blocks, which every program that declares one reads from the same buffer."""

import numpy as np
from pyglet import gl

from vitrail.framework.graphics.gl.buffers import fill
from vitrail.framework.graphics.gl.names import GLName, Trash


class UniformBuffers:
    """Belongs to a context, as do the programs that know its binding points."""

    def __init__(self, trash: Trash) -> None:
        self._trash = trash
        self._buffers: list[GLName] = []
        self._contents: list[bytes] = []
        self._points: dict[str, int] = {}

    def binding_point(self, block: str) -> int:
        if block not in self._points:
            self._points[block] = len(self._buffers)
            self._buffers.append(GLName("Buffers", self._trash))
            self._contents.append(b"")
        return self._points[block]

    def set(self, point: int, data: bytes) -> None:
        """`data` is laid out by the rules of std140."""
        if data != self._contents[point]:
            self._contents[point] = data
            name = self._buffers[point]
            fill(name, np.frombuffer(data, np.uint8), gl.GL_STREAM_DRAW, gl.GL_UNIFORM_BUFFER)
            gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, point, name.id)
