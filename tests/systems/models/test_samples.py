"""Public sample models, if VITRAIL_SAMPLES names a folder of them with a manifest.json."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from scenes import picture

from vitrail import Camera, DeferredPipeline, Environment, Light, MeshRenderer, Texture, Transform, load_model

FOLDER = Path(os.environ.get("VITRAIL_SAMPLES", "")).absolute()
if not (FOLDER / "manifest.json").exists():
    pytest.skip("VITRAIL_SAMPLES names no folder of samples.", allow_module_level=True)
ENTRIES = json.loads((FOLDER / "manifest.json").read_text("utf-8"))


def sample(name):
    return FOLDER / next(entry["path"] for entry in ENTRIES if name in entry["path"])


@pytest.mark.filterwarnings("ignore:.*quadknot", "ignore:.*does not support. the extension")
@pytest.mark.parametrize(
    "entry", [each for each in ENTRIES if "triangles" in each], ids=lambda each: each["path"]
)
def test_each_has_the_triangles_and_bounds_of_the_manifest(entry):
    model, size = load_model(FOLDER / entry["path"]), np.ptp(entry["bounds"], axis=0).max()

    assert model.triangle_count == entry["triangles"]
    assert np.abs(model.bounds - entry["bounds"]).max() <= size * (1e-5 if entry["bounds_exact"] else 0.02)


def test_the_panorama_holds_a_sun():
    pixels = Texture.load(sample(".hdr")).read()

    assert pixels.shape == (512, 1024, 4) and pixels.max() > 1000


def front_view(app, name, ambient=1):
    """640×480 pixels that just hold the model."""
    model = load_model(sample(name))
    model.spawn(app.world)
    size = np.ptp(model.bounds, axis=0)
    eye = Transform(position=model.bounds.mean(axis=0) + np.array([0, 0, 50]))
    app.world.spawn(eye, Camera.orthographic(max(size[1], size[0] * 0.75)))
    app.world.resources[Environment].ambient = ambient
    app.resize(640, 480)
    return picture(app)


def patch(pixels, x, y, reach):
    return pixels[y - reach : y + reach + 1, x - reach : x + reach + 1].reshape(-1, 3)


def has(pixels, channel):
    """Whether some are plainly red (0), green (1) or blue (2)."""
    return (pixels[:, channel] - np.delete(pixels, channel, axis=1).max(axis=1) > 80).any()


def test_alpha_blend_mode_test_cuts_off_at_its_arrows(either):
    pixels = front_view(either, "AlphaBlendModeTest")

    def stripes(x, y):
        row = pixels[y, x - 15 : x + 15]
        return (row[:, 2] - row[:, 0]).max()

    assert stripes(106, 190) > 100 and pixels[178, 106].max() < 80  # opaque, with its black surround
    assert stripes(218, 190) < stripes(218, 240) - 20 < stripes(218, 292) - 40
    for x, y in ((330, 213), (441, 242), (553, 271)):
        assert stripes(x, y - 5) < 10 and stripes(x, y + 5) > 100


def test_texture_settings_test_shows_only_green(either):
    pixels = front_view(either, "TextureSettingsTest")

    cells = [patch(pixels, 341, round(y), 18) for y in np.linspace(91, 437, 8)]

    assert [(has(cell, 1), has(cell, 0)) for cell in cells] == [(True, False)] * 8


def test_texture_transform_test_points_at_the_green_marks(either):
    pixels = front_view(either, "TextureTransformTest")

    assert has(patch(pixels, 30, 40, 2), 1) and has(patch(pixels, 250, 40, 2), 2)
    for x, y in ((66, 400), (300, 322), (514, 362)):  # the arrows' heads
        assert pixels[y, x].max() < 80


def test_normal_tangent_mirror_test_is_lit_alike_in_every_cell(either):
    either.world.spawn(Transform().look_at((1, -1, -1)), Light.directional())
    pixels = front_view(either, "NormalTangentMirrorTest", ambient=0)

    for y in (53, 138, 223, 308, 393):
        real, *mapped = (patch(pixels, x, y, 12) for x in (49, 118, 187, 259))
        assert np.ptp(real) > 60
        assert max(np.abs(each - real).mean() for each in mapped) < 8


def test_negative_scale_test_shows_ticks_and_matching_spheres(either):
    either.world.spawn(Transform().look_at((1, -1, -1)), Light.directional())
    pixels = front_view(either, "NegativeScaleTest", ambient=0.3)

    cells = [patch(pixels, x, y, 20) for x in (320, 422) for y in (95, 158)]

    assert [(has(cell, 1), has(cell, 0)) for cell in cells] == [(True, False)] * 4
    for y in (293, 361, 428):
        assert np.abs(patch(pixels, 373, y, 16) - patch(pixels, 481, y, 16)).mean() < 5


def test_orientation_test_has_each_arrow_at_its_target(either):
    pixels, world = front_view(either, "OrientationTest"), either.world

    def points(name):
        entity = world.find(name)
        matrix = world.get(entity, Transform).world_matrix
        return world.get(entity, MeshRenderer).mesh.positions @ matrix[:3, :3].T + matrix[:3, 3]

    assert has(patch(pixels, 294, 135, 1), 2)
    for side in ("X1", "X2", "Y1", "Y2", "Z1", "Z2"):
        assert np.linalg.norm(points(f"Arrow{side}")[:, None] - points(f"Target{side}"), axis=2).min() < 0.1


@pytest.mark.parametrize("path", sorted(FOLDER.glob("materials/**/*.gl[bt]*")), ids=lambda path: path.stem)
def test_each_material_sample_loads_whole_and_looks_alike_in_both_pipelines(gl, path):
    model = load_model(path)  # an extension that was left out would warn
    model.spawn(gl.world, variant=model.variants[-1] if model.variants else None)
    middle, size = model.bounds.mean(axis=0), np.ptp(model.bounds, axis=0).max()
    gl.world.spawn(
        Transform(position=middle + np.array([0, 0, 1.2 * size])), Camera(near=size / 50, clear="skybox")
    )
    gl.world.resources[Environment].sky_light = True
    forward = picture(gl)

    gl.pipeline = DeferredPipeline()

    assert forward.std() > 10 and (np.abs(picture(gl) - forward).max(axis=2) > 4).mean() < 0.01
