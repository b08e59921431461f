"""Things that are smaller than a pixel, or finer than a byte."""

import numpy as np
import pytest
from scenes import at, decode, encode, flat_camera, near, picture, quad, sun

from vitrail import (
    Bloom,
    Camera,
    Environment,
    Exposure,
    Fog,
    Material,
    Mesh,
    MeshRenderer,
    Sampler,
    Shader,
    Texture,
    ToneMap,
    Transform,
    Vignette,
)

STEPS = np.arange(256)
WIRES = ((STEPS % 32 < 5)[:, None] | (STEPS % 32 < 5)).astype(float)
DOTS = np.outer(*[np.sin(STEPS * np.pi / 16) ** 2] * 2)  # soft, so that the cutoff decides their size


def cut_out(alpha, cutoff, tiles):
    texture = Texture(np.dstack([np.ones_like(alpha), alpha]))
    return Material.unlit(texture=texture, alpha="clip", cutoff=cutoff, sampler=Sampler(scale=tiles))


@pytest.mark.parametrize("msaa", [1, 4])
@pytest.mark.parametrize(
    ("alpha", "cutoff"), [(WIRES, 0.5), (WIRES, 0.3), (DOTS, 0.1), (DOTS, 0.5), (DOTS, 0.85)]
)
def test_a_cut_out_keeps_its_coverage_at_every_distance(offscreen_app, alpha, cutoff, msaa):
    offscreen_app.pipeline.msaa = msaa
    flat_camera(offscreen_app.world)
    fence = offscreen_app.world.spawn(*quad(size=8))
    for tiles in (2.1, 3.1, 4.7, 7.3, 11.1, 17.3, 37, 150, 3000):
        offscreen_app.world.add(fence, cut_out(alpha, cutoff, tiles))
        assert decode(picture(offscreen_app) / 255).mean() == pytest.approx(
            (alpha >= cutoff).mean(), rel=0.2
        ), tiles


def test_so_does_its_shadow_and_a_texture_that_is_updated(either):
    either.pipeline.shadow_resolution = 256
    flat_camera(either.world)
    sun(either.world, shadows=True)
    either.world.resources[Environment].ambient = 0
    either.world.spawn(*quad(size=8, material=Material.phong(specular=0)))
    either.world.spawn(*quad(z=20, size=8, material=(fence := cut_out(np.ones((256, 256)), 0.5, 37))))
    either.step(2)
    fence.texture.update(np.dstack([np.ones_like(WIRES), WIRES]))
    assert 1 - decode(picture(either) / 255).mean() == pytest.approx(WIRES.mean(), rel=0.2)


