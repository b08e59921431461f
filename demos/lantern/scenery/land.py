"""The terrain, and what grows on it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from vitrail import (
    Collider,
    Color,
    LevelsOfDetail,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    Terrain,
    Transform,
    World,
)
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.art import palette, plants, textures
from vitrail.demos.lantern.scenery.ground import (
    height,
    on_ground,
    outwards,
    paving,
    ramp,
    to_abbey,
    to_box,
    to_road,
    to_spot,
)

METRES = 256


def shape_land(world: World) -> None:
    x, z = np.meshgrid(*[np.linspace(-METRES / 2, METRES / 2, 513)] * 2)
    ragged = 0.22 * np.pad(textures.mottle(512, 4, 6), (0, 1), "wrap")
    stone = ramp(paving(x, z) * np.exp(2 * ragged), 0.7, 0.1)
    earth = np.maximum(
        ramp(to_road(x, z) + ragged, 1.7, 0.9), ramp(to_spot(x, z, plan.POND) + ragged, 7.6, 6.6)
    )
    earth = np.maximum(earth, ramp(to_spot(x, z, plan.GLAZIER) + ragged, 3.4, 2.4)) * (1 - stone)
    hay = ramp(np.pad(textures.mottle(512, 50, 7), (0, 1), "wrap") + ragged, -0.4, 1.6) * (1 - stone - earth)
    blend = np.dstack([1 - hay - earth - stone, hay, earth, stone]).clip(0, 1)
    heights = height(x[::4, ::4], z[::4, ::4])
    land = Terrain(heights, METRES, textures=textures.GROUND, blend=blend, tile=4, cast_shadows=False)
    world.spawn(Transform(), land, palette.MATT.replace(queue=2100))  # last, so that what hides it saves work

    water = MeshRenderer(Mesh.cylinder(7.5, 0.02, 16), palette.WATER, cast_shadows=False)
    world.spawn(Transform((plan.POND[0], -0.2, plan.POND[1])), water, Material.pbr(roughness=0.15))

    # A fence that nobody sees keeps the player in the valley.
    turns = np.linspace(0, 2 * np.pi, 49)
    circle = np.column_stack([np.cos(turns), np.sin(turns)])
    posts = circle / (circle**4).sum(axis=1, keepdims=True) ** 0.25 * plan.VALLEY_RADII + plan.VALLEY_MIDDLE
    for (x, z), (dx, dz) in zip((posts[1:] + posts[:-1]) / 2, np.diff(posts, axis=0), strict=True):
        fence = Collider.box((1, 30, float(np.hypot(dx, dz)) + 1), layer=plan.LOW)
        world.spawn(Transform((x, 5, z), Quat.looking((dx, 0, dz))), fence)


def clearing(x: Any, z: Any) -> Any:
    """The distance to anything that plants must leave alone."""
    spots = (*plan.PAGE_SPOTS.values(), *plan.WOOD_MOTHS, *plan.SHEEP)
    return np.min(
        [
            to_road(x, z) - 1.2,
            to_abbey(x, z) - 1,
            paving(x, z),
            to_spot(x, z, plan.POND) - 7,
            to_spot(x, z, plan.GLAZIER) - 4,
            *(to_spot(x, z, each) - 0.5 for each in spots),
        ],
        axis=0,
    )


def wooded(x: Any, z: Any) -> Any:
    """Trees keep out of the sun's way to the windows."""
    wood = ramp(to_spot(x, z, (-28, 36)), 30, 16) * 0.75 + ramp(outwards(x, z), 0.8, 1) * 0.4 + 0.035
    is_sunlit = np.minimum(to_box(x, z, (-42, -28), (46, 8)), to_box(x, z, (2, 30), (18, 62))) < 3
    return wood * (clearing(x, z) > 2.6) * ~is_sunlit * (outwards(x, z) < 1.12)


def grassy(x: Any, z: Any) -> Any:
    is_roofed = (
        np.min([to_box(x, z, room.corner, room.far_corner) for room in (plan.NAVE, plan.LIBRARY)], axis=0)
        < 0.5
    )
    is_bare = (to_road(x, z) < 1.3) | (paving(x, z) < 0.5) | (to_spot(x, z, plan.GLAZIER) < 3) | is_roofed
    return ~is_bare * (to_spot(x, z, plan.POND) > 6) * (0.65 + 0.35 * np.sin(x / 2.3) * np.sin(z / 2.9))


