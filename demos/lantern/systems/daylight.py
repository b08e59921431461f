"""The sun at each hour, and the eye's way of getting used to a dark room."""

from dataclasses import dataclass

import numpy as np

from vitrail import (
    AmbientOcclusion,
    App,
    Bloom,
    Camera,
    Character,
    Color,
    Environment,
    Exposure,
    Fog,
    Light,
    LightShafts,
    Quat,
    ToneMap,
    Transform,
    Vec3,
    Vignette,
    World,
)
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.components import Quality, Sky
from vitrail.demos.lantern.journey import Journey


@dataclass(frozen=True)
class Hour:
    bearing: float  # degrees from south towards east
    elevation: float
    sun: str
    strength: float
    shade: str  # the light that comes from all of the sky
    sky: str
    haze: str


DAYLIGHT = (
    Hour(76, 29, "#fff5ea", 1.6, "#8c92a8", "#8db8ee", "#f0e4dc"),
    Hour(14, 42, "#fff6e4", 1.45, "#8e96a6", "#6fadf0", "#d6e8f2"),
    Hour(-76, 27, "#ffe6c4", 1.65, "#938da2", "#8c9ee0", "#ffd6aa"),
    Hour(-60, 30, "#9fb4ff", 0.2, "#2c3462", "#0e1436", "#2a2e5e"),  # night
)
NIGHT = len(DAYLIGHT) - 1
SHADE_TINTS = (1, 1, 1), (1.16, 1.08, 0.92), (1.1, 1, 0.68)  # from above, the sides and below


def hang_sun(world: World) -> None:
    world.resources.add(Environment(sky_light=True))
    sky = world.resources.add(Sky(Transform(), Light.directional(shadows=True)))
    world.spawn(sky.sun, sky.light)


def apply_quality(app: App) -> None:
    """Shadows stay at any quality, since the puzzles are played with them."""
    is_high, sky = app.world.resources[Quality].high, app.world.resources[Sky]
    app.pipeline.msaa, app.pipeline.shadow_distance = (4, 70) if is_high else (1, 30)
    app.pipeline.shadow_resolution = 4096 if is_high else 1024
    sky.light.shadow_filter = "pcf" if is_high else "hard"
    app.world.resources[Environment].bounce_light = is_high
    if sky.camera:
        fine = [
            AmbientOcclusion(),
            LightShafts(0),
            Exposure(),
            Bloom(0.25),
            ToneMap("neutral"),
            Vignette(0.3),
        ]
        sky.camera.effects = [Fog("white", 0.006, start=18, falloff=0.015, sky=1), *(fine if is_high else ())]
        sky.camera.render_scale = 1 if is_high else 0.7
    light_sky(app.world)


def new_camera(app: App) -> Camera:
    sky = app.world.resources[Sky]
    sky.camera = Camera(55, far=260, layers={plan.SOLID})
    apply_quality(app)
    return sky.camera


def light_sky(world: World) -> None:
    sky, around = world.resources[Sky], world.resources[Environment]
    before, after, share = DAYLIGHT[int(sky.hour)], DAYLIGHT[min(int(sky.hour) + 1, NIGHT)], sky.hour % 1

    def number(name: str) -> float:
        return float(np.interp(share, (0, 1), [getattr(each, name) for each in (before, after)]))

    def color(name: str) -> Vec3:
        return Vec3(*Color(getattr(before, name))[:3]).lerp(Color(getattr(after, name))[:3], share)

    sky.sun.rotation = Quat.euler(-number("elevation"), number("bearing"))
    sky.light.color, sky.light.intensity = color("sun"), number("strength")
    around.sky, around.horizon, around.ground = (color("shade") * each for each in SHADE_TINTS)
    if sky.camera:
        sky.camera.background = color("sky")
        for fog in (each for each in sky.camera.effects if isinstance(each, Fog)):
            fog.color = color("haze")
    adjust_eye(world)


def adjust_eye(world: World) -> None:
    sky, around = world.resources[Sky], world.resources[Environment]
    # Without bounced light the sky shines through roofs, so it is dimmed instead.
    around.sky_intensity = 1 if around.bounce_light else 1 - 0.3 * sky.indoors
    for effect in sky.camera.effects if sky.camera else ():
        if isinstance(effect, Exposure):
            effect.stops = 0.1 + 1.5 * sky.indoors
        elif isinstance(effect, LightShafts):
            effect.density = 0.004 * sky.indoors


def pass_time(world: World, dt: float) -> None:
    """It writes only what has changed, since bounced light starts over at each change."""
    sky, journey = world.resources[Sky], world.resources[Journey]
    hour, pace = (NIGHT, 0.25) if world.states.current == "ending" else (journey.hour, 0.7)
    if sky.hour != hour:
        sky.hour = float(np.clip(hour, sky.hour - pace * dt, sky.hour + pace * dt))
        light_sky(world)
    # It goes by the hero where there is one, since the camera may still be outside the door.
    subject = Character if list(world.query(Character)) else Camera
    is_roofed = any(
        room.holds(place.x, place.z) and place.y < room.height
        for _, (place, _) in world.query(Transform, subject)
        for room in (plan.NAVE, plan.LIBRARY)
    )
    if sky.indoors != is_roofed:
        sky.indoors = float(np.clip(is_roofed, sky.indoors - dt, sky.indoors + dt))
        adjust_eye(world)
