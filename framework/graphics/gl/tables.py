"""Instance tables on the GPU, as a buffer texture for each column. Only what was written is uploaded."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

from vitrail.framework.errors import OpenGLError
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.gl.composing import Composer
from vitrail.framework.graphics.gl.in_flight import FramesInFlight
from vitrail.framework.graphics.gl.names import GLName, Trash, get_int
from vitrail.framework.graphics.gl.textures import TABLE_UNITS, UPLOAD_UNIT
from vitrail.framework.graphics.instances import InstanceTable, Matrices, Page, Uncomposed

_TEXELS = {"matrices": 3, "colors": 1, "properties": 4, "inputs": 1}  # for each row, in the order of a Page
_TEXEL_BYTES = 16
_BYTES_PER_CALL = 1 << 13  # that can be uploaded in the time that one more call takes
_MAX_COPIES = 4  # of a column: one to write, and one for each frame by which drivers may lag


class _Column:
    def __init__(self, trash: Trash, texels: int, rows: int) -> None:
        most = get_int(gl.glGetIntegerv, gl.GL_MAX_TEXTURE_BUFFER_SIZE) // texels
        if rows > most:
            raise OpenGLError(f"This driver has room for {most:,} instances, and the scene needs {rows:,}.")
        self.capacity, self.row_bytes = min(rows + rows // 4 + 16, most), texels * _TEXEL_BYTES
        self.buffer, self.texture = GLName("Buffers", trash), GLName("Textures", trash)
        self.held: dict[int, Any] = {}  # what is in it, by first row
        self.last_read = 0  # the frame
        self.orphan()
        gl.glActiveTexture(UPLOAD_UNIT)
        gl.glBindTexture(gl.GL_TEXTURE_BUFFER, self.texture.id)
        gl.glTexBuffer(gl.GL_TEXTURE_BUFFER, gl.GL_RGBA32F, self.buffer.id)

    def orphan(self) -> None:
        """Take new storage, which is empty. Draws that are under way go on reading the old."""
        gl.glBindBuffer(gl.GL_TEXTURE_BUFFER, self.buffer.id)
        gl.glBufferData(gl.GL_TEXTURE_BUFFER, self.capacity * self.row_bytes, None, gl.GL_DYNAMIC_DRAW)
        self.held, self.last_read = {}, 0

    def write(self, start: int, values: NDArray[Any]) -> None:
        packed = np.ascontiguousarray(values)
        gl.glBindBuffer(gl.GL_TEXTURE_BUFFER, self.buffer.id)
        gl.glBufferSubData(gl.GL_TEXTURE_BUFFER, start * self.row_bytes, packed.nbytes, packed.ctypes.data)

    def write_rows(self, rows: NDArray[Any], values: NDArray[Any]) -> None:
        packed, size = np.ascontiguousarray(values), self.row_bytes
        address = packed.ctypes.data
        gl.glBindBuffer(gl.GL_TEXTURE_BUFFER, self.buffer.id)
        for number, row in enumerate(rows.tolist()):
            gl.glBufferSubData(gl.GL_TEXTURE_BUFFER, row * size, size, address + number * size)


class _GpuTable:
    def __init__(self) -> None:
        self.columns: dict[str, list[_Column]] = {}  # the copies of each, with the newest last
        self.held: InstanceTable | None = None


class InstanceBuffers:
    """The tables of one series take turns in the same buffers.

    OpenGL keeps uploads and draws in order, which it may do by stopping until the GPU has caught up. So a
    buffer that a frame in flight reads is never written: a column that changes has copies that take turns.
    """

    def __init__(self, trash: Trash, frames: FramesInFlight) -> None:
        self._frames = frames
        self._trash, self._tables = trash, FrameCache()
        self._spare: list[_GpuTable] = []
        self._composer: Composer | None = None

    def bind(self, table: InstanceTable) -> None:
        """It may change the program in use."""
        found = self._tables.get(
            table.series or table, lambda: self._spare.pop() if self._spare else _GpuTable()
        )
        if found.held is not table:
            self._upload(table, found)
            found.held = table
        for name, (*_, column) in found.columns.items():
            column.last_read = self._frames.current
            gl.glActiveTexture(gl.GL_TEXTURE0 + TABLE_UNITS[f"u_instance_{name}"])
            gl.glBindTexture(gl.GL_TEXTURE_BUFFER, column.texture.id)

    def end_frame(self) -> None:
        self._spare = [each for each in self._tables.end_frame() if each.held and each.held.series is None]

    def _upload(self, table: InstanceTable, found: _GpuTable) -> None:
        for number, (name, texels) in enumerate(_TEXELS.items(), 1):
            if pages := [page for page in table.pages if page[number] is not None]:
                copies, last = found.columns.setdefault(name, []), pages[-1]
                if copies and all(copies[-1].held.get(page.start) is page[number] for page in pages):
                    continue
                rows = last.start + len(last.colors if name == "matrices" else getattr(last, name))
                self._update(self._idle_copy(copies, texels, rows), pages, number)
            else:
                found.columns.pop(name, None)

    def _idle_copy(self, copies: list[_Column], texels: int, rows: int) -> _Column:
        """The newest that no draw reads, which lacks the least. It becomes the last of `copies`."""
        copies[:], done = [each for each in copies if each.capacity >= rows], self._frames.last_done()
        column = next((each for each in reversed(copies) if each.last_read <= done), None)
        if column is not None:
            copies.remove(column)
        elif len(copies) < _MAX_COPIES:
            column = _Column(self._trash, texels, rows)
        else:
            (column := copies.pop(0)).orphan()
        copies.append(column)
        return column

    def _update(self, column: _Column, pages: list[Page], number: int) -> None:
        held, column.held = column.held, {page.start: page[number] for page in pages}
        uncomposed = []
        for page in pages:
            values, before = column.held[page.start], held.get(page.start)
            if values is before:
                continue
            if isinstance(values, Matrices):
                edits = None if before is None else values.edits_since(before)
                most = len(page.colors) * column.row_bytes // _BYTES_PER_CALL
                if edits is not None and sum([len(edit.rows) for edit in edits]) <= most:
                    for rows, edited in edits:
                        column.write_rows(rows + page.start, edited)
                    continue
                if isinstance(values.base, Uncomposed) and not values.edits:
                    uncomposed.append((values.base.parts, page.start))
                    continue
                values = values.array
            column.write(page.start, values)
        # Last, since an upload to a buffer that the GPU is busy with must wait, or go by way of a copy.
        for parts, start in uncomposed:
            self._composer = self._composer or Composer(self._trash)
            self._composer.compose(parts, column.buffer, start)
