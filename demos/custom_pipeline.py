"""A whole pipeline from the public calls: flat colours with ink lines, found from a picture of normals."""

from vitrail import (
    App,
    Camera,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Pipeline,
    RenderContext,
    Shader,
    Transform,
    World,
)

NORMALS = Shader("void surface(inout Surface s) { s.color.rgb = s.normal * 0.5 + 0.5; }", name="normals")
INK = Shader(
    """
    uniform sampler2D depth;

    vec4 effect(vec2 uv) {
        float edge = 0.0, here = eye_depth(texture(depth, uv).r);
        for (int n = 0; n < 8; n++) {
            vec2 offset = spiral_point(n, 8) * 0.004 * vec2(u_viewport.w / u_viewport.z, 1.0);
            edge += step(0.3, distance(texture(source, uv).rgb, texture(source, uv + offset).rgb))
                  + step(0.04 * here, here - eye_depth(texture(depth, uv + offset).r));
        }
        return vec4(0.02, 0.015, 0.04, min(edge / 3.0, 1.0));
    }
    """,
    name="ink",
)


def paint(context: RenderContext) -> None:
    context.draw(context.cull().draws())


def ink(context: RenderContext) -> None:
    context.set_global_texture("depth", "camera_depth")
    context.set_target(context.get_temporary("normals"))
    context.draw(context.cull().draws(), material=Material.unlit(shader=NORMALS))
    context.blit("normals", "camera_color", Material.unlit(shader=INK, alpha="blend"))
    context.release_temporary("normals")


class Turntable:
    pass


def turn(world: World, dt: float) -> None:
    for _, (transform, _) in world.query(Transform, Turntable):
        transform.rotate((0, 1, 0), 15 * dt)


def build(app: App) -> None:
    app.pipeline = Pipeline({"paint": paint, "ink": ink})
    world = app.world
    world.resources[Environment].ambient = 0.7
    world.spawn(Transform(position=(0, 6.5, 11.5)).look_at((0, 0.6, 0)), Camera(fov=36, background="#fbf1d9"))
    world.spawn(Transform().look_at((1, -2, -1)), Light.directional(intensity=0.35))

    island = world.spawn(Transform().rotate((0, 1, 0), 20), Turntable())
    parts = [
        (Mesh.cylinder(4, 0.5), "#9ad576", (0, -0.25, 0)),
        (Mesh.cylinder(0.7, 2.6), "#fffaf0", (0.9, 1.3, -1.2)),
        (Mesh.cone(0.95, 1.2), "#f2545b", (0.9, 3.2, -1.2)),
        (Mesh.cylinder(1.2, 1.3, segments=4), "#ffd98a", (-0.6, 0.65, 0.8)),
        (Mesh.cone(1.5, 1, segments=4), "#4aa3f0", (-0.6, 1.8, 0.8)),
    ]
    for x, z in ((-2.8, -0.9), (2.7, 0.9), (1.2, 2.6), (-1.4, -2.5)):
        parts += [(Mesh.cylinder(0.12, 0.8), "#a9713f", (x, 0.4, z)), (Mesh.sphere(), "#3fae6a", (x, 1.2, z))]
    for mesh, color, position in parts:
        world.spawn(Transform(position), MeshRenderer(mesh, color), Material.phong(specular=0), parent=island)
    app.add_system(turn)


if __name__ == "__main__":
    app = App(title="Custom pipeline")
    build(app)
    app.run()
