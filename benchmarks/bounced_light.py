"""Bounced light against Mitsuba's path tracer, and what it costs.

VITRAIL_SAMPLES=FOLDER python benchmarks/bounced_light.py

The rooms are in `reference/rooms.py` beside that folder. It also writes docs/pictures/rooms.png.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from timing import in_turn, once

from vitrail import App, Environment, settle_light

sys.path.append(str(Path(os.environ["VITRAIL_SAMPLES"]).parent / "reference"))
import rooms
from rooms import GREEN, RED, WOOD, Box, Room, pierced, shell

SIZE = 640, 360
GROUND = Box((-6, -0.4, -6), (11, -0.2, 12))
SEALED = Room([*shell(5, 3, 6), GROUND], (2.5, 1.6, 5.7), (2, 1.2, 0), sun=((-0.5, -0.7, 0.4), 8.0), sky=2.0)
PILLARS = [Box((x, 0, z), (x + 0.6, 5, z + 0.6)) for x in (2.5, 7) for z in (3, 7)]
TABLE, LAMP = Box((1, 0.7, 0.6), (3, 0.76, 1.9), WOOD), Box((3.6, 0.4, 0.3), (3.9, 1.8, 0.6), glow=5.0)
# Nothing was tuned to these, so they check that the others' errors are typical.
MORE = {
    "corridor": Room(
        [*shell(12, 2.6, 1.6, floor=WOOD, right=None), *pierced(12, 2.6, 1.6, (0.3, 2.3), (0.2, 1.4))],
        eye=(4, 1.5, 0.8), target=(12, 1.1, 0.6), sun=((-0.8, -0.4, 0.05), 4.0), sky=1.0,
    ),
    "hall": Room(
        [*shell(10, 5, 12, back=GREEN), *PILLARS], (5, 1.7, 11.7), (4, 2, 0), lamp=((1.2, 3.5, 2), 12),
    ),
    "table": Room([*shell(4, 2.5, 4, left=RED), TABLE, LAMP], (2, 1.1, 3.8), (1.6, 0.7, 0)),
}  # fmt: skip


def started(room, bounces):
    app = App(SIZE, backend="offscreen")
    rooms.build(app, room)
    app.step()
    app.world.resources[Environment].bounce_light = bounces
    return app


def frame(app):
    def draw():
        app.step()
        app.screenshot()

    return draw


def costs(room):
    """Shaders were compiled for the picture before. Each frame of settling is the faster of two runs."""
    with started(room, False) as plain, started(room, True) as lit:
        settling = once(lambda: (settle_light(lit), frame(lit)()))
        without, settled = in_turn(frame(plain), frame(lit))
    runs = []
    for _ in range(2):
        with started(room, True) as app:
            runs.append([once(frame(app)) for _ in range(100)])
    return settled / without, np.min(runs, axis=0).max() / settled, settling / settled


print("| Room | Error without | With | Settled ÷ without | Slowest ÷ settled | `settle_light`, frames |")
print("|---|---|---|---|---|---|")
columns = []
for name, room in (rooms.ROOMS | MORE).items():
    pictures = rooms.draw(room, bounce=False), rooms.draw(room), rooms.trace(room)
    before, after = (rooms.mean_error(each, pictures[2]) for each in pictures[:2])
    print(
        "| {} | {:.0%} | {:.1%} | {:.2f} | {:.1f} | {:.0f} |".format(name, before, after, *costs(room)),
        flush=True,
    )
    columns.append(np.vstack(pictures))
sheet = (rooms.to_srgb(np.hstack(columns)) * 255).round().astype(np.uint8)
Image.fromarray(sheet).save(Path(__file__).parents[1] / "docs/pictures/rooms.png", optimize=True)

# Outside is too bright for the screen, so it is drawn in a tenth of the light.
dimmed = replace(SEALED, eye=(9, 5, -5), target=(2, 0, 2), sun=(SEALED.sun[0], 0.8), sky=0.2)
share = rooms.draw(SEALED).mean() / (10 * rooms.draw(dimmed).mean())
print(f"A sealed room has {share:.3%} of the light outside.")
