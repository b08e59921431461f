"""Float, cube, mipmapped and multiple targets; normals, motion and shadow maps; and overrides."""

import numpy as np
import pytest
from scenes import BLACK, BLUE, RED, at, centre, encode, flat_camera, near, picture, quad

from vitrail import (
    ArgumentError,
    Atlas,
    Camera,
    CommandBuffer,
    Exposure,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Morph,
    RenderPass,
    RenderTexture,
    Shader,
    Skin,
    Sprite,
    Texture,
    Transform,
)

WAYS = {
    "+x": (1, 0, 0),
    "-x": (-1, 0, 0),
    "+y": (0, 1, 0),
    "-y": (0, -1, 0),
    "+z": (0, 0, 1),
    "-z": (0, 0, -1),
}


def effect(body, declared="", **params):
    return Material.unlit(shader=Shader(f"{declared}\nvec4 effect(vec2 uv) {{ {body} }}"), params=params)


def floats(app, name):
    """Adds a pass that copies a target, and gives a function that steps and reads that copy."""
    copy = RenderTexture((320, 240), format="float32")
    app.pipeline.insert(f"read {name}", RenderPass(lambda context: context.blit(name, copy), reads=[name]))
    return lambda: (app.step(), copy.read(linear=True))[1]


@pytest.mark.parametrize(("format", "error"), [("color", 0.005), ("hdr", 1e-3), ("float32", 1e-6)])
def test_floats_read_back_unclipped(offscreen_app, format, error):
    target = RenderTexture((8, 8), format=format)
    flat_camera(offscreen_app.world, target=target)
    glow = Shader("void surface(inout Surface s) { s.color.rgb = vec3(0.123456, 1.0, 77.7); }")
    offscreen_app.world.spawn(*quad(material=Material.unlit(shader=glow)))
    offscreen_app.step()
    expected = [0.123456, 1, 1 if format == "color" else 77.7, 1]
    assert target.read(linear=True)[4, 4] == pytest.approx(expected, rel=error, abs=error)
    assert near(target.read()[4, 4], [encode(0.123456), 255, 255, 255])


def test_a_camera_draws_its_depth_into_a_depth_texture(offscreen_app):
    target = RenderTexture((8, 8), format="depth")
    flat_camera(offscreen_app.world, near=0, far=40, target=target)
    offscreen_app.world.spawn(*quad())
    offscreen_app.step()
    assert target.read(linear=True)[4, [0, 4], 0] == pytest.approx([1, 0.25], abs=1e-5)


def test_a_camera_fills_a_cube_that_a_shader_reads_by_direction(either):
    world, cube = either.world, RenderTexture((64, 64), cube=True, format="hdr")
    inside = Shader("void surface(inout Surface s) { s.color.rgb = normalize(s.position) * 0.5 + 0.5; }")
    world.spawn(
        Transform(scale=9), MeshRenderer(Mesh.sphere(), layer=1), Material.unlit(shader=inside, cull="front")
    )
    world.spawn(Transform().rotate((1, 2, 3), 40), Camera(target=cube, layers={1}, effects=[Exposure(0)]))
    lookup = Shader(
        "uniform samplerCube around; uniform vec3 way; void surface(inout Surface s) { s.color = "
        "texture(around, way); }"
    )
    flat_camera(world, layers={0})
    screen = world.spawn(*quad())
    for way in np.add(list(WAYS.values()), (0.3, -0.45, 0.2)):
        world.add(screen, Material.unlit(shader=lookup, params={"around": cube, "way": way}))
        assert near(centre(picture(either)), encode(way / np.linalg.norm(way) / 2 + 0.5), 2)
    assert cube.read(linear=True, face="-y")[32, 32, 1] < 0.01


def test_a_buffer_draws_into_each_face(gl):
    cube, buffer = RenderTexture((4, 4), cube=True), CommandBuffer()
    for number, face in enumerate(WAYS):
        buffer.set_target(cube, face=face)
        buffer.blit(Texture([[number * 50]]), cube)
    gl.execute(buffer)
    assert near([cube.read(face=face)[0, 0, 0] for face in WAYS], np.arange(6) * 50)


def test_mipmaps_are_made_again_after_each_draw(gl):
    result, buffer = RenderTexture((1, 1), format="float32"), CommandBuffer()
    buffer.get_temporary("many", (64, 64), mipmaps=True)
    for share in (0.25, 0.75):
        buffer.blit(Texture([[0]]), "many", effect(f"return vec4(step(uv.x, {share}));"))
        buffer.blit("many", result, effect("return textureLod(source, vec2(0.9), 6.0);"))
        gl.execute(buffer)
        assert result.read(linear=True)[0, 0, 0] == pytest.approx(share, abs=0.01)


