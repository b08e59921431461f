"""The horde. Most of it circles at the edge of the lantern's light, while more and more of it charges."""

from dataclasses import dataclass

import numpy as np

from vitrail import Columnar, Flipbook, Neighbours, Particles, Sprite, Transform, World, burst
from vitrail.demos.horde import art

COUNT, LIGHT, FARTHEST, ELBOW_ROOM = 20_000, 11.0, 72.0, 0.7
SMALL, LARGE, CHILL = 0.95, 1.5, 0.45  # two sizes, and the share of its speed that frost leaves a shade
ANGRY = "#ff6a50"
EMBERS = Particles(
    lifetime=(0.25, 0.6), speed=(1, 4), drag=3, colors=["#ffe2a0", "#ff502000"], sizes=[0.7, 0.2], limit=4000
)


class Shade(Columnar):
    pace: float
    is_charging: bool


@dataclass
class Horde:
    entities: np.ndarray
    grid: Neighbours  # of where they are, in the order of `entities`
    places: np.ndarray
    owed: float = 0.0  # charges


def around(world: World, count: int, nearest: float, farthest: float) -> np.ndarray:
    """Points spread evenly over a ring."""
    angles = world.random.uniform(0, 2 * np.pi, count)
    radii = np.sqrt(world.random.uniform(nearest**2, farthest**2, count))
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles), np.zeros(count)])


def dull(world: World, count: int) -> np.ndarray:
    """Those that only circle are dim and much alike, so that the dangerous ones stand out."""
    return world.random.uniform(0.75, 1, (count, 1)) * (0.24, 0.25, 0.46)


def raise_horde(world: World) -> Horde:
    places = around(world, COUNT, LIGHT, FARTHEST)
    entities = world.spawn_many(
        Transform.many(position=places, scale=SMALL),
        Sprite.many(art.SHADE, color=dull(world, COUNT)),
        Flipbook.many(count=4, fps=6, time=world.random.random(COUNT)),
        Shade.many(pace=world.random.uniform(0.8, 1.25, COUNT)),
    )
    return world.resources.add(Horde(entities, Neighbours(places[:, :2], ELBOW_ROOM), places))


def swarm(world: World, hero: np.ndarray, dt: float, fury: float = 0, frost: float = 0) -> None:
    """From a `fury` of about 0.5, a shade that charges is faster than the hero, except within `frost`."""
    horde = world.resources[Horde]
    for places, shades in world.columns(Transform, Shade, read_only=Shade):
        x, y = (hero[:2] - places.position[:, :2]).astype(np.float32).T
        distance = np.sqrt(x * x + y * y) + 1e-3
        # The rest shrink from the light, and close in from far away.
        lurking = np.clip((distance - LIGHT) * 3, -9, 0) + np.clip(distance - FARTHEST, 0, 9)
        rush = (3.4 + 3.4 * fury) * np.where(distance < frost, CHILL, 1)
        inward = np.where(shades.is_charging, rush, lurking + 0.12) * shades.pace * dt / distance
        sideways = np.where(shades.is_charging, 0.5, 1.3) * shades.pace * dt / distance
        places.position[:, 0] += x * inward - y * sideways
        places.position[:, 1] += y * inward + x * sideways

    places_now = horde.places = world.gather(horde.entities, Transform.position)
    horde.grid = Neighbours(places_now[:, :2], ELBOW_ROOM)
    first, second = horde.grid.pairs()
    for axis in places_now.T[:2]:
        push = np.sign(axis[first] - axis[second]) * min(dt, 0.05)
        axis += np.bincount(first, push, COUNT) - np.bincount(second, push, COUNT)
    world.scatter(horde.entities, Transform.position, places_now)


def charge(world: World, hero: np.ndarray, count: float) -> None:
    """Send in some of those nearest the light."""
    horde = world.resources[Horde]
    whole, horde.owed = divmod(horde.owed + count, 1)
    if whole:
        distances = np.abs(np.hypot(*(horde.places - hero)[:, :2].T) - LIGHT - 5)
        rows = world.random.choice(np.argpartition(distances, 900)[:900], int(whole))
        chosen, horde.places[rows, 2] = horde.entities[rows], 0.3  # in front of the rest
        world.scatter(chosen, Transform.position, horde.places[rows])
        world.scatter(chosen, Transform.scale, (LARGE,) * 3)
        world.scatter(chosen, Shade.is_charging, True)
        world.scatter(chosen, Sprite.color, ANGRY)


def banish(world: World, rows: np.ndarray, hero: np.ndarray) -> int:
    """Each comes back far away, so there are always 20,000. Gives how many there were."""
    horde, rows = world.resources[Horde], np.unique(rows)
    rows = rows[np.hypot(*(horde.places[rows] - hero)[:, :2].T) < FARTHEST - 10]  # not twice in a frame
    if len(rows):
        burst(world, EMBERS, horde.places[rows], 3)
        horde.places[rows] = hero + around(world, len(rows), FARTHEST - 9, FARTHEST)
        chosen = horde.entities[rows]
        world.scatter(chosen, Transform.position, horde.places[rows])
        world.scatter(chosen, Transform.scale, (SMALL,) * 3)
        world.scatter(chosen, Shade.is_charging, False)
        world.scatter(chosen, Sprite.color, dull(world, len(rows)))
    return len(rows)