def plant(world: World) -> None:
    ((_, (land,)),), dice = world.query(Terrain), np.random.default_rng(3)

    def sow(
        count: int,
        where: Callable[[Any, Any], Any],
        mesh: Mesh,
        colors: Sequence[str],
        *more: object,
        scale: Any = (0.75, 1.3),
        casts: bool = True,
    ) -> Any:
        places = land.scatter(count, where=where, scale=scale, seed=int(dice.integers(1 << 30)))
        tints = dice.choice([Color(each)[:3] for each in colors], count) * dice.uniform(0.9, 1, (count, 1))
        return world.spawn_many(places, MeshRenderer.many(mesh, tints, cast_shadows=casts), *more)

    def in_valley(where: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        return lambda x, z: where(x, z) * (outwards(x, z) < 1.05)

    autumn = palette.LEAF, palette.LEAF, palette.GRASS, palette.OCHRE, palette.OCHRE, palette.RUST
    crowns = sow(
        190,
        wooded,
        plants.CROWN,
        autumn,
        palette.MATT,
        LevelsOfDetail({45: plants.FAR_CROWN}),
        scale=(0.85, 1.25),
    )
    trunks = Transform.many(
        *(world.gather(crowns, each) for each in (Transform.position, Transform.rotation, Transform.scale))
    )
    world.spawn_many(
        trunks, MeshRenderer(plants.TRUNK), palette.MATT, Collider.capsule(0.3, 6, layer=plan.LOW)
    )

    def on_hills(x: Any, z: Any) -> Any:
        return (
            (outwards(x, z) > 1.04) * (outwards(x, z) < 1.75) * (0.55 + 0.45 * np.sin(x / 9) * np.cos(z / 12))
        )

    sow(
        520,
        on_hills,
        plants.FIR,
        (palette.PINE, palette.PINE, palette.LEAF),
        palette.MATT,
        scale=(0.9, 1.7),
        casts=False,
    )
    near, verge = (
        LevelsOfDetail({55: None}),
        in_valley(lambda x, z: (clearing(x, z) > 0.9) * np.exp(-clearing(x, z).clip(0) / 7)),
    )
    sow(
        170,
        verge,
        plants.BUSH,
        (palette.LEAF, palette.PINE, palette.HAY),
        palette.MATT,
        near,
        scale=(0.6, 1.3),
    )
    sow(120, verge, plants.STONE, ("#a9a49a", palette.STONE), palette.MATT, near, scale=(0.3, 1))
    near = LevelsOfDetail({24: None})
    sow(
        11000,
        in_valley(grassy),
        plants.GRASS,
        (palette.GRASS, "#93b055", palette.HAY),
        plants.SWAYING,
        near,
        casts=False,
    )

    def in_patches(shift: int) -> Callable[[Any, Any], Any]:
        return in_valley(
            lambda x, z: grassy(x, z) * (np.sin(x / 4 + 2 * shift) * np.sin(z / 5 + shift) > 0.6)
        )

    for number, flower in enumerate(plants.FLOWERS):
        sow(600, in_patches(number), flower, ("white",), plants.SWAYING, near, casts=False)


def plant_hedges(world: World) -> None:
    dice, hedges = np.random.default_rng(4), [on_ground(spot) for spot in plan.garden_spots("#")]
    greens = np.array(Color(palette.LEAF)[:3]) * dice.uniform(0.82, 1, (len(hedges), 1))
    solid = Collider.box((plan.GARDEN_CELL, 3, plan.GARDEN_CELL), layer=plan.LOW)
    world.spawn_many(Transform.many(hedges), MeshRenderer.many(plants.HEDGE, greens), palette.MATT, solid)
    ways = np.abs(dice.normal(size=(len(hedges), 16, 3))) * dice.choice([-1, 1], (len(hedges), 16, 3)) ** (
        1,
        2,
        1,
    )
    skin = ways / ((ways**5 * np.sign(ways)).sum(axis=2, keepdims=True)) ** 0.2 * (1.08, 0.88, 1.08) + (
        0,
        0.5,
        0,
    )
    spots = (skin + np.array(hedges)[:, None]).reshape(-1, 3)
    kinds = dice.choice(4, len(spots), p=(0.35, 0.3, 0.2, 0.15))
    colors = np.array([Color(each) for each in (palette.LEAF, palette.GRASS, palette.PINE, "#e8788a")])[kinds]
    sprigs = Transform.many(
        spots, dice.normal(size=(len(spots), 4)), np.where(kinds == 3, 0.22, 0.5)[:, None]
    )
    world.spawn_many(
        sprigs,
        MeshRenderer.many(plants.LEAVES, colors, cast_shadows=False),
        palette.MATT,
        LevelsOfDetail({24: None}),
    )
