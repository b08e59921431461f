"""Glass of index 1.5 mirrors ((1.5 - 1) / (1.5 + 1))² = 4% head on, and passes the other 96%."""

import numpy as np
import pytest
from scenes import BLACK, RED, at, centre, decode, draws, encode, flat_camera, near, picture, quad, sun

from vitrail import (
    ArgumentError,
    Camera,
    Environment,
    Fog,
    ForwardPipeline,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    Texture,
    Transform,
)

KINDS = {"thin": {}, "solid": {"thickness": 0.1}, "frosted": {"roughness": 0.4}}
each_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


def glass(color="white", **options):
    return Material.pbr(color, **{"transmission": 1, "roughness": 0} | options)


@pytest.fixture
def dark(either):
    """Nothing to mirror, and a white wall at z = -5."""
    either.world.resources[Environment].ambient = 0
    flat_camera(either.world)
    either.world.spawn(*quad(z=-5, size=20))
    return either


@each_kind
def test_a_clear_pane_passes_96_percent(dark, kind):
    dark.world.spawn(*quad(material=glass(**kind)))

    assert near(centre(picture(dark)), encode(0.96))


@pytest.mark.parametrize(("ior", "passed"), [(1, 1), (2, 8 / 9), (3, 0.75)])
def test_a_higher_index_passes_less(dark, ior, passed):
    dark.world.spawn(*quad(material=glass(ior=ior)))

    assert near(centre(picture(dark)), encode(passed))


@pytest.mark.parametrize(("thickness", "scale"), [(0.5, 1), (1, 1), (0.5, 3)])
def test_absorption_follows_beers_law_over_the_scaled_thickness(dark, thickness, scale):
    tinted = glass(thickness=thickness, attenuation_color=(0.9, 0.7, 0.5), attenuation_distance=0.5)
    dark.world.spawn(*quad(material=tinted, size=scale))

    expected = 0.96 * decode([0.9, 0.7, 0.5]) ** (thickness * scale / 0.5)
    assert near(centre(picture(dark)), encode(expected))


def test_a_transmission_map_says_where_it_is_glass(dark):
    dark.world.spawn(*quad(material=glass(transmission_map=Texture([[0] * 8 + [255] * 8]))))

    pixels = picture(dark)

    assert at(pixels, -0.5, 0) == BLACK and near(at(pixels, 0.5, 0), encode(0.96))


@each_kind
@pytest.mark.parametrize("behind", KINDS.values(), ids=KINDS)
def test_glass_is_seen_through_glass(dark, kind, behind):
    dark.world.spawn(*quad(z=1, material=glass((1.0, 0.8, 0.5), **kind)))
    dark.world.spawn(*quad(z=-1, size=3, material=glass((0.5, 0.8, 1.0), **behind)))

    assert near(centre(picture(dark)), encode(0.96**2 * decode([1, 0.8, 0.5]) * decode([0.5, 0.8, 1])))


@each_kind
@pytest.mark.parametrize("mode", ["sorted", "weighted", "peeled"])
def test_transparent_things_show_behind_it_and_before_it(gl, kind, mode):
    gl.pipeline = ForwardPipeline(msaa=1, transparency=mode)
    gl.world.resources[Environment].ambient = 0
    flat_camera(gl.world, background="black")
    for color, z in (((1.0, 0, 0, 0.5), -2), ((0, 0, 1.0, 0.5), 2)):
        gl.world.spawn(*quad(color, z=z, size=4, material=Material.unlit(alpha="blend")))
    gl.world.spawn(*quad(material=glass((0.5, 0.5, 0.5), **kind)))

    assert near(centre(picture(gl)), encode([0.25 * 0.96 * decode(0.5), 0, 0.5]), 2)


@pytest.mark.parametrize("z", [-1, 1])
def test_a_transparent_thing_shows_in_either_half_of_a_block_of_glass(dark, z):
    dark.world.spawn(Transform(scale=3), MeshRenderer(Mesh.cube()), glass(thickness=1))
    dark.world.spawn(*quad((1.0, 0, 0, 0.5), z=z, material=Material.unlit(alpha="blend")))

    assert near(centre(picture(dark)), encode([0.96, 0.48, 0.48]))


