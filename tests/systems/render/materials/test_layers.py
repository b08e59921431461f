"""Clear coat, sheen, specular, iridescence, anisotropy and multiple scattering."""

import numpy as np
import pytest
from scenes import at, centre, decode, encode, flat_camera, near, picture, quad, sun

from vitrail import Environment, Material, Mesh, MeshRenderer, Texture, Transform


@pytest.fixture
def show(either):
    """Draws a material on a quad, or on a ball that fills the height, in an even white light."""
    flat_camera(either.world, background="black")
    either.world.resources[Environment].ambient = 1
    thing = either.world.spawn(Transform(scale=4))

    def show(color="black", mesh=None, **options):
        either.world.add(thing, MeshRenderer(mesh or Mesh.quad()), Material.pbr(color, **options))
        return picture(either)

    return show


@pytest.mark.parametrize(
    ("options", "mirrored"),
    [
        ({}, 0.04),
        ({"ior": 2}, 1 / 9),
        ({"specular": 0.5}, 0.02),
        ({"specular_color": "red", "specular_color_strength": 2}, (0.08, 0, 0)),
        ({"specular_map": Texture([[(255, 255, 255, 51)]])}, 0.008),
        ({"specular_color_map": Texture([[(0, 255, 0)]])}, (0, 0.04, 0)),
        ({"clearcoat": 1}, 0.04 + 0.96 * 0.04),
        ({"clearcoat": 0.5, "specular": 0}, 0.02),
        ({"clearcoat_map": Texture([[(51, 0, 0)]]), "specular": 0}, 0.008),
        ({"clearcoat": 1, "specular": 0, "emissive": (0.5, 0.5, 0.5)}, 0.04 + 0.96 * decode(0.5)),
    ],
)
def test_a_smooth_black_surface_mirrors_its_share_head_on(show, options, mirrored):
    assert near(centre(show(roughness=0, **options)), encode(mirrored))


def test_a_clear_coat_has_a_sharp_highlight_over_a_rough_base(either, show):
    either.world.resources[Environment].ambient = 0
    sun(either.world, intensity=0.5)
    bare, coated = (
        show("maroon", Mesh.sphere(), roughness=1, clearcoat=share, clearcoat_roughness=0.1)
        for share in (0, 1)
    )

    assert centre(bare)[1] < 30 and centre(coated)[1] == 255
    assert near(at(coated, 1, 0), encode(0.96 * decode(np.divide(at(bare, 1, 0), 255))), 2)


def test_sheen_is_brightest_at_the_rim_and_has_its_own_colour(show):
    pixels = show(mesh=Mesh.sphere(), specular=0, sheen_color="lime", sheen_roughness=0.4)

    assert at(pixels, 1.9, 0)[1] > 2 * centre(pixels)[1] > 0 and pixels[..., 0].max() == 0


@pytest.mark.parametrize(
    "options",
    [{"sheen_color": "white", "sheen_roughness": 0.5}, {"clearcoat": 1}, {"ior": 2.4}, {"anisotropy": 1}],
    ids=lambda options: next(iter(options)),
)
def test_no_layer_makes_or_loses_light_on_white(either, show, options):
    either.world.resources[Environment].ambient = 0.5

    pixels = show("white", Mesh.sphere(), roughness=0.5, **options)

    assert all(near(at(pixels, x, 0), encode(0.5), 3) for x in (0, 1, 1.8))


def test_a_quarter_wave_film_cancels_green_and_a_half_wave_one_is_as_if_absent(show):
    ior = np.sqrt(1.5)

    def green(waves):
        film = {"iridescence": 1, "iridescence_ior": ior, "iridescence_thickness": waves * 545 / ior}
        return decode(centre(show(roughness=0, **film))[1] / 255)

    assert green(0.25) < 0.002
    assert green(0.5) == pytest.approx(0.04, abs=0.004) == green(0)


@pytest.mark.parametrize(("rotation", "long", "short"), [(0, (0.8, 0), (0, 0.8)), (90, (0, 0.8), (0.8, 0))])
def test_anisotropy_draws_a_highlight_out_along_u(either, show, rotation, long, short):
    either.world.resources[Environment].ambient = 0
    sun(either.world, intensity=0.1)

    pixels = show(
        "white", Mesh.sphere(), metallic=1, roughness=0.25, anisotropy=0.8, anisotropy_rotation=rotation
    )

    assert at(pixels, *long)[0] > 4 * at(pixels, *short)[0]


@pytest.mark.parametrize(("keeps", "share"), [(False, 0.31), (True, 1)])
def test_rough_white_metal_keeps_all_direct_light_only_when_asked(either, show, keeps, share):
    """Suns from every part of the sky sum to an even light, of which white metal should give all back."""
    either.world.resources[Environment].ambient = 0
    light, total = either.world.get(sun(either.world, intensity=0.5), Transform), 0
    for sine in np.sqrt((np.arange(12) + 0.5) / 12):  # each stands for an equal share of an even sky
        cosine = np.sqrt(1 - sine**2)
        light.look_at((sine, 0, -cosine))
        seen = centre(show("white", metallic=1, roughness=1, multiple_scattering=keeps))[0]
        total += decode(seen / 255) / 0.5 / cosine / 12

    assert total == pytest.approx(share, abs=0.02)


def test_a_feature_that_is_not_used_adds_no_code(app):
    flat_camera(app.world)
    app.world.spawn(*quad(material=Material.pbr(clearcoat_roughness=0.5, thickness=1, sheen_roughness=1)))
    app.world.spawn(*quad(material=Material.pbr()))

    app.step()

    assert len({(each.program.keywords, each.program.snippets) for each in app.frame.buffers[0].draws}) == 1
