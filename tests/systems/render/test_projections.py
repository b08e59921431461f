"""Custom projections, jitter, clip planes and render scales, and what follows them."""

import numpy as np
import pytest
from scenes import BLACK, BLUE, RED, at, centre, draws, encode, flat_camera, near, picture, quad, sun

from vitrail import (
    ArgumentError,
    Camera,
    Exposure,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Shader,
    Transform,
    pick,
    world_to_screen,
)


def frustum(left, right, bottom, top, near=0.1, far=100.0):
    """With the sides given one metre ahead."""
    depth = (-1, -2 * near) if far is None else ((far + near) / (near - far), 2 * far * near / (near - far))
    x, y = right - left, top - bottom
    return np.array(
        [[2 / x, 0, (right + left) / x, 0], [0, 2 / y, (top + bottom) / y, 0], [0, 0, *depth], [0, 0, -1, 0]]
    )


def lit_yard(world, camera):
    world.spawn(Transform((0, 3, 9)).look_at((0, 0, 0)), camera)
    sun(world, (1, -2, -1), intensity=0.4, shadows=True)
    world.spawn(Transform(), MeshRenderer(Mesh.plane(16)), Material.phong(specular=0))
    world.spawn_many(Transform.many([(x, 0.5, 0) for x in (-4, -2, 0, 2, 4)]), MeshRenderer.many(Mesh.cube()))
    places = world.random.uniform((-7, 0.4, -7), (7, 0.8, 7), (60, 3))
    world.spawn_many(Transform.many(places), Light.many(kind="point", range=1.5, intensity=0.2, color="red"))


@pytest.mark.parametrize("kind", ["the same", "no far plane", "right half", "mirrored"])
def test_a_projection_is_followed_by_lights_shadows_and_the_sky(either, kind):
    lit_yard(either.world, camera := Camera(90, far=100, clear="skybox"))
    whole, side = picture(either), 4 / 3
    if kind == "right half":
        camera.projection, camera.viewport, whole[:, :160] = frustum(0, side, -1, 1), (0.5, 0, 0.5, 1), 0
    elif kind == "mirrored":
        camera.projection, whole = frustum(side, -side, -1, 1), whole[:, ::-1]
    else:
        camera.projection = frustum(-side, side, -1, 1, far=None if kind == "no far plane" else 100)
    assert (
        np.abs(picture(either) - whole).max(axis=2) > 3
    ).mean() < 0.006  # cascades may be fitted otherwise


def test_culling_and_picking_follow_a_projection(app):
    camera = app.world.spawn(Transform(), Camera(projection=frustum(2, 4, -1, 1, far=None)))
    app.world.spawn(*quad(z=-5000, size=100))
    aside = app.world.spawn(*quad(x=15_000, z=-5000, size=100))
    app.step()
    assert [draw.count for draw in draws(app)] == [1] and pick(app.world, (160, 120)).entity == aside
    assert world_to_screen(app.world, camera, (3, 0, -1)) == pytest.approx((160, 120, 1))


def test_jitter_moves_the_picture_and_picking_by_pixels(gl):
    camera = gl.world.get(flat_camera(gl.world), Camera)
    gl.world.spawn(*quad("red", size=0.1))
    before, camera.jitter = picture(gl), (20, 10)
    assert np.array_equal(picture(gl), np.roll(before, (10, 20), (0, 1)))
    assert pick(gl.world, (180, 130)) and not pick(gl.world, (160, 120))


PROGRAM = Shader("""
    #ifdef VERTEX
    void main() { gl_Position = u_view_projection * model_matrix() * vec4(a_position, 1.0); }
    #else
    out vec4 result;
    void main() { result = vec4(1.0, 0.0, 0.0, 1.0); }
    #endif
""")


@pytest.mark.parametrize(
    "material", [Material.unlit("red"), Material.unlit(shader=PROGRAM), Material.unlit("red", alpha="blend")]
)
def test_a_clip_plane_cuts_draws_culls_and_picks(either, material):
    world = either.world
    camera = world.get(flat_camera(world, clip_plane=(2, 0, 0, -1), layers={0}), Camera)
    flat_camera(world, order=1, clear="depth", layers={1})
    front = world.spawn(*quad(z=1, material=material))
    back = world.spawn(*quad("blue", z=-1, size=3))
    world.spawn(*quad(x=-2.5, size=0.1, material=Material.phong()))
    world.spawn(*quad("blue", x=-2, size=0.3, layer=1))

    pixels = picture(either)
    assert [at(pixels, x, 0) for x in (-2, 0.4, 0.6)] == [BLUE, BLACK, RED] and len(
        either.frame.buffers[0].draws
    ) == 2
    assert (pick(world, (160, 120)), pick(world, (200, 120)).entity) == (None, front)

    camera.clip_plane = 0, 0, -1, 0
    assert centre(picture(either)) == BLUE and pick(world, (160, 120)).entity == back


@pytest.mark.parametrize("effects", [[], [Exposure(-1)]])
@pytest.mark.parametrize("scale", [2, 4])
def test_a_render_scale_above_1_supersamples(either, scale, effects):
    flat_camera(either.world, render_scale=scale, effects=effects)
    either.world.spawn(*quad(x=1 + 1 / 120))  # its edge halves a pixel
    assert near(picture(either)[120, 159:162, 0], encode(np.array([0, 0.5, 1]) / (1 + len(effects))), 2.5)


def test_a_small_world_lies_under_a_sharp_hud_and_over_what_was_there(offscreen_app):
    world, sizes = offscreen_app.world, []
    flat_camera(world, layers=set(), background="blue")
    flat_camera(world, layers={0}, order=1, clear="depth", render_scale=0.25, viewport=(0.5, 0, 0.5, 1))
    flat_camera(world, layers={1}, order=2, clear="depth")
    world.spawn(*quad("red", size=1))
    world.spawn(*quad(x=2, y=1, size=1 / 30, layer=1))
    offscreen_app.pipeline.insert("note", lambda context: sizes.append(context.size))

    pixels = picture(offscreen_app)

    assert sizes == [(320, 240), (40, 60), (320, 240)]
    assert pixels[[120, 5, 120], [240, 240, 80]].tolist() == [list(RED), list(BLUE), list(BLUE)]
    assert (pixels == 255).all(axis=2).sum() == 4 and pick(world, (240, 120))


@pytest.mark.parametrize(
    "wrong",
    [
        {"projection": np.eye(3)},
        {"projection": np.zeros((4, 4))},
        {"clip_plane": (0, 0, 0, 1)},
        {"render_scale": 0},
        {"shadow_layers": 1},
    ],
)
def test_wrong_options_are_refused_at_once(wrong):
    with pytest.raises(ArgumentError, match=next(iter(wrong))):
        Camera(**wrong)
