"""A mirror and rippling water, each with a camera that looks from behind it and clips at its plane."""

import math
from dataclasses import dataclass

from vitrail import (
    App,
    Camera,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    RenderTexture,
    Screen,
    Shader,
    Transform,
    Vec3,
    World,
)

SCENERY, GLASS, WATER = 0, 1, 2  # layers
FOV = 42
# A camera cannot be mirrored by its Transform, so its picture is read from right to left.
REFLECTING = Shader(
    """
    uniform sampler2D reflection;

    void surface(inout Surface s) {
        vec2 uv = vec2(1.0 - s.screen_uv.x, s.screen_uv.y);
        float share = 0.85;
    #ifdef RIPPLES
        vec2 at = s.position.xz;
        vec2 slope = sin(at.yx * 5.0 + sin(at * 2.3) * 2.0 + u_time * 1.7);
        slope += 0.5 * sin(at.yx * 11.0 - u_time * 2.3);
        uv = clamp(uv + slope * 0.04 / distance(s.position, u_camera_pose[3].xyz), 0.002, 0.998);
        share = mix(0.45, 1.0, pow(1.0 - s.to_eye.y, 3.0));  // water mirrors more at a slant
    #endif
        s.color.rgb = mix(s.color.rgb, texture(reflection, uv).rgb, share);
    }
    """,
    name="reflecting",
)


@dataclass
class Mirror:
    """Of a camera. It reflects the eye in the plane through `point`."""

    surface: int
    material: Material
    point: Vec3
    normal: Vec3

    def reflected(self, way: Vec3) -> Vec3:
        return way - self.normal * (2 * way.dot(self.normal))


@dataclass
class Viewer:
    eye: Transform


def circle(world: World, dt: float) -> None:
    angle, eye = 0.35 + 0.4 * math.sin(world.time.elapsed / 3), world.resources[Viewer].eye
    eye.position = 10 * math.sin(angle), 2.2, 10 * math.cos(angle)
    eye.look_at((0, 0.3, 0))


def reflect(world: World, dt: float) -> None:
    eye, size = world.resources[Viewer].eye, world.resources[Screen].size
    for _, (place, camera, mirror) in world.query(Transform, Camera, Mirror):
        place.position = mirror.point + mirror.reflected(eye.position - mirror.point)
        place.rotation = Quat.looking(mirror.reflected(eye.forward), mirror.reflected(eye.up))
        if camera.target is None or camera.target.size != size:
            camera.target = RenderTexture(size)
            world.add(mirror.surface, mirror.material.replace(params={"reflection": camera.target}))


def add_mirror(
    world: World, place: Transform, mesh: Mesh, normal: Vec3, layer: int, material: Material
) -> None:
    surface = world.spawn(place, MeshRenderer(mesh, layer=layer, cast_shadows=False))
    camera = Camera(FOV, clear="skybox", layers={SCENERY}, clip_plane=(*normal, -normal.dot(place.position)))
    world.spawn(Transform(), camera, Mirror(surface, material, place.position, normal))


def build(app: App) -> None:
    world = app.world
    world.resources.add(Environment(ambient=0.3, ground="#4f93b0"))
    world.resources.add(Viewer(eye := Transform()))
    world.spawn(eye, Camera(FOV, clear="skybox"))
    world.spawn(Transform().look_at((-1, -1.4, -0.3)), Light.directional("#fff3dc", 0.9, shadows=True))
    for mesh, color, position, scale in (
        (Mesh.cylinder(2.5, 1), "#e8dcc4", (0, -0.2, -0.4), 1),
        (Mesh.cube(), "#7a4a2b", (-0.5, 1.75, -1.62), (3.5, 2.9, 0.2)),
        (Mesh.sphere(), "#f2545b", (-1.3, 0.85, 0.7), 1.1),
        (Mesh.cone(0.5, 1.6), "#ffb020", (0.2, 1.1, 0.2), 1),
        (Mesh.cube(), "#3d9bf0", (1.3, 0.65, 0.9), 0.7),
    ):
        world.spawn(Transform(position, scale=scale), MeshRenderer(mesh, color), Material.phong(specular=0.2))

    glass = Material.unlit("#cfe8e4", shader=REFLECTING)
    add_mirror(
        world, Transform((-0.5, 1.75, -1.5), scale=(3.2, 2.6, 1)), Mesh.quad(), Vec3(0, 0, 1), GLASS, glass
    )
    water = Material.unlit("#0d5a70", shader=REFLECTING, keywords={"RIPPLES"})
    add_mirror(world, Transform(), Mesh.plane(900), Vec3(0, 1, 0), WATER, water)
    app.add_system(circle)
    app.add_system(reflect, "late")


if __name__ == "__main__":
    app = App(title="Mirror and water")
    build(app)
    app.run()
