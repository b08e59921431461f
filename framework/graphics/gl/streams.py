"""Instance arrays on the GPU. Of one that is nearly the last frame's, only changed rows are uploaded."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.commands import Instances
from vitrail.framework.graphics.gl.names import Name, Trash

_WORTH_COMPARING = 1 << 15  # bytes
_BYTES_PER_PATCH = 1 << 12  # that can be uploaded in the time of one copy call


class _Stream(NamedTuple):
    array: NDArray[Any]  # which keeps its id taken
    name: Name
    likeness: object


def fill(name: Name, array: NDArray[Any], usage: int, kind: int = gl.GL_ARRAY_BUFFER) -> Name:
    """Bind a buffer and give it new storage, so that draws that still read the old need not be waited for."""
    packed = np.ascontiguousarray(array)
    gl.glBindBuffer(kind, name.id)
    gl.glBufferData(kind, packed.nbytes, packed.ctypes.data, usage)
    return name


class Streams:
    """Patching takes glCopyBufferSubData. Without `can_copy`, an array that changed is uploaded whole."""

    def __init__(self, trash: Trash, can_copy: bool) -> None:
        self._trash, self._can_copy = trash, can_copy
        self._streams = FrameCache()
        self._held: dict[tuple[int, ...], tuple[Name | None, ...]] = {}  # in this frame, by the arrays' ids
        self._spare: list[Name] = []
        self._staging = Name("Buffers", trash)

    def holding(self, run: Instances) -> tuple[Name | None, ...]:
        """The buffers of its poses, matrices, colours and properties."""
        key = id(run.poses), id(run.matrices), id(run.colors), id(run.properties)
        buffers = self._held.get(key)
        if buffers is None:
            arrays = run.poses, run.matrices, run.colors, run.properties
            buffers = self._held[key] = tuple(map(self._buffer, arrays))
        return buffers

    def _buffer(self, array: NDArray[Any] | None) -> Name | None:
        """The arrays are read-only, so the same object is the same data."""
        return None if array is None else self._streams.get(id(array), lambda: self._upload(array)).name

    def end_frame(self) -> None:
        self._held.clear()
        self._spare = [stream.name for stream in self._streams.end_frame()]

    def _upload(self, array: NDArray[Any]) -> _Stream:
        likeness = None
        if self._can_copy and array.nbytes >= _WORTH_COMPARING and array.flags.c_contiguous:
            likeness = array.shape, array[len(array) // 3].tobytes(), array[-len(array) // 3].tobytes()
            former = self._streams.take_unused(lambda each: each.likeness == likeness)
            if former is not None and self._patch(former, array):
                return _Stream(array, former.name, likeness)
        name = self._spare.pop() if self._spare else Name("Buffers", self._trash)
        return _Stream(array, fill(name, array, gl.GL_STREAM_DRAW), likeness)

    def _patch(self, former: _Stream, array: NDArray[Any]) -> bool:
        """Copies on the GPU queue behind the last frame's draws, for which glBufferSubData might wait."""
        size, most = array[0].nbytes, array.nbytes // _BYTES_PER_PATCH
        differs = array.reshape(-1).view(np.uint64) != former.array.reshape(-1).view(np.uint64)
        rows = np.unique(np.flatnonzero(differs)[: (most + 1) * size // 8] // (size // 8))
        if len(rows) > most:
            self._spare.append(former.name)
            return False
        fill(self._staging, array[rows], gl.GL_STREAM_COPY, gl.GL_COPY_READ_BUFFER)
        gl.glBindBuffer(gl.GL_COPY_WRITE_BUFFER, former.name.id)
        for number, row in enumerate(rows.tolist()):
            gl.glCopyBufferSubData(
                gl.GL_COPY_READ_BUFFER, gl.GL_COPY_WRITE_BUFFER, number * size, row * size, size
            )
        return True
