"""Depth tests, stencils, masks, blend equations and bias; and depth, however it is stored."""

import numpy as np
import pytest
from scenes import BLACK, BLUE, GREEN, RED, WHITE, at, centre, encode, flat_camera, near, picture, quad

from vitrail import (
    TAA,
    App,
    ArgumentError,
    Camera,
    CommandBuffer,
    DeferredPipeline,
    DepthOfField,
    Fog,
    LightShafts,
    Material,
    Mesh,
    MeshRenderer,
    Outline,
    RenderTexture,
    Sampler,
    Shader,
    Stencil,
    ToneMap,
    Transform,
    World,
    load_scene,
    pick,
    save_scene,
)


@pytest.fixture(params=["reversed", "standard"])
def app_of_each_depth(request, either, monkeypatch):
    if request.param == "standard":  # as on macOS
        monkeypatch.setattr("vitrail.framework.graphics.gl.device.has_extension", lambda name: False)
    with App(size=(320, 240), backend="offscreen", pipeline=either.pipeline) as app:
        yield app


def late(color, **options):
    return Material.unlit(color, queue=2100, **options)


@pytest.mark.parametrize(
    ("test", "shown"),
    [
        ("never", ""),
        ("less", "n"),
        ("less_equal", "ns"),
        ("equal", "s"),
        ("not_equal", "nf"),
        ("greater_equal", "sf"),
        ("greater", "f"),
        ("always", "nsf"),
    ],
)
def test_depth_tests_go_by_distance(app_of_each_depth, test, shown):
    app = app_of_each_depth
    flat_camera(app.world)
    for x, z in ((-1.5, 1), (0, 0), (1.5, -1)):
        app.world.spawn(*quad("blue", x=x, size=1))
        app.world.spawn(*quad(x=x, z=z, size=1, material=late("red", depth_test=test)))
    pixels = picture(app)
    assert [at(pixels, x, 0) for x in (-1.5, 0, 1.5)] == [RED if each in shown else BLUE for each in "nsf"]


@pytest.mark.parametrize("msaa", [1, 4])
def test_a_stencil_keeps_a_draw_to_what_another_marked_and_is_cleared_with_depth(offscreen_app, msaa):
    app = offscreen_app
    app.pipeline.msaa = msaa
    flat_camera(app.world)
    app.step()
    mask = Material.unlit(color_mask="", depth_write=False, queue=1900, stencil=Stencil(1, on_pass="replace"))
    place, *rest = quad(size=1, material=mask)
    app.world.spawn(place, *rest)
    app.world.spawn(*quad("red", z=-1, size=9, material=Material.unlit(stencil=Stencil(1, test="equal"))))
    for x in (0, 1.5):
        place.x = x
        pixels = picture(app)
        assert [at(pixels, x, 0), at(pixels, 1.5 - x, 0)] == [RED, BLACK]


def test_stencils_count_in_both_pipelines_and_blits_keep_to_them(either):
    camera = either.world.get(flat_camera(either.world), Camera)
    for x in (-0.5, 0.5):
        either.world.spawn(
            *quad("blue", x=x, material=Material.unlit(stencil=Stencil(0, on_pass="increment")))
        )
    buffer = CommandBuffer()
    buffer.set_target(buffer.get_temporary("green"))
    buffer.clear("lime")
    buffer.blit("green", "camera_color", Material.unlit(stencil=Stencil(1, test="less")))
    camera.add_command_buffer("after_opaque", buffer)
    pixels = picture(either)
    assert [at(pixels, x, 0) for x in (-2, -1, 0)] == [BLACK, BLUE, GREEN]


def test_a_colour_mask_leaves_other_channels_and_the_next_clear_alone(either):
    flat_camera(either.world, background="blue")
    entity = either.world.spawn(*quad(material=Material.unlit("yellow", color_mask="gr")))
    assert centre(picture(either)) == WHITE
    either.world.add(entity, Material.unlit(color_mask=""))
    assert centre(picture(either)) == BLUE and pick(either.world, (160, 120)) is None


@pytest.mark.parametrize("mode", ["sorted", "weighted", "peeled"])
@pytest.mark.parametrize(
    ("op", "light"), [("add", 0.75), ("subtract", 0), ("reverse_subtract", 0.25), ("min", 0.25), ("max", 0.5)]
)
def test_blend_equations(gl, op, light, mode):
    gl.pipeline.transparency = mode
    flat_camera(gl.world)
    for z, options in (
        (0, {"emissive_strength": 0.5}),
        (1, {"emissive_strength": 0.25, "blend": ("one", "one"), "blend_op": op}),
    ):
        gl.world.spawn(*quad(z=z, material=Material.unlit("black", emissive="white", **options)))
    assert near(centre(picture(gl)), encode(light), 2.5)


