import numpy as np
import pytest
from scenes import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    WHITE,
    at,
    centre,
    draws,
    encode,
    flat_camera,
    near,
    picture,
    quad,
    sun,
)

from vitrail import (
    App,
    Camera,
    CommandBuffer,
    DeferredPipeline,
    Light,
    Material,
    Mesh,
    RenderTexture,
    Shader,
    Texture,
    Transform,
    VitrailError,
    VitrailWarning,
)

UNLIT, MATTE = Material.unlit(), Material.phong(specular=0)
INVERT = Material.unlit(
    shader=Shader("vec4 effect(vec2 uv) { return vec4(1.0 - texture(source, uv).rgb, 1.0); }")
)
TINTED = Shader("uniform vec3 tint; void surface(inout Surface s) { s.color.rgb = tint; }")
SHOWS = Shader("uniform sampler2D shown; void surface(inout Surface s) { s.color = texture(shown, s.uv); }")


def attach(app, event, name="mine", **camera):
    buffer = CommandBuffer(name)
    app.world.get(flat_camera(app.world, **camera), Camera).add_command_buffer(event, buffer)
    return buffer


def test_a_buffer_runs_every_frame_with_the_cameras_view_and_lights_until_removed(either):
    buffer, place = attach(either, "after_opaque"), Transform((1, 0, 0))
    sun(either.world, intensity=0.5)
    buffer.draw_mesh(Mesh.quad(), MATTE, transform=place)
    place.x = -1  # a command keeps the values it was given

    for _ in range(2):
        assert near(at(picture(either), 1, 0), encode(0.55))
    next(either.world.query(Camera))[1][0].remove_command_buffer("after_opaque", buffer)
    assert not picture(either).any()


def test_events_fall_in_order_around_the_passes(app):
    stages = "gbuffer", "lighting", "opaque", "skybox", "transparent", "effects"
    events = [f"{when}_{stage}" for stage in stages for when in ("before", "after")] + ["after_everything"]
    app.pipeline, camera = DeferredPipeline(), app.world.get(flat_camera(app.world), Camera)
    for number, event in reversed(list(enumerate(events))):
        buffer = CommandBuffer(event)
        buffer.draw_mesh(Mesh.quad(), UNLIT, Transform((number, 0, 0)))
        camera.add_command_buffer(event, buffer)
    app.step()

    assert [draw.matrices[0, 0, 3] for draw in draws(app)] == list(range(13))


def test_an_instanced_draw_with_a_mirrored_instance(gl):
    places = [Transform((-1, 0, 0)), Transform((1, 0, 0), scale=(-1, 1, 1))]
    attach(gl, "after_opaque").draw_mesh(Mesh.quad(), UNLIT, places, color=["red", "blue"])

    assert [at(picture(gl), x, 0) for x in (-1, 1)] == [RED, BLUE]


def test_renderers_are_filtered_by_layer_and_queue_and_take_an_override(either):
    for x, layer, queue in ((-1.5, 1, 2000), (0, 1, 2100), (1.5, 2, 2000)):
        either.world.spawn(*quad(x=x, size=1, layer=layer, material=UNLIT.replace(queue=queue)))
    buffer = attach(either, "after_everything", layers={0})
    buffer.draw_renderers(layers={1}, queues=(0, 2050), material=Material.unlit("red"))

    assert [at(picture(either), x, 0) for x in (-1.5, 0, 1.5)] == [RED, BLACK, BLACK]


@pytest.mark.parametrize("msaa", [1, 4])
def test_a_blit_by_way_of_a_temporary_filters_the_viewport_alone(gl, msaa):
    gl.pipeline.msaa = msaa
    gl.world.spawn(*quad("red", y=1, size=1))
    buffer = attach(gl, "after_transparent", viewport=(0.5, 0, 0.5, 1))
    buffer.blit("camera_color", buffer.get_temporary("copy"))
    buffer.blit("copy", "camera_color", INVERT)

    assert [tuple(picture(gl)[y, x]) for x, y in ((80, 60), (240, 60), (240, 180))] == [
        BLACK,
        (0, 255, 255),
        WHITE,
    ]


def test_globals_reach_materials_that_do_not_set_them(either):
    either.world.spawn(*quad(x=-1.5, size=1, material=Material.unlit(shader=TINTED)))
    either.world.spawn(*quad(size=1, material=Material.unlit(shader=TINTED, params={"tint": "blue"})))
    either.world.spawn(*quad(x=1.5, size=1, material=Material.unlit(shader=SHOWS)))
    buffer = attach(
        either, "before_gbuffer" if isinstance(either.pipeline, DeferredPipeline) else "before_opaque"
    )
    buffer.set_global("tint", (1, 0, 0))
    buffer.set_global_texture("shown", Texture([[GREEN]]))

    assert [at(picture(either), x, 0) for x in (-1.5, 0, 1.5)] == [RED, BLUE, GREEN]


