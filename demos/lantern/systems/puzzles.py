"""Sunlight through glass, and everything that the player can use."""

from functools import partial

from vitrail import (
    Emitter,
    Light,
    MeshRenderer,
    NavMesh,
    Transform,
    Vec3,
    World,
    burst,
    raycast,
)
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.art import palette, props, sounds
from vitrail.demos.lantern.components import Door, Lamp, Notice, Offer, Sky, Usable, Window
from vitrail.demos.lantern.journey import EMBERS, HOURS, Journey, through
from vitrail.demos.lantern.scenery.ground import on_ground
from vitrail.demos.lantern.systems.creatures import spawn_moth
from vitrail.demos.lantern.systems.hero import feet, gesture

CHEST = Vec3(0, 1, 0)
SCREENS = {"pause": "pause", "satchel": "bag", "map": "map"}  # each action, and the state that it opens


def light_at(world: World, point: Vec3) -> str | None:
    """The colour of the sun there. The ray goes as the shadows do, so it agrees with the picture."""
    to_sun = -world.resources[Sky].sun.forward
    hit = raycast(world, point, to_sun, 40, layers={plan.GLAZING})
    if hit is None or raycast(world, point, to_sun, 40, layers={plan.SOLID}):
        return None
    window = world.get(hit.entity, Window)
    panes = world.resources[Journey].windows[window.name] if window.name else []
    return through([*panes, window.leaded] if window.leaded else panes)


def pool_of(world: World, window: plan.Opening) -> Vec3:
    """Where the sun through its middle meets the ground."""
    ray, height = world.resources[Sky].sun.forward, (window.sill + window.spring) / 2 + 0.5
    return on_ground(window.spot, height + 0.1) - ray * (height / ray.y)


def glitter(world: World) -> None:
    """Motes rise from each pool of colour, so that it is easy to find."""
    for frame in plan.WINDOWS.values():
        if color := light_at(world, pool := pool_of(world, frame.opening)):
            burst(world, props.MOTES[color], pool, 3)


def show_journey(world: World, seconds: float = 0) -> None:
    """Makes the scenery agree with the journey, after a change or a load."""
    journey = world.resources[Journey]
    for _, (window,) in world.query(Window):
        for number, sheet in enumerate(window.sheets):
            panes = journey.windows[window.name or ""]
            sheet.visible = number < len(panes)
            sheet.color = palette.LIGHTS[panes[number]] if sheet.visible else "white"
    for entity, (door, place) in world.query(Door, Transform):
        is_open = door.name in journey.opened
        world.resources[NavMesh].set_open(entity, is_open)
        world.tasks.tween(place, "y", door.ground - 5.2 * is_open, seconds, "in")
    for entity, (lamp, light) in world.query(Lamp, Light):
        is_lit = lamp.color in journey.lit
        world.tasks.tween(light, "intensity", 1.1 * is_lit, seconds)
        world.get(entity, Emitter).rate = 60 * is_lit


def spawn_finds(world: World) -> None:
    journey = world.resources[Journey]
    for color in (each for each in plan.PANE_SPOTS if each not in journey.panes):
        pane = MeshRenderer(props.PANE, palette.LIGHTS[color])
        place = Transform(on_ground(plan.PANE_SPOTS[color], 1.1))
        world.spawn(place, pane, props.GEM, Usable("pane", color, 1.8), Emitter(props.SPARKS[color], 10))
    for title, spot in plan.PAGE_SPOTS.items():
        if title not in journey.pages:
            page = MeshRenderer(props.PAGE), props.GEM, Emitter(props.SPARKS[None], 4)
            world.spawn(Transform(on_ground(spot, 1)), *page, Usable("page", title, 1.8))


def turn_finds(world: World, dt: float) -> None:
    for _, (place, _, _) in world.query(Transform, Usable, Emitter):
        place.rotate((0, 1, 0), 70 * dt)


def fill_lantern(world: World, color: str) -> None:
    journey = world.resources[Journey]
    journey.light, journey.embers = color, EMBERS
    gesture(world, "raise")
    burst(world, props.SPARKS[color], feet(world) + CHEST * 1.5, 50)
    world.audio.play(sounds.FILL)


