"""A frame of Lantern on low quality in each of its areas, against one of Skyward on high."""

from functools import partial

from timing import heading, in_turn, row

from vitrail import App
from vitrail.demos import lantern, skyward
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.components import Hero
from vitrail.demos.lantern.journey import Journey
from vitrail.demos.lantern.scenery.ground import on_ground

AREAS = {
    "the meadow": (plan.START, 0),
    "the cloister": ((0, -2), 0),
    "the garden": ((20.4, -5), -70),
    "the library": ((-20, -7), 80),
    "the wood": ((-8, 25), 110),
    "the nave": ((-2, -24), -85),
}


def frame(app, camera):
    """The camera sways, so that the shadows are drawn again."""
    camera.yaw += 1 if app.time.frame % 2 else -1
    app.step()


if __name__ == "__main__":
    rival, app = (App(size=(960, 540), backend="offscreen") for _ in range(2))
    skyward.build(rival, high_quality=True)
    rival.world.states.switch("play")
    rival.step(2)
    lantern.build(app, high_quality=False)
    heading()
    for name, (spot, yaw) in AREAS.items():
        app.world.states.switch("play", journey=Journey(on_ground(spot, 0.05), yaw))
        app.step(2)
        cameras = app.world.resources[Hero].camera, rival.world.resources[skyward.Run].camera
        times = in_turn(*map(partial, (frame, frame), (app, rival), cameras), rounds=3)
        row(f"`lantern` on low in {name}, against `skyward` on high", *times, 1)
