"""A game that keeps pipelines, passes and a prefab in its state. An earlier release recorded it."""

from dataclasses import dataclass

import vitrail as v


@dataclass
class Held:
    thing: object
    uses: int = 0


@dataclass
class Quality:
    pipeline: v.Pipeline


def build(app, folder):
    world = app.world
    world.spawn(v.Transform((0, 0, 5)), v.Camera())
    v.save_scene(world, folder / "arrow.json", root=world.spawn(v.Transform(), v.Name("arrow")))
    arrow = v.load_prefab(folder / "arrow.json")
    world.resources.add(Quality(app.pipeline))
    world.spawn(Held([v.DeferredPipeline(), app.pipeline.passes["skybox"]]))
    world.resources.add(Held({arrow}))
    app.add_system(lambda world, dt: arrow.spawn(world))
