"""A chapel lit by nothing but the sun, the sky and four candles, through real glass.

The left and right keys move the sun, and B turns the bounced light off and on.
"""

from dataclasses import dataclass

import numpy as np

from vitrail import (
    App,
    Bloom,
    Camera,
    Environment,
    Light,
    LightShafts,
    Reflections,
    Text,
    ToneMap,
    Transform,
    Vignette,
    World,
    settle_light,
)
from vitrail.demos._chapel.building import build_shell, furnish


@dataclass
class Sun:
    bearing: float = 0.3  # radians from straight across the nave, towards its door

    @property
    def direction(self) -> tuple[float, float, float]:
        return -np.cos(self.bearing), -0.62, np.sin(self.bearing)


def play(world: World, dt: float) -> None:
    keys = world.input
    for _, (transform, sun) in world.query(Transform, Sun):
        if turn := keys.held("right") - keys.held("left"):
            sun.bearing += 0.3 * turn * dt
            transform.look_at(sun.direction)
    for _, (transform, _) in world.query(Transform, Camera):
        transform.position = 0.9 + 0.6 * np.sin(world.time.elapsed / 6), 1.75, 15.3
        transform.look_at((-0.9, 3.3, 3))
    world.resources[Environment].bounce_light ^= keys.just_pressed("b")


def build(app: App) -> None:
    world = app.world
    sky = Environment(sky="#bcd8ff", horizon="#f4f6ff", ground="#c9c4ae", sky_light=True, sky_intensity=1.8)
    world.resources.add(sky).bounce_light = True
    world.spawn(Transform().look_at(Sun().direction), Sun(), Light.directional("#fff8ee", 14, shadows=True))
    build_shell(world)
    furnish(world)
    effects = [
        Reflections(),
        LightShafts(0.0042, glare=0.25, steps=32),
        Bloom(0.12),
        ToneMap("neutral"),
        Vignette(0.35),
    ]
    world.spawn(Transform(), Camera(fov=58, far=60, clear="skybox", effects=effects))
    world.spawn(
        Text("Left, right: the sun    B: bounced light", anchor="bottom_left", size=15, offset=(8, -8))
    )
    app.add_system(play)
    settle_light(app)


if __name__ == "__main__":
    app = App(title="Stained glass")
    build(app)
    app.run()
