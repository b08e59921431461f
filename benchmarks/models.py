"""Loading and animation against Panda3D. Needs the `peers` extra, a display, and VITRAIL_SAMPLES.

That folder must hold WaterBottle and Fox from the Khronos glTF sample assets, anywhere below it.
"""

import os
from pathlib import Path

from timing import heading, in_turn, processes_in_turn, row

from vitrail import Animator, App, Camera, Light, Transform, load_model

COUNT = 1000


def sample(name):
    return next(Path(os.environ["VITRAIL_SAMPLES"]).absolute().rglob(name))


def vitrail_foxes():
    app, fox = App(backend="none"), load_model(sample("Fox.glb"))
    app.world.spawn(Transform(position=(0, 40, 40)).look_at((0, 0, 0)), Camera(), Light.directional())
    for number in range(COUNT):
        place = Transform(position=(number % 40 - 20, 0, number // 40 * 1.6 - 20), scale=0.01)
        clip = fox.clips[number % 3]
        phase = app.world.random.uniform(0, clip.duration)
        app.world.get(fox.spawn(app.world, place), Animator).play(clip.name, time=phase)
    app.step()
    return app


def panda3d_foxes():
    """It only moves the joints: it neither culls, nor skins, nor blends between its baked frames."""
    from direct.actor.Actor import Actor
    from direct.showbase.ShowBase import ShowBase
    from panda3d.core import load_prc_file_data

    load_prc_file_data("", "audio-library-name null\nmodel-cache-dir")
    base, first = ShowBase(windowType="none"), Actor(str(sample("Fox.glb")))
    base.clock.mode, base.clock.dt = base.clock.M_non_real_time, 1 / 60
    actors = [Actor(other=first) for _ in range(COUNT)]
    for number, actor in enumerate(actors):
        clip = ("Survey", "Walk", "Run")[number % 3]
        actor.pose(clip, number % actor.get_num_frames(clip))
        actor.loop(clip, restart=False)
    bundles = {actor: actor.get_part_bundle("modelRoot") for actor in actors}

    def update():
        base.clock.tick()
        moved = [bundle.update() for bundle in bundles.values()]
        assert sum(moved) > COUNT * 0.2  # a baked frame may last for several steps

    return update


if __name__ == "__main__":
    heading()
    for name in ("WaterBottle.gltf", "Fox.glb"):
        times = processes_in_turn(*(("first_frame.py", who, sample(name)) for who in ("vitrail", "panda3d")))
        row(f"Load to first frame, {name}, against panda3d-gltf", *times, 1)
    app = vitrail_foxes()
    row("Step with 1,000 animated Foxes, against Panda3D's Actors", *in_turn(app.step, panda3d_foxes()), 0.2)
    draws = app.frame.buffers[0].draws
    print(f"\n{sum(draw.count for draw in draws):,} Foxes are in view; draws: {len(draws)}.")
