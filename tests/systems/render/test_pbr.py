import numpy as np
import pytest
from scenes import BLACK, BLUE, GREEN, RED, at, centre, decode, encode, flat_camera, near, picture, quad, sun

from vitrail import (
    Camera,
    Environment,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    Sampler,
    Shader,
    Texture,
    Transform,
    VitrailError,
)
from vitrail.framework.graphics.geometry import make_geometry


def brdf(base, metallic, roughness, normal, light, eye=(0, 0, 1)):
    """Appendix B of the glTF specification, times π and the cosine."""
    half = np.add(light, eye) / np.linalg.norm(np.add(light, eye))
    nl, nv, nh, vh = np.dot(normal, light), np.dot(normal, eye), np.dot(normal, half), np.dot(eye, half)
    a2 = roughness**4
    specular = a2 / (np.pi * (nh**2 * (a2 - 1) + 1) ** 2)
    specular *= 0.5 / (nv * np.sqrt(a2 + (1 - a2) * nl**2) + nl * np.sqrt(a2 + (1 - a2) * nv**2))
    fresnel = 0.04 + 0.96 * (1 - vh) ** 5
    dielectric = (1 - fresnel) * base / np.pi + fresnel * specular
    metal = specular * (base + (1 - base) * (1 - vh) ** 5)
    return (metallic * metal + (1 - metallic) * dielectric) * np.pi * nl


def panorama(function):
    down, around = np.meshgrid(
        (np.arange(128) + 0.5) * np.pi / 128, (np.arange(256) - 127.5) * np.pi / 128, indexing="ij"
    )
    return Texture(
        function(np.sin(down) * np.sin(around), np.cos(down), -np.sin(down) * np.cos(around)), srgb=False
    )


@pytest.mark.parametrize(("metallic", "roughness"), [(0, 0.3), (0, 1), (1, 0.5), (0.4, 0.7)])
def test_direct_light_follows_the_specification(either, metallic, roughness):
    light, turn = np.array([0.6, 0, 0.8]), Quat.euler(10, 35, 0)
    either.world.resources[Environment].ambient = 0
    flat_camera(either.world)
    sun(either.world, -light, intensity=0.6)
    material = Material.pbr((0.9, 0.6, 0.2), metallic=metallic, roughness=roughness)
    either.world.spawn(Transform(rotation=turn), MeshRenderer(Mesh.quad()), material)

    expected = brdf(decode((0.9, 0.6, 0.2)), metallic, roughness, turn * (0, 0, 1), light)

    assert near(centre(picture(either)), encode(0.6 * expected))


@pytest.mark.parametrize("kind", ["panorama", "gradient", "ambient"])
def test_a_white_sphere_vanishes_in_a_uniform_environment(either, kind):
    white = {"sky": "white", "horizon": "white", "ground": "white", "sky_intensity": 0.5, "ambient": 0.5}
    chosen = {"panorama": Texture([[255]])} if kind == "panorama" else {"sky_light": kind == "gradient"}
    either.world.resources.add(Environment(**white, **chosen))
    flat_camera(either.world, 6, clear="skybox")
    for x, roughness in enumerate((0, 0.05, 0.15, 0.3, 0.5, 0.75, 1)):
        for y, metallic in enumerate((0, 0.5, 1)):
            material = Material.pbr(metallic=metallic, roughness=roughness)
            either.world.spawn(Transform(position=(x - 3, y - 1, 0)), MeshRenderer(Mesh.sphere()), material)

    assert np.abs(decode(picture(either) / 255) / 0.5 - 1).max() < 0.02


@pytest.mark.parametrize("normal", [(0, 0, 1), (0.6, 0, 0.8), (0, -0.8, 0.6), (-0.48, 0.64, 0.6)])
def test_a_matt_surface_gathers_the_cosine_weighted_sky(either, normal):
    either.world.resources[Environment].panorama = panorama(lambda *way: np.dstack(way) * 0.5 + 0.5)
    flat_camera(either.world)
    either.world.spawn(
        Transform().look_at(np.negative(normal)), MeshRenderer(Mesh.quad()), Material.phong(specular=0)
    )

    assert near(centre(picture(either)), encode(0.5 + np.array(normal) / 3))


def test_a_tiny_sun_keeps_its_energy(gl):
    pixels = np.zeros((512, 1024))
    pixels[256, 0] = 0.5 * np.pi / (np.pi / 512) ** 2
    gl.world.resources[Environment].panorama = Texture(pixels, srgb=False)
    flat_camera(gl.world)
    gl.world.spawn(*quad(material=Material.phong(specular=0)))

    assert near(centre(picture(gl)), encode(0.5))


