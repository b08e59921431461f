import numpy as np
import pytest
from PIL import Image
from processes import python
from scenes import sun

from vitrail import App, Camera, DeferredPipeline, Light, Material, Mesh, MeshRenderer, Name, Transform
from vitrail.testing.pictures import Snapshot

TESTS = """
import os, numpy as np, pytest

@pytest.mark.parametrize("name", ["a/b", "a:b", "plain"])
def test_square(snapshot, name):
    picture = np.full((40, 40, 3), ord(name[1]) * 2, np.uint8)
    snapshot(picture)
    picture[5:10, 20:30] = int(os.environ["SHADE"])
    snapshot(picture)
"""


@pytest.fixture
def matches(tmp_path, offscreen_app):
    """Whether a picture passes for the scene as it first was."""
    world = offscreen_app.world
    world.spawn(Transform((0, 3, 6)).look_at((0, 0, 0)), Camera(clear="skybox"))
    world.add(sun(world, (-1, -2, 1), shadows=True), Name("sun"))
    world.spawn(Transform(), MeshRenderer(Mesh.plane(10), "tan"))
    # Matte, because a highlight beside the rim leaves a line one pixel wide, which only MSAA blends away.
    ring = MeshRenderer(Mesh.torus(), "teal"), Material.blinn_phong(specular=0)
    world.spawn(Transform((0, 0.7, 0)).rotate((1, 1, 0), 30), *ring, Name("ring"))
    world.spawn(Transform((2, 0.1, 1), scale=0.15), MeshRenderer(Mesh.cube(), "gray"), Name("pebble"))
    offscreen_app.step()
    Snapshot(tmp_path, tmp_path, "scene", is_updating=True)(offscreen_app)

    def check(picture):
        if isinstance(picture, App):
            picture.step()
        try:
            Snapshot(tmp_path, tmp_path, "scene", is_updating=False)(picture)
        except AssertionError:
            return False
        return True

    return check


def test_what_differs_between_drivers_passes(offscreen_app, matches):
    pixels = offscreen_app.screenshot()
    noise = np.random.default_rng(1).integers(-5, 6, pixels.shape)
    assert matches(np.clip(pixels + noise, 0, 255).astype(np.uint8))

    offscreen_app.pipeline = DeferredPipeline()  # other edges, and other rounding
    assert matches(offscreen_app)


@pytest.mark.parametrize(
    ("name", "kind", "field", "value"),
    [
        ("pebble", MeshRenderer, "visible", False),
        ("ring", MeshRenderer, "cast_shadows", False),
        ("ring", MeshRenderer, "color", "seagreen"),
        ("ring", Transform, "x", 0.15),
        ("sun", Light, "intensity", 0.8),
    ],
)
def test_a_change_that_a_player_would_see_fails(offscreen_app, matches, name, kind, field, value):
    world = offscreen_app.world
    setattr(world.get(world.find(name), kind), field, value)

    assert not matches(offscreen_app)


def test_another_size_fails(offscreen_app, matches):
    assert not matches(offscreen_app.screenshot()[1:])


@pytest.mark.slow
def test_the_fixture_from_no_pictures_to_a_failure_and_back_under_xdist(tmp_path):
    def run(shade, *more):
        return python("-m", "pytest", *more, cwd=tmp_path, SHADE=str(shade)).stdout

    (tmp_path / "test_art.py").write_text(TESTS)
    failures = tmp_path / "snapshot_failures/test_art"

    said = run(0)
    assert "3 failed" in said and "no stored picture" in said and "pytest --update-snapshots" in said
    assert not (tmp_path / "snapshots").exists()

    assert "3 passed" in run(0, "--update-snapshots", "-n", 2)
    assert len(list((tmp_path / "snapshots/test_art").iterdir())) == 6

    said = run(50, "-n", 2)
    assert "3 failed" in said and "50 pixels differ" in said and "from (20, 5) to (29, 9)" in said
    parts = "expected", "actual", "difference"
    shown = [Image.open(failures / f"test_square-plain-2.{each}.png").getpixel((25, 7)) for each in parts]
    assert shown == [(0, 0, 0), (50, 50, 50), (255, 0, 255)]

    assert "3 passed" in run(0) and not list(failures.iterdir())
