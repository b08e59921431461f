"""Moves the cameras that have a controller."""

import math
from collections.abc import Callable

from vitrail.components.controllers import (
    FirstPersonController,
    FlyController,
    FollowController,
    Looking,
    MouseLock,
    OrbitController,
)
from vitrail.components.environment import Screen
from vitrail.components.physics.character import Character
from vitrail.components.physics.collider import Collider
from vitrail.components.physics.rigid_body import RigidBody
from vitrail.components.ray import Hit
from vitrail.components.transform import Transform
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.input.input import Input
from vitrail.framework.input.state import InputState
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.queries import can_query, raycast, shape_cast

_STICK_SPEED = 160  # degrees a second
_LENS = Collider.sphere(0.25)  # the room that a camera needs
_ZOOM_SECONDS = 0.3  # about how long a follow camera takes to come closer, or to go back
_WALL_WIDTH = 1.5  # scenery that goes on for this many metres to one side is a wall
_MOST_PASSED = 8  # how many things a follow camera looks past for a wall


def move_all(world: World, dt: float) -> None:
    present = world.resources[Storage].database.classes
    if MouseLock in world.resources and FirstPersonController not in present:
        world.resources.remove(MouseLock)
        world.input.mouse_captured = False
    for kind, move in _MOVES:
        for entity, (transform, controller) in world.query(Transform, kind) if kind in present else ():
            move(world, entity, transform, controller, dt)


def _look(world: World, controller: Looking, with_mouse: bool, dt: float) -> Quat:
    keys = world.input
    if not (world.resources[InputState].menu_open or world.time.paused):
        per_pixel = controller.sensitivity * with_mouse / world.resources[Screen].pixel_ratio
        right = keys.mouse_delta[0] * per_pixel + keys.axis("look_right") * _STICK_SPEED * dt
        up = keys.axis("look_up") * _STICK_SPEED * dt - keys.mouse_delta[1] * per_pixel
        controller.yaw = (controller.yaw - right) % 360
        controller.pitch = min(max(controller.pitch + up, -89), 89)
    return Quat.euler(controller.pitch, controller.yaw)


def _wish(keys: Input, rises: bool) -> Vec3:
    way = Vec3(keys.axis("move_right"), keys.axis("move_up") * rises, -keys.axis("move_forward"))
    return way / max(way.length, 1)


def _is_steering(keys: Input) -> bool:
    return keys.mouse_captured or keys.held("mouse_right")


def _orbit(world: World, entity: int, transform: Transform, orbit: OrbitController, dt: float) -> None:
    keys = world.input
    transform.rotation = turn = _look(world, orbit, keys.held("mouse_left"), dt)
    orbit.distance = min(max(orbit.distance * 0.88**keys.scroll_delta, 1e-9), 1e15)
    if keys.held("mouse_right") or keys.held("mouse_middle"):
        across, down = keys.mouse_delta
        orbit.focus += turn * (-across, down, 0) * (orbit.distance / world.resources[Screen].size[1])
    transform.position = turn * (0, 0, orbit.distance) + orbit.focus


def _fly(world: World, entity: int, transform: Transform, fly: FlyController, dt: float) -> None:
    transform.rotation = turn = _look(world, fly, _is_steering(world.input), dt)
    step = fly.speed * dt * (3 if world.input.held("shift") else 1)
    transform.position += turn * _wish(world.input, rises=True) * step


def _follow(world: World, entity: int, transform: Transform, follow: FollowController, dt: float) -> None:
    if not world.has(follow.target, Transform):
        return
    target, share = world.get(follow.target, Transform), 1 - math.exp(-dt / follow.lag) if follow.lag else 1
    aim, reach = follow.trail
    if follow.chase:
        x, _, z = target.forward
        behind = (math.degrees(math.atan2(-x, -z)) - follow.yaw + 180) % 360 - 180
        follow.yaw = (follow.yaw + behind * (1 if aim is None else share)) % 360
        turn = Quat.euler(follow.pitch, follow.yaw)
    else:
        turn = _look(world, follow, _is_steering(world.input), dt)
    transform.rotation, goal, back = turn, target.world_position + follow.offset, turn * (0, 0, 1)
    eased = 1 if aim is None else 1 - math.exp(-dt / _ZOOM_SECONDS)
    aim = (aim or goal).lerp(goal, share)
    free, limit = _room_behind(world, follow, aim, turn) if can_query(world) else (1.0, 1.0)
    reach = min(limit, reach + (free - reach) * eased)
    follow.trail = aim, reach
    transform.position = aim + back * (follow.distance * reach)


def _room_behind(world: World, follow: FollowController, aim: Vec3, turn: Quat) -> tuple[float, float]:
    """The shares of its distance up to the first thing in the way, and up to the first wall.

    The camera eases towards the first. It never passes the second, since from behind a wall or under a
    floor the player would see nothing of the game.
    """
    back, passed, free = turn * (0, 0, 1), [follow.target], 1.0
    for _ in range(_MOST_PASSED):
        hit = shape_cast(world, _LENS, aim, back, follow.distance, ignore=passed, layers=follow.layers)
        if hit is None:
            break
        if hit.distance:  # or else the aim itself is inside it, and coming closer would not help
            free = min(free, hit.distance / follow.distance)
            if _is_wall(world, follow, hit, aim, turn):
                return free, hit.distance / follow.distance
        passed.append(hit.entity)
    return free, 1.0


def _is_wall(world: World, follow: FollowController, hit: Hit, aim: Vec3, turn: Quat) -> bool:
    """Whether it is scenery that also blocks the view from one side, as a post or a passer-by does not."""
    if _is_mover(world, hit.entity):
        return False
    sideways = hit.normal.cross((0, 1, 0)) if abs(hit.normal.y) < 0.9 else turn * (1, 0, 0)
    for side in (-_WALL_WIDTH, _WALL_WIDTH):
        start = hit.point + hit.normal * 0.5 + sideways.normalized() * side
        beside = raycast(world, start, -hit.normal, 1, ignore=follow.target, layers=follow.layers)
        if beside is not None and not _is_mover(world, beside.entity):
            return True
    return False


def _is_mover(world: World, entity: int | None) -> bool:
    while entity is not None and not world.has(entity, Character):
        if world.has(entity, RigidBody):
            return world.get(entity, RigidBody).kind == "dynamic"
        entity = world.parent(entity)
    return entity is not None


def _first_person(
    world: World, entity: int, transform: Transform, person: FirstPersonController, dt: float
) -> None:
    keys = world.input
    if person not in (lock := resource_or_new(world.resources, MouseLock)):
        lock.append(person)
        keys.mouse_captured = True
    transform.rotation = _look(world, person, keys.mouse_captured, dt)
    body = entity if world.has(entity, Character) else world.parent(entity)
    if body is not None and world.has(body, Character):
        character = world.get(body, Character)
        ahead = (transform.forward * (1, 0, 1)).normalized()
        character.walk(Quat.looking(ahead) * _wish(keys, rises=False) * person.speed)
        if keys.just_pressed("jump") and character.grounded and dt:
            character.jump(person.jump_speed)


_MOVES: tuple[tuple[type[Looking], Callable[..., None]], ...] = (
    (OrbitController, _orbit),
    (FlyController, _fly),
    (FollowController, _follow),
    (FirstPersonController, _first_person),
)