def turn_sundial(world: World) -> None:
    journey = world.resources[Journey]
    journey.hour = (journey.hour + 1) % len(HOURS)
    world.audio.play(sounds.GRIND)
    world.events.emit(Notice(f"The sun moves to {HOURS[journey.hour]}."))


def take(world: World, entity: int) -> None:
    thing, journey = world.get(entity, Usable), world.resources[Journey]
    world.despawn(entity)
    world.audio.play(sounds.FOUND)
    if thing.kind == "page":
        journey.pages.append(thing.name)
        world.states.push("bag", shown=thing.name)
    else:
        journey.bag.append(thing.name)
        world.events.emit(Notice(f"You found the {thing.name} pane."))


def spend_light(world: World, entity: int, wanted: str) -> None:
    thing, journey = world.get(entity, Usable), world.resources[Journey]
    if journey.light != wanted:
        world.audio.play(sounds.REFUSED)
        world.events.emit(
            Notice(f"It wants {wanted} light, and your lantern holds {journey.light or 'none'}.")
        )
        return
    journey.light = None
    gesture(world, "raise")
    burst(world, props.SPARKS[wanted], world.get(entity, Transform).position + CHEST * 1.7, 90)
    if thing.kind == "door":
        journey.opened.append(thing.name)
        world.audio.play(sounds.UNSEAL)
        world.audio.play(sounds.GRIND)
    else:
        spawn_moth(world, plan.CLOISTER_MOTHS[len(journey.lit)])
        journey.lit.append(wanted)
        world.audio.play(sounds.TOLL)
    show_journey(world, 1.4)


def offer_of(world: World, entity: int, thing: Usable) -> Offer | None:
    journey = world.resources[Journey]
    match thing.kind:
        case "glazier":
            return Offer("Talk to the glazier", partial(world.states.push, "talk"))
        case "sundial":
            return Offer(
                f"Turn the sundial to {HOURS[(journey.hour + 1) % len(HOURS)]}", partial(turn_sundial, world)
            )
        case "window" if not (room := plan.WINDOWS[thing.name].inside) or room.holds(*feet(world)[::2]):
            return Offer(
                f"Change the glass in the {thing.name}", partial(world.states.push, "window", name=thing.name)
            )
        case "pane":
            return Offer(f"Take the {thing.name} pane", partial(take, world, entity))
        case "page":
            return Offer("Read the page", partial(take, world, entity))
        case "door" if thing.name not in journey.opened:
            wanted = plan.DOORS[thing.name].light
            return Offer(f"Open the {wanted} seal", partial(spend_light, world, entity, wanted))
        case "lamp" if thing.name not in journey.lit:
            return Offer(f"Light the {thing.name} lamp", partial(spend_light, world, entity, thing.name))
    return None


def best_offer(world: World) -> Offer:
    """A thing that is very near comes first, then a new colour of light, and then anything else in reach."""
    here, offers = feet(world), [(99.0, Offer())]
    for entity, (place, thing) in world.query(Transform, Usable):
        distance = ((place.position - here) * (1, 0.5, 1)).length
        if distance < thing.reach and (offer := offer_of(world, entity, thing)):
            offers.append((distance, offer))
    color = light_at(world, here + CHEST * 0.1) or light_at(world, here + CHEST)
    if color and color != world.resources[Journey].light:
        offers.append(
            (1.5, Offer(f"Fill the lantern with {color} light", partial(fill_lantern, world, color)))
        )
    return min(offers, key=lambda each: each[0])[1]


def use(world: World, dt: float) -> None:
    """It also opens the screens, so that two keys in one frame cannot open two."""
    offer, pressed = world.resources.add(best_offer(world)), world.input.just_pressed
    if pressed("use") and offer.action:
        offer.action()
        if world.resources[Journey].chapter == "night":
            world.states.switch("ending")
    elif screen := next((state for action, state in SCREENS.items() if pressed(action)), None):
        world.states.push(screen)


def close_screen(world: World, dt: float) -> None:
    pressed = world.input.just_pressed
    own_key = any(pressed(action) and state == world.states.current for action, state in SCREENS.items())
    if own_key or pressed("pause") or pressed("pad_b"):
        world.states.pop()