def test_a_whole_program_fills_several_targets(gl):
    both = Shader("""
        #ifdef VERTEX
        void main() { gl_Position = vec4(a_position.xy * 2.0, 0.0, 1.0) * vec4(1.0, -1.0, 1.0, 1.0); }
        #else
        layout(location = 0) out vec4 first;
        layout(location = 1) out vec4 second;
        void main() { first = vec4(1.0, 0.0, 0.0, 1.0); second = vec4(-5.0); }
        #endif
    """)
    targets, buffer = [RenderTexture((4, 4)), RenderTexture((4, 4), format="float32")], CommandBuffer()
    buffer.set_target(targets)
    buffer.set_camera(flat_camera(gl.world))
    buffer.draw_mesh(Mesh.quad(), Material.unlit(shader=both))
    gl.execute(buffer)
    assert (centre(targets[0].read()), targets[1].read(linear=True)[2, 2, 3]) == (RED, -5)

    buffer.draw_mesh(Mesh.quad(), Material.unlit())
    with pytest.raises(ArgumentError, match=r"Material.unlit\(\) has one output"):
        gl.execute(buffer)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda: RenderTexture((4, 8), cube=True), "square"),
        (lambda: RenderTexture((4, 4), format="float"), "float32"),
        (lambda: CommandBuffer().set_target(RenderTexture((4, 4), cube=True)), r"face.*\+x"),
        (lambda: CommandBuffer().set_target("a", face="+x"), "cube=True"),
        (lambda: Material.unlit(texture=RenderTexture((4, 4), cube=True)), "samplerCube"),
        (lambda: effect("return vec4(0.0);", "uniform samplerCube c;", c=Texture([[0]])), "cube=True"),
        (lambda: CommandBuffer().draw_renderers(keep_shape=True), "material="),
    ],
)
def test_wrong_targets_are_refused_at_once(wrong, message):
    with pytest.raises(ArgumentError, match=message):
        wrong()


def test_normals_are_drawn_only_when_read_and_have_holes(either):
    flat_camera(either.world)
    either.world.spawn(Transform(scale=2), MeshRenderer(Mesh.sphere()))
    either.world.spawn(*quad(z=3, material=Material.unlit(texture=Texture([[(255, 0)]]), alpha="clip")))
    either.world.spawn(
        *quad(z=-3, material=Material.unlit(depth_test="greater", depth_write=False, queue=2100))
    )
    either.step()
    assert "camera_normal" not in str(either.frame)
    normals = floats(either, "camera_normal")()
    assert normals[120, 160 + 36] == pytest.approx([0.6, 0, 0.8, 1], abs=0.02) and not normals[0, 0].any()


def skinned(world):
    corners = Mesh.quad()
    mesh = Mesh(
        corners.positions,
        corners.indices,
        joints=np.zeros((4, 4), int),
        weights=np.tile([1, 0, 0, 0], (4, 1)),
    )
    world.spawn(Transform(), MeshRenderer(mesh), Skin([world.spawn(joint := Transform())], [np.eye(4)]))
    return lambda: setattr(joint, "x", joint.x + 0.1)


def morphed(world):
    corners = Mesh.quad()
    mesh = Mesh(corners.positions, corners.indices, morphs={"right": np.tile([1.0, 0, 0], (4, 1))})
    world.spawn(Transform(), MeshRenderer(mesh), morph := Morph(mesh))
    return lambda: morph.__setitem__("right", morph["right"] + 0.1)


def instanced(world):
    ids = world.spawn_many(
        Transform.many([(9 * n, 0, 0) for n in range(-4500, 4500)]), MeshRenderer.many(Mesh.quad())
    )

    def move():
        world.despawn(int(ids[world.time.frame]))  # which moves other rows about
        for transform, _ in world.columns(Transform, MeshRenderer):
            transform.position += (0.1, 0, 0)

    return move


def sprite(world):
    world.spawn(place := Transform(), Sprite(Atlas(Texture(np.full((100, 100), 255)), alpha="clip")))
    return lambda: setattr(place, "x", place.x + 0.1)


def waved(world):
    drift = Shader("void vertex(inout Vertex v) { v.position.x += 6.0 * u_time; }")
    world.spawn(Transform(), MeshRenderer(Mesh.quad()), Material.unlit(shader=drift))
    return lambda: None


