"""Moves one Character for one fixed step, after everything else has moved.

The backend slides the shape. Steps, footing and platforms are done here: rapier's own miss steps under a
capsule, and carry a character only some of the time.
"""

import functools
import math
from dataclasses import dataclass, field

from vitrail.components.physics.backend import (
    SKIN,
    Backend,
    Bodies,
    Bump,
    Colliders,
    Pose,
    Shove,
    Solid,
    Stance,
)
from vitrail.components.physics.character import Character
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.moves import TELEPORT_DISTANCE, Moves
from vitrail.systems.physics.nearby_geometry import LEVEL, MOST_LIFT, UP, ZERO, Footing, NearbyGeometry, along

_HIDDEN = hidden_fields(Character)
_BRAKING = 10.0  # metres a second that a Character loses of a knock in each second
_AVERAGED_STEPS = 6  # a whole number of frames at 60, 30, 20 and 10 a second


@dataclass
class CharacterState:
    """All that is remembered of a Character between steps, besides its own fields. It is plain data."""

    place: Vec3  # of its collider, where the last step left it
    row: int = 0  # in the table of bodies
    footing: Footing | None = None
    ground_pose: tuple[float, ...] = ()  # at that time
    rides: list[Vec3] = field(default_factory=list)  # how far the ground carried it in each recent step
    uneven_steps: int = 0  # for this many more steps, the last ride does not tell the ground's speed
    bumped: list[int] = field(default_factory=list)  # what it has run into or stood on, and still touches
    struck_by: list[int] = field(default_factory=list)  # the bodies that the backend says are touching it
    pinned_by: list[int] = field(default_factory=list)  # the bodies that have driven it into scenery
    pinned_at: Vec3 = ZERO  # where the last shove left it


