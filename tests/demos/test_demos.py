import importlib

import numpy as np
import pytest
from processes import ROOT
from scenes import picture

from vitrail import DeferredPipeline, ForwardPipeline, Text

NAMES = sorted(path.stem for path in (ROOT / "demos").glob("[a-z]*.py"))


def build(app, name):
    importlib.import_module(f"vitrail.demos.{name}").build(app)


@pytest.mark.filterwarnings("ignore:The buffer 'decal' never runs")
@pytest.mark.parametrize("name", NAMES)
def test_each_demo_draws_and_deferred_matches_forward(offscreen_app, name):
    app = offscreen_app
    build(app, name)
    app.step(2)
    assert len(np.unique(picture(app).reshape(-1, 3), axis=0)) > 200

    app.time.paused, app.pipeline = True, ForwardPipeline(msaa=1)
    forward = picture(app)
    app.pipeline = DeferredPipeline()
    same = np.abs(picture(app) - forward).max(axis=2) <= 3

    # Only deferred has the G-buffer that this demo paints a decal into.
    assert same.mean() >= (0.9 if name == "command_buffers" else 0.99)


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
