"""What the puzzles are made of: windows, doors, lamps and the sundial."""

import numpy as np
import shapely

from vitrail import Collider, Emitter, Light, Mesh, MeshRenderer, Quat, Transform, World
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.art import palette, props, textures
from vitrail.demos.lantern.art.shapes import sheet, slab
from vitrail.demos.lantern.components import Door, Lamp, Usable, Window
from vitrail.demos.lantern.scenery.abbey import ROSE_WINDOW, TURNS, outline_of
from vitrail.demos.lantern.scenery.ground import on_ground


def glaze(world: World, opening: plan.Opening, name: str | None, capacity: int, leaded: str | None) -> None:
    """Its collider tells a ray towards the sun which window it has met, and keeps the camera in."""
    outline = outline_of(opening)
    shape = Collider.convex(slab(outline, 0.1), layer=plan.GLAZING)
    window = world.spawn(Transform(on_ground(opening.spot), TURNS[opening.facing]), shape)
    glass, sheets = sheet(outline), []
    for number in range(capacity + bool(leaded)):
        sheets.append(MeshRenderer(glass, palette.LIGHTS[leaded or "gold"], visible=bool(leaded)))
        world.spawn(Transform((0, 0, 0.02 * number)), sheets[-1], textures.GLASS, parent=window)
    world.add(window, Window(name, leaded, sheets[:capacity]))
    if name:
        frame = MeshRenderer(slab(outline - outline.buffer(-0.09), 0.2), palette.BRASS)
        world.add(window, Usable("window", name, 2.4), frame, palette.MATT)


def rose_glass() -> tuple[Mesh, Mesh]:
    """Its petals, and the tracery between them."""
    y, turns = ROSE_WINDOW.centroid.y, np.arange(12) * np.pi / 6
    rings = (1.42, 0.33, turns), (0.72, 0.32, turns[::2]), (0, 0.34, [0])
    petals = [
        shapely.Point(out * np.sin(turn), y + out * np.cos(turn)).buffer(size, 3)
        for out, size, ring in rings
        for turn in ring
    ]
    colors = [palette.LIGHTS[each] for each in ("rose", "cyan") * 6 + ("gold",) * 6 + ("rose",)]
    glass = Mesh.combine(
        *(sheet(petal).transformed(color=color) for petal, color in zip(petals, colors, strict=True))
    )
    return glass, slab(ROSE_WINDOW - shapely.union_all(petals), 0.1)


def hang_door(world: World, name: str, opening: plan.Opening, light: str) -> None:
    """It opens by sinking into the ground."""
    place = Transform(on_ground(opening.spot), TURNS[opening.facing])
    planks = MeshRenderer(props.door(opening.half_width, opening.spring))
    barrier = Collider.box((2 * opening.half_width, 4.4, 0.3), offset=(0, 2, 0))
    door = world.spawn(place, planks, palette.MATT, barrier, Door(name, place.y), Usable("door", name, 2.8))
    world.spawn(
        Transform((0, 1.6, 0)), MeshRenderer(props.SEAL, palette.LIGHTS[light]), props.GEM, parent=door
    )


def fit_out(world: World) -> None:
    for name, frame in plan.WINDOWS.items():
        glaze(world, frame.opening, name, frame.capacity, frame.leaded)
    for opening, color in plan.CLERESTORY.items():
        glaze(world, opening, None, 0, color)
    glass, tracery = rose_glass()
    for x in (-15, 15):
        window = world.spawn(
            Transform((x, 0, -25), TURNS["east"]), MeshRenderer(tracery, palette.TRIM), palette.MATT
        )
        world.spawn(Transform(), MeshRenderer(glass), textures.GLASS, parent=window)
    for name, seal in plan.DOORS.items():
        hang_door(world, name, seal.opening, seal.light)

    post = Collider.capsule(0.6, 3, layer=plan.LOW)
    world.spawn(
        Transform(on_ground(plan.SUNDIAL)), MeshRenderer(props.SUNDIAL), palette.MATT, post, Usable("sundial")
    )
    for color, spot in plan.LAMPS.items():
        stand = world.spawn(
            Transform(on_ground(spot)),
            MeshRenderer(props.LAMP),
            palette.MATT,
            post,
            Usable("lamp", color, 1.8),
        )
        gem = MeshRenderer(props.SEAL, palette.LIGHTS[color])
        world.spawn(Transform((0, 1.75, 0), Quat.euler(y=20), 0.8), gem, props.GEM, parent=stand)
        world.spawn(
            Transform((0, 2.1, 0)),
            Lamp(color),
            Light.point(palette.LIGHTS[color], 0, range=11),
            Emitter(props.flames(palette.LIGHTS[color], 1), 0),
            parent=stand,
        )
