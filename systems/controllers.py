"""Moves the cameras that have a controller."""

import math
from collections.abc import Callable

from vitrail.components.character import Character
from vitrail.components.collider import Collider
from vitrail.components.controllers import (
    FirstPersonController,
    FlyController,
    FollowController,
    Looking,
    OrbitController,
)
from vitrail.components.environment import Screen
from vitrail.components.transform import Transform
from vitrail.framework.ecs.world import World
from vitrail.framework.input.state import Input
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.queries import shape_cast

_AXES = {
    "move_right": (
        ("physical_a", "left", "pad_left_stick_left"),
        ("physical_d", "right", "pad_left_stick_right"),
    ),
    "move_forward": (
        ("physical_s", "down", "pad_left_stick_down"),
        ("physical_w", "up", "pad_left_stick_up"),
    ),
    "move_up": (("physical_q", "pad_left_shoulder"), ("physical_e", "pad_right_shoulder")),
    "look_right": ("pad_right_stick_left", "pad_right_stick_right"),
    "look_up": ("pad_right_stick_down", "pad_right_stick_up"),
}
_STICK_SPEED = 160  # degrees a second
_LENS = Collider.sphere(0.25)  # the room that a camera needs


def bind_controls(world: World, dt: float) -> None:
    """This comes before the stages, so that the game's own systems can use the same axes."""
    keys = world.input
    is_bound = "jump" in keys._actions and keys._axes.keys() >= _AXES.keys()
    if not is_bound and any(world._storage.blocks(kind) for kind, _ in _MOVES):
        for name in sorted(_AXES.keys() - keys._axes.keys()):
            keys.bind_axis(name, *_AXES[name])
        if "jump" not in keys._actions:
            keys.bind("jump", "space", "pad_a")


def move_cameras(world: World, dt: float) -> None:
    services = world._storage.services
    if "has the mouse" in services and not world._storage.blocks(FirstPersonController):
        del services["has the mouse"]
        world.input.mouse_captured = False
    for kind, move in _MOVES:
        if world._storage.blocks(Transform, kind):
            bind_controls(world, dt)
            for entity, (transform, controller) in world.query(Transform, kind):
                move(world, entity, transform, controller, dt)


def _look(world: World, controller: Looking, with_mouse: bool, dt: float) -> Quat:
    keys = world.input
    if not (keys._menu_open or world.time.paused):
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
    transform.position += (
        turn * _wish(world.input, rises=True) * (fly.speed * dt * (3 if world.input.held("shift") else 1))
    )


def _follow(world: World, entity: int, transform: Transform, follow: FollowController, dt: float) -> None:
    if not world.has(follow.target, Transform):
        return
    target, share = world.get(follow.target, Transform), 1 - math.exp(-dt / follow.lag) if follow.lag else 1
    if follow.chase:
        x, _, z = target.forward
        behind = (math.degrees(math.atan2(-x, -z)) - follow.yaw + 180) % 360 - 180
        follow.yaw = (follow.yaw + behind * (1 if follow._aim is None else share)) % 360
        turn = Quat.euler(follow.pitch, follow.yaw)
    else:
        turn = _look(world, follow, _is_steering(world.input), dt)
    transform.rotation, goal, back = turn, target.world_position + follow.offset, turn * (0, 0, 1)
    follow._aim = aim = (follow._aim or goal).lerp(goal, share)
    hit = shape_cast(world, _LENS, aim, back, follow.distance, ignore=follow.target)
    free = 1 if hit is None or not hit.distance else hit.distance / follow.distance
    # In at once, and out gently.
    follow._reach = min(free, follow._reach + (free - follow._reach) * share / 3)
    transform.position = aim + back * (follow.distance * follow._reach)


def _first_person(
    world: World, entity: int, transform: Transform, person: FirstPersonController, dt: float
) -> None:
    keys = world.input
    if not person._has_begun:
        keys.mouse_captured = person._has_begun = world._storage.services["has the mouse"] = True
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
