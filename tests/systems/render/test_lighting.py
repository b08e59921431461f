import numpy as np
import pytest
from scenes import at, centre, decode, encode, flat_camera, near, picture, quad, sun

from vitrail import Camera, Environment, Light, Material, Mesh, MeshRenderer, Transform, VitrailWarning

MATTE = Material.phong(specular=0)
X, Y = np.meshgrid((np.arange(320) - 159.5) / 60, (119.5 - np.arange(240)) / 60)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.mark.parametrize("scale", [(3.6, 3.6, 3.6), (4.6, 2.4, 3), (-4.6, 2.4, 3), (-3, -3, -2)])
@pytest.mark.parametrize("model", ["phong", "blinn_phong"])
def test_an_ellipsoid_follows_the_formula_at_every_pixel(either, model, scale):
    base, light, to_light = (0.9, 0.4, 0.2), (1, 0.9, 0.8), unit(np.array([2, 1, 1.5]))
    flat_camera(either.world)
    sun(either.world, -to_light, color=light)
    material = getattr(Material, model)(specular=0.5, shininess=12)
    either.world.spawn(Transform(scale=scale), MeshRenderer(Mesh.sphere(segments=160), base), material)

    a, b, c = np.abs(scale) / 2
    left = 1 - (X / a) ** 2 - (Y / b) ** 2
    normal = unit(np.dstack([X / a**2, Y / b**2, np.sqrt(left.clip(0)) / c]))
    facing = normal @ to_light
    aligned = (
        2 * facing * normal[..., 2] - to_light[2]
        if model == "phong"
        else normal @ unit(to_light + np.eye(3)[2])
    )
    shine = 0.5 * aligned.clip(0) ** 12 * (facing > 0)
    expected = 0.05 * decode(base) + (facing.clip(0)[..., None] * decode(base) + shine[..., None]) * decode(
        light
    )
    inside = (left > 0.05) & (np.abs(facing) > 0.01)

    assert near(picture(either)[inside], encode(expected)[inside], 2)


def test_there_is_no_highlight_where_the_light_is_behind(either):
    either.world.spawn(Transform((0, -6, 1)).look_at((0, 0, 0)), Camera())
    sun(either.world, (0, -6, 0.2))
    either.world.spawn(*quad(material=Material.phong(specular=1, shininess=1)))

    assert near(centre(picture(either)), encode(0.05))


def test_ambient_light_and_emission(either):
    either.world.resources.add(Environment(ambient=0.3, ambient_color="red"))
    flat_camera(either.world)
    either.world.spawn(*quad(material=MATTE.replace(emissive="blue", emissive_strength=0.6)))

    assert near(centre(picture(either)), encode([0.3, 0, 0.6]))


def point_light(x, y, z, intensity, reach):
    squared = (X - x) ** 2 + (Y - y) ** 2 + z**2
    return intensity * (1 - (squared / reach**2) ** 2).clip(0) / squared * z / np.sqrt(squared)


def test_a_point_light_falls_off_with_the_square_of_distance(either):
    flat_camera(either.world)
    either.world.spawn(*quad(size=9, material=MATTE))
    either.world.spawn(Transform((0.5, 0, 1)), Light.point(intensity=0.8, range=2.5))

    assert near(picture(either)[..., 0], encode(0.05 + point_light(0.5, 0, 1, 0.8, 2.5)))


@pytest.mark.parametrize("others", [0, 20])
def test_a_spot_light_lights_its_cone_alone(either, others):
    flat_camera(either.world)
    either.world.spawn(*quad(size=9, material=MATTE))
    either.world.spawn(Transform((0, 0, 1)), Light.spot(intensity=0.8, angle=90))
    either.world.spawn_many(Transform((2, 0, 3)), Light.point(range=1), count=others)
    pixels, radius = picture(either)[..., 0], np.hypot(X, Y)

    assert near(pixels[radius < 0.7], encode(0.05 + point_light(0, 0, 1, 0.8, 10))[radius < 0.7])
    assert near(pixels[radius > 1.01], encode(0.05))


@pytest.mark.parametrize(
    "make", [lambda: Camera.orthographic(4), lambda: Camera(fov=np.degrees(2 * np.arctan(0.5)))]
)
def test_a_thousand_lights_add_up_to_the_sum_of_each(either, make):
    places = np.random.default_rng(3).uniform((-3, -2.3, 0.2), (3, 2.3, 0.5), (1000, 3))
    either.world.spawn(Transform((0, 0, 4)), make())
    either.world.spawn(*quad(size=9, material=MATTE))
    either.world.spawn_many(Transform.many(places), Light.many(kind="point", intensity=0.004, range=0.6))

    expected = 0.05 + sum(point_light(*place, 0.004, 0.6) for place in places)

    assert near(picture(either)[..., 0], encode(expected), 2)


def test_a_back_face_is_lit_with_its_normal_flipped(either):
    either.world.spawn(Transform((0, 0, -5)).look_at((0, 0, 0)), Camera.orthographic(4))
    sun(either.world, (0, 0, 1), intensity=0.5)
    for x, cull in ((1.5, "back"), (0, "front"), (-1.5, "off")):
        either.world.spawn(*quad(x=x, size=1, material=MATTE.replace(cull=cull)))

    assert near([at(picture(either), x, 0)[0] for x in (-1.5, 0, 1.5)], encode([0, 0.55, 0.55]))


def test_too_many_directional_lights_keeps_the_brightest_and_warns(gl):
    flat_camera(gl.world)
    gl.world.spawn(*quad(material=MATTE))
    for intensity in (0.05, 0.1, 0.1, 0.1, 0.1):
        sun(gl.world, intensity=intensity)

    with pytest.warns(VitrailWarning, match="brightest"):
        assert near(centre(picture(gl)), encode(0.45))