def move_character(
    walker: CharacterState,
    character: Character,
    entity: int,
    origin: Vec3,
    pose: Pose,
    physics: Backend,
    moves: Moves,
    gravity: Vec3,
    shoves: list[Shove],
) -> Vec3:
    """Gives how far it went. `pose` is its own, measured from `origin`."""
    colliders = physics.colliders
    start, velocity = colliders.position_at(entity, pose), character.velocity
    shift = (origin + start - walker.place).length  # by the game, since the last step
    drift = ZERO if shift > TELEPORT_DISTANCE else character.platform_velocity
    knock = ZERO if shift > TELEPORT_DISTANCE else _HIDDEN.knockback.__get__(character, Character)
    fall = gravity * (character.gravity_scale * FIXED_DT)
    ride = _ride(walker, origin, start, colliders, moves) if shift <= TELEPORT_DISTANCE else None
    forced = ZERO
    if shoves:
        forced = _clear_of(shoves, stance_of(walker, character, colliders.solids), ride or ZERO, knock)
    travel = (velocity.length + drift.length + knock.length + fall.length) * FIXED_DT + forced.length
    reach = (ride or ZERO).length + 3 * travel + character.step_height + 2 * MOST_LIFT
    sweep = entity, origin, pose, reach, (slope := math.radians(character.max_slope))
    around = NearbyGeometry(physics.queries.sweeper(*sweep, has_movers=True), slope)

    place, before = start, None if ride is None else walker.footing
    if before is not None and ride is not None and shift > SKIN:
        # The game has nudged it, perhaps off its ground.
        under = around.footing(start + ride + UP * SKIN, max(character.step_height, 3 * SKIN))
        ride = ride if under is not None and under.ground == before.ground else None
    if before is not None and ride is not None and ride.length:
        place, _ = around.slide(place, ride, passing=[before.ground])
    _remember(walker, ride)
    carried, sole = place, 0.0 if before is None else before.height - before.place.y
    is_on_foot, sliding = before is not None and character.grounded and velocity.y <= 0, knock
    if forced.length:
        # Only scenery holds it back. Whoever is behind it is reached by the same body in turn.
        scenery = NearbyGeometry(physics.queries.sweeper(*sweep, has_movers=False), slope)
        if is_on_foot and not forced.y:
            place, _, stops = _stride(scenery, place, forced, sole, character.step_height)
        else:
            place, stops = scenery.slide(place, forced)
        if stops and (place - carried).dot(forced) < forced.dot(forced) / 2:
            walker.pinned_by, knock = [each.body for each in shoves if each.normal.dot(forced) > 0], ZERO
        sliding = ZERO
    elif (start + origin - walker.pinned_at).length > SKIN:
        walker.pinned_by = []
    place = freed = around.freed(place)

    if is_on_foot:
        by = (velocity * LEVEL + sliding) * FIXED_DT
        place, footing, bumps = _stride(around, place, by, sole, character.step_height)
    else:
        by, velocity = (velocity + drift + sliding + fall / 2) * FIXED_DT, velocity + fall
        place, bumps = around.slide(place, by)
        if velocity.y > 0 and any(each.normal.y < -0.5 for each in bumps):
            velocity *= LEVEL
        for each in bumps:
            drift = along(drift, _as_wall(each.normal)) if abs(each.normal.y) < 0.7 else drift
        footing = around.footing(place, 2 * SKIN) if velocity.y <= 0 else None

    if footing is not None:
        place, velocity, drift = footing.place, velocity * LEVEL, ZERO
        walker.ground_pose = colliders.pose(footing.ground)
    elif ride is not None:  # it has just left the ground, which carried it through this step
        kept = _ground_velocity(walker)
        velocity, drift = velocity + UP * kept.y, kept * LEVEL
    if bumps and character.mass and any(colliders.solids[each.entity].kind == "dynamic" for each in bumps):
        around.sweeper.push(freed, by, character.mass)

    if knock.length:
        for each in bumps:
            knock = along(knock, _as_wall(each.normal)) if abs(each.normal.y) < 0.7 else knock
        knock = knock.normalized() * max(knock.length - _BRAKING * FIXED_DT, 0)

    met = [each.entity for each in bumps] + ([footing.ground] if footing else [])
    met += [each.collider for each in shoves]
    # Sliding along a wall does not hit it at every step, and what shoves a character is not hit at all.
    is_shoved = (freed - carried).length > 1e-4
    if is_shoved or not set(walker.bumped) <= set(met):
        met += [each for each in around.sweeper.beside(place) if is_shoved or each in walker.bumped]
    if character.lock:
        place = start + (place - start) * _free_axes(character.lock)
    walker.place, walker.footing, walker.bumped = origin + place, footing, list(dict.fromkeys(met))
    walker.pinned_at = walker.place if forced.length else walker.pinned_at
    character.velocity = velocity
    _HIDDEN.ground.__set__(character, footing.ground if footing else 0)
    _HIDDEN.platform_velocity.__set__(character, drift)
    _HIDDEN.knockback.__set__(character, knock)
    return place - start


def stance_of(walker: CharacterState, character: Character, solids: dict[int, Solid]) -> Stance:
    ground = solids.get(character.ground or 0)
    return Stance(
        character.mass,
        _HIDDEN.knockback.__get__(character, Character),
        _free_axes(character.lock),
        character.grounded,
        0 if ground is None else ground.owner,
        walker.pinned_by,
    )


@functools.cache
def _free_axes(lock: frozenset[str]) -> Vec3:
    return Vec3(*(axis not in lock for axis in "xyz"))


def share_momentum(character: Character, stance: Stance, shove: Shove, bodies: Bodies) -> float:
    """Gives the impulse between the body and the Character."""
    normal, way = shove.normal, stance.way(shove.normal)
    knock = _HIDDEN.knockback.__get__(character, Character)
    # Walking away softens a blow. Walking into one is stopped by the body, and adds nothing.
    own = (knock + character.platform_velocity).dot(normal) + max(character.velocity.dot(normal), 0)
    closing = bodies.velocity(shove.body, shove.point).dot(normal) - own
    if closing <= 0:
        return 0.0
    closing *= 1 + shove.bounce * (closing > 1)
    gained = closing / (way.dot(way) + stance.mass / _resistance(bodies, shove))
    bodies.kick(shove.body, normal * (-gained * stance.mass), shove.point)
    _HIDDEN.knockback.__set__(character, knock + way * LEVEL * gained)
    character.velocity += UP * (way.y * gained)
    return float(gained * stance.mass)


