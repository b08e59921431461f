"""Milliseconds a frame for lit cubes that each move and spin: swarm_frame.py CONTENDER COUNT [PNG]."""

import sys

import numpy as np
from timing import median

SIZE, DISTANCE, DT = (640, 360), 160, 1 / 60


def swarm(count):
    """Positions, velocities and colours."""
    random = np.random.default_rng(7)
    return [random.uniform(*span, (count, 3)).astype(np.float32) for span in ((-50, 50), (-1, 1), (0.2, 1))]


def vitrail_swarm(count, backend, moving=True):
    """The App, a function that spawns so many more cubes, and the first cubes' ids."""
    import vitrail as v

    class Velocity(v.Columnar):
        value: v.Vec3

    def fly(world, dt):
        for transform, velocity in world.columns(v.Transform, Velocity, read_only=Velocity):
            transform.position += velocity.value * dt
            transform.rotate((0, 1, 0), 90 * dt)

    def spawn(positions, velocities, colors):
        cubes = v.MeshRenderer.many(v.Mesh.cube(), color=colors)
        places = v.Transform.many(position=positions, scale=0.5)
        return app.world.spawn_many(places, cubes, Velocity.many(value=velocities), v.Material.phong())

    app = v.App(size=SIZE, backend=backend, pipeline=v.ForwardPipeline(msaa=1))
    app.world.spawn(v.Transform(position=(0, 0, DISTANCE)), v.Camera(fov=60))
    app.world.spawn(v.Transform().look_at((-0.3, -0.6, -0.74)), v.Light.directional())
    if moving:
        app.add_system(fly)
    return app, spawn, spawn(*swarm(count))


def vitrail(count):
    app = vitrail_swarm(count, "offscreen")[0]
    return app.step, app.screenshot


def floor(count):
    """No engine: numpy moves the cubes, and one instanced draw shows them with diffuse light."""
    import moderngl
    from PIL import Image

    from vitrail import Mesh

    gl = moderngl.create_standalone_context(backend="egl")
    target = gl.simple_framebuffer(SIZE)
    target.use()
    gl.enable(gl.DEPTH_TEST | gl.CULL_FACE)
    program = gl.program(
        f"""#version 330
        in vec3 corner, normal, place, color; in vec4 spin; out vec3 facing, paint;
        vec3 spun(vec3 v) {{ return v + cross(2.0 * spin.xyz, spin.w * v + cross(spin.xyz, v)); }}
        void main() {{
            vec3 seen = spun(corner) + place - vec3(0, 0, {DISTANCE});
            gl_Position = vec4(seen.xy * sqrt(3.0) * vec2({SIZE[1] / SIZE[0]}, 1), -seen.z - 0.2, -seen.z);
            facing = spun(normal), paint = color;
        }}""",
        """#version 330
        in vec3 facing, paint; out vec3 pixel;
        void main() { pixel = paint * (max(dot(normalize(facing), vec3(0.3, 0.6, 0.74)), 0.0) + 0.05); }""",
    )
    cube, (positions, velocities, colors) = Mesh.cube(), swarm(count)
    spins = np.tile(np.float32([0, 0, 0, 1]), (count, 1))
    arrays = {
        "corner": cube.positions / 2,
        "normal": cube.normals,
        "place": positions,
        "color": colors,
        "spin": spins,
    }
    buffers = {name: gl.buffer(array) for name, array in arrays.items()}
    layouts = "3f", "3f", "3f/i", "3f/i", "4f/i"
    cubes = gl.vertex_array(
        program, list(zip(buffers.values(), layouts, buffers, strict=True)), gl.buffer(cube.indices)
    )
    half = np.radians(90 * DT) / 2
    turn = np.float32(np.cos(half) * np.eye(4) + np.sin(half) * (np.eye(4, k=2) - np.eye(4, k=-2)))

    def frame():
        np.add(positions, velocities * DT, out=positions)
        spins[:] = spins @ turn
        buffers["place"].write(positions)
        buffers["spin"].write(spins)
        target.clear()
        cubes.render(instances=count)
        gl.finish()

    return frame, lambda path: Image.frombytes("RGB", SIZE, target.read(), "raw", "RGB", 0, -1).save(path)


def ursina(count):
    """An Entity for each cube, all moved by one loop. It draws them unlit, and needs a display."""
    import ursina as u

    app = u.Ursina(size=SIZE, vsync=False, fullscreen=False, development_mode=False)
    u.camera.z, u.camera.fov = -DISTANCE, 91.5  # its field of view is horizontal
    positions, velocities, colors = (each.tolist() for each in swarm(count))
    options = {"model": "cube", "scale": 0.5, "add_to_scene_entities": False}
    cubes = [
        u.Entity(position=p, color=u.Color(*c, 1), **options) for p, c in zip(positions, colors, strict=True)
    ]
    moves = [u.Vec3(*velocity) * DT for velocity in velocities]

    def frame():
        for cube, move in zip(cubes, moves, strict=True):
            cube.rotation_y += 90 * DT
            cube.position += move
        app.step()

    return frame, app.win.save_screenshot


if __name__ == "__main__":
    frame, save = {"vitrail": vitrail, "floor": floor, "ursina": ursina}[sys.argv[1]](int(sys.argv[2]))
    milliseconds = median(frame, seconds=2)
    for path in sys.argv[3:]:
        save(path)
    print(milliseconds)
