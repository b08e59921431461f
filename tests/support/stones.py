"""A stranger's feature, on public names alone: a causeway of one-metre stones that runs along X."""

import numpy as np

from vitrail import Collider, Columnar, Material, Mesh, Transform, register_type
from vitrail.extend import Closeable, MeshBatch, add_collider_source, add_renderables, blocks, next_tick

CHALK = Material.blinn_phong(specular=0)


class Causeway(Columnar):
    stones: int = 1


class Quarry(Closeable):
    times_closed = 0

    def close(self):
        self.times_closed += 1


@register_type(role="transient")
class Fitted:
    tick = 0


def draw(world, extraction):
    found = blocks(world, Transform, Causeway)
    for block, poses in zip(found, extraction.poses(found), strict=True):
        batch = extraction.cached(block, None, MeshBatch)
        version = poses, block.changed_at(Causeway.stones)
        yield extraction.cached((block, "stones"), version, lay, batch, block, poses)


def lay(batch, block, poses):
    counts = block.read(Causeway.stones)
    rows = np.repeat(np.arange(len(block)), counts)
    matrices = poses.array[rows]
    matrices[:, :, 3] += (
        matrices[:, :, 0] * (np.arange(len(rows)) - (counts.cumsum() - counts)[rows])[:, None]
    )
    return batch.set(mesh=Mesh.cube(), material=CHALK, matrix=matrices, entity=block.entities[rows])


def make_solid(world):
    fitted = world.resources[Fitted]
    changed = [
        each.entities[each.changed_rows(fitted.tick, Causeway.stones)] for each in blocks(world, Causeway)
    ]
    fitted.tick = next_tick()
    for entity in np.concatenate(changed).tolist():
        count = world.get(entity, Causeway).stones
        world.add(entity, Collider.box((count, 1, 1), offset=((count - 1) / 2, 0, 0)))


def install(app):
    app.world.resources.add(Quarry())
    app.world.resources.add(Fitted())
    add_renderables(app, draw, needs=Causeway)
    add_collider_source(app, make_solid, needs=Causeway, name="causeways")
