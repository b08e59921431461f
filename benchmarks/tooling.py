"""What tests and saves cost."""

import tempfile
from pathlib import Path

from contenders.vitrail import cubes
from stress import holdings
from timing import heading, in_turn, row
from workloads import Workload

from vitrail import App, Camera, Light, Transform, World, load_scene, save_scene


def small_test(backend):
    with App(size=(320, 240), backend=backend) as app:
        app.world.spawn(Transform((0, 0, 99)), Camera(), Light.directional())
        app.world.spawn_many(*cubes(*Workload(10).arrays))
        app.step()


def saving_and_loading(count, folder):
    world, path = World(), Path(folder, f"{count}.json")
    world.spawn_many(*(parts := cubes(*Workload(count).arrays)))
    return (
        lambda: save_scene(world, path),
        lambda: load_scene(World(), path),
        lambda: World().spawn_many(*parts),
    )


if __name__ == "__main__":
    heading()
    for backend, allowed in (("none", 5), ("offscreen", 50)):
        (time,) = in_turn(lambda backend=backend: small_test(backend))
        row(f'An App, ten entities and a step on `"{backend}"`, against the limit', time, allowed, 1)
    before = holdings()
    for _ in range(1000):
        small_test("offscreen")
    after = holdings()
    with tempfile.TemporaryDirectory() as folder:
        saving, loading, spawning = in_turn(*saving_and_loading(100_000, folder), rounds=3)
    row("Saving 100,000 entities, against `spawn_many` of as many", saving, spawning, 3)
    row("Loading them, against the same", loading, spawning, 3)
    print(
        f"\nOver 1,000 offscreen Apps: {before[0]} → {after[0]} MB, {before[1]} → {after[1]} OpenGL objects."
    )
