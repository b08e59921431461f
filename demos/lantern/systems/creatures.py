"""Sheep that graze, and moths that hunt the lantern. Both find their way on the NavMesh."""

from vitrail import Agent, Animator, LookAt, Transform, Vec3, World, burst, flash
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.art import figures, props, sounds
from vitrail.demos.lantern.components import Creature, Hero, Moth, Notice
from vitrail.demos.lantern.journey import EMBERS, Journey
from vitrail.demos.lantern.scenery.ground import on_ground
from vitrail.demos.lantern.systems.hero import feet, gesture

DRIFT, HUNT, FLIGHT = 1.1, 3.3, 6.0  # speeds
SIGHT, TERRITORY, BITE, SWING = 7.5, 13.0, 0.95, 2.7  # distances
FRIGHT_SECONDS, SWING_SECONDS, SAFE_SECONDS = 6.0, 0.45, 2.0


def spawn_moth(world: World, spot: plan.Spot) -> None:
    moth = world.spawn(
        Transform(home := on_ground(spot)), Agent(DRIFT, turn_speed=400), Creature(home, 2.5), Moth()
    )
    figures.dress(world, moth, figures.MOTH, figures.FLUTTER)


def spawn_creatures(world: World) -> None:
    for spot in (
        *plan.garden_spots("m"),
        *plan.WOOD_MOTHS,
        *plan.CLOISTER_MOTHS[: len(world.resources[Journey].lit)],
    ):
        spawn_moth(world, spot)
    for spot in plan.SHEEP:
        agent = Agent(DRIFT, radius=0.6, stop_distance=0.5, turn_speed=160)
        sheep = world.spawn(Transform(home := on_ground(spot)), agent, Creature(home, 5))
        figures.dress(world, sheep, figures.SHEEP, figures.GRAZING, figures.TROT)


def wander(world: World, dt: float) -> None:
    for entity, (creature, agent, animator) in world.query(Creature, Agent, Animator):
        creature.rest -= dt
        if creature.rest <= 0:
            x, z = world.random.uniform(-creature.roams, creature.roams, 2)
            agent.target, agent.speed = creature.home + Vec3(x, 0, z), DRIFT
            creature.rest = world.random.uniform(4, 12)
        if not world.has(entity, Moth):
            animator.play("trot" if agent.velocity.length > 0.2 else "graze", fade=0.3)


def look_up(world: World, dt: float) -> None:
    """The glazier watches the hero come and go."""
    glazier = world.find("glazier")
    head, is_near = (
        world.find("head", within=glazier),
        (world.get(glazier, Transform).position - feet(world)).length < 7,
    )
    if is_near and not world.has(head, LookAt):
        world.add(
            head, gaze := LookAt((0, 1.3, 0), entity=world.resources[Hero].entity, weight=0, max_angle=65)
        )
        world.tasks.tween(gaze, "weight", 1, 0.5)
    elif not is_near and world.has(head, LookAt):
        world.remove(head, LookAt)


def frighten(world: World, entity: int) -> None:
    creature, agent = world.get(entity, Creature), world.get(entity, Agent)
    away = ((world.get(entity, Transform).position - feet(world)) * (1, 0, 1) + Vec3(0, 0, 1e-3)).normalized()
    world.get(entity, Moth).fright = creature.rest = FRIGHT_SECONDS
    agent.target, agent.speed = feet(world) + away * 7, FLIGHT


def swing(world: World, dt: float) -> None:
    hero = world.resources[Hero]
    hero.busy = max(hero.busy - dt, 0)
    if world.input.just_pressed("swing") and not hero.busy:
        hero.busy = SWING_SECONDS
        gesture(world, "swing")
        world.audio.play(sounds.SWISH)
        for entity, (place, _) in world.query(Transform, Moth):
            if (place.position - feet(world)).length < SWING:
                frighten(world, entity)
                burst(world, props.SPARKS[None], place.position + Vec3(0, 1, 0), 24)


def hunt(world: World, dt: float) -> None:
    hero, prey = world.resources[Hero], feet(world)
    hero.safe = max(hero.safe - dt, 0)
    for entity, (place, creature, agent, moth) in world.query(Transform, Creature, Agent, Moth):
        moth.fright = max(moth.fright - dt, 0)
        distance = (place.position - prey).length
        if moth.fright or distance > SIGHT or (creature.home - prey).length > TERRITORY:
            continue
        # Each new target is a search for a path, so it keeps the old one while that is near enough.
        if agent.target is None or (agent.target - prey).length > 0.6:
            agent.target = prey
        agent.speed, creature.rest = HUNT, 1.0
        if distance < BITE and not hero.safe:
            frighten(world, entity)
            drain(world)


def drain(world: World) -> None:
    """A moth takes the colour if there is one, and otherwise an ember."""
    hero, journey = world.resources[Hero], world.resources[Journey]
    hero.safe = SAFE_SECONDS
    flash(world, hero.entity, "#8060e0", seconds=0.4)
    burst(world, props.SPARKS[journey.light], feet(world) + Vec3(0, 1, 0), 30)
    world.audio.play(sounds.DRAINED)
    if journey.light:
        words, journey.light = f"A moth drank your {journey.light} light.", None
    elif journey.embers > 1:
        words = f"A moth took an ember. Press {world.input.label('swing')} to drive them off."
        journey.embers -= 1
    else:
        words, journey.embers = "Your lantern went out. The glazier lights it again at her fire.", EMBERS
        world.get(hero.entity, Transform).position = on_ground(
            (plan.GLAZIER[0] + 3, plan.GLAZIER[1] + 1), 0.1
        )
    world.events.emit(Notice(words))