def passed_by(world):
    world.spawn(*quad())
    ((_, (eye, camera)),) = world.query(Transform, Camera)
    return lambda: (setattr(eye, "x", eye.x - 0.1), setattr(camera, "jitter", world.random.random(2)))


@pytest.mark.parametrize("make", [skinned, morphed, instanced, sprite, waved, passed_by])
def test_motion_is_how_far_a_point_has_come_in_uvs(either, make):
    flat_camera(either.world)
    move, read = make(either.world), floats(either, "camera_motion")
    assert not read()[..., :2].any()
    for _ in range(2):
        move()
        assert read()[120, 165] == pytest.approx([0.1 * 60 / 320, 0, 10, 10], abs=1e-4)
    either.time.paused = True
    assert np.abs(read()[..., :2]).max() < 1e-6


def test_the_sky_moves_as_the_camera_turns_and_not_as_it_walks(gl):
    gl.world.spawn(eye := Transform(), Camera(90))
    read = floats(gl, "camera_motion")
    read()
    eye.rotate((0, 1, 0), 5).x += 3
    assert read()[120, 160, 0] == pytest.approx(np.tan(np.radians(5)) * 120 / 320, rel=0.01)


@pytest.mark.parametrize("light", [Light.directional, lambda **options: Light.point(range=50, **options)])
def test_a_cameras_buffer_reads_a_lights_shadow_map(either, light):
    camera = either.world.get(flat_camera(either.world), Camera)
    lamp = either.world.spawn(Transform((0, 0, 30)), light(shadows=True))
    either.world.spawn(*quad(size=8))
    either.world.spawn(*quad(z=15, size=0.8))
    lookup = """
        for (int n = 0; n < sun_count; n++) {
            vec4 at = sun_matrices[n] * vec4(4.0 * uv.x - 2.0, 0.0, 0.0, 1.0);
            if (at.w > 20.0 || at.w == 1.0) return vec4(texture(sun, at.xy / at.w).r > at.z / at.w -
                1e-4, 0.0, 0.0, 1.0);
        }
        return vec4(0.0, 1.0, 0.0, 1.0);"""
    buffer = CommandBuffer()
    buffer.blit("shadow_map", buffer.get_temporary("first", format="depth"))
    declared = "uniform sampler2D sun; uniform int sun_count; uniform mat4 sun_matrices[6];"
    buffer.blit(buffer.get_shadow_map("sun", lamp), "camera_color", effect(lookup, declared))
    camera.add_command_buffer("after_opaque", buffer)
    assert picture(either)[120, [10, 160]].tolist() == [list(RED), list(BLACK)]

    buffer.set_target("shadow_map")
    with pytest.raises(ArgumentError, match="can only read it"):
        either.step()


@pytest.mark.parametrize("keep", [False, True])
def test_an_override_keeps_holes_sides_and_vertex_functions(gl, keep):
    clashing = "uniform float amount; const float half_of = 0.5;"
    clashing += "float scaled(float x) { return x * amount * half_of; }"
    moved = Shader(
        clashing
        + "void vertex(inout Vertex v) { v.position.y += scaled(2.0); } void surface(inout Surface s) { "
        "s.color.a = step(0.5, s.uv.x); }"
    )
    tinted = Shader(clashing + "void surface(inout Surface s) { s.color.rgb = vec3(0.0, 0.0, scaled(1.0)); }")
    flat_camera(gl.world, layers={0})
    holes = Texture([[(255, 0), (255, 255)]])
    place, *rest = quad(
        x=-1.5, size=1, layer=1, material=Material.unlit(texture=holes, alpha="clip", cull="off")
    )
    gl.world.spawn(place.rotate((1, 0, 0), 180), *rest)
    gl.world.spawn(
        *quad(
            x=1, size=1, layer=1, material=Material.unlit(shader=moved, params={"amount": 1.0}, alpha="clip")
        )
    )
    override = Material.unlit(shader=tinted, params={"amount": 2.0})
    gl.pipeline.insert(
        "mask", lambda context: context.draw_renderers({1}, material=override, keep_shape=keep)
    )

    pixels = picture(gl)

    shown = [at(pixels, x, y) == BLUE for x, y in ((-1.75, 0), (-1.25, 0), (1.25, 0), (0.75, 1), (1.25, 1))]
    assert shown == ([False, True, False, False, True] if keep else [False, False, True, False, False])
