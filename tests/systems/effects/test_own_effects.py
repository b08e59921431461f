"""Subclasses of Effect: a user's, and those that are built in on the same names."""

import inspect
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from scenes import BLACK, RED, WHITE, at, centre, decode, encode, flat_camera, near, picture, quad, sun

import vitrail
from vitrail import (
    TAA,
    ArgumentError,
    Camera,
    DepthOfField,
    Effect,
    Environment,
    Exposure,
    LightShafts,
    Material,
    Mesh,
    MeshRenderer,
    Outline,
    RenderContext,
    Sampler,
    SceneEffect,
    Shader,
    Texture,
    Transform,
)
from vitrail.framework.checks import internal_members

BUILT_IN = [
    "AmbientOcclusion",
    "Bloom",
    "ColorGrade",
    "CustomEffect",
    "DepthOfField",
    "Exposure",
    "Fog",
    "FXAA",
]
BUILT_IN += ["LightShafts", "Outline", "Reflections", "TAA", "ToneMap", "Vignette"]


@dataclass
class Echo(Effect):
    """Adds a share of its own last result, by way of a small texture."""

    share: float

    def render(self, context, source, target):
        context.blit(source, target)
        context.blit(
            context.get_history("last", scale=0.5), target, Material.unlit((1, 1, 1, self.share), alpha="add")
        )
        context.blit(target, "last")


class Depths(Effect):
    per_camera = True

    def render(self, context, source, target):
        metres = Shader(
            "vec4 effect(vec2 uv) { return vec4(vec3(eye_depth(texture(source, uv).r) / 40.0), 1.0); }"
        )
        context.blit("camera_depth", target, Material.unlit(shader=metres))


def test_effects_of_ones_own_run_in_order_each_with_its_own_history(either):
    flat_camera(
        either.world, background="white", effects=[Exposure(-3), first := Echo(0.5), Echo(0), Exposure(1)]
    )
    for light in (0.25, 0.375, 0.4375):
        assert near(centre(picture(either)), encode(light))
    first.share = 0
    assert near(centre(picture(either)), encode(0.25))


def test_one_that_is_per_camera_reads_its_own_cameras_depth_under_a_weapon(offscreen_app):
    flat_camera(offscreen_app.world, layers={0}, effects=[Exposure(-1), Depths()])
    flat_camera(offscreen_app.world, layers={1}, order=1, clear="depth", effects=[Exposure(-1)])
    offscreen_app.world.spawn(*quad(size=8))
    offscreen_app.world.spawn(*quad("red", x=2, size=1, layer=1))
    pixels = picture(offscreen_app)
    assert near([centre(pixels), at(pixels, 2, 0)], encode([[0.125] * 3, [0.5, 0, 0]]))


def test_mistakes_name_the_effect(app):
    class Idle(Effect):
        pass

    class Lost(Effect):
        def render(self, context, source, target):
            context.blit("nowhere", target)

    with pytest.raises(ArgumentError, match="Idle needs a method render"):
        Camera(effects=[Idle()])
    flat_camera(app.world, effects=[Lost()])
    with pytest.raises(ArgumentError, match=r"In the effect Lost \(blit\).*no target 'nowhere'"):
        app.step()


def test_the_built_in_ones_use_only_what_the_manual_offers():
    manual = "".join(path.read_text("utf-8") for path in (Path(__file__).parents[3] / "docs").glob("*.md"))
    folder = Path(inspect.getfile(TAA)).parent
    for path in folder.glob("*.glsl"):
        text = path.read_text("utf-8")
        assert "vt_" not in text.lower() and '#include "' not in text, path.name
        assert [name for name in re.findall(r"\bu_\w+", text) if f"`{name}`" not in manual] == [], path.name
    for path in folder.glob("*.py"):
        used = re.findall(r"\bcontext\.(\w+)", path.read_text("utf-8"))
        assert {*used} <= {*dir(RenderContext)} - internal_members(RenderContext), path.name


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_built_in_one_draws_by_its_render_with_no_opengl(app, name):
    given = [Shader("vec4 effect(vec2 uv) { return vec4(1.0); }")] * (name == "CustomEffect")
    flat_camera(app.world, effects=[effect := getattr(vitrail, name)(*given)])
    app.step()
    assert f"{name}:" in str(app.frame) or effect.shader_keywords()


