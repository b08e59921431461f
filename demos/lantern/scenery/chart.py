"""The map. It is a flat copy of the valley, on a layer that only the map's cameras draw."""

import numpy as np

from vitrail import Color, Mesh, MeshRenderer, Texture, Transform, World
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.art import palette
from vitrail.demos.lantern.art.shapes import box
from vitrail.demos.lantern.scenery import ground, land

METRES, PAPER, INK = 170, "#ecdcb4", "#5a4632"


def draw_chart(world: World) -> None:
    x, z = np.meshgrid(*[np.linspace(-METRES / 2, METRES / 2, 400)] * 2)
    picture = np.tile(Color(PAPER)[:3], (*x.shape, 1))
    rooms = [ground.to_box(x, z, each.corner, each.far_corner) for each in (plan.NAVE, plan.LIBRARY)]
    for color, share in (
        (
            palette.LEAF,
            0.45 * ground.ramp(ground.to_spot(x, z, (-28, 36)), 27, 22) * (land.clearing(x, z) > 1),
        ),
        (palette.PINE, 0.5 * ground.ramp(ground.outwards(x, z), 0.98, 1.03)),
        (INK, 0.16 * ground.ramp(abs(ground.height(x, z) / 2 % 1 - 0.7), 0.07, 0.02)),
        (palette.WATER, ground.ramp(ground.to_spot(x, z, plan.POND), 6.4, 5.8)),
        (palette.EARTH, ground.ramp(np.minimum(ground.to_road(x, z), ground.paving(x, z) + 0.8), 1.4, 0.9)),
        (palette.SLATE, 0.4 * (np.min(rooms, axis=0) == 0)),
    ):
        picture += share[..., None] * (Color(color)[:3] - picture)
    paper = MeshRenderer(Mesh.plane(METRES), layer=plan.MAP, cast_shadows=False)
    world.spawn(Transform(), paper, palette.GLOWING.replace(texture=Texture(picture, name="map")))

    marks = [
        box(palette.LEAF, (x, 1, z), (plan.GARDEN_CELL, 1, plan.GARDEN_CELL))
        for x, z in plan.garden_spots("#")
    ]
    for wall in plan.WALLS:
        (x, z), (across, along) = np.add(wall.start, wall.end) / 2, np.subtract(wall.end, wall.start) + 0.9
        marks.append(box(INK, (x, 2, z), (across, 1, along)))
    gaps = [(each.opening, palette.LIGHTS[each.light]) for each in plan.DOORS.values()] + [
        (plan.ARCHES[0], PAPER)
    ]
    marks += [box(color, (each.spot[0], 3, each.spot[1]), (2.2, 1, 2.2)) for each, color in gaps]
    world.spawn(
        Transform(), MeshRenderer(Mesh.combine(*marks), layer=plan.MAP, cast_shadows=False), palette.GLOWING
    )
