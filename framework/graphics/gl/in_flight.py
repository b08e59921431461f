"""Tells which of the work that OpenGL was given is done, without ever waiting for it."""

from collections import deque
from typing import Any

from pyglet import gl


class FramesInFlight:
    """A driver lets a program run a few frames ahead of the GPU. Frames are numbered from 1."""

    def __init__(self) -> None:
        self.current = 1
        self._fences: deque[Any] = deque()  # one for each earlier frame that may not be done

    def end_frame(self) -> None:
        self._fences.append(gl.glFenceSync(gl.GL_SYNC_GPU_COMMANDS_COMPLETE, 0))
        self.current += 1
        self.last_done()

    def last_done(self) -> int:
        while self._fences and gl.glClientWaitSync(self._fences[0], 0, 0) != gl.GL_TIMEOUT_EXPIRED:
            gl.glDeleteSync(self._fences.popleft())
        return self.current - 1 - len(self._fences)

    def close(self) -> None:
        while self._fences:
            gl.glDeleteSync(self._fences.popleft())
