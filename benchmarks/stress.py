"""Plays each game with random input and restarts, and prints what it holds in each quarter of the run.

stress.py [GAME [STEPS [FRAMES]]]: by default 100,000 steps with no picture, and then 3,000 frames offscreen.
"""

import gc
import importlib
import os
import sys
from pathlib import Path

import numpy as np
from timing import run

from vitrail import App
from vitrail.demos.lantern.screens import menus
from vitrail.framework.graphics.gl.names import GLName
from vitrail.framework.scratch import Scratch

KEYS = "w", "a", "s", "d", "space", "enter", "escape", "shift", "r", "tab", "down", "mouse_left", "pad_a", "m"
SIZES = (320, 180), (301, 203), (64, 200)
RESTART = 750  # frames


def holdings():
    """Resident megabytes, and OpenGL objects."""
    gc.collect()
    names = sum(type(each) is GLName for each in gc.get_objects())
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") // 2**20, names


def play(name, backend, frames):
    random, held = np.random.default_rng(1), []
    with App(size=SIZES[0], backend=backend) as app:
        importlib.import_module(f"vitrail.demos.{name}").build(app, high_quality=False)
        for frame in range(1, frames + 1):
            if random.random() < 0.3:
                key = KEYS[random.integers(len(KEYS))]
                (app.input.release if app.input.held(key) or random.random() < 0.3 else app.input.press)(key)
                app.input.move_mouse(random.uniform(-20, 340, 2))
                app.input.move_stick("left", random.uniform(-1, 1, 2))
            if frame % 250 == 0:
                is_minimized = backend == "none" and frame % 2500  # recording a frame is half of a step
                app.resize(*((0, 0) if is_minimized else SIZES[frame // 250 % len(SIZES)]))
            if frame % RESTART == 1 or (frame % 50 == 0 and app.world.states.current != "play"):
                app.world.states.switch("play")
            app.step()
            if frame % (frames // 4) == 0:
                held.append(holdings())
    return [" → ".join(map(str, each)) for each in zip(*held, strict=True)]


if __name__ == "__main__":
    Scratch()  # random play saves games and options
    menus.choose_quality = lambda *_: None  # on high, a frame takes a second without a GPU
    if len(sys.argv) > 1:
        game, (steps, frames) = sys.argv[1], [*map(int, sys.argv[2:]), *(100_000, 3000)[len(sys.argv) - 2 :]]
        print(
            f"| `{game}` |", " | ".join([play(game, "none", steps)[0], *play(game, "offscreen", frames)]), "|"
        )
    else:
        print("| Game | MB, with no picture | MB, offscreen | OpenGL objects |\n|---|---|---|---|")
        for game in ("lantern", "skyward", "range", "horde"):
            print(run("stress.py", game), flush=True)
