"""Changes how a whole model looks: an entity, and all that is below it."""

from typing import Any, SupportsIndex

from vitrail.components.animation.traces import Flashing
from vitrail.components.material import Material
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.sprites import Sprite, WorldLabel
from vitrail.components.visibility import Visibility
from vitrail.framework import checks
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.math.color import ColorLike, parse_color


def _drawn(world: World, root: SupportsIndex, *kinds: type) -> list[tuple[int, Any]]:
    storage = checks.instance("world", world, World).resources[Storage]
    family = [(each, storage.components(each)) for each in storage.hierarchy.family(storage.alive(root))]
    return [(entity, held[kind]) for entity, held in family for kind in kinds if kind in held]


def set_visible(world: World, root: SupportsIndex, visible: bool) -> None:
    """Hide an entity and all that is below it, or undo that. Each descendant keeps its own choice.

    Showing an entity that was not hidden in this way switches on its own mesh, sprite and label. If all those
    at or below it are off, as in a hidden model from a save with no Visibility, it switches them all on.
    """
    storage, wanted = checks.instance("world", world, World).resources[Storage], Visibility(visible)
    held = storage.components(storage.alive(root))
    if Visibility in held and held[Visibility].visible != wanted.visible:
        held[Visibility].visible = wanted.visible
    elif wanted.visible:
        drawn = _drawn(world, root, MeshRenderer, Sprite, WorldLabel)
        is_all_off = not any(each.visible for _, each in drawn)
        for entity, each in drawn:
            if (is_all_off or entity == root) and not each.visible:
                each.visible = True
    elif Visibility not in held:
        world.add(root, wanted)


def tint(world: World, root: SupportsIndex, color: ColorLike) -> None:
    """Set the `color` of every mesh and sprite at or below an entity."""
    for _, each in _drawn(world, root, MeshRenderer, Sprite):
        each.color = color


@checks.keywords
def flash(world: World, root: SupportsIndex, color: ColorLike = "white", seconds: float = 0.1) -> None:
    """Make every mesh at or below an entity glow for a moment, as when it is hit."""
    glow: Any = {"emissive": parse_color("color", color), "emissive_strength": 1, "emissive_map": None}
    seconds = checks.number("seconds", seconds, 0)
    for entity, _ in _drawn(world, root, MeshRenderer):
        _end_flash(world, entity)
        usual = world.get(entity, Material) if world.has(entity, Material) else Material.phong()
        world.add(entity, glowing := usual.replace(**glow), Flashing(usual, glowing, seconds))


def count_down_flashes(world: World, dt: float) -> None:
    over: list[int] = []
    for (flashes,) in world.columns(Flashing):
        over += flashes.entities[flashes.seconds <= 1e-9].tolist()  # first, so that each shows in some frame
        flashes.seconds -= dt
    for entity in over:
        _end_flash(world, entity)


def _end_flash(world: World, entity: int) -> None:
    if world.has(entity, Flashing):
        flashing = world.remove(entity, Flashing)
        if world.has(entity, Material) and world.get(entity, Material) == flashing.glowing:
            world.add(entity, flashing.usual)
