"""Renders the manual's pictures from the demos: python docs/make_pictures.py"""

import importlib
from pathlib import Path

from PIL import Image

from vitrail import App, ForwardPipeline

PICTURES = {name: (name, "sorted") for name in ("stained_glass", "cutouts", "crowd")}
PICTURES |= {mode: ("transparency", mode) for mode in ("sorted", "weighted", "peeled")}


def save(app, name):
    image = Image.fromarray(app.screenshot()[..., :3]).reduce(2)
    image.save(Path(__file__).with_name("pictures") / f"{name}.jpg", quality=88, subsampling=0)


for name in ("skyward", "range", "horde"):
    with App(size=(960, 540), backend="offscreen") as app:
        importlib.import_module(f"vitrail.demos.{name}").build(app)
        app.world.states.switch("play")
        app.step(15, dt=0.2)
        save(app, name)

for name, (demo, mode) in PICTURES.items():
    with App(size=(1920, 1080), backend="offscreen", pipeline=ForwardPipeline(transparency=mode)) as app:
        importlib.import_module(f"vitrail.demos.{demo}").build(app)
        app.step()
        save(app, name)
