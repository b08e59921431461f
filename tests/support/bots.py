"""Players of the three games. They look at the world as a player looks at the screen, and only press keys."""

import math

import numpy as np

from vitrail import UI, Character, FirstPersonController, Quat, RigidBody, Transform, Vec3, raycast, tap
from vitrail.demos.horde.rules import GIFTS, Night
from vitrail.demos.horde.shades import Horde, Shade
from vitrail.demos.range.rules import Match
from vitrail.demos.range.targets import Crate, Pane
from vitrail.demos.skyward.level import COURSE, SIDES, Shuttle
from vitrail.demos.skyward.rules import Run

LEVEL = Vec3(1, 0, 1)


def hold(keys, key, is_down):
    (keys.press if is_down else keys.release)(key)


def push_stick(keys, way, yaw):
    x, _, z = Quat.euler(y=-yaw) * way
    keys.move_stick("left", (x, -z))


class Climber:
    def __init__(self):
        self.at, self.is_leaving = 0, False

    def __call__(self, app):
        world, run = app.world, app.world.resources[Run]
        here, character = world.get(run.hero, Transform).position, world.get(run.hero, Character)
        platforms = run.course.platforms
        ground = world.parent(character.ground) or character.ground if character.ground in world else None
        if ground in platforms and platforms.index(ground) != self.at:
            self.at, self.is_leaving = platforms.index(ground), False
        own, ahead = (min(self.at + step, len(platforms) - 1) for step in (0, 1))
        middle, goal = (world.get(platforms[each], Transform).position for each in (own, ahead))

        def soon(number):
            if not world.has(platforms[number], Shuttle):
                return world.get(platforms[number], Transform).position
            shuttle = world.get(platforms[number], Shuttle)
            swing = 0.5 - 0.6 * math.cos(2 * math.pi * (run.seconds + 0.7) / shuttle.period)
            return shuttle.start.lerp(shuttle.end, min(max(swing, 0), 1))

        span = soon(ahead) - soon(own)
        is_near = (span * LEVEL).length - (
            SIDES[COURSE[own]] + SIDES[COURSE[ahead]]
        ) / 2 < 2.8 and span.y < 0.9
        is_centred = ((middle - here) * LEVEL).length < 0.7 or COURSE[own] == "o"
        self.is_leaving = (self.is_leaving or (is_near and is_centred and character.grounded)) and (
            is_near or not character.grounded
        )
        way = ((goal if self.is_leaving else middle) - here) * LEVEL
        push_stick(app.input, way / max(way.length, 1.3), run.camera.yaw)

        step = here + way.normalized() * 0.3 + Vec3(0, 0.2, 0)
        at_edge = self.is_leaving and raycast(world, step, (0, -1, 0), 1, ignore=run.hero) is None
        bar = (
            None
            if self.is_leaving
            else raycast(world, here + Vec3(0, 0.2, 0), way + Vec3(0, 1e-9, 0), 2, ignore=run.hero)
        )
        hold(
            app.input,
            "jump",
            character.grounded and (at_edge or (bar is not None and world.has(bar.entity, RigidBody))),
        )


class Marksman:
    """It shoots what it can see, and otherwise walks a round of the hall and the yard."""

    ROUTE = (9, -4), (9, -22), (-1, -22), (9, -22), (9, -4), (0, -4)

    def __init__(self):
        self.stop = 0

    def __call__(self, app):
        world, keys, match = app.world, app.input, app.world.resources[Match]
        ((_, (person,)),), eye = world.query(FirstPersonController), match.eye.world_position
        targets = {
            entity: place.position - eye
            for kind in (Crate, Pane)
            for entity, (place, _) in world.query(Transform, kind)
        }
        hits = (raycast(world, eye, way, layers={0}, ignore=match.player) for way in targets.values())
        seen = next((hit.point - eye for hit in hits if hit and hit.entity in targets), None)
        walk, is_aimed = Vec3(), False
        if seen is not None:
            left = (math.degrees(math.atan2(-seen.x, -seen.z)) - person.yaw + 180) % 360 - 180
            up = math.degrees(math.asin(seen.normalized().y)) - person.pitch
            keys.move_mouse(np.subtract(keys.mouse_position, np.clip((left, up), -6, 6) / person.sensitivity))
            is_aimed = math.hypot(left, up) < 0.6
        elif targets:
            walk = Vec3(self.ROUTE[self.stop][0], eye.y, self.ROUTE[self.stop][1]) - eye
            self.stop = (self.stop + (walk.length < 0.5)) % len(self.ROUTE)
        hold(keys, "fire", is_aimed)
        push_stick(keys, walk.normalized(), person.yaw)


def gift_buttons(world):
    return next(ui.root.children[1:] for _, (ui,) in world.query(UI) if ui.modal)


class Keeper:
    """It backs away from the nearest shades, flares when they press, and has favourites among the gifts."""

    def __call__(self, app):
        world = app.world
        if world.states.current == "gift":
            app.input.move_stick("left", (0, 0))
            offered = [each.text[0] for each in gift_buttons(world)]
            best = next(
                GIFTS[each] for each in ("bolts", "trail", "wisps", "frost") if GIFTS[each] in offered
            )
            tap(app, *["pad_down"] * offered.index(best), "pad_a")
            return
        horde, here = world.resources[Horde], world.get(world.resources[Night].hero, Transform).position
        offsets = (horde.places[world.gather(horde.entities, Shade.is_charging)] - here)[:, :2]
        distances = np.hypot(*offsets.T)
        away = -(offsets / distances[:, None] ** 4).sum(axis=0)
        app.input.move_stick("left", away / max(np.hypot(*away), 0.02))
        hold(app.input, "flare", (distances < 3).sum() > 3 and not app.input.held("flare"))


def play(app, bot, dt=1 / 60, seconds=400, watch=lambda: None):
    """Until the game is over, or that long."""
    for _ in range(round(seconds / dt)):
        if app.world.states.current == "over":
            break
        bot(app)
        app.step(dt=dt)
        watch()
