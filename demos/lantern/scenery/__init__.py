"""The valley and its abbey. They are built once, and every state plays in them."""

from vitrail import NavMesh, World
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.components import Door
from vitrail.demos.lantern.scenery import abbey, chart, fittings, furniture, land


def build_scenery(world: World) -> None:
    land.shape_land(world)
    land.plant(world)
    land.plant_hedges(world)
    abbey.raise_abbey(world)
    fittings.fit_out(world)
    furniture.furnish(world)
    chart.draw_chart(world)
    (x, z), (across, along) = plan.VALLEY_MIDDLE, plan.VALLEY_RADII
    bounds = (x - across, -2, z - along), (x + across, 9, z + along)
    doors = [door for door, _ in world.query(Door)]
    world.resources.add(NavMesh.bake(world, doors=doors, bounds=bounds, cell_size=0.2, height=1.5))