@pytest.mark.parametrize(("bias", "winner"), [(1, RED), (-1, BLUE)])
def test_depth_bias_decides_between_surfaces_in_one_plane(app_of_each_depth, bias, winner):
    app = app_of_each_depth
    app.world.spawn(Transform((1, 2, 5)).look_at((0, 0, 0)), Camera())
    app.world.spawn(Transform(), MeshRenderer(Mesh.plane(40), "blue"), Material.unlit())
    app.world.spawn(Transform(), MeshRenderer(Mesh.plane(4), "red"), Material.unlit(depth_bias=bias))
    assert (picture(app)[115:135, 130:190] == winner).all()


def test_surfaces_2_cm_apart_do_not_fight_at_200_m(either):
    if not either.device.can_reverse_depth:
        pytest.skip("This driver has no clip control.")
    either.world.spawn(Transform((0, 0, 200)), Camera(fov=5))
    turn = Transform().rotate((1, 2, 0), 25).rotation
    for z, colour, size, queue in ((0, "red", 60, 2000), (-0.02, "blue", 70, 2001)):
        either.world.spawn(
            Transform(turn * (0, 0, z), turn, size),
            MeshRenderer(Mesh.quad(), colour),
            Material.unlit(queue=queue),
        )
    assert (picture(either) == RED).all()


WRITING = """
    #ifdef VERTEX
    invariant gl_Position;
    void main() { gl_Position = u_view_projection * model_matrix() * vec4(a_position, 1.0); }
    #else
    out vec4 result;
    void main() { result = vec4(vec3(gl_FragCoord.z), 1.0); WRITE }
    #endif
"""


@pytest.mark.parametrize(
    ("source", "stored"),
    [
        ("void surface(inout Surface s) { s.color.rgb = vec3(gl_FragCoord.z); }", 0.25),
        (
            "void surface(inout Surface s) { s.color.rgb = vec3(gl_FragCoord.z); gl_FragDepth = 0.125; }",
            0.125,
        ),
        (WRITING.replace("WRITE", ""), 0.25),
        (
            WRITING.replace("WRITE", "").replace(
                "out ", "layout(pixel_center_integer) in vec4 gl_FragCoord; out "
            ),
            0.25,
        ),
        (WRITING.replace("WRITE", "gl_FragDepth = gl_FragCoord.z / 2.0;"), 0.125),
    ],
)
def test_depth_runs_from_0_at_the_near_plane_wherever_users_meet_it(app_of_each_depth, source, stored):
    app, depths, buffer = app_of_each_depth, RenderTexture((320, 240), format="float32"), CommandBuffer()
    camera = app.world.get(flat_camera(app.world, near=0, far=40), Camera)
    app.world.spawn(*quad(material=Material.unlit(shader=Shader(source))))
    buffer.blit("camera_depth", depths)
    buffer.clear(depth=0.5)
    buffer.draw_mesh(Mesh.quad(), Material.unlit("red"), [Transform((-2, 0, -9)), Transform((2, 0, -11))])
    camera.add_command_buffer("after_opaque", buffer)

    pixels = picture(app)

    assert near(centre(pixels), encode(0.25)) and [at(pixels, x, 0) for x in (-2, 2)] == [RED, BLACK]
    assert depths.read(linear=True)[120, [160, 0], 0] == pytest.approx([stored, 1], abs=1e-5)


def test_a_decal_shows_with_the_camera_inside_its_box(gl):
    gl.pipeline = DeferredPipeline()
    gl.world.spawn(eye := Transform((0, 9, 0)).look_at((0, 0, 0), (0, 0, -1)), camera := Camera(90))
    gl.world.spawn(Transform(), MeshRenderer(Mesh.plane(40), "blue"), Material.unlit())
    paint = Shader("""
        #include <depth>
        uniform sampler2D depths;
        void surface(inout Surface s) {
            s.color.a = float(length(world_position(s.screen_uv, texture(depths, s.screen_uv).r).xz) < 0.5);
        }
    """)
    buffer = CommandBuffer()
    buffer.set_global_texture("depths", "camera_depth")
    buffer.draw_mesh(
        Mesh.cube(),
        Material.unlit("red", shader=paint, alpha="blend", cull="front", depth_test="greater"),
        Transform(scale=4),
    )
    camera.add_command_buffer("after_gbuffer", buffer)
    for eye.y in (9, 1):
        assert (picture(gl)[..., 0] == 255).sum() == pytest.approx(np.pi * (0.5 * 120 / eye.y) ** 2, rel=0.05)


@pytest.mark.parametrize(
    "wrong",
    [
        lambda: Material.unlit(depth_test="lequal"),
        lambda: Material.unlit(color_mask="rgbx"),
        lambda: Material.unlit(blend_op="max"),
        lambda: Material.unlit(stencil=1),
        lambda: Stencil(256),
        lambda: Stencil(1, on_pass="set"),
    ],
)
def test_wrong_state_is_refused_at_once(wrong):
    with pytest.raises(ArgumentError):
        wrong()


