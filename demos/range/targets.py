"""What there is to shoot, round by round."""

import math

import numpy as np

from vitrail import (
    Collider,
    Columnar,
    Lifetime,
    Material,
    Mesh,
    MeshRenderer,
    RigidBody,
    Texture,
    Transform,
    Vec3,
    World,
)
from vitrail.demos.range import fair
from vitrail.demos.range.hall import CRATE, block

ROUNDS, DEBRIS = 6, 1  # the latter is a physics layer
COLORS = "#ff4d5ef0", "#ffc53df0", "#3ddc84f0", "#3da5fff0", "#b56bfff0"
GLASS = Material.unlit(alpha="blend")
DRAPE = fair.striped(fair.TEAL, 4)
STACKS = (-6, -10), (5.5, -8), (0, -14), (-6, -27), (3, -28)
SHARD = Mesh([(-0.3, -0.25, 0), (0.3, -0.2, 0), (0, 0.35, 0)]).double_sided()


def roundel() -> Material:
    """Leaded glass, lit from within: petals round a bull's-eye."""
    y, x = np.mgrid[-1:1:192j, -1:1:192j]
    out, turn = np.hypot(x, y), np.arctan2(y, x) * 6 / np.pi
    spokes = np.where((out > 0.3) & (out < 0.8), (0.5 - abs(turn % 1 - 0.5)) * out / 2, 1)
    lead = np.min([spokes, *(abs(out - each) for each in (0.3, 0.8, 0.97))], axis=0)
    shade = np.where((out > 0.3) & (out < 0.8), 0.72 + 0.2 * (turn // 1 % 2), 1) * (lead * 60 - 0.8).clip(
        0.12, 1
    )
    return GLASS.replace(texture=Texture(np.dstack([shade, out < 1])), cull="off")


ROUNDEL = roundel()


class Crate:
    """It counts until it has fallen off its plinth."""


class Plinth:
    pass


class Pane(Columnar):
    home: Vec3
    sway: Vec3
    phase: float


def set_up(world: World, number: int) -> None:
    """Each round has more stacks and more panes, which move more. From the third, some are in the yard."""
    world.despawn_many([entity for entity, _ in world.query(Plinth)])
    for x, z in STACKS[: number + 1 if number > 2 else number][-3:]:
        rows = 2 + number // 3
        world.add(block(world, (x, 0.6, z), (rows * 0.9, 1.2, 0.9), "white", DRAPE), Plinth())
        for row in range(rows):
            for column in range(rows - row):
                place = Transform((x + 0.84 * (column - (rows - row - 1) / 2), 1.6 + 0.8 * row, z), scale=0.8)
                world.spawn(
                    place,
                    MeshRenderer(Mesh.cube(), "#d9a05b"),
                    CRATE,
                    Collider.box(),
                    RigidBody(mass=4),
                    Crate(),
                )
    for index in range(3 + number):
        in_yard = number > 2 and index % 3 == 0
        x, y = world.random.uniform(-8, 8), world.random.uniform(1.6, 4.2 if not in_yard else 3)
        home = Vec3(x, y, -30 if in_yard else -16.5 + 0.2 * index)
        pane = Pane(
            home, Vec3(0.5 * (number - 1), 0.4 * (number > 3), 0), world.random.uniform(0, 2 * math.pi)
        )
        renderer = MeshRenderer(Mesh.quad(), COLORS[index % 5])
        world.spawn(
            Transform(home, scale=(1.3, 1.3, 0.06)),
            renderer,
            ROUNDEL,
            Collider.box(),
            RigidBody("kinematic"),
            pane,
        )


def break_pane(world: World, entity: int, push: Vec3) -> None:
    middle = world.get(entity, Transform).position
    color = world.get(entity, MeshRenderer).color
    random = world.random
    world.despawn(entity)
    offsets = random.uniform(-0.5, 0.5, (10, 3)) * (1, 1, 0)
    world.spawn_many(
        Transform.many(
            position=offsets + middle,
            rotation=random.normal(size=(10, 4)),
            scale=random.uniform(0.5, 1, (10, 1)),
        ),
        MeshRenderer.many(SHARD, color, cast_shadows=False),
        RigidBody.many(
            mass=0.05, velocity=offsets * 5 + push, angular_velocity=random.normal(0, 300, (10, 3))
        ),
        Collider.box((0.4, 0.4, 0.03), layer=DEBRIS, collides_with={0}),
        GLASS,
        Lifetime(2.5),
    )
