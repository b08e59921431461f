"""Choosing between the two qualities, and remembering the player's choice."""

import contextlib
import statistics

from vitrail import App, AssetError, World, load_scene, save_scene, user_folder
from vitrail.demos.lantern.components import Quality
from vitrail.demos.lantern.story import NAME
from vitrail.demos.lantern.systems.daylight import apply_quality

_TRIAL = 40  # frames


def choose_quality(app: App, is_high: bool) -> None:
    app.world.resources.add(Quality(is_high, is_chosen=True))
    apply_quality(app)
    with contextlib.suppress(AssetError):  # in a read-only folder, the choice lasts until the game ends
        save_scene(app.world, user_folder(NAME) / "quality.json", entities=False, resources=Quality)


def find_quality(app: App) -> None:
    """As the player chose it last time, or else high if the first frames of the title run smoothly.

    It starts low, since a machine with no GPU would take seconds over each frame on high.
    """
    with contextlib.suppress(AssetError):
        load_scene(app.world, user_folder(NAME) / "quality.json", types={"Quality": Quality})
    times: list[float] = []

    def judge(world: World, dt: float) -> None:
        times.append(world.time.real_dt)
        if world.states.current != "title" or world.resources[Quality].is_chosen:
            app.remove_system(judge)
        elif len(times) == _TRIAL:
            app.remove_system(judge)
            world.resources[Quality].high = statistics.median(times) < 1 / 45
            world.states.switch("title")

    app.add_system(judge)