def test_a_scene_effect_of_ones_own_reads_the_gbuffer_under_what_is_transparent(either):
    facing = Shader("#include <gbuffer>\nvec4 effect(vec2 uv) { return vec4(gbuffer_normal(uv).zzz, 1.0); }")

    class Facing(SceneEffect):
        def render(self, context, source, target):
            context.blit(source, target, Material.unlit(shader=facing))

    flat_camera(either.world, background="blue", effects=[Facing()])
    either.world.spawn(*quad("green", size=3))
    either.world.spawn(*quad("red", x=1, z=1, size=0.5, material=Material.unlit(alpha="blend")))
    pixels = picture(either)
    assert [at(pixels, x, 0) for x in (0, 1, 2)] == [WHITE, RED, BLACK]


def test_a_scene_effect_gives_keywords_and_values_to_every_mesh(gl):
    @dataclass
    class Wet(SceneEffect):
        color: str

        def shader_keywords(self):
            return ["WET"]

        def shader_values(self):
            return {"water": self.color}

    shader = Shader(
        "uniform vec3 water;\nvoid surface(inout Surface s) {\n#ifdef WET\ns.color.rgb = water;\n#endif\n}"
    )
    flat_camera(gl.world, effects=[wet := Wet("red")])
    gl.world.spawn(*quad(material=Material.unlit(shader=shader)))
    assert centre(picture(gl)) == RED
    wet.color = "black"
    assert centre(picture(gl)) == BLACK


def test_the_last_effect_counts_pixels_from_its_viewports_corner(gl):
    left_half = Shader("vec4 effect(vec2 uv) { return vec4(vec3(gl_FragCoord.x < 80.0), 1.0); }")
    flat_camera(gl.world, viewport=(0.5, 0, 0.5, 1), effects=[vitrail.CustomEffect(left_half)])
    assert picture(gl)[0, [200, 280], 0].tolist() == [255, 0]


def test_an_effect_that_fills_part_of_its_target_finds_the_rest_transparent(gl):
    holes = Shader("vec4 effect(vec2 uv) { if (uv.x > 0.5) discard; return vec4(1.0); }")
    flat_camera(gl.world, background="red", effects=[Exposure(), Exposure(), vitrail.CustomEffect(holes)])
    assert picture(gl)[0, [0, 300]].tolist() == [[255, 255, 255], [0, 0, 0]]


def still_life(app):
    world = app.world
    app.resize(160, 120)
    world.spawn(eye := Transform((0, 3, 7)).look_at((0, 0.5, 0)), camera := Camera(45, clear="skybox"))
    sun(world, (1, -2, -1))
    checks = Texture(np.indices((8, 8)).sum(axis=0) % 2 * 200 + 55)
    floor = Material.phong(texture=checks, sampler=Sampler(("nearest", "linear"), scale=4))
    world.spawn(Transform(), MeshRenderer(Mesh.plane(12)), floor)
    for x in range(-3, 4):
        place = Transform((x, 1, 0), scale=(0.4, 1.6, 0.4)).rotate((1, 2, 3), 25 * x + 9)
        world.spawn(place, MeshRenderer(Mesh.cube(), world.random.random(3)))
    return eye, camera


@pytest.mark.parametrize("textured", [True, False])
def test_taa_comes_near_msaa_against_a_supersampled_still(either, textured):
    _, camera = still_life(either)
    for entity, _ in [] if textured else list(either.world.query(Material)):
        either.world.add(entity, Material.phong())
    own, camera.render_scale = either.pipeline, 4
    truth, camera.render_scale, either.pipeline = picture(either), 1, vitrail.ForwardPipeline(msaa=4)
    msaa, either.pipeline, camera.effects = picture(either), own, [TAA()]
    either.step(30)
    assert np.abs(picture(either) - truth).mean() < 1.5 * np.abs(msaa - truth).mean()


def settled_error(app, actual):
    """How much further a picture is from all that the scene's frames show, with no history to hide them."""
    frames = []
    for _ in range(16):
        next(app.world.query(Camera))[1][0].effects = [
            type("Fresh", (TAA,), {})()
        ]  # a class has its own history
        frames.append(picture(app))
    return np.maximum(np.min(frames, axis=0) - actual, actual - np.max(frames, axis=0)).max(axis=2)


