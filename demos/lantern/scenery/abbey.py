"""Walls, roofs and floors, from the plan."""

from typing import Any

import numpy as np
import shapely
from shapely.affinity import scale, translate

from vitrail import Collider, Color, LightVolume, Material, Mesh, MeshRenderer, Quat, Transform, Vec3, World
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.art import palette, plants, textures
from vitrail.demos.lantern.art.shapes import arch, sheet, slab
from vitrail.demos.lantern.scenery.ground import on_ground

THICKNESS, BLOCK, COURSE = 0.6, 0.9, 0.45
TURNS = {"south": Quat(), "east": Quat.euler(y=-90)}  # each takes +X along its wall
ROSE_WINDOW = shapely.Point(0, 9.2).buffer(1.9, 6)
OPENINGS = (
    *(each.opening for each in plan.WINDOWS.values()),
    *(each.opening for each in plan.DOORS.values()),
    *plan.CLERESTORY,
    *plan.ARCHES,
)


def outline_of(opening: plan.Opening) -> Any:
    return arch(opening.half_width, opening.sill or -0.2, opening.spring)


def solid(world: World, place: Transform, mesh: Mesh, material: Material) -> None:
    world.spawn(place, MeshRenderer(mesh), material, Collider.mesh(mesh))


def raise_wall(world: World, wall: plan.Wall, dice: np.random.Generator) -> None:
    """A wall is drawn flat, as a polygon with holes, and then given its thickness."""
    start, span = on_ground(wall.start), np.subtract(wall.end, wall.start)
    length, facing = float(span.max()), "south" if span[0] else "east"
    holes = [
        translate(outline_of(each), along)
        for each in OPENINGS
        for along, off in [np.subtract(each.spot, wall.start)[:: 1 if span[0] else -1]]
        if off == 0 and each.facing == facing and 0 < along < length
    ]
    # Walls that meet stop just short of each other's faces, which would otherwise flicker.
    ends = -THICKNESS / 2 + 0.01, length + THICKNESS / 2 - 0.01
    outline = shapely.box(ends[0], -1, ends[1], wall.height - wall.ruin)
    if wall.gable:
        outline |= shapely.Polygon(
            [(ends[0], wall.height), (length / 2, wall.height + wall.gable), (ends[1], wall.height)]
        )
        holes += [translate(ROSE_WINDOW, length / 2)] * (wall.height > 8)
    lefts = np.arange(ends[0], ends[1] - 0.2, BLOCK)
    standing = 0.5 + 0.5 * np.sin(lefts / 2.1 + dice.uniform(0, 6)) + dice.normal(0, 0.12, len(lefts))
    for left, share in zip(lefts, standing.clip(0, 1), strict=True):
        top = round((wall.height - wall.ruin * (1 - share)) / COURSE) * COURSE if wall.ruin else 0
        outline |= shapely.box(left, -1, min(left + BLOCK + 1e-6, ends[1]), top)
    outline = shapely.union_all(
        [outline, *(each.buffer(0.55, 1) & shapely.box(ends[0], -1, ends[1], 99) for each in holes)]
    )
    pierced = (outline - shapely.union_all(holes)).simplify(1e-4)
    solid(world, Transform(start, TURNS[facing]), slab(pierced, THICKNESS), textures.MASONRY)

    trims = [slab(each.buffer(0.24, 1) - each.buffer(-0.02), THICKNESS + 0.16) for each in holes]
    plinth = shapely.box(ends[0] - 0.05, -0.5, ends[1] + 0.05, 0.45) - shapely.union_all(holes).buffer(0.1)
    trim = Mesh.combine(slab(plinth, THICKNESS + 0.12), *trims)
    world.spawn(Transform(start, TURNS[facing]), MeshRenderer(trim, palette.TRIM), palette.MATT)
    if wall.ruin:
        grow_ivy(world, start, TURNS[facing], pierced - shapely.union_all(holes).buffer(0.6), dice)


def grow_ivy(world: World, start: Vec3, turn: Quat, outline: Any, dice: np.random.Generator) -> None:
    left, _, right, top = outline.bounds
    roots = dice.uniform(left, right, int(right / 5) + 1)
    y = dice.uniform(0, top, (len(roots), 70))
    x = roots[:, None] + dice.normal(0, 0.3 + 0.12 * y)
    x, y = (each[shapely.contains_xy(outline, x, y)] for each in (x, y))
    z = dice.choice([-1, 1], len(x)) * THICKNESS / 2
    places = Transform.many(
        [start + turn * each for each in zip(x, y, z, strict=True)],
        turn,
        dice.uniform(0.4, 0.8, (len(x), 1)) * (1, 1, 0.5),
    )
    colors = dice.choice(
        [Color(each) for each in (palette.LEAF, palette.LEAF, palette.PINE, palette.GRASS)], len(x)
    )
    world.spawn_many(places, MeshRenderer.many(plants.LEAVES, colors, cast_shadows=False), palette.MATT)


def roof(world: World, middle: Vec3, turn: Quat, length: float, eaves: float, rise: float) -> None:
    """Slates on a pointed vault, over a room 10 m wide. It runs along its own Z."""
    pitch = shapely.Polygon([(-5.28, eaves - 0.1), (5.28, eaves - 0.1), (0, eaves + rise - 0.2)])
    vault = translate(scale(arch(4.25, -1, 0), 1, (rise - 1.9) / 6, origin=(0, 0)), 0, eaves - 0.1)
    vault &= pitch.buffer(-0.15) | shapely.box(-4.25, 0, 4.25, eaves + 0.1)
    solid(world, Transform(middle, turn), slab(pitch - vault, length), textures.MASONRY)
    slope, angle = float(np.hypot(5.3, rise)), float(np.degrees(np.arctan2(5.3, rise)))
    slates = slab(shapely.box(-length / 2, -slope - 0.6, length / 2, 0.05), 0.16)
    for side in (-90, 90):
        lean = turn * Quat.euler(-angle, side)
        solid(world, Transform(middle + Vec3(0, eaves + rise - 0.15, 0), lean), slates, textures.SLATES)
    rib = slab((vault.buffer(0.02) - vault.buffer(-0.3)) & shapely.box(-9, eaves - 0.25, 9, 99), 0.4)
    for z in np.linspace(-length / 2 + 0.3, length / 2 - 0.3, round(length / 4.5) + 1):
        world.spawn(Transform(middle + turn * (0, 0, z), turn), MeshRenderer(rib, palette.TRIM), palette.MATT)


def raise_abbey(world: World) -> None:
    dice = np.random.default_rng(8)
    for wall in (*plan.WALLS, *plan.ARCADES):
        raise_wall(world, wall, dice)
    # One bay of the nave's roof has fallen in.
    for west, east in ((-15, 5.5), (9.5, 15)):
        roof(world, Vec3((west + east) / 2, 0, -25), TURNS["east"], east - west, 8.4, 5.6)
    roof(world, Vec3(-20, 0, -7), Quat(), 14, 5.4, 4.4)
    for room in (plan.NAVE, plan.LIBRARY):
        (west, north), (east, south) = room.corner, room.far_corner
        floor = sheet(shapely.box(west, -south, east, -north))
        world.spawn(
            Transform((0, 0.03, 0), Quat.euler(x=-90)),
            MeshRenderer(floor, cast_shadows=False),
            textures.FLOOR,
        )
        volume = LightVolume((east - west + 0.6, room.height + 0.6, south - north + 0.6), spacing=1.4)
        world.spawn(Transform(((west + east) / 2, room.height / 2, (north + south) / 2)), volume)
