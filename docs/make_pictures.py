"""Renders the manual's pictures, and writes the gallery: python docs/make_pictures.py [NAME...]

A name is that of a demo or of a page, or "film".
"""

import contextlib
import importlib
import re
import sys
import tempfile
from pathlib import Path
from unittest import mock

from PIL import Image

import vitrail
from vitrail import (
    App,
    Camera,
    Environment,
    ForwardPipeline,
    Light,
    Mesh,
    MeshRenderer,
    Transform,
    click,
    tap,
)

DOCS, CHOSEN = Path(__file__).parent, sys.argv[1:]
GAMES = sorted(path.parent.name for path in DOCS.parent.glob("demos/*/__main__.py"))
SCENES = sorted(path.stem for path in DOCS.parent.glob("demos/[a-z]*.py"))


def demo(name):
    return importlib.import_module(f"vitrail.demos.{name}")


def examples(page):
    return re.findall(r"```python\n(.*?)```", (DOCS / f"{page}.md").read_text("utf-8"), re.S)


def staged(page):
    """A page's first example, with the camera, light and ground that it leaves out."""
    app = App(size=(720, 405 if page == "screens" else 300), backend="offscreen")
    world = app.world
    if page != "rendering":
        world.spawn(
            Transform((0, 2.6, 7)).look_at((0, 1.3, 0)), Camera(34 + 16 * (page == "physics"), clear="skybox")
        )
        world.spawn(Transform().look_at((-1, -2, -1.5)), Light.directional(intensity=0.8, shadows=True))
        sky = Environment(sky="#1c2238", horizon="#46507a") if page == "sprites" else Environment()
        world.resources.add(sky).sky_light = True
        sky.sky_intensity = 0.7
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict("os.environ", VITRAIL_USER_FOLDER=folder):
        exec(
            examples(page)[0],
            {name: getattr(vitrail, name) for name in vitrail.__all__} | {"app": app, "world": world},
        )
        app.step(7 if page == "physics" else 3, dt=0.2)
    if page != "rendering":
        world.spawn(Transform((0, -0.01, 0)), MeshRenderer(Mesh.plane(400), "#9aa3b0"))
    app.step()
    return app


def in_the_nave(app, place=(3.2, 0.05, -24.2), yaw=78.0, light="green"):
    journey = demo("lantern.journey").Journey(vitrail.Vec3(*place), yaw, light=light, lit=["red"])
    journey.opened += demo("lantern.plan").DOORS
    journey.windows |= {"south window": ["cyan"], "west window": ["gold"], "east window": ["rose"]}
    app.world.states.switch("play", journey=journey)
    app.step(3, dt=0.4)
    vitrail.settle_light(app)


def film():
    """The README's moving picture. The lamplighter takes green light from a window to its lamp."""
    app, frames = App(size=(768, 432), backend="offscreen"), []
    demo("lantern").build(app)
    in_the_nave(app, (-10.2, 0.05, -23.4), -72.0, None)
    world, camera = app.world, app.world.resources[demo("lantern.components").Hero].camera
    camera.pitch, camera.distance = -11, 4.6

    def shoot(count=1):
        for _ in range(count):
            camera.yaw += 0.3
            app.step(dt=1 / 12)
            frames.append(Image.fromarray(app.screenshot()[..., :3]))

    for goal, pace, wait in (((-8.2, 0, -23.2), 0.55, 13), ((-1.1, 0, -26.9), 0.8, 24)):
        while (way := vitrail.Vec3(*goal) - demo("lantern.systems.hero").feet(world)).length > 0.45:
            x, _, z = vitrail.Quat.euler(y=-camera.yaw) * way.normalized() * pace
            app.input.move_stick("left", (x, -z))
            shoot()
        app.input.move_stick("left", (0, 0))
        shoot(3)
        app.input.press("use")
        shoot(wait)
        app.input.release("use")
    frames[0].save(
        DOCS / "pictures" / "film.webp",
        save_all=True,
        append_images=frames[1:],
        duration=83,
        loop=0,
        quality=72,
    )


def started(name, size, **options):
    app = App(size=size, backend="offscreen", **options)
    demo(name).build(app)
    if name == "lantern":
        in_the_nave(app)
    elif name in GAMES:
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
for page in (
    "world",
    "physics",
    "rendering",
    "sprites",
    "shaders",
    "glass",
    "text",
    "screens",
    "own_widgets",
    "ui",
):
    if page in (CHOSEN or [page]):
        save(staged(page), f"example_{page}")
if "film" in (CHOSEN or ["film"]):
    film()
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
    exec("\n".join(examples("learn_graphics")), {})
