"""What only decorates, or stands in the way."""

from collections.abc import Sequence

import numpy as np

from vitrail import Collider, Emitter, Light, Mesh, MeshRenderer, Quat, Transform, World
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.art import palette, plants, props
from vitrail.demos.lantern.art.shapes import box
from vitrail.demos.lantern.scenery.ground import on_ground


def put(world: World, mesh: Mesh, spots: Sequence[plan.Spot], turn: float = 0, layer: int = plan.LOW) -> None:
    places = Transform.many([on_ground(each) for each in spots], Quat.euler(y=turn))
    world.spawn_many(places, MeshRenderer(mesh), palette.MATT, Collider.convex(mesh, layer=layer))


def furnish(world: World) -> None:
    dice, (x, z) = np.random.default_rng(5), plan.GLAZIER
    put(world, props.CART, [(x - 2.6, z - 1.2)], 25)
    put(world, props.HEARTH, [(x + 0.5, z + 1.4)])
    world.spawn(Transform(on_ground((x + 0.5, z + 1.4), 0.25)), Emitter(props.flames("#ff8a30", 0.7), 40))
    put(world, props.TURRET, [(-3.1, 8.3), (3.1, 8.3)], layer=plan.SOLID)

    bays = -14.6, -9.8, -5.2, 5.2, 9.8, 14.6
    put(world, props.BUTTRESS, [(x, -19.1) for x in bays[1:-1]])
    put(world, props.BUTTRESS, [(x, -30.9) for x in bays], 180)
    put(world, props.COLUMN, [(x, z) for x in bays for z in (-29.55, -20.45)])
    put(world, props.PEW, [(x, z) for x in (-3.4, 3.4) for z in (-21.6, -22.8)])
    put(world, props.PEW, [(-7, -2)], 8)
    put(world, props.SHELVES, [(x, -13.4) for x in (-23.2, -20.6, -18)])
    put(world, props.SHELVES, [(-15.6, z) for z in (-11.2, -3.2)], -90)
    put(world, props.SHELVES, [(-24.4, z) for z in (-11.2, -2.6)], 90)
    put(world, props.DESK, [(-19.6, -10.8), (-21.6, -2.6), (-18.6, -2.6)])
    for spot in ((-22.4, -11.2), (-17.4, -10.6), (-20.1, -3)):
        put(world, props.CANDLESTICK, [spot])
        flame = Light.point(palette.EMBER, 0.9, range=6), Emitter(props.flames(palette.EMBER, 0.16), 14)
        world.spawn(Transform(on_ground(spot, 1.86)), *flame)
    put(world, props.BELL, [(-41.6, 40)], 30)
    for turn, row in ((4, -36.5), (-7, -39)):
        put(world, props.HEADSTONE, [(x + dice.normal(0, 0.3), row) for x in np.arange(-4.0, 12, 2.4)], turn)

    tree = world.spawn(
        Transform((-8, 0, -12.6), scale=0.8),
        MeshRenderer(plants.TRUNK),
        palette.MATT,
        Collider.capsule(0.3, 6, layer=plan.LOW),
    )
    world.spawn(Transform(), MeshRenderer(plants.CROWN, palette.RUST), palette.MATT, parent=tree)

    # Fallen blocks are small enough to walk through.
    heaps = (
        (7.5, -28),
        (7.8, -22),
        (13.4, 38.6),
        (6.8, 36),
        (-12, 10),
        (10, 10),
        (-13, -16),
        (-43, 43.6),
        (13, 5.6),
    )
    spots = (np.array(heaps)[:, None] + dice.normal(0, 0.6, (len(heaps), 7, 2))).reshape(-1, 2)
    turns = [Quat.euler(*each) for each in dice.normal(0, (12, 90, 12), (len(spots), 3))]
    places = Transform.many(
        [on_ground(each, 0.06) for each in spots], turns, dice.uniform(0.5, 1, (len(spots), 1))
    )
    world.spawn_many(places, MeshRenderer(box(palette.STONE, (0, 0, 0), (0.7, 0.36, 0.45))), palette.MATT)
