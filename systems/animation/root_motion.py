"""Gives the travel that was taken out of a clip to the entity, or to its Character. An Agent needs none."""

import numpy as np

from vitrail.components.animation.traces import RootDriven
from vitrail.components.navigation import Agent
from vitrail.components.physics.character import Character
from vitrail.components.transform import Transform, local_matrix
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.math.matrices import Array, compose_entries
from vitrail.systems.animation.mixing import Roots
from vitrail.systems.transforms import WorldMatrices

_NOBODY = -1  # as a mover. With 0 the entity itself is moved


def find_roots(storage: Storage, entities: list[int], joints: list[int]) -> Roots:
    """It is worked out from local matrices, so it does not depend on where the character stands."""
    spaces, movers = [], []
    for entity, joint in zip(entities, joints, strict=True):
        space = np.eye(4)
        for each in storage.hierarchy.ancestors(joint) if joint != entity else ():
            if each == entity:
                break
            space = local_matrix(storage.components(each).get(Transform) or Transform()) @ space
        spaces.append(space[:3, :3])
        holders = (entity, *storage.hierarchy.ancestors(entity))
        if any(Agent in storage.components(each) for each in holders):
            movers.append(_NOBODY)
        else:
            movers.append(next((each for each in holders if Character in storage.components(each)), 0))
    matrices = np.array(spaces)
    return Roots(matrices.transpose(1, 2, 0), np.linalg.pinv(matrices).transpose(1, 2, 0), np.array(movers))


def travel(
    world: World, matrices: WorldMatrices, entities: Array, movers: Array, steps: Array, dt: float
) -> None:
    """`steps` is (3, count), in each entity's own space."""
    if (is_free := movers == 0).any():
        free = entities[is_free]
        position, rotation, scale = (
            world.gather(free, each) for each in (Transform.position, Transform.rotation, Transform.scale)
        )
        moves = (compose_entries(position, rotation, scale)[:, :3] * steps[:, is_free]).sum(axis=1)
        world.scatter(free, Transform.position, position + moves.T)
    if (is_steered := movers > 0).any():
        moves = (matrices.at(entities[is_steered], FrameCache())[:, :3] * steps[:, is_steered]).sum(axis=1)
        velocity = world.gather(movers[is_steered], Character.velocity)
        velocity[:, ::2] = moves[::2].T / dt
        world.scatter(movers[is_steered], Character.velocity, velocity)


def stop_the_rest(world: World, steered: Array) -> None:
    """A Character that root motion moved in the last frame, and not in this one, stands still."""
    marked = world.resources[Storage].rows(RootDriven).ids
    for entity in np.setdiff1d(marked, steered).tolist():
        world.remove(entity, RootDriven)
        if world.has(entity, Character):
            world.get(entity, Character).walk((0, 0, 0))
    for entity in np.setdiff1d(steered, marked).tolist():
        world.add(entity, RootDriven())
