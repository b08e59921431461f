"""The renderer against its floors and its peers: xvfb-run python benchmarks/floors.py"""

import sys

import gameplay
import rendering
from contenders import esper, vitrail
from timing import heading, in_turn, processes_in_turn, row
from workloads import WORKLOADS

from vitrail import App, Camera, Light, Mesh, MeshRenderer, Transform
from vitrail.demos import shadows


def against(measure, workload, peer, mode, most):
    row(
        measure,
        *processes_in_turn(*(("one_run.py", each, workload, mode) for each in ("vitrail", peer)), rounds=5),
        most,
    )


def calls(measure, app, most):
    """Of Python functions and of those in C, in the median step."""

    def count():
        events = []
        sys.setprofile(lambda frame, event, _: events.append(event))
        app.step()
        sys.setprofile(None)
        return events.count("call") + events.count("c_call")

    made = sorted(count() for _ in range(61))[30]
    print(f"| {measure} | {made:,} | | | ≤ {most:,}{', **missed**' * (made > most)} |", flush=True)


def tagged(sets, moving):
    app, tags = App(size=(640, 360), backend="none"), [type("Tag", (), {}) for _ in range(sets)]
    app.world.spawn(Transform((0, 0, 60)), Camera(), Light.directional())
    places = list(map(Transform, app.world.random.uniform(-15, 15, (200, 3))))
    for number, place in enumerate(places):
        app.world.spawn(place, MeshRenderer(Mesh.cube()), tags[number % sets]())
    if moving:
        app.add_system(lambda world, dt: [place.rotate((0, 1, 0), dt) for place in places])
    return app.step


if __name__ == "__main__":
    heading()
    against("1,000,000 moving, CPU, against bare OpenGL", "swarm_1m", "floor", "engine", 2)
    against("100,000 moving, frame with read-back, against bare OpenGL", "swarm", "floor", "read", 1.1)
    against("100,000 unlit, frame, against raylib's instanced one", "unlit", "raylib", "whole", 1)
    against("2,000 still meshes, CPU, against flattened Panda3D", "meshes", "panda3d_flattened", "engine", 1)
    esper.fill(*(each.tolist() for each in WORKLOADS["swarm"].arrays[:2]))
    apps = vitrail.build(WORKLOADS["swarm"]), vitrail.build(WORKLOADS["few"]), gameplay.sprites(1, "blend")
    loop, swarm, few, sprites = in_turn(esper.loop, *(app.step for app in apps), rounds=7)
    row("100,000 moving, step, against the esper loop", swarm, loop, 0.12)
    row("100 moving among 100,000, step, against that loop", few, loop, 0.042)
    row("100,000 blended sprites in depth, step, against that loop", sprites, loop, 0.42)
    for moving, how in ((False, "still"), (True, "moving")):
        row(
            f"200 {how} cubes over 40 sets of tags, step, against over one",
            *in_turn(tagged(40, moving), tagged(1, moving)),
            1.3,
        )
    calls("Empty step, Python calls", vitrail.build(WORKLOADS["empty"]), 300)
    calls("Typical step (200 entities, shadows, HUD), Python calls", vitrail.typical(), 1500)
    demos = rendering.demo(shadows, shadow_filter="pcf"), rendering.demo(shadows, shadows=False)
    row("The `shadows` demo, pcf, against no shadows", *in_turn(*(app.step for app in demos)), 2.5)
    for name in gameplay.PLAYERS:
        row(
            f"`{name}`, high quality, against low",
            *(gameplay.frame_time(name, each) for each in (True, False)),
            2.5,
        )
