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
    world.spawn_many(*cubes(*Workload(count).arrays))
    return lambda: save_scene(world, path), lambda: load_scene(World(), path)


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
        pairs = zip(*(saving_and_loading(count, folder) for count in (100_000, 10_000)), strict=True)
        for verb, pair in zip(("Saving", "Loading"), pairs, strict=True):
            row(f"{verb} 100,000 entities, against 10,000", *in_turn(*pair, rounds=3), 12)
    print(
        f"\nOver 1,000 offscreen Apps: {before[0]} → {after[0]} MB, {before[1]} → {after[1]} OpenGL objects."
    )
