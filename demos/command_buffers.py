"""Four command buffers: frosted glass, an outline, a decal in the G-buffer and a dappled shadow map."""

from vitrail import (
    App,
    Camera,
    CommandBuffer,
    DeferredPipeline,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    Shader,
    Transform,
    World,
)

SELECTED = 1  # a layer

BLUR = Shader("""
    vec4 effect(vec2 uv) {
        vec4 sum = vec4(0.0);
        for (int n = 0; n < 24; n++) sum += texture(source, uv + spiral_point(n, 24) * vec2(0.008, 0.014));
        return sum / 24.0;
    }
""")
FROST = Shader("""
    uniform sampler2D blurred;
    void surface(inout Surface s) { s.color.rgb = mix(texture(blurred, s.screen_uv).rgb, s.color.rgb, 0.15); }
""")
RIM = Shader("""
    vec4 effect(vec2 uv) {
        float near = 0.0;
        for (int n = 0; n < 24; n++) near += texture(source, uv + spiral_point(n, 24) * vec2(0.005, 0.009)).a;
        return vec4(1.0, 1.0, 1.0, min(near / 2.0, 1.0) - texture(source, uv).a);
    }
""")
STAR = Shader("""
    void surface(inout Surface s) {
        vec2 p = s.uv * 2.0 - 1.0;
        s.color.a = smoothstep(0.0, 0.02, 0.72 + 0.22 * cos(7.0 * atan(p.y, p.x)) - length(p));
    }
""")
LEAVES = Shader("""
    vec4 effect(vec2 uv) {
        vec2 p = uv * 170.0 + 1.3 * sin(uv.yx * 110.0 + u_time);
        bool leaf = sin(p.x) * sin(p.y) > 7.0 * (uv.x - 0.38);
        return vec4(leaf ? 0.0 : texture(source, uv).r);  // a depth of 0 shades all that lies below
    }
""")


def frosted_glass() -> CommandBuffer:
    """Blurs the opaque scene into a global texture, which the pane's shader shows."""
    buffer = CommandBuffer("frosted glass")
    buffer.blit("camera_color", buffer.get_temporary("small", scale=0.5), Material.unlit(shader=BLUR))
    buffer.blit("small", buffer.get_temporary("smooth", scale=0.5), Material.unlit(shader=BLUR))
    buffer.set_global_texture("blurred", "smooth")
    return buffer


def outline() -> CommandBuffer:
    buffer = CommandBuffer("outline")
    buffer.set_target(buffer.get_temporary("mask"))
    buffer.draw_renderers(layers={SELECTED}, material=Material.unlit())
    buffer.blit("mask", "camera_color", Material.unlit("#ffe14d", shader=RIM, alpha="blend"))
    buffer.release_temporary("mask")
    return buffer


def decal() -> CommandBuffer:
    """Paint on the floor, before lighting, so that it takes the floor's light and shadows."""
    buffer = CommandBuffer("decal")
    paint = Material.phong("#e8336d", specular=0, shader=STAR, alpha="blend")
    buffer.draw_mesh(Mesh.plane(3), paint, Transform(position=(-0.9, 0.01, 1.5)))
    return buffer


def dapple() -> CommandBuffer:
    """Adds the shade of leaves that are not there."""
    buffer = CommandBuffer("dapple")
    buffer.blit("shadow_map", buffer.get_temporary("map", format="depth"), Material.unlit(shader=LEAVES))
    buffer.blit("map", "shadow_map")
    return buffer


def spin(world: World, dt: float) -> None:
    for _, (transform, renderer) in world.query(Transform, MeshRenderer):
        if renderer.layer == SELECTED:
            transform.rotate((0, 1, 0), 40 * dt, space="world")


def build(app: App) -> None:
    app.pipeline = DeferredPipeline(shadow_resolution=1024)
    world = app.world
    world.resources[Environment].ambient = 0.25
    camera = Camera(fov=40, clear="skybox")
    camera.add_command_buffer("after_gbuffer", decal())
    camera.add_command_buffer("before_transparent", frosted_glass())
    camera.add_command_buffer("after_transparent", outline())
    world.spawn(Transform(position=(0.6, 4.6, 7.4)).look_at((0.6, 0.6, 0)), camera)
    lamp = Light.spot("#fff3dc", 170, range=40, angle=80, shadows=True)
    lamp.add_command_buffer("after_shadow_map", dapple())
    world.spawn(Transform(position=(-2, 13, 3)).look_at((0, 0, 0), up=(0, 0, -1)), lamp)

    world.spawn(Transform(), MeshRenderer(Mesh.plane(600), color="#ddd6c8"), Material.phong(specular=0))
    ring = Transform(position=(-1, 1.5, 0), rotation=Quat.euler(70), scale=2)
    world.spawn(ring, MeshRenderer(Mesh.torus(), color="#3d9bf0", layer=SELECTED))
    world.spawn(Transform(position=(1.6, 1, -0.8)), MeshRenderer(Mesh.cone(0.8, 2), color="#ff8a2e"))
    world.spawn(Transform(position=(3.3, 0.7, -0.2), scale=1.4), MeshRenderer(Mesh.sphere(), color="#3fbf7f"))
    pane = Material.unlit("#dff2ff", shader=FROST, queue=3000)
    world.spawn(Transform((2.2, 0.8, 1.4), scale=(2.2, 1.6, 0.08)), MeshRenderer(Mesh.cube()), pane)
    app.add_system(spin)


if __name__ == "__main__":
    app = App(title="Command buffers")
    build(app)
    app.run()
