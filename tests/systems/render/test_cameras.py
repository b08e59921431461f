import numpy as np
import pytest
from scenes import BLACK, BLUE, GREEN, RED, WHITE, at, centre, flat_camera, near, picture, quad

from vitrail import (
    Camera,
    Environment,
    Material,
    Quat,
    RenderTexture,
    Transform,
    VitrailWarning,
    screen_to_ray,
    world_to_screen,
)


def test_a_frame_with_no_camera_is_opaque_black(offscreen_app):
    offscreen_app.step()

    assert (offscreen_app.screenshot() == (0, 0, 0, 255)).all()


@pytest.mark.parametrize("msaa", [1, 4])
def test_every_unlit_grey_reaches_the_screen_unchanged(gl, msaa):
    gl.pipeline.msaa = msaa
    gl.resize(1024, 4)
    flat_camera(gl.world, height=1)
    for level in range(256):
        gl.world.spawn(*quad([level / 255] * 3, x=level - 127.5, size=1))

    assert picture(gl)[2, 2::4, 0].tolist() == list(range(256))


@pytest.mark.parametrize(
    ("clear", "middle", "corner"), [("color", BLUE, GREEN), ("depth", BLUE, WHITE), ("nothing", RED, WHITE)]
)
def test_a_later_camera_keeps_what_it_does_not_clear(either, clear, middle, corner):
    world = either.world
    world.spawn(*quad("red", z=1, layer=0))
    world.spawn(*quad("blue", z=-9, layer=1))
    flat_camera(world, layers={1}, order=1, clear=clear, background="lime")
    flat_camera(world, layers={0}, background="white")

    pixels = picture(either)

    assert (centre(pixels), at(pixels, 2, 1.5)) == (middle, corner)


def test_the_sky_is_a_gradient_that_turns_with_the_camera_and_stays_behind(either):
    either.world.resources.add(Environment(sky="blue", horizon="white", ground="red"))
    eye = Transform()
    either.world.spawn(eye, Camera(clear="skybox"))

    assert near(centre(picture(either)), WHITE, 6)
    eye.look_at((0, -1, 0))
    assert centre(picture(either)) == RED
    eye.look_at((0, 1, 0))
    assert centre(picture(either)) == BLUE
    either.world.spawn(Transform((0, 900, 0), Quat.euler(90), 99), *quad("lime")[1:])
    assert centre(picture(either)) == GREEN


@pytest.mark.parametrize("clear", ["color", "skybox"])
def test_a_minimaps_clear_leaves_the_pixels_outside_it_alone(either, clear):
    either.world.resources.add(Environment(sky="blue", horizon="blue", ground="blue"))
    flat_camera(either.world, background="red")
    flat_camera(either.world, order=1, clear=clear, background="blue", viewport=(0.75, 0.5, 0.25, 0.5))
    expected = np.full((240, 320, 3), RED)
    expected[:120, 240:] = BLUE

    assert (picture(either) == expected).all()


def test_a_viewport_has_its_own_aspect(either):
    flat_camera(either.world, viewport=(0, 0, 0.5, 1))
    either.world.spawn(*quad(size=1))

    rows, columns = np.nonzero(picture(either)[..., 0])

    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (90, 149, 50, 109)


def test_fov_is_vertical(gl):
    gl.world.spawn(Transform(), Camera(fov=90))
    gl.world.spawn(*quad(z=-2))

    assert picture(gl)[:, 160, 0].sum() == 120 * 255


def test_render_textures_are_drawn_upright_before_the_cameras_that_see_them(either):
    world, inner, outer = either.world, RenderTexture((64, 64)), RenderTexture((64, 64))
    flat_camera(world, layers={0})
    world.spawn(*quad(size=4, material=Material.unlit(texture=outer)))
    flat_camera(world, layers={1}, target=outer, order=5)
    world.spawn(*quad(size=4, layer=1, material=Material.unlit(texture=inner)))
    flat_camera(world, layers={2}, target=inner, order=9, background="blue")
    world.spawn(*quad("red", y=1, layer=2))

    pixels = picture(either)

    assert (at(pixels, 0, 1), at(pixels, 0, -1), at(pixels, 2.4, 0)) == (RED, BLUE, BLACK)
    assert inner.read()[[16, 48], 32].tolist() == [[*RED, 255], [*BLUE, 255]]


def test_a_camera_may_see_its_own_target(gl):
    texture = RenderTexture((64, 64))
    flat_camera(gl.world, target=texture, background="red")
    gl.world.spawn(*quad(material=Material.unlit(texture=texture)))

    gl.step(2)

    assert texture.read()[18, 18].tolist() == [*RED, 255]


@pytest.mark.parametrize("make", [Camera, Camera.orthographic])
def test_world_to_screen_finds_the_pixel_and_the_ray_leads_back(gl, make):
    camera = gl.world.spawn(Transform((2, 3, 9)).look_at((0, 0, 0)), make(viewport=(0.4, 0.1, 0.6, 0.7)))
    gl.world.spawn(*quad(x=1, y=-2, size=0.4))
    rows, columns = np.nonzero(picture(gl)[..., 0])

    x, y, _ = world_to_screen(gl.world, camera, (1, -2, 0))
    ray = screen_to_ray(gl.world, camera, (x, y))

    assert (x, y) == pytest.approx((columns.mean() + 0.5, rows.mean() + 0.5), abs=0.7)
    assert ray.at(-ray.origin.z / ray.direction.z) == pytest.approx((1, -2, 0), abs=1e-4)


def test_msaa_smooths_edges_in_linear_light_and_falls_back_with_a_warning(gl):
    flat_camera(gl.world)
    gl.world.spawn(*quad(x=0.5 / 60))  # its sides cross the middles of pixels
    gl.pipeline.msaa = 32
    if gl.device.samples(32) == 32:
        pytest.skip("This driver has every sample count.")

    with pytest.warns(VitrailWarning, match="no 32× MSAA") as caught:
        gl.step(2)

    assert len(caught) == 1
    assert near(gl.screenshot()[120, 100, :3], 188)


def test_a_camera_with_no_transform_warns(app):
    app.world.spawn(Camera())

    with pytest.warns(VitrailWarning, match="no Transform"):
        app.step()