def test_the_cameras_depth_can_be_read_and_drawn_against(either):
    metres = Shader(
        "vec4 effect(vec2 uv) { return vec4(vec3(eye_depth(texture(source, uv).r) / 20.0), 1.0); }"
    )
    either.world.spawn(*quad(z=5))
    buffer, masked = attach(either, "after_opaque"), RenderTexture((320, 240))
    buffer.blit("camera_depth", "camera_color", Material.unlit(shader=metres))
    buffer.set_target(masked, depth="camera_depth")
    buffer.draw_mesh(Mesh.quad(), UNLIT, Transform(scale=4))

    assert near(centre(picture(either)), encode(0.25))
    assert (centre(masked.read()), at(masked.read(), 1.5, 0)) == (BLACK, WHITE)


def test_state_does_not_leak_into_the_next_pass(either):
    either.world.spawn(*quad("red", material=Material.unlit(alpha="blend")))
    other = either.world.spawn(Transform((50, 0, 0)), Camera(order=-1))
    buffer = attach(either, "before_transparent")
    alone = picture(either)

    buffer.set_target(buffer.get_temporary("elsewhere", size=(8, 8)))
    buffer.set_viewport((0, 0, 0.5, 0.5))
    buffer.set_camera(other)
    buffer.clear("blue")
    buffer.draw_mesh(Mesh.cube(), Material.unlit(alpha="add", cull="front"))

    assert (picture(either) == alone).all() and centre(alone) == RED


def test_a_mesh_drawn_after_gbuffer_is_lit_and_a_decal_recolours_it(gl):
    gl.pipeline = DeferredPipeline()
    sun(gl.world, intensity=0.5)
    buffer = attach(gl, "after_gbuffer")
    buffer.draw_mesh(Mesh.quad(), MATTE, Transform(scale=4))
    buffer.draw_mesh(Mesh.quad(), MATTE.replace(alpha="blend"), Transform((0, 0, 0.1)), color=(1, 0, 0, 0.5))
    pixels = picture(gl)

    assert near([at(pixels, 1.5, 0), centre(pixels)], encode([[0.55] * 3, [0.55, 0.275, 0.275]]))


def test_the_gbuffer_can_be_read_by_name(gl):
    gl.pipeline = DeferredPipeline()
    gl.world.spawn(*quad(material=MATTE))
    attach(gl, "after_everything").blit("gbuffer_normal", "camera_color")

    assert centre(picture(gl)) == BLUE


@pytest.mark.parametrize("event", ["before_shadow_map", "after_shadow_map"])
def test_a_lights_buffer_adds_a_caster(either, event):
    flat_camera(either.world)
    either.world.spawn(*quad(size=8, material=MATTE, cast_shadows=False))
    buffer = CommandBuffer("ghost")
    buffer.draw_mesh(Mesh.quad(), UNLIT, Transform((0, 0, 3)))
    either.world.get(sun(either.world, intensity=0.5, shadows=True), Light).add_command_buffer(event, buffer)

    assert near([at(picture(either), x, 0)[0] for x in (0, 1)], encode([0.05, 0.55]))


def test_a_shadow_map_survives_a_trip_through_a_depth_temporary_and_can_be_cleared(gl):
    flat_camera(gl.world)
    gl.world.spawn(*quad(size=8, material=MATTE))
    gl.world.spawn(*quad(z=12, size=1))
    light, buffer = Light.spot(intensity=288, range=300, shadows=True), CommandBuffer("process")
    gl.world.spawn(Transform((0, 0, 24)), light)
    plain = picture(gl)

    light.add_command_buffer("after_shadow_map", buffer)
    buffer.blit("shadow_map", buffer.get_temporary("map", format="depth"))
    buffer.clear(depth=0)
    assert near(picture(gl), encode(0.05))
    buffer.blit("map", "shadow_map")
    assert near(picture(gl), plain)


def test_a_buffer_runs_at_once_outside_any_frame(gl):
    texture, buffer = RenderTexture((80, 40)), CommandBuffer("now")
    buffer.set_target(texture)
    buffer.clear(color="blue", depth=1)
    buffer.set_camera(flat_camera(gl.world))
    buffer.draw_mesh(Mesh.quad(), UNLIT, Transform((0, 1, 0), scale=2), color="red")
    buffer.set_viewport((0, 0, 0.25, 0.5))
    buffer.clear(color="lime")
    expected = np.full((40, 80, 3), BLUE)
    expected[:20, 30:50], expected[20:, :20] = RED, GREEN

    gl.execute(buffer)

    assert (texture.read()[..., :3] == expected).all()


def test_groups_show_when_a_buffer_is_printed():
    buffer = CommandBuffer("outer")
    with buffer.group("inner"):
        buffer.clear("red")

    assert str(buffer) == "outer:\n  inner:\n    clear colour to #ff0000ff"


def test_an_event_that_is_never_reached_warns_once(app):
    attach(app, "after_gbuffer", name="decals")

    with pytest.warns(VitrailWarning, match="'decals' never runs.*'after_gbuffer'") as caught:
        app.step(3)

    assert len(caught) == 1


def reads_and_writes(buffer):
    buffer.set_target(texture := RenderTexture((4, 4)))
    buffer.draw_mesh(Mesh.quad(), Material.unlit(texture=texture))


