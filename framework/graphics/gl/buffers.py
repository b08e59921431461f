"""Vertices and lists of rows on the GPU. The locations match shaders/inputs.glsl."""

import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.geometry import Geometry
from vitrail.framework.graphics.gl.names import GLName, Trash
from vitrail.framework.graphics.instances import Instances, RowList
from vitrail.framework.math.color import to_linear

_ROW = 7  # the location of an instance's row number
_MODES = {1: gl.GL_POINTS, 2: gl.GL_LINES, 3: gl.GL_TRIANGLES}
_POINT_SIZE = 2.0
# gl_VertexID could make these corners, but in a compatibility profile it is attribute 0 that issues a
# vertex, and some drivers then draw nothing without an array for it.
_SCREEN_TRIANGLE = np.array([(-1, -1), (3, -1), (-1, 3)], np.float32)
_TILE = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)], np.float32)


def fill(name: GLName, array: NDArray[Any], usage: int, kind: int = gl.GL_ARRAY_BUFFER) -> GLName:
    """Bind a buffer and give it new storage, so that draws that still read the old need not be waited for."""
    packed = np.ascontiguousarray(array)
    gl.glBindBuffer(kind, name.id)
    gl.glBufferData(kind, packed.nbytes, packed.ctypes.data, usage)
    return name


@dataclass(slots=True)
class _GpuMesh:
    array: GLName
    buffers: list[GLName]
    mode: int
    count: int
    watcher: weakref.ref[Geometry]
    # What the vertex array is set up for: a buffer of rows, the place to start in it, and the divisor.
    rows: GLName | None = None
    start: int = 0
    repeat: int = 0


class Buffers:
    def __init__(self, trash: Trash) -> None:
        self._trash = trash
        # By id, since a WeakKeyDictionary would add a third to the cost of a draw.
        self._meshes: dict[int, _GpuMesh] = {}
        self._gone: list[int] = []  # the ids of geometries that were freed, which others may now have
        self._lists = FrameCache()
        self._latest_list: tuple[Any, Any] = None, None
        self._spare: list[GLName] = []
        self._screen = GLName("VertexArrays", trash)
        gl.glBindVertexArray(self._screen.id)
        self._screen_corners = self._upload(np.vstack([_SCREEN_TRIANGLE, _TILE]))
        gl.glEnableVertexAttribArray(0)
        gl.glVertexAttribPointer(0, 2, gl.GL_FLOAT, False, 0, 0)
        gl.glPointSize(_POINT_SIZE)

    def draw_screen(self, tiles: int) -> None:
        gl.glBindVertexArray(self._screen.id)
        if tiles:
            gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 3, 4, tiles)
        else:
            gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    def draw(self, geometry: Geometry, instances: Instances, repeat: int) -> None:
        """Draw each instance `repeat` times in a row."""
        if self._gone:
            self._forget_freed()
        mesh = self._meshes.get(id(geometry))
        if mesh is None:
            mesh = self._meshes[id(geometry)] = self._upload_mesh(geometry)
        if instances.rows is not self._latest_list[0]:
            self._latest_list = self._lists.get(id(instances.rows), lambda: self._upload_list(instances.rows))
        rows, start = self._latest_list[1], instances.start
        gl.glBindVertexArray(mesh.array.id)
        if mesh.rows is not rows or mesh.start != start:
            mesh.rows, mesh.start = rows, start
            gl.glBindBuffer(gl.GL_ARRAY_BUFFER, rows.id)
            gl.glVertexAttribIPointer(_ROW, 1, gl.GL_INT, 0, 4 * start)
        if mesh.repeat != repeat:
            mesh.repeat = repeat
            gl.glVertexAttribDivisor(_ROW, repeat)
        count = (instances.stop - start) * repeat
        gl.glDrawElementsInstanced(mesh.mode, mesh.count, gl.GL_UNSIGNED_INT, None, count)

    def end_frame(self) -> None:
        self._latest_list = None, None
        self._spare = [name for _, name in self._lists.end_frame()]
        self._forget_freed()

    def _forget_freed(self) -> None:
        while self._gone:
            del self._meshes[self._gone.pop()]

    def _upload_list(self, rows: RowList) -> tuple[RowList, GLName]:
        """The list is kept with its buffer, so that no other can take its id."""
        name = self._spare.pop() if self._spare else GLName("Buffers", self._trash)
        return rows, fill(name, rows, gl.GL_STREAM_DRAW)

    def _upload(self, array: NDArray[Any], kind: int = gl.GL_ARRAY_BUFFER) -> GLName:
        return fill(GLName("Buffers", self._trash), array, gl.GL_STATIC_DRAW, kind)

    def _upload_mesh(self, geometry: Geometry) -> _GpuMesh:
        array = GLName("VertexArrays", self._trash)
        gl.glBindVertexArray(array.id)
        buffers = [self._upload(geometry.indices, gl.GL_ELEMENT_ARRAY_BUFFER)]
        colors = None if geometry.colors is None else to_linear(geometry.colors)
        uvs = geometry.uvs
        if geometry.second_uvs is not None:
            uvs = np.hstack([geometry.second_uvs if uvs is None else uvs, geometry.second_uvs])
        inputs = geometry.positions, geometry.normals, uvs, colors
        for location, values in enumerate((*inputs, geometry.tangents, geometry.joints, geometry.weights)):
            if values is not None:
                buffers.append(self._upload(values))
                gl.glEnableVertexAttribArray(location)
                gl.glVertexAttribPointer(location, values.shape[1], gl.GL_FLOAT, False, 0, 0)
        gl.glEnableVertexAttribArray(_ROW)
        gone, key = self._gone, id(geometry)
        watcher = weakref.ref(geometry, lambda _: gone.append(key))
        return _GpuMesh(array, buffers, _MODES[geometry.indices.shape[1]], geometry.indices.size, watcher)
