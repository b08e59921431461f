"""An Entity for each cube, unlit, all moved by one loop, which is faster than an `update` method each."""

from collections import deque
from itertools import cycle

import ursina as u
from panda3d.core import load_prc_file_data
from workloads import DT, SIZE, SPIN, finish

FLIP = 1, 1, -1  # its space is left-handed


def prepare(work):
    load_prc_file_data("", "audio-library-name null")
    app = u.Ursina(size=SIZE, vsync=False, fullscreen=False, development_mode=False)
    u.window.color = u.color.black
    u.camera.z, u.camera.fov = -work.distance, 91.5  # its field of view is horizontal

    # Making an Entity searches its parent's children, so 100,000 under one parent would take many minutes.
    groups = cycle([u.Entity() for _ in range(work.count // 500 + 1)])

    def spawn(position, color, parent=None):
        options = {"model": "cube", "scale": 0.5 if parent is None else 1}
        parent = next(groups) if parent is None else parent
        if work.materials:
            points, _, triangles = work.rock()
            options = {"model": u.Mesh((points * FLIP).tolist(), triangles.ravel().tolist())}
        tint = u.Color(*color, 1)
        return u.Entity(parent=parent, position=position, color=tint, add_to_scene_entities=False, **options)

    def listed(positions, velocities, colors):
        return (positions * FLIP).tolist(), (velocities * FLIP).tolist(), colors.tolist()

    (positions, velocities, colors), cubes = listed(*work.arrays), []
    for row, parent in enumerate(work.parents.tolist()):
        color = colors[row % (work.materials or work.count)]
        cubes.append(spawn(positions[row], color, None if parent < 0 else cubes[parent]))
    movers = deque((cubes[row], u.Vec3(*velocities[row]) * DT) for row in work.moving.tolist())

    def frame():
        for position, velocity, color in zip(*listed(*work.newcomers(work.churn)), strict=True):
            u.destroy(movers.popleft()[0])
            movers.append((spawn(position, color), u.Vec3(*velocity) * DT))
        for cube, step in movers:
            cube.position += step
            cube.rotation_y -= SPIN * DT
        app.step()
        finish()

    return frame, app.win.save_screenshot
