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

_MATRIX, _COLOR, _PROPERTIES = range(8, 11), range(11, 12), range(12, 16)


@dataclass(slots=True)
class _GpuMesh:
    array: Name
    buffers: list[Name]
    setup: tuple[int, bool] | None = None  # the divisor, and whether properties are on


class Buffers:
    def __init__(self, trash: Trash) -> None:
        self._trash = trash
        self._meshes: weakref.WeakKeyDictionary[Geometry, _GpuMesh] = weakref.WeakKeyDictionary()
        self._arrays = FrameCache()
        self._spare: list[Name] = []
        self._no_vertices = Name("VertexArrays", trash)

    def draw_screen(self) -> None:
        gl.glBindVertexArray(self._no_vertices.id)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    def draw(self, geometry: Geometry, runs: tuple[Instances, ...], repeat: int) -> None:
        """Draw each instance `repeat` times in a row."""
        if geometry not in self._meshes:
            self._meshes[geometry] = self._upload_mesh(geometry)
        mesh = self._meshes[geometry]
        gl.glBindVertexArray(mesh.array.id)
        for run in runs:
            setup = repeat, run.properties is not None
            if mesh.setup != setup:
                mesh.setup = setup
                for location in range(_MATRIX.start, _PROPERTIES.stop):
                    used = run.properties is not None or location not in _PROPERTIES
                    (gl.glEnableVertexAttribArray if used else gl.glDisableVertexAttribArray)(location)
                    gl.glVertexAttribDivisor(location, repeat)
            self._point(_MATRIX, run.matrices, run.start)
            self._point(_COLOR, run.colors, run.start)
            if run.properties is not None:
                self._point(_PROPERTIES, run.properties, run.start)
            gl.glDrawElementsInstanced(
                gl.GL_TRIANGLES, geometry.indices.size, gl.GL_UNSIGNED_INT, 0, len(run) * repeat
            )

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
        for location, values in enumerate((geometry.positions, geometry.normals, geometry.uvs, colors)):
            if values is not None:
                buffers.append(self._upload(values, gl.GL_STATIC_DRAW))
                gl.glEnableVertexAttribArray(location)
                gl.glVertexAttribPointer(location, values.shape[1], gl.GL_FLOAT, False, 0, 0)
        return _GpuMesh(array, buffers)