def test_anisotropy_keeps_stripes_that_run_into_the_distance(gl):
    gl.world.spawn(Transform((0, 0.5, 0)), Camera())
    stripes, floor = (
        Texture(np.tile(STEPS // 64 % 2 * 255, (256, 1))),
        gl.world.spawn(Transform(), MeshRenderer(Mesh.plane(40))),
    )

    def contrast(anisotropy):
        gl.world.add(floor, Material.unlit(texture=stripes, sampler=Sampler(scale=40, anisotropy=anisotropy)))
        return picture(gl)[128:133, 130:190, 0].std()

    assert contrast(16) > 2 * contrast(1)


@pytest.mark.parametrize("before", [[], [Exposure(2), Bloom(0)]])
def test_tone_mapping_keeps_msaa_on_a_bright_edge(offscreen_app, before):
    flat_camera(offscreen_app.world, effects=[*before, ToneMap()])
    offscreen_app.world.spawn(
        *quad(x=1 + 1 / 120, material=Material.unlit(emissive="white", emissive_strength=50))
    )
    dark, edge, bright = decode(picture(offscreen_app)[120, 159:162, 0] / 255)
    assert edge == pytest.approx((dark + bright) / 2, abs=0.02) and bright > 0.95


@pytest.mark.parametrize(
    "material", [Material.pbr("black", roughness=0.15), Material.phong("black", specular=3, shininess=900)]
)
def test_small_highlights_flicker_little_more_than_in_a_supersampled_picture(offscreen_app, material):
    world = offscreen_app.world
    offscreen_app.resize(32, 32)
    world.resources[Environment].ambient = 0
    camera = world.get(flat_camera(world, effects=[ToneMap(dither=False)]), Camera)
    sun(world, (1, -1, -2), intensity=2)
    world.spawn(place := Transform(scale=1.5), MeshRenderer(Mesh.sphere()), material)

    def flicker(scale, msaa):
        camera.render_scale, offscreen_app.pipeline.msaa, totals = scale, msaa, []
        for place.x, place.y in np.random.default_rng(0).random((24, 2)) / 8:
            totals.append(decode(picture(offscreen_app) / 255).sum())
        return np.std(totals)

    assert flicker(1, 4) < 2.5 * flicker(4, 1)


@pytest.mark.parametrize("way", [(1, -2, -1), (-1, -0.4, 0.3), (0.2, -1, 1)])
def test_no_sun_leaks_into_a_sealed_hall(offscreen_app, way):
    world = offscreen_app.world
    offscreen_app.resize(640, 360)
    world.resources[Environment].ambient = 0
    world.spawn(Transform((1, 1.7, 18)).look_at((0, 2, -20)), Camera())
    sun(world, way, shadows=True)
    world.spawn(Transform((0, 0.01, 0)), MeshRenderer(Mesh.plane((16, 46))))  # which runs on under the walls
    for axis, half in enumerate((5, 3, 20)):
        for side in (-1, 1):
            position, scale = [0, 3, 0], [10.4, 6.4, 40.4]
            position[axis], scale[axis] = position[axis] + side * (half + 0.1), 0.2
            world.spawn(Transform(position, scale=scale), MeshRenderer(Mesh.cube()))
    assert (picture(offscreen_app).max(axis=2) > 2).sum() == 0


@pytest.mark.parametrize("after", [[], [Vignette(0)]])
def test_a_dark_gradient_has_no_bands_once_it_is_tone_mapped(gl, after):
    camera = gl.world.get(flat_camera(gl.world), Camera)
    ramp = Shader("void surface(inout Surface s) { s.color.rgb = vec3(0.04 + 0.006 * s.screen_uv.x); }")
    gl.world.spawn(*quad(size=8, material=Material.unlit(shader=ramp)))
    light = 0.04 + 0.006 * (np.arange(320) + 0.5) / 320

    def error(dither):
        camera.effects = [ToneMap("neutral", dither), *after]
        return np.abs(picture(gl)[..., 0].mean(axis=0) - encode(6.25 * light**2)).max()

    assert error(True) < 0.1 and error(False) > 0.4


def test_fog_thins_with_height(either):
    flat_camera(either.world, effects=[Fog("blue", density=0.1, height=-1, falloff=0.5)])
    either.world.spawn(*quad("red", size=8))
    pixels = picture(either)
    for y in (-1.5, -1, 1):
        left = np.exp(-0.1 * 10 * np.exp(-0.5 * (y + 1)))
        assert near(at(pixels, 0, y), encode([left, 0, 1 - left]))


def test_fog_may_cover_the_sky_most_at_the_horizon(either):
    either.world.resources.add(Environment(sky="red", horizon="red", ground="red"))
    either.world.spawn(
        Transform(), Camera(90, clear="skybox", effects=[fog := Fog("blue", density=0.1, falloff=0.5)])
    )
    assert not picture(either)[..., 2].any()
    fog.sky = 1
    # At 45° up, the ray passes through √2 / falloff metres of the full density.
    left = np.exp(-0.1 * 2**0.5 / 0.5)
    assert near(picture(either)[[0, 125], 160], encode([[left, 0, 1 - left], [0, 0, 1]]))


def test_the_edges_of_triangles_show_in_no_shadow_far_from_the_origin(offscreen_app):
    world = offscreen_app.world
    world.spawn(Transform((501, 1.6, 6)), Camera())
    sun(world, (-1, -2, -1), shadows=True)
    world.spawn(Transform((500, 0, 0)), MeshRenderer(Mesh.plane(300)), Material.phong(specular=0))
    assert np.ptp(picture(offscreen_app)[130:]) <= 1
