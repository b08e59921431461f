"""`vitrail view MODEL`: a model in a studio, under a camera that orbits it."""

import math
from dataclasses import dataclass

import numpy as np

from vitrail.app import App, Quit
from vitrail.components.animator import Animator
from vitrail.components.camera import Camera
from vitrail.components.effects import ToneMap
from vitrail.components.environment import Environment, Screen
from vitrail.components.light import Light
from vitrail.components.text import Text
from vitrail.components.transform import Transform
from vitrail.framework.ecs.world import World
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.models.model import Model

_FOV = 35


def studio() -> Texture:
    """A grey room with three soft lamps, which shows shape and gloss and tints nothing."""
    down, around = np.meshgrid(np.linspace(0, np.pi, 256), np.linspace(-np.pi, np.pi, 512), indexing="ij")
    light = 0.34 + 0.22 * np.tanh(4 * np.cos(down))
    for longitude, tilt, width, brightness in (
        (-2.3, 0.95, 0.38, 5.0),
        (2.1, 1.3, 0.45, 2.2),
        (0.3, 0.7, 0.4, 3.0),
    ):
        across = np.abs((around - longitude + np.pi) % (2 * np.pi) - np.pi)
        light += brightness * np.clip(
            (width - np.maximum(across * 0.8, np.abs(down - tilt) * 1.3)) / 0.08, 0, 1
        )
    return Texture(light, srgb=False, name="studio")


@dataclass
class _Orbit:
    """Drag to turn, drag with the right button to slide, and scroll to come closer."""

    eye: Transform
    camera: Camera
    radius: float
    focus: Vec3
    yaw: float = 25.0
    pitch: float = -15.0
    zoom: float = 1.0

    def __call__(self, world: World, dt: float) -> None:
        keys, (width, height) = world.input, world.resources[Screen].size
        across, down = (each / height for each in keys.mouse_delta)
        if keys.held("mouse_left"):
            self.yaw, self.pitch = self.yaw - 240 * across, min(max(self.pitch - 240 * down, -89), 89)
        self.zoom = min(max(self.zoom * 0.88**keys.scroll_delta, 0.01), 50)
        half = math.tan(math.radians(_FOV / 2))
        distance = self.zoom * self.radius * 1.05 / math.sin(math.atan(half * min(width / height, 1)))
        self.eye.rotation = turn = Quat.euler(self.pitch, self.yaw, 0)
        if keys.held("mouse_right") or keys.held("mouse_middle"):
            self.focus += turn * (-across, down, 0) * (2 * half * distance)
        self.eye.position = self.focus + turn * (0, 0, distance)
        self.camera.near = self.radius / 1e4  # so that it is never beyond far
        self.camera.far, self.camera.near = distance + 20 * self.radius, distance / 50


@dataclass
class _Player:
    model: Model
    root: int
    caption: Text
    choice: int = 0

    def __call__(self, world: World, dt: float) -> None:
        keys = world.input
        choices: list[tuple[str, ...]] = [(clip.name,) for clip in self.model.clips]
        moved = [{(track.target, track.field) for track in clip.tracks} for clip in self.model.clips]
        if len(moved) > 1 and sum(map(len, moved)) == len(set().union(*moved)):
            choices.insert(0, tuple(name for (name,) in choices))  # a clip for each object is one scene
        self.choice = (self.choice + keys.just_pressed("right") - keys.just_pressed("left")) % len(choices)
        world.time.paused ^= keys.just_pressed("space")
        animator = world.get(self.root, Animator)
        animator.play(*choices[self.choice], fade=0 if animator.clip is None else 0.25)
        name = "All clips" if len(choices[self.choice]) > 1 else animator.clip
        self.caption.text = (
            f"{name} ({self.choice + 1} of {len(choices)})    Left, right: clips    Space: pause"
        )


def build(app: App, model: Model, panorama: Texture | None = None) -> None:
    world, (low, high) = app.world, model.bounds.astype(float)
    world.resources[Environment].panorama = panorama or studio()
    # Moved to the origin, since a float has few digits left far from it.
    root = model.spawn(world, Transform(position=-(low + high) / 2))
    eye = Transform()
    camera = Camera(
        _FOV, clear="skybox" if panorama else "color", background="#4c5058", effects=[ToneMap("neutral")]
    )
    world.spawn(eye, camera)
    if panorama is None:
        world.spawn(Transform().look_at((0.6, -0.75, -0.55)), Light.directional(intensity=0.25))
    world.spawn(Text(f"{model._path.name}    {model.triangle_count:,} triangles", size=15, offset=(4, 4)))
    app.add_system(_Orbit(eye, camera, float(np.linalg.norm(high - low)) / 2 or 1.0, Vec3()))
    app.add_system(_leave)
    if model.clips:
        caption = Text(anchor="bottom_left", size=15, offset=(4, -4))
        world.spawn(caption)
        app.add_system(_Player(model, root, caption))


def _leave(world: World, dt: float) -> None:
    if world.input.just_pressed("escape"):
        world.events.emit(Quit())
