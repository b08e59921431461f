"""How the game is played."""

from dataclasses import dataclass, field

import numpy as np

from vitrail import Columnar, Flipbook, Lifetime, Sprite, Transform, Vec3, World
from vitrail.demos._arcade.menus import finish
from vitrail.demos._arcade.synth import sweep
from vitrail.demos.horde import art
from vitrail.demos.horde.shades import LIGHT, Horde, Shade, banish, charge, swarm

NIGHT, SPEED, BOLT_SPEED, VOLLEY_SECONDS, BITE = 180.0, 5.0, 18.0, 0.7, 0.025
GIFTS = {
    "bolts": "Two more bolts in each volley",
    "wisps": "Another wisp to circle you",
    "flare": "A wider, quicker flare",
    "frost": "A ring of frost that slows them",
    "trail": "Footprints that burn",
    "mending": "Full life, and quicker healing",
}

ZAP, HURT = sweep("bolt", 1300, 500, 0.08), sweep("hurt", 220, 80, 0.2, noise=0.3)
BOOM = sweep("flare", 400, 40, 0.8, noise=0.6)


class Bolt(Columnar):
    velocity: Vec3
    life: float


class Wisp:
    pass


@dataclass
class Night:
    hero: int
    seconds: float = 0.0
    health: float = 1.0
    banished: int = 0
    flare: float = 1.0  # how full its charge is
    levels: dict[str, int] = field(default_factory=lambda: {"bolts": 1, "wisps": 1, "flare": 1})

    def level(self, gift: str) -> int:
        return self.levels.get(gift, 0)

    @property
    def frost(self) -> float:
        """How far it reaches."""
        return self.level("frost") and 3.0 + 1.5 * self.level("frost")

    @property
    def next_gift(self) -> int:
        """How many must be banished for it."""
        return 130 * (sum(self.levels.values()) - 2) ** 2


def hero_place(world: World) -> np.ndarray:
    return np.array(world.get(world.resources[Night].hero, Transform).position * (1, 1, 0))


def walk(world: World, dt: float) -> None:
    hero = world.resources[Night].hero
    way = Vec3(world.input.axis("move_right"), world.input.axis("move_forward"))
    world.get(hero, Transform).position += way / max(way.length, 1) * SPEED * dt
    world.get(hero, Flipbook).fps = 10 if way.length else 0
    if way.x:
        world.get(hero, Sprite).flip = way.x < 0


def close_in(world: World, dt: float) -> None:
    night, hero = world.resources[Night], hero_place(world)
    night.seconds += dt
    swarm(world, hero, dt, night.seconds / NIGHT, night.frost)
    charge(world, hero, (6 + 68 * (night.seconds / NIGHT) ** 1.5) * dt)


def shoot(world: World) -> None:
    """A fan of bolts at the nearest shade that charges."""
    horde = world.resources[Horde]
    hero = hero_place(world)
    count = 2 * world.resources[Night].levels["bolts"] + 1
    offsets = horde.places[world.gather(horde.entities, Shade.is_charging)] - hero
    if len(offsets):
        x, y, _ = offsets[np.argmin((offsets**2).sum(axis=1))]
        angles = np.arctan2(y, x) + (np.arange(count) - count // 2) * 0.2
        velocities = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)]) * BOLT_SPEED
        bolts = Bolt.many(velocity=velocities, life=(LIGHT + 3) / BOLT_SPEED)
        world.spawn_many(
            Transform.many(position=hero + np.array([0, 0, 1]), scale=1.3),
            Sprite.many(art.GLOW, color="#fff0b0"),
            bolts,
        )
        world.audio.play(ZAP, 0.25)


def leave_footprint(world: World) -> None:
    """It is a bolt that stays where it is."""
    night = world.resources[Night]
    if (level := night.level("trail")) and world.get(night.hero, Flipbook).fps:
        place = Transform(position=hero_place(world) + np.array([0, -0.7, 0.4]), scale=1.7)
        world.spawn(place, Sprite(art.GLOW, color="#ff7a20"), Bolt(Vec3(), life=1.0 + level))


def strike(world: World, dt: float) -> None:
    night, horde, hero = world.resources[Night], world.resources[Horde], hero_place(world)
    sparks = [np.empty((0, 3))]
    for places, bolts in world.columns(Transform, Bolt):
        sparks.append(places.position + bolts.velocity * dt / 2)  # so that a slow frame skips nobody
        places.position += bolts.velocity * dt
        bolts.life -= dt
        sparks.append(places.position.copy())
        world.despawn_many(bolts.entities[bolts.life <= 0])
    for places, _ in world.columns(Transform, Wisp):
        angles = night.seconds * 3.5 + np.linspace(0, 2 * np.pi, len(places), endpoint=False)
        places.position = hero + np.column_stack(
            [2.4 * np.cos(angles), 2.4 * np.sin(angles), np.ones(len(places))]
        )
        sparks.append(places.position.copy())
    night.banished += banish(world, horde.grid.near(np.concatenate(sparks)[:, :2])[1], hero)


def flare(world: World, dt: float) -> None:
    night, hero = world.resources[Night], hero_place(world)
    level = night.levels["flare"]
    night.flare = min(night.flare + dt * (0.09 + 0.025 * level), 1)
    if night.flare == 1 and world.input.just_pressed("flare"):
        reach, night.flare = 8.0 + 1.5 * level, 0
        night.banished += banish(
            world, np.flatnonzero(np.hypot(*(world.resources[Horde].places - hero)[:, :2].T) < reach), hero
        )
        place, sprite = Transform(position=hero + np.array([0, 0, 2])), Sprite(art.RING, color="#ffe9b0")
        world.spawn(place, sprite, Lifetime(0.45))
        world.tasks.tween(place, "scale", 2.2 * reach, 0.4, "out")
        world.tasks.tween(sprite, "color", "#ff902000", 0.45, "in")
        world.audio.play(BOOM)


def suffer(world: World, dt: float) -> None:
    night, hero = world.resources[Night], hero_place(world)
    if bites := banish(world, world.resources[Horde].grid.near(hero[:2])[1], hero):
        sprite = world.get(night.hero, Sprite)
        sprite.color = "red"
        world.tasks.tween(sprite, "color", "white", 0.3)
        world.audio.play(HURT)
    night.health = min(night.health - BITE * bites + 0.01 * (1 + night.level("mending")) * dt, 1)
    if night.health <= 0:
        finish(world, False, f"The lantern went out {NIGHT - night.seconds:.0f} seconds before dawn.")
    elif night.seconds >= NIGHT:
        finish(world, True, f"Dawn at last. You banished {night.banished:,} shades.")
    elif night.banished >= night.next_gift:
        world.states.push("gift")


def summon_wisps(world: World, dt: float) -> None:
    for _ in range(world.resources[Night].levels["wisps"] + 1 - len(list(world.query(Wisp)))):
        world.spawn(Transform(scale=1.8), Sprite(art.GLOW, color="#8fe3ff"), Wisp())


def give(world: World, gift: str) -> None:
    night = world.resources[Night]
    night.levels[gift] = night.level(gift) + 1
    night.health = 1.0 if gift == "mending" else night.health
    world.states.pop()