def edge(pixels, channel=1):
    """The x at which the middle row turns from black to bright."""
    row = decode(pixels[len(pixels) // 2, :, channel] / 255)
    return (np.argmax(row > 0.4) - len(row) / 2) * 4 / len(pixels)


def slanted(app, **options):
    """A slab at 45° before an edge at x = 0."""
    app.world.spawn(*quad("black", x=-5, z=-4, size=10))
    place = Transform(rotation=Quat.euler(y=45))
    app.world.spawn(
        place, MeshRenderer(Mesh(Mesh.quad().positions * 4, indices=Mesh.quad().indices)), glass(**options)
    )
    return picture(app)


def sideways(ior, thickness):
    return thickness * np.sin(np.pi / 4 - np.arcsin(np.sin(np.pi / 4) / ior))


@pytest.mark.parametrize("ior", [1.33, 2.4])
def test_a_slab_shifts_what_is_behind_it_by_snells_law(dark, ior):
    assert edge(slanted(dark, thickness=2, ior=ior)) == pytest.approx(sideways(ior, 2), abs=0.02)


def test_dispersion_bends_blue_further_than_red(dark):
    pixels = slanted(dark, thickness=2, dispersion=20)

    expected = [sideways(ior, 2) for ior in (1.25, 1.5, 1.75)]
    assert [edge(pixels, channel) for channel in range(3)] == pytest.approx(expected, abs=0.02)


def test_rougher_glass_blurs_more(dark):
    dark.world.spawn(*quad("black", x=-5, z=-4, size=10))
    pane, widths = dark.world.spawn(*quad(size=4)), []

    for roughness in (0, 0.3, 0.6):
        dark.world.add(pane, glass(roughness=roughness))
        row = picture(dark)[120, 60:260, 0]
        widths.append(((row > 30) & (row < 235)).sum())

    assert widths[0] == 0 < widths[1] < widths[2] / 2


def test_what_stands_before_glass_does_not_show_in_it(dark):
    dark.world.spawn(*quad("red", z=2, size=0.5))
    dark.world.spawn(*quad(size=4, material=glass(roughness=0.6)))

    pixels = picture(dark)

    assert centre(pixels) == RED and near(at(pixels, 0.3, 0), encode(0.96), 6)  # mipmaps let a trace through


@each_kind
def test_a_stacked_cameras_glass_shows_the_camera_beneath(dark, kind):
    flat_camera(dark.world, layers={1}, order=1, clear="depth")
    dark.world.spawn(*quad(z=-8, layer=1, material=glass((1.0, 0.5, 0.0), **kind)))

    assert near(centre(picture(dark)), encode(0.96 * decode([1, 0.5, 0])))


@each_kind
def test_fog_behind_a_pane_of_air_is_not_counted_twice(dark, kind):
    for _, (camera,) in dark.world.query(Camera):
        camera.effects = [Fog("blue", density=0.06)]
    without = centre(picture(dark))

    dark.world.spawn(*quad(material=glass(ior=1, **kind)))

    assert near(centre(picture(dark)), without) and without[0] < 230


@pytest.mark.parametrize(
    ("mesh", "options", "left"),
    [
        (Mesh.quad(), {"color": (1.0, 0.6, 0.2)}, decode([1, 0.6, 0.2])),
        (
            Mesh.cube(),
            {"thickness": 1, "attenuation_color": (1.0, 0.8, 0.2), "attenuation_distance": 0.5},
            decode([1, 0.8, 0.2]) ** 2,
        ),
    ],
    ids=["pane", "block"],
)
def test_its_shadow_has_its_colour(either, mesh, options, left):
    either.world.resources[Environment].ambient = 0
    flat_camera(either.world)
    sun(either.world, (0.5, 0, -1), shadows=True)
    either.world.spawn(*quad(size=10, material=Material.phong(specular=0)))
    either.world.spawn(Transform(position=(-1.5, 0, 3)), MeshRenderer(mesh), glass(**options))

    assert near(centre(picture(either)), encode(0.96 * left * 2 / np.sqrt(5)), 3)


def test_panes_that_do_not_overlap_share_one_copy_and_thin_ones_need_none(app):
    def copies():
        app.step()
        return str(app.frame).count("the backdrop")

    flat_camera(app.world)
    app.world.spawn_many(
        Transform.many(position=[(0, 0, -z) for z in range(9)]), MeshRenderer(Mesh.quad()), glass()
    )
    assert (copies(), len(draws(app))) == (0, 1)

    app.world.spawn_many(
        Transform.many(position=[(-1.5, 0, 1), (1.5, 0, 2)]), MeshRenderer(Mesh.cube()), glass(thickness=1)
    )

    assert copies() == 1


@pytest.mark.parametrize(
    ("options", "match"),
    [
        ({"transmission": 2}, "transmission"),
        ({"ior": 0.5}, "ior"),
        ({"thickness": -1}, "thickness"),
        ({"attenuation_distance": 0}, "attenuation_distance"),
        ({"dispersion": float("nan")}, "dispersion"),
        ({"alpha": "add"}, "alpha must be"),
        ({"transmision": 1}, "transmission"),
    ],
)
def test_bad_options_are_refused_by_name(options, match):
    with pytest.raises((ArgumentError, TypeError), match=match):
        glass(**options)
