"""Renders the manual's pictures from the demos: python docs/make_pictures.py"""

import importlib
from pathlib import Path

from PIL import Image

from vitrail import App, ForwardPipeline

PICTURES = {name: (name, "sorted") for name in ("stained_glass", "cutouts", "crowd")}
PICTURES |= {mode: ("transparency", mode) for mode in ("sorted", "weighted", "peeled")}

for name, (demo, mode) in PICTURES.items():
    with App(size=(1920, 1080), backend="offscreen", pipeline=ForwardPipeline(transparency=mode)) as app:
        importlib.import_module(f"vitrail.demos.{demo}").build(app)
        app.step()
        image = Image.fromarray(app.screenshot()[..., :3]).reduce(2)
    image.save(Path(__file__).with_name("pictures") / f"{name}.jpg", quality=88, subsampling=0)
