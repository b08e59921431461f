"""Makes matrices of positions, rotations and scales on the GPU, by transform feedback.

That is once for each entity. Doing it in each mesh's vertex shader would be once for each vertex in each
pass, which slows a frame on llvmpipe by nearly a third.
"""

from pyglet import gl

from vitrail.framework.graphics.gl.buffers import fill
from vitrail.framework.graphics.gl.names import GLName, Trash
from vitrail.framework.graphics.gl.programs import feedback_program
from vitrail.framework.math.matrices import Floats

_PARTS = 10
_MATRIX_BYTES = 48
# The same sums as `rotation_rows` in framework/math/matrices.py.
_SOURCE = """#version 410 core
layout(location = 0) in float px;
layout(location = 1) in float py;
layout(location = 2) in float pz;
layout(location = 3) in float x;
layout(location = 4) in float y;
layout(location = 5) in float z;
layout(location = 6) in float w;
layout(location = 7) in float sx;
layout(location = 8) in float sy;
layout(location = 9) in float sz;
out vec4 row0, row1, row2;

void main() {
    vec3 q = vec3(x, y, z) * (2.0 / (x * x + y * y + z * z + w * w)), scale = vec3(sx, sy, sz);
    row0 = vec4(scale * vec3(1.0 - y * q.y - z * q.z, x * q.y - w * q.z, x * q.z + w * q.y), px);
    row1 = vec4(scale * vec3(x * q.y + w * q.z, 1.0 - x * q.x - z * q.z, y * q.z - w * q.x), py);
    row2 = vec4(scale * vec3(x * q.z - w * q.y, y * q.z + w * q.x, 1.0 - x * q.x - y * q.y), pz);
    gl_Position = vec4(0.0);
}
"""


class Composer:
    def __init__(self, trash: Trash) -> None:
        self._program = feedback_program(_SOURCE, ["row0", "row1", "row2"], trash)
        self._array, self._staging = GLName("VertexArrays", trash), GLName("Buffers", trash)
        self._shape: tuple[int, ...] = ()  # of the parts that the vertex array is set up for

    def compose(self, parts: Floats, buffer: GLName, first_row: int) -> None:
        """`parts` are as in `Uncomposed`. A complete framebuffer must be bound, though it is not touched."""
        count = parts.shape[1]
        gl.glUseProgram(self._program.id)
        gl.glBindVertexArray(self._array.id)
        fill(self._staging, parts, gl.GL_STREAM_DRAW)
        if parts.shape != self._shape:
            self._shape = parts.shape
            for location in range(_PARTS):  # a single scale is read for all three axes
                start = 4 * count * min(location, len(parts) - 1)
                gl.glEnableVertexAttribArray(location)
                gl.glVertexAttribPointer(location, 1, gl.GL_FLOAT, False, 0, start)
        span = first_row * _MATRIX_BYTES, count * _MATRIX_BYTES
        gl.glBindBufferRange(gl.GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer.id, *span)
        gl.glEnable(gl.GL_RASTERIZER_DISCARD)
        gl.glBeginTransformFeedback(gl.GL_POINTS)
        gl.glDrawArrays(gl.GL_POINTS, 0, count)
        gl.glEndTransformFeedback()
        gl.glDisable(gl.GL_RASTERIZER_DISCARD)
        gl.glBindBufferBase(gl.GL_TRANSFORM_FEEDBACK_BUFFER, 0, 0)