def uses_a_released_temporary(buffer):
    buffer.release_temporary(buffer.get_temporary("soon gone"))
    buffer.blit("soon gone", "camera_color")


def sets_a_global_of_the_wrong_type(buffer):
    buffer.set_global("tint", 1.0)
    buffer.draw_mesh(Mesh.quad(), Material.unlit(shader=TINTED))


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (reads_and_writes, r"command 2 \(draw_mesh\): It reads and writes"),
        (lambda b: b.blit("camera_color", "camera_color"), r"command 1 \(blit\): It reads and writes"),
        (uses_a_released_temporary, r"command 3 \(blit\): The temporary 'soon gone' was released"),
        (lambda b: b.set_target("camera_colour"), r"command 1 \(set_target\).*Did you mean 'camera_color'"),
        (lambda b: b.set_target("shadow_map"), r"command 1 \(set_target\).*light's event"),
        (lambda b: b.set_camera(99), r"command 1 \(set_camera\).*not in the world"),
        (
            lambda b: b.draw_mesh(Mesh.quad(), UNLIT.replace(shader=TINTED), params={"tnit": 1}),
            "draw_mesh.*'tint'",
        ),
        (
            lambda b: b.draw_mesh(Mesh.quad(), UNLIT.replace(shader=TINTED), params={"tint": 1}),
            "draw_mesh.*vec3",
        ),
        (sets_a_global_of_the_wrong_type, r"command 2 \(draw_mesh\).*command 1 \(set_global\) set it.*vec3"),
        (lambda b: Camera().add_command_buffer("after_opaqe", b), "Did you mean 'after_opaque'"),
    ],
)
def test_each_error_names_the_buffer_and_the_command(app, record, message):
    with pytest.raises(VitrailError, match=f"buffer 'mine'.*{message}"):
        record(attach(app, "after_opaque"))
        app.step()


@pytest.mark.parametrize(("target", "message"), [(None, "set_target"), (RenderTexture((4, 4)), "set_camera")])
def test_outside_a_frame_a_buffer_must_name_its_target_and_camera(app, target, message):
    buffer = CommandBuffer("now")
    if target:
        buffer.set_target(target)
    buffer.draw_mesh(Mesh.quad(), UNLIT)

    with pytest.raises(VitrailError, match=f"'now'.*{message}"):
        app.execute(buffer)


def test_a_blit_onto_the_current_target_keeps_to_its_viewport(gl):
    buffer = attach(gl, "after_everything")
    buffer.set_viewport((0, 0, 0.25, 0.25))
    buffer.blit(Texture([[(255, 0, 0)]]), "camera_color")

    assert np.argwhere(picture(gl)[..., 0])[[0, -1]].tolist() == [[180, 0], [239, 79]]


def test_a_blended_blit_leaves_no_fringe(gl):
    buffer = attach(gl, "after_everything", background="white")
    buffer.blit(
        Texture([[(255, 255, 255, 255), (0, 0, 0, 0)]]), "camera_color", Material.unlit(alpha="blend")
    )

    assert picture(gl).min() >= 254


def test_a_camera_that_blits_a_texture_runs_after_the_one_that_draws_it(gl):
    first, second = RenderTexture((8, 8)), RenderTexture((8, 8))
    attach(gl, "after_everything", target=first).blit(second, "camera_color")
    flat_camera(gl.world, target=second, background="red")

    gl.step()

    assert centre(first.read()) == RED


def test_a_lamps_buffers_run_for_every_camera(gl):
    lamp, buffer = Light.point(shadows=True), CommandBuffer()
    buffer.set_global("tint", "red")
    lamp.add_command_buffer("after_shadow_map", buffer)
    gl.world.spawn(Transform(position=(0, 0, 2)), lamp)
    gl.world.spawn(*quad(size=20, material=Material.unlit(shader=TINTED)))
    for x in (0, 0.5):
        flat_camera(gl.world, viewport=(x, 0, 0.5, 1))

    assert (picture(gl) == RED).all()


def test_naming_the_running_camera_keeps_its_shadows(gl):
    buffer = attach(gl, "after_opaque")
    buffer.set_camera(next(gl.world.query(Camera))[0])
    buffer.draw_mesh(Mesh.quad(), MATTE, Transform(scale=9))
    gl.world.spawn(*quad(x=-2, z=2, size=1))
    sun(gl.world, (1, 0, -1), shadows=True)

    assert near(centre(picture(gl)), encode(0.05))


def test_one_app_freeing_textures_leaves_anothers_targets_whole(gl):
    def drawn(color):
        target, buffer = RenderTexture((4, 4)), CommandBuffer()
        buffer.set_target(target)
        buffer.clear(color)
        gl.execute(buffer)
        return centre(target.read())

    drawn("red")
    gl.step(2)
    assert drawn("blue") == BLUE
    gl.device._target = None  # its last hold on that texture
    with App(size=(4, 4), backend="offscreen") as other:
        other.step()

    assert drawn("lime") == GREEN
