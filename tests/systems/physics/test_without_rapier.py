"""rapier has no build for some computers. There, all but physics works, and physics is refused by name."""

import subprocess
import sys

import pytest
from bodies import ball, slab, walker

from vitrail import (
    App,
    Collider,
    FirstPersonController,
    FollowController,
    RigidBody,
    Transform,
    VitrailError,
    overlap,
    raycast,
    save_scene,
    shape_cast,
)

GAME = """
import sys
sys.modules["rapier3d"] = None
import numpy as np, pytest
from vitrail import *

def build(world):
    world.spawn(Transform(), Terrain(np.zeros((9, 9)), size=20))
    cube = Mesh.cube()
    world.spawn(Transform((0, 1, 0), scale=2), MeshRenderer(cube), Collider.convex(cube), Name("rock"))
    world.spawn(Transform((50, 0, 0)), TileLayer(Atlas(Texture(np.ones((4, 4, 4)))), [[0, 0]], solid=True))

with App(size=(64, 64), backend="none") as app:
    build(world := app.world)
    world.resources.add(NavMesh.bake(world))
    world.spawn(place := Transform((-4, 0, 0.1)), agent := Agent(target=(4, 0, 0)))
    world.spawn(Transform(), Camera(), FollowController(world.find("rock"), offset=(0, 0, 0)))
    start = world.checkpoint()
    assert max(app.step() or abs(place.z) for _ in range(240)) > 1 and agent.arrived
    assert pick(world, (32, 32)).entity == world.find("rock")
    world.restore(start)
    save_scene(world, "save.json")
    load_scene(world, "save.json", replace=True)
    app.step()

    for name, use in {
        "A RigidBody": lambda: RigidBody(),
        "RigidBody": lambda: RigidBody.many(mass=[1, 2]),
        "A Character": lambda: Character(),
        "A Joint": lambda: Joint.hinge(),
        "raycast": lambda: raycast(world, (0, 5, 0), (0, -1, 0)),
        "shape_cast": lambda: shape_cast(world, Collider.box(), (0, 5, 0), (0, -1, 0)),
        "overlap": lambda: overlap(world, Collider.box(), (0, 5, 0)),
        "Body": lambda: load_scene(world, "body.json"),
    }.items():
        with pytest.raises(VitrailError, match=f"{name}.* needs physics.*rapier3d.*Intel Macs"):
            use()
    app.step()
"""


def test_a_game_with_no_physics_runs_and_physics_is_refused(world, tmp_path):
    world.spawn(Transform(), RigidBody())
    save_scene(world, tmp_path / "body.json")

    done = subprocess.run(
        [sys.executable, "-c", GAME], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )

    assert done.returncode == 0, done.stderr


def test_an_app_without_physics_moves_nothing_and_refuses_queries():
    with App(backend="none", without={"physics"}) as app:
        world = app.world
        slab(world, (0, 0, 4), (9, 9, 1))
        entity, place, _ = ball(world, (0, 0, 0))
        world.spawn(eye := Transform(), FollowController(entity, 6))
        hero, feet, character = walker(world, (20, 0, 0))
        world.spawn(Transform(), FirstPersonController(speed=3), parent=hero)
        app.input.press("w")
        app.step(5)

        assert place.position == (0, 0, 0) and eye.position == (0, 1, 6)
        assert feet.position == (20, 0, 0) and character.velocity == (0, 0, -3)
        for query, arguments in {
            raycast: ((0, 0, 0), (0, 0, 1)),
            shape_cast: (Collider.box(), (0, 0, 0), (0, 0, 1)),
            overlap: (Collider.box(), (0, 0, 0)),
        }.items():
            with pytest.raises(VitrailError, match=f"{query.__name__}.*needs the built-in physics"):
                query(world, *arguments)
