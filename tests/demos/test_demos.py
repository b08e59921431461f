import importlib
import itertools

import numpy as np
import pytest
from processes import ROOT
from scenes import picture
from stills import PIXELS, without_words

from vitrail import Camera, DeferredPipeline, ForwardPipeline, Quat, Text

NAMES = sorted(path.stem for path in (ROOT / "demos").glob("[a-z]*.py"))
# The chapel's light has to settle.
DEMOS = [pytest.param(name, marks=[pytest.mark.slow] * (name == "stained_glass")) for name in NAMES]


def build(app, name):
    importlib.import_module(f"vitrail.demos.{name}").build(app)


@pytest.mark.parametrize("name", DEMOS)
def test_each_demo_looks_as_it_should(offscreen_app, snapshot, name):
    build(offscreen_app, name)
    offscreen_app.step(2)
    snapshot(without_words(offscreen_app), pixels=PIXELS)


@pytest.mark.parametrize("name", DEMOS)
def test_deferred_matches_forward(offscreen_app, name):
    app = offscreen_app
    build(app, name)
    app.step(2)
    for _, (camera,) in app.world.query(Camera):  # only deferred has a G-buffer to paint decals into
        for buffer in camera.buffers.at("after_gbuffer"):
            camera.remove_command_buffer("after_gbuffer", buffer)

    app.time.paused, app.pipeline = True, ForwardPipeline(msaa=1)
    forward = picture(app)
    app.pipeline = DeferredPipeline()
    errors = np.abs(picture(app) - forward).max(axis=2)

    # The G-buffer has 8 bits for a colour, and ties in depth may go either way.
    assert (errors > 1).mean() < 0.02 and (errors > 3).sum() <= (200 if name == "crowd" else 40)
    assert (errors > 8).sum() <= 20


@pytest.mark.parametrize(
    ("name", "key", "label"),
    [
        ("transparency", "3", '"peeled"'),
        ("shadows", "3", '"pcss"'),
        ("many_lights", "space", "Deferred"),
        ("effects", "5", "Bloom (off)"),
    ],
)
def test_keys_switch_techniques(offscreen_app, name, key, label):
    build(offscreen_app, name)
    offscreen_app.time.paused = True
    before = picture(offscreen_app)

    offscreen_app.input.press(key)

    assert (picture(offscreen_app) != before)[60:].any()
    assert any(label in text.text for _, (text,) in offscreen_app.world.query(Text))


def test_walking_through_the_portal_changes_place_and_hardly_the_picture(offscreen_app):
    from vitrail.demos.portal import APART, Gate

    build(offscreen_app, "portal")
    eye = offscreen_app.world.resources[Gate].eye
    eye.position, eye.rotation = (0, 1.6, 0.3), Quat()
    offscreen_app.input.press("physical_w")
    pictures = [picture(offscreen_app) for _ in range(9)]

    assert (eye.x, eye.z < 0) == (APART, True)
    assert max(np.abs(after - before).mean() for before, after in itertools.pairwise(pictures)) < 4
