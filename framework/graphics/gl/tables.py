"""Instance tables on the GPU, as a buffer texture for each column. Only what was written is uploaded."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

from vitrail.framework.errors import OpenGLError
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.gl.composing import Composer
from vitrail.framework.graphics.gl.names import Name, Trash, get_int
from vitrail.framework.graphics.gl.textures import TABLE_UNITS, UPLOAD_UNIT
from vitrail.framework.graphics.instances import InstanceTable, Matrices, Page, Uncomposed

_TEXELS = {"matrices": 3, "colors": 1, "properties": 4, "inputs": 1}  # for each row, in the order of a Page
_TEXEL_BYTES = 16
_BYTES_PER_CALL = 1 << 13  # that can be uploaded in the time that one more call takes


class _Column:
    def __init__(self, trash: Trash, texels: int, rows: int) -> None:
        most = get_int(gl.glGetIntegerv, gl.GL_MAX_TEXTURE_BUFFER_SIZE) // texels
        if rows > most:
            raise OpenGLError(f"This driver has room for {most:,} instances, and the scene needs {rows:,}.")
        self.capacity, self.row_bytes = min(rows + rows // 4 + 16, most), texels * _TEXEL_BYTES
        self.buffer, self.texture = Name("Buffers", trash), Name("Textures", trash)
        self.held: dict[int, Any] = {}  # what is in it, by first row
        gl.glBindBuffer(gl.GL_TEXTURE_BUFFER, self.buffer.id)
        gl.glBufferData(gl.GL_TEXTURE_BUFFER, self.capacity * self.row_bytes, None, gl.GL_DYNAMIC_DRAW)
        gl.glActiveTexture(UPLOAD_UNIT)
        gl.glBindTexture(gl.GL_TEXTURE_BUFFER, self.texture.id)
        gl.glTexBuffer(gl.GL_TEXTURE_BUFFER, gl.GL_RGBA32F, self.buffer.id)

    def write(self, start: int, values: NDArray[Any], replacing_all: bool) -> None:
        packed = np.ascontiguousarray(values)
        gl.glBindBuffer(gl.GL_TEXTURE_BUFFER, self.buffer.id)
        if replacing_all:  # with new storage, draws that still read the old need not be waited for
            gl.glBufferData(gl.GL_TEXTURE_BUFFER, self.capacity * self.row_bytes, None, gl.GL_DYNAMIC_DRAW)
        gl.glBufferSubData(gl.GL_TEXTURE_BUFFER, start * self.row_bytes, packed.nbytes, packed.ctypes.data)

    def write_rows(self, rows: NDArray[Any], values: NDArray[Any]) -> None:
        packed, size = np.ascontiguousarray(values), self.row_bytes
        address = packed.ctypes.data
        gl.glBindBuffer(gl.GL_TEXTURE_BUFFER, self.buffer.id)
        for number, row in enumerate(rows.tolist()):
            gl.glBufferSubData(gl.GL_TEXTURE_BUFFER, row * size, size, address + number * size)


class _GpuTable:
    def __init__(self) -> None:
        self.columns: dict[str, _Column] = {}
        self.held: InstanceTable | None = None


class Tables:
    """The tables of one series take turns in the same buffers. OpenGL keeps uploads and draws in order."""

    def __init__(self, trash: Trash) -> None:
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
        for name, column in found.columns.items():
            gl.glActiveTexture(gl.GL_TEXTURE0 + TABLE_UNITS[f"u_instance_{name}"])
            gl.glBindTexture(gl.GL_TEXTURE_BUFFER, column.texture.id)

    def end_frame(self) -> None:
        self._spare = [each for each in self._tables.end_frame() if each.held and each.held.series is None]

    def _upload(self, table: InstanceTable, found: _GpuTable) -> None:
        for number, (name, texels) in enumerate(_TEXELS.items(), 1):
            if pages := [page for page in table.pages if page[number] is not None]:
                column, last = found.columns.get(name), pages[-1]
                rows = last.start + len(last.colors if name == "matrices" else getattr(last, name))
                if column is None or column.capacity < rows:
                    column = found.columns[name] = _Column(self._trash, texels, rows)
                self._update(column, pages, number)
            else:
                found.columns.pop(name, None)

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
            column.write(page.start, values, replacing_all=len(pages) == 1)
        # Last, since an upload to a buffer that the GPU is busy with must wait, or go by way of a copy.
        for parts, start in uncomposed:
            self._composer = self._composer or Composer(self._trash)
            self._composer.compose(parts, column.buffer, start)