@pytest.mark.parametrize("event", ["moving", "vanishing", "cut"])
def test_taa_leaves_no_trail(gl, event):
    eye, camera = still_life(gl)
    camera.effects = [TAA()]
    entity = gl.world.spawn(
        place := Transform((-2, 0.5, 2.5)), MeshRenderer(Mesh.cube()), Material.unlit("magenta")
    )
    gl.step(16)
    for _ in range(12 * (event == "moving")):
        place.x += 0.2
        gl.step()
    if event == "moving":
        place.x += 0.2
    elif event == "vanishing":
        gl.world.despawn(entity)
    else:
        eye.position = 5, 2, -4
        eye.look_at((0, 0.5, 0))
    pixels = picture(gl)
    cube = np.pad((pixels == (255, 0, 255)).all(axis=2), 2)
    beside = np.any([np.roll(cube, (y, x), (0, 1)) for y in range(-2, 3) for x in range(-2, 3)], axis=0)[
        2:-2, 2:-2
    ]
    assert (settled_error(gl, pixels)[~beside] > 16).sum() <= 15  # where it touched the floor
    assert (
        ((pixels[..., 0] - pixels[..., 1])[70:] > 8) & ~beside[70:]
    ).sum() == 0 or event == "cut"  # the floor is grey


def test_depth_of_field_blurs_by_a_lenss_rule_and_not_at_the_focus(either):
    flat_camera(either.world, effects=[lens := DepthOfField(10, 0.04)])
    either.world.spawn(*quad(x=-4, size=8))
    either.world.spawn(*quad("black", x=4, size=8))

    def width():
        row = decode(picture(either)[120, :, 0] / 255)
        return ((row > 0.03) & (row < 0.97)).sum()

    assert width() == 0
    for lens.focus in (5, 20):  # a disc's edge is dim, so a little less than its diameter shows
        assert width() == pytest.approx(0.87 * 2 * 0.04 * abs(1 - lens.focus / 10) * 240, abs=3)


def test_outlines_follow_silhouettes_and_creases_and_spare_a_slanting_floor(either):
    flat_camera(either.world, background="white", effects=[Outline("red", width=3)])
    either.world.spawn(Transform().rotate((0, 1, 0), 45), MeshRenderer(Mesh.cube()), Material.unlit())
    ink = 1 - decode(picture(either)[120, :, 1] / 255)
    lines = [slice(115, 118), slice(158, 162), slice(202, 205)]  # the cube is 85 pixels wide
    assert [ink[each].sum() for each in lines] == pytest.approx([2.5, 2.5, 2.5], abs=0.1) and ink.sum() < 8.2

    either.world.spawn(
        Transform((0, 0, 2), scale=99).rotate((1, 0, 0), -60), MeshRenderer(Mesh.quad()), Material.unlit()
    )
    assert (picture(either)[160:] == WHITE).all()


def test_shafts_take_the_colour_of_the_glass(either):
    world = either.world
    flat_camera(world, near=0, effects=[LightShafts(0.05, glare=0)])
    world.resources[Environment].ambient = 0
    sun(world, (0, -1, 0), shadows=True)
    world.spawn(*quad("black", size=8))
    for x, material in ((-2, Material.unlit("red", alpha="multiply")), (2, Material.unlit())):
        world.spawn(Transform((x, 5, 5), scale=(2, 0.1, 14)), MeshRenderer(Mesh.cube()), material)

    pixels, light = picture(either), 1 - np.exp(-0.05 * 10)

    assert near([at(pixels, x, 0) for x in (-2, 0, 2)], encode([[light, 0, 0], [light] * 3, BLACK]), 2)


def test_taa_keeps_the_coverage_of_a_far_cut_out(gl):
    flat_camera(gl.world, effects=[TAA()])
    wires = Texture(np.dstack([np.ones((64, 64)), np.tile(np.arange(64) % 8 < 2, (64, 1))]))
    gl.world.spawn(
        *quad(size=8, material=Material.unlit(texture=wires, alpha="clip", sampler=Sampler(scale=301)))
    )
    gl.step(24)
    assert decode(picture(gl) / 255).mean() == pytest.approx(0.25, rel=0.2)


@pytest.mark.parametrize("kind", [TAA, DepthOfField, Outline, LightShafts])
def test_each_leaves_the_sky_of_a_projection_with_no_far_plane(gl, kind):
    endless = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1, -0.2], [0, 0, -1, 0]]
    gl.world.spawn(Transform(), Camera(projection=endless, background="#808080", effects=[kind()]))
    assert near(picture(gl), 128)
