"""glTF's material extensions."""

import numpy as np
import pytest
from gltf import Gltf
from scenes import BLUE, GREEN, RED, centre, encode, flat_camera, near, picture

from vitrail import App, ArgumentError, AssetError, Environment, Material, load_model, load_scene, save_scene


@pytest.fixture
def file():
    return Gltf()


@pytest.fixture
def load(file, tmp_path):
    def load(**extensions):
        if extensions:
            named = {f"KHR_materials_{name}": value for name, value in extensions.items()}
            file.json["extensionsUsed"] = file.json["extensionsRequired"] = list(named)
            file.show(file.square(material=file.add("materials", extensions=named)))
        return load_model(file.save(tmp_path / "model.glb"))

    return load


def test_every_factor_is_read(load, world):
    model = load(
        ior={"ior": 1.7},
        transmission={"transmissionFactor": 0.9},
        volume={"thicknessFactor": 0.3, "attenuationDistance": 2, "attenuationColor": [1, 0.5, 0]},
        dispersion={"dispersion": 0.4},
        specular={"specularFactor": 0.6, "specularColorFactor": [4, 2, 0]},
        clearcoat={"clearcoatFactor": 0.8, "clearcoatRoughnessFactor": 0.1},
        sheen={"sheenColorFactor": [1, 0.5, 0], "sheenRoughnessFactor": 0.2},
        iridescence={"iridescenceFactor": 0.7, "iridescenceIor": 1.4, "iridescenceThicknessMaximum": 900},
        anisotropy={"anisotropyStrength": 0.5, "anisotropyRotation": np.pi / 2},
    )

    material = world.get(model.spawn(world), Material)

    expected = {
        "ior": 1.7,
        "transmission": 0.9,
        "thickness": 0.3,
        "attenuation_distance": 2,
        "dispersion": 0.4,
    }
    expected |= {"specular": 0.6, "specular_color_strength": 4, "clearcoat": 0.8, "clearcoat_roughness": 0.1}
    expected |= {
        "sheen_roughness": 0.2,
        "iridescence": 0.7,
        "iridescence_ior": 1.4,
        "anisotropy_rotation": 90,
    }
    assert {name: getattr(material, name) for name in expected} == pytest.approx(expected)
    assert (material.iridescence_thickness, material.anisotropy) == ((100, 900), 0.5)
    for color in (material.attenuation_color, material.specular_color, material.sheen_color):
        assert near(np.multiply(color[:3], 255), encode([1, 0.5, 0]), 0.01)


def test_every_map_is_read(file, load, world):
    def maps(*names, **factors):
        return factors | {f"{name}Texture": {"index": file.texture([[RED]]), "texCoord": 0} for name in names}

    model = load(
        transmission=maps("transmission", transmissionFactor=1),
        volume=maps("thickness", thicknessFactor=1),
        specular=maps("specular", "specularColor"),
        clearcoat=maps("clearcoat", "clearcoatRoughness", "clearcoatNormal", clearcoatFactor=1),
        sheen=maps("sheenColor", "sheenRoughness", sheenColorFactor=[1, 1, 1]),
        iridescence=maps("iridescence", "iridescenceThickness", iridescenceFactor=1),
        anisotropy=maps("anisotropy", anisotropyStrength=1),
    )

    material = world.get(model.spawn(world), Material)

    assert len(material.maps) == 12
    assert (
        material.clearcoat_roughness == material.sheen_roughness == 0
    )  # a map does not change glTF's factor


def test_specular_and_glossiness_become_the_same_look(gl, load):
    flat_camera(gl.world)
    gl.world.resources[Environment].ambient = 1
    old = {"diffuseFactor": [0, 0, 0, 1], "specularFactor": [0.8, 0.4, 0.1], "glossinessFactor": 1}

    load(pbrSpecularGlossiness=old).spawn(gl.world)

    assert near(centre(picture(gl)), encode([0.8, 0.4, 0.1]))


@pytest.fixture
def coloured(file):
    red, green, blue = (file.unlit((*np.divide(each, 255), 1)) for each in (RED, GREEN, BLUE))
    mappings = [{"material": green, "variants": [0]}, {"material": blue, "variants": [1]}]
    file.show(file.square(material=red, extensions={"KHR_materials_variants": {"mappings": mappings}}))
    names = [{"name": name} for name in ("moss", "sea", "unmapped")]
    file.json["extensions"] = {"KHR_materials_variants": {"variants": names}}
    return mappings


def test_variants_are_chosen_when_spawning_or_later(gl, coloured, load):
    flat_camera(gl.world)
    model = load()
    root = model.spawn(gl.world, variant="moss")
    assert (model.variants, centre(picture(gl))) == (("moss", "sea", "unmapped"), GREEN)

    for variant, color in (("sea", BLUE), ("unmapped", RED), ("moss", GREEN), (None, RED)):
        model.set_variant(gl.world, root, variant)
        assert centre(picture(gl)) == color
    with pytest.raises(ArgumentError, match="moss"):
        model.spawn(gl.world, variant="mos")


def test_a_variant_is_saved(gl, coloured, load, tmp_path):
    flat_camera(gl.world)
    load().spawn(gl.world, variant="sea")
    save_scene(gl.world, tmp_path / "scene.json")

    with App((8, 8), backend="offscreen") as other:
        load_scene(other.world, tmp_path / "scene.json")
        assert centre(picture(other)) == BLUE


@pytest.mark.parametrize("wrong", [{"material": 9}, {"variants": [9]}])
def test_a_variant_that_points_nowhere_names_the_file(coloured, load, wrong):
    coloured[0] |= wrong

    with pytest.raises(AssetError, match=r"model\.glb"):
        load()