def test_a_stencil_with_no_stencil_buffer_names_the_material(app):
    buffer, marking = CommandBuffer("mine"), Material.unlit(stencil=Stencil(1))
    buffer.set_target(buffer.get_temporary("a"), depth=buffer.get_temporary("z", format="depth"))
    buffer.draw_mesh(Mesh.quad(), marking)
    app.world.get(flat_camera(app.world), Camera).add_command_buffer("after_opaque", buffer)
    with pytest.raises(ArgumentError, match=r"'mine'.*Material.unlit\(stencil=.*'a' has no stencil buffer"):
        app.step()


def test_a_pass_that_reads_what_it_writes_names_itself_and_the_material(app):
    texture = RenderTexture((4, 4))

    def loop(context):
        context.set_target(texture)
        context.draw_mesh(Mesh.quad(), Material.unlit(texture=texture))

    flat_camera(app.world)
    app.pipeline.insert("loop", loop)
    with pytest.raises(ArgumentError, match=r"pass 'loop'.*reads and writes.*with Material.unlit\(texture"):
        app.step()


def test_all_of_it_is_saved(world, tmp_path):
    material = Material.pbr(
        depth_test="greater",
        stencil=Stencil(3, "less", "invert", write_mask=7),
        color_mask="rb",
        alpha="add",
        blend_op="max",
        depth_bias=2,
        sampler=Sampler(anisotropy=4),
    )
    camera = Camera(
        shadow_layers={2},
        projection=np.diag([1, 2, -0.1, 1]),
        jitter=(0.5, 0),
        clip_plane=(0, 1, 0, 2),
        render_scale=0.5,
        target=RenderTexture((4, 4), format="float32", cube=True, mipmaps=True),
        effects=[
            TAA(8),
            DepthOfField(3),
            Outline("red"),
            LightShafts(0.1),
            Fog(falloff=1, sky=0.5),
            ToneMap(dither=False),
        ],
    )
    buffer = CommandBuffer()
    buffer.set_target([buffer.get_temporary("a", format="float32", mipmaps=True), "b"], depth="z")
    buffer.set_target(camera.target, face="-y")
    buffer.draw_renderers(material=material, keep_shape=True)
    buffer.get_shadow_map("sun", 1)
    camera.add_command_buffer("after_opaque", buffer)
    world.spawn(Transform(), material, camera)
    save_scene(world, tmp_path / "a.json")
    load_scene(other := World(), tmp_path / "a.json")
    save_scene(other, tmp_path / "b.json")

    loaded = other.get(1, Camera)
    assert other.get(1, Material) == material and (loaded.projection, loaded.render_scale) == (
        camera.projection,
        0.5,
    )
    assert (repr(loaded.effects), loaded.target.is_cube) == (repr(camera.effects), True)
    assert [repr(each) for each in loaded.buffers.entries[0][1].commands] == [
        repr(each) for each in buffer.commands
    ]


@pytest.mark.parametrize("msaa", [1, 4])
def test_the_cameras_depth_is_that_of_each_pixels_centre(offscreen_app, msaa):
    app, buffer, heights, mask = (
        offscreen_app,
        CommandBuffer(),
        RenderTexture((320, 240), format="float32"),
        RenderTexture((320, 240)),
    )
    app.pipeline.msaa = msaa
    app.world.spawn(Transform((0, 3, 6)).look_at((0, 0, 3)), camera := Camera())
    app.world.spawn(Transform(), MeshRenderer(Mesh.plane(90)))
    place = Shader(
        "#include <depth>\nvec4 effect(vec2 uv) { return world_position(uv, texture(source, uv).r).yyyy; }"
    )
    buffer.blit("camera_depth", heights, Material.unlit(shader=place))
    buffer.set_target(mask, depth="camera_depth")
    buffer.draw_renderers(material=Material.unlit("red"))
    camera.add_command_buffer("after_opaque", buffer)
    app.step()
    assert np.abs(heights.read(linear=True)[..., 0]).max() < 1e-3 and (mask.read()[..., :3] == RED).all()


def test_a_whole_program_that_places_a_mesh_as_vitrail_does_has_the_same_depth(app_of_each_depth):
    app = app_of_each_depth
    same = WRITING.replace(
        "model_matrix() * vec4(a_position, 1.0)", "vec4((model_matrix() * vec4(a_position, 1.0)).xyz, 1.0)"
    )
    app.world.spawn(Transform((0, 3, 6)).look_at((0, 0, 3)), Camera())
    for material in (
        Material.unlit("blue"),
        late("red", shader=Shader(same.replace("WRITE", "result.gb = vec2(0.0);"))),
    ):
        app.world.spawn(Transform(), MeshRenderer(Mesh.plane(90)), material)
    assert not picture(app)[..., 2].any()


def test_an_unlit_shader_may_be_brighter_than_white(either):
    flat_camera(either.world, target=(target := RenderTexture((8, 8), format="hdr")))
    either.world.spawn(
        *quad(
            material=Material.unlit(
                shader=Shader("void surface(inout Surface s) { s.color.rgb = vec3(8.0); }")
            )
        )
    )
    either.step()
    assert target.read(linear=True)[4, 4, 0] == 8
