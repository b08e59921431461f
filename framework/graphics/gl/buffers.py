"""Vertices and instance data on the GPU. The locations match shaders/inputs.glsl."""

import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.commands import Instances
from vitrail.framework.graphics.geometry import Geometry
from vitrail.framework.graphics.gl.names import Name, Trash
from vitrail.framework.math.color import to_linear

_POSE, _MATRIX, _COLOR, _PROPERTIES = range(7, 8), range(8, 11), range(11, 12), range(12, 16)
_MODES = {1: gl.GL_POINTS, 2: gl.GL_LINES, 3: gl.GL_TRIANGLES}
_POINT_SIZE = 2.0


@dataclass(slots=True)
class _GpuMesh:
    array: Name
    buffers: list[Name]
    setup: tuple[int, bool, bool] | None = None  # the divisor, and whether poses and properties are on


class Buffers:
    def __init__(self, trash: Trash) -> None:
        self._trash = trash
        self._meshes: weakref.WeakKeyDictionary[Geometry, _GpuMesh] = weakref.WeakKeyDictionary()
        self._arrays = FrameCache()
        self._spare: list[Name] = []
        self._no_vertices = Name("VertexArrays", trash)
        gl.glPointSize(_POINT_SIZE)

    def draw_screen(self) -> None:
        gl.glBindVertexArray(self._no_vertices.id)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    def draw(self, geometry: Geometry, runs: tuple[Instances, ...], repeat: int) -> None:
        """Draw each instance `repeat` times in a row."""
        if geometry not in self._meshes:
            self._meshes[geometry] = self._upload_mesh(geometry)
        mesh = self._meshes[geometry]
        gl.glBindVertexArray(mesh.array.id)
        mode = _MODES[geometry.indices.shape[1]]
        for run in runs:
            inputs = {
                _POSE: run.poses,
                _MATRIX: run.matrices,
                _COLOR: run.colors,
                _PROPERTIES: run.properties,
            }
            setup = repeat, run.poses is not None, run.properties is not None
            for locations, array in inputs.items():
                for location in locations if mesh.setup != setup else ():
                    (gl.glDisableVertexAttribArray if array is None else gl.glEnableVertexAttribArray)(
                        location
                    )
                    gl.glVertexAttribDivisor(location, repeat)
                if array is not None:
                    self._point(locations, array, run.start)
            mesh.setup = setup
            if run.poses is None and (geometry.joints is not None or geometry.morphs is not None):
                gl.glVertexAttrib4f(_POSE.start, 0, 0, 0, 0)  # at rest
            gl.glDrawElementsInstanced(mode, geometry.indices.size, gl.GL_UNSIGNED_INT, 0, len(run) * repeat)

    def end_frame(self) -> None:
        self._spare = [name for _, name in self._arrays.end_frame()]

    def _point(self, locations: range, array: NDArray[Any], first_row: int) -> None:
        # The arrays are read-only, so the same object is the same data. The entry keeps its id taken.
        _, name = self._arrays.get(id(array), lambda: (array, self._upload(array, gl.GL_STREAM_DRAW)))
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, name.id)
        stride = 16 * len(locations)
        for index, location in enumerate(locations):
            gl.glVertexAttribPointer(location, 4, gl.GL_FLOAT, False, stride, first_row * stride + 16 * index)

    def _upload(self, array: NDArray[Any], usage: int, kind: int = gl.GL_ARRAY_BUFFER) -> Name:
        name = self._spare.pop() if self._spare else Name("Buffers", self._trash)
        packed = np.ascontiguousarray(array)
        gl.glBindBuffer(kind, name.id)
        gl.glBufferData(kind, packed.nbytes, packed.ctypes.data, usage)
        return name

    def _upload_mesh(self, geometry: Geometry) -> _GpuMesh:
        array = Name("VertexArrays", self._trash)
        gl.glBindVertexArray(array.id)
        buffers = [self._upload(geometry.indices, gl.GL_STATIC_DRAW, gl.GL_ELEMENT_ARRAY_BUFFER)]
        colors = None if geometry.colors is None else to_linear(geometry.colors)
        uvs = geometry.uvs
        if geometry.second_uvs is not None:
            uvs = np.hstack([geometry.second_uvs if uvs is None else uvs, geometry.second_uvs])
        inputs = geometry.positions, geometry.normals, uvs, colors
        for location, values in enumerate((*inputs, geometry.tangents, geometry.joints, geometry.weights)):
            if values is not None:
                buffers.append(self._upload(values, gl.GL_STATIC_DRAW))
                gl.glEnableVertexAttribArray(location)
                gl.glVertexAttribPointer(location, values.shape[1], gl.GL_FLOAT, False, 0, 0)
        return _GpuMesh(array, buffers)
