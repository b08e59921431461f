"""`vitrail view MODEL`: a model in a studio, under a camera that orbits it."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from vitrail.app import App, Quit
from vitrail.components.animation.animator import Animator
from vitrail.components.camera import Camera
from vitrail.components.controllers import OrbitController
from vitrail.components.environment import Environment, Screen
from vitrail.components.light import Light
from vitrail.components.text import Text
from vitrail.components.transform import Transform
from vitrail.framework.engine.world import World
from vitrail.framework.graphics.texture import Texture
from vitrail.systems.effects.color import ToneMap
from vitrail.systems.models.model import Model

_FOV = 35
_LAMPS = (-2.3, 0.95, 0.38, 5.0), (2.1, 1.3, 0.45, 2.2), (0.3, 0.7, 0.4, 3.0)


def studio() -> Texture:
    """A grey room with three soft lamps, which shows shape and gloss and tints nothing."""
    down, around = np.meshgrid(np.linspace(0, np.pi, 256), np.linspace(-np.pi, np.pi, 512), indexing="ij")
    light = 0.34 + 0.22 * np.tanh(4 * np.cos(down))
    for longitude, tilt, width, brightness in _LAMPS:
        across = np.abs((around - longitude + np.pi) % (2 * np.pi) - np.pi)
        away = np.maximum(across * 0.8, np.abs(down - tilt) * 1.3)
        light += brightness * np.clip((width - away) / 0.08, 0, 1)
    return Texture(light, srgb=False, name="studio")


def _keep_in_range(radius: float, world: World, dt: float) -> None:
    for _, (camera, orbit) in world.query(Camera, OrbitController):
        orbit.distance = min(max(orbit.distance, radius / 30), radius * 200)
        camera.near = radius / 1e4  # so that it is never beyond far
        camera.far, camera.near = orbit.distance + 20 * radius, orbit.distance / 50


@dataclass
class _Player:
    model: Model
    root: int
    caption: Text
    choice: int = 0
    is_paused: bool = False

    def __call__(self, world: World, dt: float) -> None:
        keys = world.input
        choices: list[tuple[str, ...]] = [(clip.name,) for clip in self.model.clips]
        moved = [{(track.target, track.field) for track in clip.tracks} for clip in self.model.clips]
        if len(moved) > 1 and sum(map(len, moved)) == len(set().union(*moved)):
            choices.insert(0, tuple(name for (name,) in choices))  # a clip for each object is one scene
        self.choice = (self.choice + keys.just_pressed("right") - keys.just_pressed("left")) % len(choices)
        self.is_paused ^= keys.just_pressed("space")
        animator, clips = world.get(self.root, Animator), choices[self.choice]
        animator.play(*clips, speed=float(not self.is_paused), fade=0 if animator.clip is None else 0.25)
        name, place = "All clips" if len(clips) > 1 else animator.clip, f"{self.choice + 1} of {len(choices)}"
        self.caption.text = f"{name} ({place})    Left, right: clips    Space: pause"


@dataclass
class _Wardrobe:
    model: Model
    root: int
    caption: Text
    choice: int = 0

    def __call__(self, world: World, dt: float) -> None:
        choices = None, *self.model.variants
        if world.input.just_pressed("v"):
            self.choice = (self.choice + 1) % len(choices)
            self.model.set_variant(world, self.root, choices[self.choice])
        self.caption.text = f"{choices[self.choice] or 'Usual materials'}    V: variants"


def build(app: App, model: Model, panorama: Texture | None = None) -> None:
    world, (low, high) = app.world, model.bounds.astype(float)
    world.resources[Environment].panorama = panorama or studio()
    # Moved to the origin, since a float has few digits left far from it.
    root = model.spawn(world, Transform(position=-(low + high) / 2))
    radius = float(np.linalg.norm(high - low)) / 2 or 1.0
    _dim_lights(world, radius)
    width, height = world.resources[Screen].size
    narrowest = math.atan(math.tan(math.radians(_FOV / 2)) * min(width / height, 1))
    orbit = OrbitController(distance=1.05 * radius / math.sin(narrowest), yaw=25, pitch=-15, sensitivity=0.4)
    camera = Camera(
        _FOV, clear="skybox" if panorama else "color", background="#4c5058", effects=[ToneMap("neutral")]
    )
    world.spawn(Transform(), camera, orbit)
    if panorama is None:
        world.spawn(Transform().look_at((0.6, -0.75, -0.55)), Light.directional(intensity=0.25))
    world.spawn(Text(f"{model.path.name}    {model.triangle_count:,} triangles", size=15, offset=(4, 4)))
    app.add_system(partial(_keep_in_range, radius), "late")
    app.add_system(_leave)
    if model.variants:
        world.spawn(label := Text(anchor="top_right", size=15, offset=(-4, 4)))
        app.add_system(_Wardrobe(model, root, label))
    if model.clips:
        caption = Text(anchor="bottom_left", size=15, offset=(4, -4))
        world.spawn(caption)
        app.add_system(_Player(model, root, caption))


def _dim_lights(world: World, radius: float) -> None:
    """A model's own lights may be in physical units, hundreds of times brighter than the studio."""
    lights = [pair for _, pair in world.query(Transform, Light)]
    total = sum(
        light.intensity
        / (1 if light.kind == "directional" else max(place.world_position.length, radius) ** 2)
        for place, light in lights
    )
    for _, light in lights:
        light.intensity /= max(total, 1)


def _leave(world: World, dt: float) -> None:
    if world.input.just_pressed("escape"):
        world.events.emit(Quit())
