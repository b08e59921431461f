"""A game that uses all that a recording must hold: keys, the mouse, the UI, dice, time and physics."""

import random
from dataclasses import dataclass

import vitrail as v


@dataclass
class Tally:
    kicks: int = 0
    crates: int = 0
    travel: float = 0.0
    luck: float = 0.0


def build(app):
    world, tally = app.world, app.world.resources.add(Tally())

    def drop():
        tally.crates += 1
        place = v.Transform((world.random.uniform(-1, 1), 3, 0))
        world.spawn(place, v.MeshRenderer(v.Mesh.cube(), "tan"), v.Collider.box(), v.RigidBody())

    def play(world, dt):
        tally.travel += abs(world.input.mouse_delta[0])
        tally.luck += random.random()
        if world.input.just_pressed("space"):
            tally.kicks += 1
            world.get(ball, v.RigidBody).apply_impulse((0.3, 4, 0))
        if world.input.just_pressed("x"):
            raise ZeroDivisionError("the bug")

    world.spawn(v.Transform((0, 2, 8)), v.Camera(clear="skybox"))
    world.spawn(v.Transform((0, -1, 0), scale=(20, 1, 20)), v.MeshRenderer(v.Mesh.cube()), v.Collider.box())
    rolling = v.MeshRenderer(v.Mesh.sphere(), "red"), v.Collider.sphere(), v.RigidBody()
    ball = world.spawn(v.Transform(), v.Name("ball"), *rolling)
    world.spawn(v.UI(v.Button("Drop", drop), anchor="top_left"))
    app.add_system(play)


if __name__ == "__main__":
    app = v.App(size=(320, 240), title="toy", seed=None)
    build(app)
    app.run()
