"""Propagation that follows only what moved gives the very bits that starting afresh does."""

from unittest import mock

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from vitrail import Transform, World
from vitrail.framework.ecs.block import ENTITY
from vitrail.systems import transforms
from vitrail.systems.transforms import WorldMatrices


class Tag:
    pass


def grow(world, count, depth):
    """Small random trees, some of their nodes in blocks of their own, and one chain."""
    random, entities = world.random, []
    for number in range(count):
        parent = entities[-1 - random.integers(min(number, 4))] if number % 8 else None
        place = Transform(random.normal(size=3), random.normal(size=4))
        components = [Tag()] if number % 50 == 1 else [place, Tag()] if number % 70 == 2 else [place]
        entities.append(world.spawn(*components, parent=entities[-1] if 0 < number <= depth else parent))
    return entities


def change(world, entities, how):
    random = world.random
    entity, other = map(int, random.choice([each for each in entities if each in world], 2))
    if how == "despawn":
        world.despawn(entity)
    elif how == "reparent":
        world.set_parent(entity, other if other < entity else None)
    elif how == "columns":
        for transform, _ in world.columns(Transform, Tag):
            transform.position += random.normal(size=3)
    elif how == "every column":
        for (transform,) in world.columns(Transform):
            transform.position[0] += 1
    elif world.has(entity, Transform):
        setattr(world.get(entity, Transform), how, random.normal(size=4 if how == "rotation" else 3))


def bits(poses):
    parts = poses.matrices.array, poses.origins, poses.stretch, poses.mirrored
    return [each is not None and each.tobytes() for each in parts]


CHANGES = ["position", "rotation", "scale"] * 3 + ["columns", "every column", "reparent", "despawn"]
FRAMES = st.lists(st.lists(st.sampled_from(CHANGES), max_size=3), min_size=4, max_size=12)


@settings(max_examples=25)
@given(seed=st.integers(0, 1000), depth=st.sampled_from([0, 9]), frames=FRAMES)
@example(seed=0, depth=0, frames=[["position"]] * 40)  # enough edits in a row to be folded
def test_poses_equal_a_fresh_computation_whatever_came_before(seed, depth, frames):
    # With lower limits, a forest small enough to be quick is patched, and its chain counts as deep.
    with mock.patch.multiple(transforms, _WORTH_PATCHING=0, _MAX_LEVELS=8):
        world = World(seed=seed)
        entities, storage = grow(world, 400, depth), world._storage
        matrices, kept = WorldMatrices(storage), []
        for frame, changes in enumerate([[], *frames]):
            for how in changes:
                change(world, entities, how)
            matrices.forget_removed()
            # A block that is skipped in one frame must catch up in a later one.
            blocks = [
                each for each in storage.blocks(Transform) if each.linked and world.random.random() < 0.8
            ]
            fresh = WorldMatrices(storage).of(blocks)
            for poses, expected in zip(matrices.of(blocks), fresh, strict=True):
                assert bits(poses) == bits(expected)
                if frame % 4 == 0:
                    kept.append((poses, bits(poses)))
        assert all(bits(poses) == before for poses, before in kept)
        blocks = storage.blocks(Transform)
        for block, poses in zip(blocks, matrices.of(blocks), strict=True):
            expected = [world.get(each, Transform).world_matrix[:3] for each in block.read(ENTITY).tolist()]
            assert np.allclose(poses.matrices.array, expected, atol=1e-3)