def _resistance(bodies: Bodies, shove: Shove) -> float:
    """The mass that the body seems to have, to a push at that point."""
    speeds = bodies.velocity(shove.body), bodies.spin(shove.body)
    bodies.set_speeds(shove.body, ZERO, ZERO)
    bodies.kick(shove.body, shove.normal, shove.point)
    gained = bodies.velocity(shove.body, shove.point).dot(shove.normal)
    bodies.set_speeds(shove.body, *speeds)
    return 1 / max(gained, 1e-12)


def _clear_of(shoves: list[Shove], stance: Stance, ride: Vec3, knock: Vec3) -> Vec3:
    """The move that its knockback makes, lengthened to take it out of each body."""
    by = knock * FIXED_DT
    for each in shoves:
        way = stance.way(each.normal)
        by += way * (max(each.depth + SKIN / 2 - (by + ride).dot(each.normal), 0) / max(way.dot(way), 0.01))
    return by


def _ride(
    walker: CharacterState, origin: Vec3, place: Vec3, colliders: Colliders, moves: Moves
) -> Vec3 | None:
    """How far its ground has carried this point in this step; or None, if it has lost that ground."""
    if walker.footing is None or (ground := colliders.solids.get(walker.footing.ground)) is None:
        return None
    if ground.entity in moves.teleported or ground.owner in moves.teleported:
        return None
    if colliders.pose(ground.entity) == walker.ground_pose:
        return ZERO
    if ground.entity in moves.between_steps or ground.owner in moves.between_steps:
        walker.uneven_steps = _AVERAGED_STEPS + 1
    return colliders.carried(ground.entity, walker.ground_pose, origin, place)


def _remember(walker: CharacterState, ride: Vec3 | None) -> None:
    walker.rides = [] if ride is None else [*walker.rides, ride][-_AVERAGED_STEPS:]
    walker.uneven_steps = max(walker.uneven_steps - 1, 0)


def _ground_velocity(walker: CharacterState) -> Vec3:
    """Ground that is moved once a frame goes far in some steps and nowhere in others, so that is averaged."""
    rides = walker.rides if walker.uneven_steps else walker.rides[-1:]
    return sum(rides, ZERO) / (len(rides) * FIXED_DT)


def _as_wall(normal: Vec3) -> Vec3:
    return (normal * LEVEL).normalized()


def _stride(
    around: NearbyGeometry, place: Vec3, by: Vec3, sole: float, step: float
) -> tuple[Vec3, Footing | None, list[Bump]]:
    """Along the ground, and over what is in the way if that is no higher than a step."""

    def progress(end: Vec3) -> float:
        return (end - place).dot(by)

    end, bumps = _slide_on_foot(around, place, by)
    if step and progress(end) < 0.9 * by.dot(by):
        raised, _ = around.slide(place, UP * step)
        top = around.footing(_slide_on_foot(around, raised, by)[0], raised.y - place.y, is_climbing=True)
        is_low = top is not None and top.height <= place.y + sole + step + 1e-3
        if top is not None and is_low and progress(top.place) > progress(end) + 0.05 * by.dot(by):
            return top.place, top, bumps
    return end, around.footing(end, max(step, 2 * by.length, 2 * SKIN)), bumps


def _slide_on_foot(around: NearbyGeometry, place: Vec3, by: Vec3) -> tuple[Vec3, list[Bump]]:
    """A steep slope or an overhang counts as an upright wall. A plain slide would climb it, or jam."""
    bumps: list[Bump] = []
    wish = by
    for _ in range(3):
        if by.length < 1e-5 or by.dot(wish) <= 0:
            break
        end, found = around.slide(place, by)
        steep = next((each for each in found if _is_in_the_way(around, each)), None)
        if steep is None:
            return end, bumps + found
        bumps += found[: found.index(steep) + 1]
        # The nudge keeps the next slide from grazing the same face.
        place = steep.place + _as_wall(steep.normal) * 1e-4
        by = along(steep.remaining * LEVEL, _as_wall(steep.normal))
    return place, bumps


def _is_in_the_way(around: NearbyGeometry, bump: Bump) -> bool:
    """A face that is only grazed is not, since rapier's normals are a little off."""
    is_head_on = -bump.remaining.dot(bump.normal * LEVEL) > 0.02 * bump.remaining.length
    return is_head_on and around.is_steep(bump.normal)
