"""One InstancedMesh that numpy fills: Phong-lit, all of one colour, with no entities. It uses Vulkan."""

import numpy as np
import pygfx as gfx
from PIL import Image
from rendercanvas.offscreen import RenderCanvas
from workloads import DT, FOV, SIZE, SPIN, SUN


def prepare(work):
    canvas, scene, sun = RenderCanvas(size=SIZE, pixel_ratio=1), gfx.Scene(), gfx.DirectionalLight()
    renderer, aspect = gfx.WgpuRenderer(canvas, pixel_ratio=1, ppaa="none"), SIZE[0] / SIZE[1]
    # Its field of view spans the mean of the width and the height.
    fov = 2 * np.degrees(np.arctan(np.tan(np.radians(FOV / 2)) * (1 + aspect) / 2))
    camera = gfx.PerspectiveCamera(fov, aspect, depth_range=(0.1, work.far))
    camera.local.z, sun.local.position = work.distance, SUN
    cubes = gfx.InstancedMesh(
        gfx.box_geometry(0.5, 0.5, 0.5), gfx.MeshPhongMaterial(side="front"), work.count
    )
    scene.add(gfx.Background.from_color("#000"), sun, cubes)
    (positions, velocities, _), rows, angle = work.arrays, work.rows, 0.0
    buffer = cubes.instance_buffer
    matrices = buffer.data["matrix"]
    matrices[:, 3, :3] = positions
    canvas.request_draw(lambda: renderer.render(scene, camera))

    def frame():
        nonlocal angle
        angle += np.radians(SPIN) * DT
        camera.local.x += work.pan * DT
        if len(work.moving):
            matrices[rows, 3, :3] += velocities[rows] * DT
            matrices[rows, 0, 0] = matrices[rows, 2, 2] = np.cos(angle)
            matrices[rows, 0, 2], matrices[rows, 2, 0] = -np.sin(angle), np.sin(angle)
            buffer.update_indices(work.moving) if work.movers else buffer.update_full()
        return canvas.draw()

    return frame, lambda path: Image.fromarray(np.asarray(frame())).save(path)
