"""Its raw binding, unlit, with no entities. Many cubes are one `DrawMeshInstanced`, all of one colour."""

import numpy as np
import raylib as rl
from workloads import DT, FOV, SIZE, SPIN, finish

VERTEX = b"""#version 330
in vec3 vertexPosition; in mat4 instanceTransform; uniform mat4 mvp;
void main() { gl_Position = mvp * instanceTransform * vec4(vertexPosition, 1); }"""
FRAGMENT = b"#version 330\nout vec4 pixel; void main() { pixel = vec4(0.6); pixel.a = 1.0; }"


def prepare(work):
    rl.SetTraceLogLevel(rl.LOG_ERROR)
    rl.InitWindow(*SIZE, b"cubes")
    rl.rlSetClipPlanes(0.1, work.far)
    model, material = rl.LoadModelFromMesh(rl.GenMeshCube(0.5, 0.5, 0.5)), rl.LoadMaterialDefault()
    material.shader = rl.LoadShaderFromMemory(VERTEX, FRAGMENT)
    camera = rl.ffi.new("Camera3D *", [(0, 0, work.distance), (0, 0, work.distance - 1), (0, 1, 0), FOV, 0])
    (positions, velocities, colors), rows, angle = work.arrays, work.rows, 0.0
    matrices = np.tile(np.eye(4, dtype=np.float32), (work.count, 1, 1))
    matrices[:, :3, 3] = positions
    if work.one_by_one:
        tints = [(*color, 255) for color in (colors * 255).astype(int).tolist()]
        cubes = list(zip(positions.tolist(), velocities.tolist(), tints, strict=True))

    def frame():
        nonlocal angle
        angle += SPIN * DT
        camera.position.x = camera.target.x = camera.position.x + work.pan * DT
        rl.BeginDrawing()
        rl.ClearBackground((0, 0, 0, 255))
        rl.BeginMode3D(camera[0])
        if work.one_by_one:
            for position, velocity, tint in cubes:
                position[:] = (at + speed * DT for at, speed in zip(position, velocity, strict=True))
                rl.DrawModelEx(model, position, (0, 1, 0), angle, (1, 1, 1), tint)
        else:
            sine, cosine = np.sin(np.radians(angle)), np.cos(np.radians(angle))
            matrices[rows, :3, 3] += velocities[rows] * DT
            matrices[rows, 0, 0] = matrices[rows, 2, 2] = cosine
            matrices[rows, 0, 2], matrices[rows, 2, 0] = sine, -sine
            rl.DrawMeshInstanced(
                model.meshes[0], material, rl.ffi.from_buffer("Matrix[]", matrices), work.count
            )
        rl.EndMode3D()
        rl.EndDrawing()
        finish()

    return frame, lambda path: rl.ExportImage(rl.LoadImageFromScreen(), path.encode())
