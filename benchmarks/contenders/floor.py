"""No engine: numpy moves the cubes, and one instanced draw shows them all with diffuse light."""

import moderngl
import numpy as np
from PIL import Image
from workloads import DT, SIZE, SPIN, SUN, cube

VERTEX = """#version 330
uniform vec3 eye; uniform vec2 depth;
in vec3 corner, normal, place, color; in vec4 spin; out vec3 facing, paint;
vec3 spun(vec3 v) { return v + cross(2.0 * spin.xyz, spin.w * v + cross(spin.xyz, v)); }
void main() {
    vec3 seen = spun(corner) + place - eye;
    gl_Position = vec4(seen.xy * sqrt(3.0) * vec2(ASPECT, 1), seen.z * depth.x + depth.y, -seen.z);
    facing = spun(normal), paint = color;
}""".replace("ASPECT", str(SIZE[1] / SIZE[0]))
FRAGMENT = f"""#version 330
in vec3 facing, paint; out vec3 pixel;
void main() {{ pixel = paint * (max(dot(normalize(facing), vec3{SUN}), 0.0) + 0.05); }}"""


def prepare(work):
    gl = moderngl.create_standalone_context(backend="egl")
    target = gl.simple_framebuffer(SIZE)
    target.use()
    gl.enable(gl.DEPTH_TEST | gl.CULL_FACE)
    program, eye = gl.program(VERTEX, FRAGMENT), np.float32([0, 0, work.distance])
    program["depth"] = np.array([work.far + 0.1, 0.2 * work.far]) / (0.1 - work.far)
    (corners, normals, triangles), (positions, velocities, colors) = cube(), work.arrays
    spins = np.tile(np.float32([0, 0, 0, 1]), (work.count, 1))
    arrays = {"corner": corners, "normal": normals, "place": positions, "color": colors, "spin": spins}
    buffers = {name: gl.buffer(array) for name, array in arrays.items()}
    inputs = zip(buffers.values(), ("3f", "3f", "3f/i", "3f/i", "4f/i"), buffers, strict=True)
    cubes = gl.vertex_array(program, list(inputs), gl.buffer(triangles))
    half, rows = np.radians(SPIN * DT) / 2, work.rows
    turn = np.float32(
        np.cos(half) * np.eye(4) + np.sin(half) * (np.eye(4, k=-2) - np.eye(4, k=2)) * (-1, 1, -1, 1)
    )

    def frame():
        eye[0] += work.pan * DT
        program["eye"] = eye
        positions[rows] += velocities[rows] * DT
        spins[rows] = spins[rows] @ turn
        if len(work.moving):
            buffers["place"].write(positions)
            buffers["spin"].write(spins)
        target.clear()
        cubes.render(instances=work.count)
        gl.finish()

    def save(path):
        pixels = target.read()
        if path is not None:
            Image.frombytes("RGB", SIZE, pixels, "raw", "RGB", 0, -1).save(path)

    return frame, save
