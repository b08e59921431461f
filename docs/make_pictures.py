"""Renders the manual's pictures, and writes the gallery: python docs/make_pictures.py [DEMO...]"""

import contextlib
import importlib
import re
import sys
from pathlib import Path

from PIL import Image

from vitrail import App, ForwardPipeline, click, tap

DOCS, CHOSEN = Path(__file__).parent, sys.argv[1:]
GAMES = sorted(path.parent.name for path in DOCS.parent.glob("demos/*/__main__.py"))
SCENES = sorted(path.stem for path in DOCS.parent.glob("demos/[a-z]*.py"))


def demo(name):
    return importlib.import_module(f"vitrail.demos.{name}")


def started(name, size, **options):
    app = App(size=size, backend="offscreen", **options)
    demo(name).build(app)
    if name in GAMES:
        app.world.states.switch("play")
        app.step(14, dt=0.2)
    if name == "interface":
        tap(app, "i", "down", "right")
        app.step(4, dt=0.2)
    if name == "navigation":
        app.step(110, dt=0.07)
    app.step()
    return app


def save(app, name, shrink=1):
    with app:
        image = Image.fromarray(app.screenshot()[..., :3]).reduce(shrink)
    image.save(DOCS / "pictures" / f"{name}.jpg", quality=85, subsampling=0)


gallery = (
    "# Gallery\n\n`vitrail demo NAME` runs each of these. `python docs/make_pictures.py` makes this page.\n"
)
for name in SCENES + GAMES:
    shrink = 2 if name == "stained_glass" else 1
    if name in (CHOSEN or [name]):
        save(started(name, (960 * shrink, 540 * shrink)), name, shrink)
    source = f"../demos/{name}" + ".py" * (name in SCENES)
    gallery += f"\n## {name}\n\n{demo(name).__doc__.splitlines()[0]} [Source]({source})\n"
    gallery += f"\n![{name}](pictures/{name}.jpg)\n"
(DOCS / "gallery.md").write_text(gallery, "utf-8")
if CHOSEN:
    sys.exit()

for mode in ("sorted", "weighted", "peeled"):
    save(started("transparency", (1920, 1080), pipeline=ForwardPipeline(transparency=mode)), mode, 2)

inspected = started("shading", (1120, 630))
tap(inspected, "f12")
click(inspected, (380, 315))
inspected.step(3)
save(inspected, "inspector")

with contextlib.chdir(DOCS / "pictures"):  # the page's own examples save its pictures
    exec(
        "\n".join(re.findall(r"```python\n(.*?)```", (DOCS / "learn_graphics.md").read_text("utf-8"), re.S)),
        {},
    )
