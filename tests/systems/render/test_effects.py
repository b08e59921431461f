import numpy as np
import pytest
from scenes import BLACK, RED, WHITE, at, centre, encode, flat_camera, near, picture, quad, sun

from vitrail import (
    FXAA,
    AmbientOcclusion,
    Bloom,
    Camera,
    ColorGrade,
    CustomEffect,
    Environment,
    Exposure,
    Fog,
    Material,
    Mesh,
    MeshRenderer,
    Pipeline,
    Reflections,
    RenderTexture,
    Shader,
    Text,
    ToneMap,
    Transform,
    Vignette,
    VitrailWarning,
    world_to_screen,
)


def glowing(strength, color="white", **options):
    return quad("black", material=Material.unlit(emissive=color, emissive_strength=strength), **options)


def through(app, effects, strength, color="white", size=9):
    flat_camera(app.world, effects=effects)
    app.world.spawn(*glowing(strength, color, size=size))
    return picture(app)


def test_with_no_effects_nothing_is_spent_on_them(app):
    flat_camera(app.world)
    app.world.spawn(*quad())
    app.step()

    assert not any(word in str(app.frame) for word in ("HDR", "effects", "screen_space", "gbuffer"))


def test_exposure_brings_back_light_above_white(either):
    assert near(through(either, [Exposure(-3)], 4), encode(0.5))


def test_khronos_neutral_by_its_formula(gl):
    flat_camera(gl.world, effects=[ToneMap("neutral")])
    gl.world.spawn(*glowing(0.5, x=-1))
    gl.world.spawn(*glowing(2.04, x=1))

    assert near([at(picture(gl), x, 0)[0] for x in (-1, 1)], encode([0.46, 1 - 0.24**2 / (2 + 0.24 - 0.76)]))


@pytest.mark.parametrize(("curve", "grey"), [("aces", 0.213), ("agx", 0.215), ("neutral", 0.14)])
def test_tone_curves_rise_keep_greys_grey_and_spare_highlights(gl, curve, grey):
    flat_camera(gl.world, effects=[ToneMap(curve)])
    for x, strength in enumerate((0, 0.18, 1, 2, 4)):
        gl.world.spawn(*glowing(strength, x=x - 2, size=1))
    ramp = np.array([at(picture(gl), x - 2, 0) for x in range(5)])

    assert (np.diff(ramp[:, 0]) > 0).all() and ramp[0].max() <= 1 and ramp.max() < 255
    assert np.ptp(ramp, axis=1).max() <= 1
    assert near(ramp[1], encode(grey), 2)


def test_bloom_spreads_only_what_is_bright(either):
    flat_camera(either.world, effects=[Bloom()])
    either.world.spawn(*glowing(0.9, size=1))
    assert at(picture(either), 0.6, 0) == BLACK

    either.world.spawn(*glowing(8, "red", z=1, size=1))
    close, far = (at(picture(either), x, 0) for x in (0.6, 1.2))
    assert close[0] > far[0] > 0 == close[1]


@pytest.mark.parametrize(
    ("grade", "expected"),
    [
        (ColorGrade(saturation=0), [0.2126 * 0.36] * 3),
        (ColorGrade(contrast=2), [0.72, 0, 0]),
        (ColorGrade(tint="blue"), 0),
    ],
)
def test_colour_grading(gl, grade, expected):
    assert near(through(gl, [grade], 0.36, "red"), encode(expected))


def test_a_vignette_darkens_the_corners(gl):
    pixels = through(gl, [Vignette(0.75)], 1)

    assert centre(pixels) == WHITE and near(pixels[0, 0], encode(0.25))


def test_fxaa_brings_an_edge_nearer_to_its_true_coverage(gl):
    camera = gl.world.get(flat_camera(gl.world), Camera)
    place, *rest = quad(size=3)
    gl.world.spawn(place.rotate((0, 0, 1), 12), *rest)
    jagged = picture(gl)
    gl.pipeline.msaa = 4
    smooth = picture(gl)
    gl.pipeline.msaa, camera.effects = 1, [FXAA()]

    assert np.abs(picture(gl) - smooth).sum() < 0.5 * np.abs(jagged - smooth).sum()


def test_fog_follows_distance_on_solids_and_glass(either):
    flat_camera(either.world, effects=[Fog("blue", density=0.1, start=2)])
    either.world.spawn(*quad("red", x=-1))
    either.world.spawn(*quad((1, 0, 0, 0.5), x=1, material=Material.unlit(alpha="blend")))
    fogged = np.array([np.exp(-0.8), 0, 1 - np.exp(-0.8)])

    assert near([at(picture(either), x, 0) for x in (-1, 1)], encode([fogged, fogged / 2]))


