"""Walking, and the lantern in the hand."""

from vitrail import (
    Animator,
    Camera,
    Character,
    ClipEvent,
    ClipFinished,
    Collider,
    FollowController,
    Light,
    Mesh,
    MeshRenderer,
    Quat,
    Transform,
    Vec3,
    World,
)
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.art import figures, palette, sounds
from vitrail.demos.lantern.components import Hero
from vitrail.demos.lantern.journey import Journey
from vitrail.demos.lantern.scenery.ground import on_ground

SPEED, GRIP, TURNING = figures.GAITS["run"], 12.0, 14.0


def spawn_hero(world: World, camera: Camera) -> Hero:
    journey = world.resources[Journey]
    place = Transform(journey.place or on_ground(plan.START, 0.1), Quat.euler(y=journey.yaw))
    shape = Collider.capsule(0.33, 1.5, offset=(0, 0.75, 0), layer=plan.LOW)
    entity = world.spawn(place, Character(gravity_scale=2, step_height=0.25), shape)
    flame, glow = MeshRenderer(Mesh.cube(), cast_shadows=False), Light.point(range=5)
    world.add(figures.dress_hero(world, entity, flame), glow)
    follow = FollowController(
        entity, 5.6, (0, 1.5, 0), yaw=journey.yaw, pitch=-17, layers={plan.SOLID, plan.GLAZING}
    )
    world.spawn(Transform(), camera, follow)
    world.input.mouse_captured = True
    return world.resources.add(Hero(entity, follow, glow, flame))


def feet(world: World) -> Vec3:
    return world.get(world.resources[Hero].entity, Transform).position


def gesture(world: World, clip: str) -> None:
    """It plays on a layer, so the legs go on running."""
    animator = world.get(world.resources[Hero].entity, Animator)
    animator.layer("arm", mask="right arm").play(clip, fade=0.06, loop=False, time=0)


def walk(world: World, dt: float) -> None:
    hero, keys = world.resources[Hero], world.input
    place, character = world.get(hero.entity, Transform), world.get(hero.entity, Character)
    way = Quat.euler(y=hero.camera.yaw) * (keys.axis("move_right"), 0, -keys.axis("move_forward"))
    character.walk((character.velocity * (1, 0, 1)).lerp(way / max(way.length, 1) * SPEED, GRIP * dt))
    if way.length:
        place.rotation = place.rotation.slerp(Quat.looking(way), TURNING * dt)
    world.resources[Journey].seconds += dt


def animate(world: World, dt: float) -> None:
    hero, journey = world.resources[Hero], world.resources[Journey]
    animator = world.get(hero.entity, Animator)
    speed = (world.get(hero.entity, Character).velocity * (1, 0, 1)).length
    animator.blend(figures.GAITS, at=speed)
    if world.events.read(ClipFinished):
        animator.layer("arm").stop(fade=0.1)
    if world.events.read(ClipEvent) and speed > 0.5:
        world.audio.play(sounds.STEP, pitch=world.random.uniform(0.8, 1.2))
    hero.flame.color = hero.glow.color = palette.LIGHTS[journey.light] if journey.light else palette.EMBER
    hero.glow.intensity = 0.4 if journey.light else 0.04 * journey.embers
