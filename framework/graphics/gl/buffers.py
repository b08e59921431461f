"""Vertices and instance data on the GPU. The locations match shaders/inputs.glsl."""

import weakref
from dataclasses import dataclass, field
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


@dataclass(slots=True)
class _GpuMesh:
    array: Name
    buffers: list[Name]
    setup: tuple[int, bool, bool] | None = None  # the divisor, and whether poses and properties are on
    sources: list[tuple[Name, int] | None] = field(default_factory=lambda: [None] * len(_INPUTS))


class Buffers:
    def __init__(self, trash: Trash) -> None:
        self._trash = trash
        self._meshes: weakref.WeakKeyDictionary[Geometry, _GpuMesh] = weakref.WeakKeyDictionary()
        self._streams = Streams(trash)
        self._no_vertices = Name("VertexArrays", trash)
        gl.glPointSize(_POINT_SIZE)

    def draw_screen(self) -> None:
        gl.glBindVertexArray(self._no_vertices.id)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    def draw(self, geometry: Geometry, runs: tuple[Instances, ...], repeat: int) -> None:
        """Draw each instance `repeat` times in a row."""
        mesh, holding = self._meshes.get(geometry), self._streams.holding
        if mesh is None:
            mesh = self._meshes[geometry] = self._upload_mesh(geometry)
        gl.glBindVertexArray(mesh.array.id)
        mode = _MODES[geometry.indices.shape[1]]
        for run in runs:
            arrays = run.poses, run.matrices, run.colors, run.properties
            setup = repeat, run.poses is not None, run.properties is not None
            if mesh.setup != setup:
                mesh.setup = setup
                _enable(arrays, repeat)
            for index, array in enumerate(arrays):
                if array is not None and mesh.sources[index] != (source := (holding(array), run.start)):
                    mesh.sources[index] = source
                    _point(_INPUTS[index], *source)
            if run.poses is None and (geometry.joints is not None or geometry.morphs is not None):
                gl.glVertexAttrib4f(_POSE.start, 0, 0, 0, 0)  # at rest
            gl.glDrawElementsInstanced(mode, geometry.indices.size, gl.GL_UNSIGNED_INT, 0, len(run) * repeat)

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
        return _GpuMesh(array, buffers)


def _enable(arrays: tuple[NDArray[Any] | None, ...], divisor: int) -> None:
    for locations, array in zip(_INPUTS, arrays, strict=True):
        for location in locations:
            (gl.glDisableVertexAttribArray if array is None else gl.glEnableVertexAttribArray)(location)
            gl.glVertexAttribDivisor(location, divisor)


def _point(locations: range, buffer: Name, first_row: int) -> None:
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer.id)
    stride = 16 * len(locations)
    for index, location in enumerate(locations):
        gl.glVertexAttribPointer(location, 4, gl.GL_FLOAT, False, stride, first_row * stride + 16 * index)
