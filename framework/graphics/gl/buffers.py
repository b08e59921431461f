"""Vertices and instance data on the GPU. The locations match shaders/inputs.glsl."""

import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

from vitrail.framework.graphics.commands import Instances
from vitrail.framework.graphics.geometry import Geometry
from vitrail.framework.graphics.gl.names import Name, Trash
from vitrail.framework.graphics.gl.streams import Streams, fill
from vitrail.framework.math.color import to_linear

_POSE = range(7, 8)
_INPUTS = _POSE, range(8, 11), range(11, 12), range(12, 16)  # then the matrix, the colour and the properties
_MODES = {1: gl.GL_POINTS, 2: gl.GL_LINES, 3: gl.GL_TRIANGLES}
_POINT_SIZE = 2.0
# gl_VertexID could make these corners, but in a compatibility profile it is attribute 0 that issues a
# vertex, and some drivers then draw nothing without an array for it.
_SCREEN_TRIANGLE = np.array([(-1, -1), (3, -1), (-1, 3)], np.float32)


@dataclass(slots=True)
class _GpuMesh:
    array: Name
    buffers: list[Name]
    mode: int
    count: int
    is_deformable: bool
    # What the vertex array is set up for: the instance buffers, their first row and the divisor.
    source: tuple[tuple[Name | None, ...], int, int] = (None,) * len(_INPUTS), 0, 0


class Buffers:
    def __init__(self, trash: Trash, can_copy: bool) -> None:
        self._trash = trash
        self._meshes: weakref.WeakKeyDictionary[Geometry, _GpuMesh] = weakref.WeakKeyDictionary()
        self._streams = Streams(trash, can_copy)
        self._screen = Name("VertexArrays", trash)
        gl.glBindVertexArray(self._screen.id)
        self._screen_corners = self._upload(_SCREEN_TRIANGLE)
        gl.glEnableVertexAttribArray(0)
        gl.glVertexAttribPointer(0, 2, gl.GL_FLOAT, False, 0, 0)
        gl.glPointSize(_POINT_SIZE)

    def draw_screen(self) -> None:
        gl.glBindVertexArray(self._screen.id)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    def draw(self, geometry: Geometry, runs: tuple[Instances, ...], repeat: int) -> None:
        """Draw each instance `repeat` times in a row."""
        mesh = self._meshes.get(geometry)
        if mesh is None:
            mesh = self._meshes[geometry] = self._upload_mesh(geometry)
        gl.glBindVertexArray(mesh.array.id)
        for run in runs:
            buffers = self._streams.holding(run)
            if mesh.source != (buffers, run.start, repeat):
                _connect(mesh, buffers, run.start, repeat)
            if mesh.is_deformable and run.poses is None:
                gl.glVertexAttrib4f(_POSE.start, 0, 0, 0, 0)  # at rest
            gl.glDrawElementsInstanced(mesh.mode, mesh.count, gl.GL_UNSIGNED_INT, None, len(run) * repeat)

    def end_frame(self) -> None:
        self._streams.end_frame()

    def _upload(self, array: NDArray[Any], kind: int = gl.GL_ARRAY_BUFFER) -> Name:
        return fill(Name("Buffers", self._trash), array, gl.GL_STATIC_DRAW, kind)

    def _upload_mesh(self, geometry: Geometry) -> _GpuMesh:
        array = Name("VertexArrays", self._trash)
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
        is_deformable = geometry.joints is not None or geometry.morphs is not None
        return _GpuMesh(
            array, buffers, _MODES[geometry.indices.shape[1]], geometry.indices.size, is_deformable
        )


def _connect(mesh: _GpuMesh, buffers: tuple[Name | None, ...], first_row: int, divisor: int) -> None:
    former_buffers, former_row, former_divisor = mesh.source
    for locations, buffer, former in zip(_INPUTS, buffers, former_buffers, strict=True):
        if divisor != former_divisor or (buffer is None) != (former is None):
            for location in locations:
                (gl.glDisableVertexAttribArray if buffer is None else gl.glEnableVertexAttribArray)(location)
                gl.glVertexAttribDivisor(location, divisor)
        if buffer is not None and (buffer, first_row) != (former, former_row):
            _point(locations, buffer, first_row)
    mesh.source = buffers, first_row, divisor


def _point(locations: range, buffer: Name, first_row: int) -> None:
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer.id)
    stride = 16 * len(locations)
    for index, location in enumerate(locations):
        gl.glVertexAttribPointer(location, 4, gl.GL_FLOAT, False, stride, first_row * stride + 16 * index)