def room(app, effect, floor):
    app.world.resources[Environment].ambient = 0.5
    camera = app.world.spawn(Transform((0, 2, 4)).look_at((0, 0, 0)), Camera(effects=[effect]))
    app.world.spawn(Transform(), MeshRenderer(Mesh.plane(20)), floor)
    app.world.spawn(Transform((0, 0.5, 0)), MeshRenderer(Mesh.cube(), "red"), Material.unlit())
    pixels = picture(app)
    spots = [world_to_screen(app.world, camera, point) for point in ((0, 0, 0.6), (1.8, 0, 0.6))]
    return [pixels[int(y), int(x)] for x, y, _ in spots]


def test_ambient_occlusion_darkens_corners_and_not_open_floor(either):
    corner, open_floor = room(either, AmbientOcclusion(), Material.phong())

    assert near(open_floor, encode(0.5)) and corner[1] < open_floor[1] - 15


@pytest.mark.parametrize("specular", [0, 1])
def test_only_a_glossy_floor_reflects(either, specular):
    below, beside = room(either, Reflections(), Material.phong(specular=specular, shininess=500))

    assert near(beside, encode(0.5))
    assert (below[0] > below[1] + 50) == bool(specular)


def test_a_users_own_effect_with_live_parameters(gl):
    shader = Shader("uniform float gain; vec4 effect(vec2 uv) { return texture(source, uv).gbra * gain; }")
    effect = CustomEffect(shader, {"gain": 1.0})
    assert near(through(gl, [effect], 0.5, "red"), encode([0, 0, 0.5]))

    effect.params["gain"] = 0.5
    assert near(picture(gl), encode([0, 0, 0.25]))


@pytest.mark.parametrize("on", [(0,), (1,), (0, 1)])
def test_a_stack_gets_its_effects_once_and_never_on_the_hud(either, on):
    world = either.world
    for layer in range(3):
        effects = [Exposure(-1)] if layer in on else []
        flat_camera(world, order=layer, layers={layer}, clear="depth" if layer else "color", effects=effects)
        world.spawn(*quad(x=layer * 1.5 - 1.5, size=1, layer=layer))
    world.spawn(Text("H", size=60, color="red"))
    sun(world)
    pixels = picture(either)

    assert near([at(pixels, x, 0)[0] for x in (-1.5, 0, 1.5)], encode([0.5, 0.5 if 1 in on else 1, 1]))
    assert (pixels == RED).all(axis=2).any()


def test_effects_keep_to_their_viewport_and_work_into_a_texture(offscreen_app):
    world, texture = offscreen_app.world, RenderTexture((8, 8))
    flat_camera(world, background="white")
    flat_camera(world, background="white", viewport=(0.5, 0, 0.5, 1), effects=[Exposure(-1)])
    flat_camera(world, background="white", target=texture, effects=[Exposure(-2)])
    pixels = picture(offscreen_app)

    assert near(pixels[:, :160], 255) and near(pixels[:, 160:], 188)
    assert near(texture.read()[..., :3], encode(0.25))


def test_split_screen_stacks_may_take_turns(gl):
    gl.world.spawn(*glowing(4, size=20))
    for x in (0, 0.5):
        flat_camera(gl.world, viewport=(x, 0, 0.5, 1))
        flat_camera(
            gl.world, viewport=(x, 0, 0.5, 1), order=1, clear="depth", layers={1}, effects=[Exposure(-3)]
        )

    assert near(picture(gl), encode(0.5))


def test_a_nan_stays_in_its_own_pixels_under_bloom(either):
    broken = Shader("uniform float zero; void surface(inout Surface s) { s.emission = vec3(zero / zero); }")
    flat_camera(either.world, effects=[Bloom()])
    either.world.spawn(*quad(size=0.2, material=Material.unlit(shader=broken)))

    assert picture(either).max() == 0


@pytest.mark.parametrize("effect", [Bloom(), AmbientOcclusion()], ids=repr)
def test_an_effect_that_the_pipeline_cannot_apply_warns(app, effect):
    app.pipeline = Pipeline({})
    flat_camera(app.world, effects=[effect])

    with pytest.warns(VitrailWarning, match=f"{type(effect).__name__} of camera 1 does nothing"):
        app.step()