@pytest.mark.parametrize(("turn", "ahead", "behind"), [(0, BLUE, GREEN), (90, RED, BLACK)])
def test_the_skybox_and_a_mirror_show_the_same_turned_panorama(either, turn, ahead, behind):
    colors = panorama(lambda x, y, z: np.dstack([x > 0.8, z > 0.8, z < -0.8]) * 1.0)
    either.world.resources.add(Environment(panorama=colors, sky_rotation=turn))
    either.world.spawn(Transform(position=(0, 0, 5)), Camera(30, clear="skybox"))
    either.world.spawn(*quad(size=0.5, material=Material.pbr(metallic=1, roughness=0)))

    pixels = picture(either)

    assert near(pixels[60, 160], ahead) and near(centre(pixels), behind, 12)


def test_an_updated_panorama_lights_anew_and_sky_light_can_be_switched_off(gl):
    environment = gl.world.resources.add(Environment(panorama=Texture([[RED]])))
    flat_camera(gl.world)
    gl.world.spawn(*quad(material=Material.phong()))
    assert centre(picture(gl)) == RED

    environment.panorama.update([[GREEN]])
    assert centre(picture(gl)) == GREEN

    environment.sky_light = False
    assert near(centre(picture(gl)), encode(0.05))


@pytest.mark.parametrize("tangents", [None, [(1, 0, 0, 1)] * 4], ids=["derived", "given"])
@pytest.mark.parametrize(
    ("scale", "lean"),
    [((1, 1, 1), (1, 1)), ((-1, 1, 1), (-1, 1)), ((1, -1, 1), (1, -1)), ((1, 1, -1), (-1, -1))],
)
def test_a_normal_map_leans_right_and_up_on_mirrored_and_back_faces(either, tangents, scale, lean):
    plain, light = Mesh.quad(), np.array([0.48, 0.36, 0.8])
    mesh = Mesh.of(
        make_geometry(plain.positions, plain.indices, plain.normals, plain.uvs, tangents=tangents),
        "",
        is_shared=True,
    )
    normal_map = Texture([[np.array([0.36, 0.48, 0.8]) / 2 + 0.5]])  # made as sRGB, and still read as data
    flat_camera(either.world)
    sun(either.world, -light, intensity=0.8)
    either.world.spawn(
        Transform(scale=scale),
        MeshRenderer(mesh),
        Material.phong(specular=0, normal_map=normal_map, cull="off"),
    )

    facing = np.dot((0.36 * lean[0], 0.48 * lean[1], 0.8), light)

    assert near(centre(picture(either)), encode(0.05 + 0.8 * facing))


def test_occlusion_dims_only_the_surrounding_light(either):
    either.world.resources[Environment].ambient = 0.5
    flat_camera(either.world)
    sun(either.world, intensity=0.25)
    dim = Material.phong(specular=0, occlusion_map=Texture([[(51, 255, 255)]]), occlusion_strength=0.5)
    either.world.spawn(*quad(material=dim))

    assert near(centre(picture(either)), encode(0.25 + 0.5 * 0.6))


def test_a_map_and_a_shader_set_metal_and_roughness_as_the_numbers_do(either):
    shader = Shader("void surface(inout Surface s) { s.metallic = 0.2; s.roughness = 0.4; }")
    mapped = Material.pbr(
        "orange", metallic=1, roughness=0.5, metallic_roughness_map=Texture([[(0, 204, 51)]])
    )
    flat_camera(either.world)
    sun(either.world, (0.2, 0, -1), intensity=0.2)
    for x, material in enumerate(
        (Material.pbr("orange", metallic=0.2, roughness=0.4), mapped, Material.pbr("orange", shader=shader))
    ):
        either.world.spawn(*quad(x=x - 1, size=0.9, material=material))

    pixels = picture(either)

    assert near(at(pixels, 0, 0), at(pixels, -1, 0)) and near(at(pixels, 1, 0), at(pixels, -1, 0))


def test_each_map_may_have_its_own_sampler(gl):
    stripes, sharp = Texture([[BLACK, RED]]), Sampler("nearest")
    samplers = {"emissive_map": Sampler("nearest", scale=2)}
    flat_camera(gl.world)
    gl.world.spawn(
        *quad(
            material=Material.unlit(
                texture=Texture([[BLACK, BLUE]]), emissive_map=stripes, sampler=sharp, samplers=samplers
            )
        )
    )

    pixels = picture(gl)

    assert [at(pixels, x, 0) for x in (-0.75, -0.25, 0.25, 0.75)] == [BLACK, RED, BLUE, (255, 0, 255)]
    with pytest.raises(VitrailError, match="Did you mean 'normal_map'"):
        Material.pbr(samplers={"normal": sharp})
