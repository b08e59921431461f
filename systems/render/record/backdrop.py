"""Draws what needs a copy of the picture behind it: glass that bends or blurs light, and blend modes.

A copy is dear, so pieces share one unless the nearer may cover something that was drawn since it was taken.
"""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

from vitrail.components.material_features.transmission import is_frosted, refracts
from vitrail.framework.graphics.commands import DrawMesh, SetValues
from vitrail.framework.math.matrices import Floats
from vitrail.systems.render.queue.batching import part_of
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.record.targets import Region, Targets

MAX_COPIES = 8  # for one list of draws; the farthest glass shares the first
_NEAREST = 64  # of a draw's instances, whose places on the screen are worked out
_CORNERS = np.array(list(product([False, True], repeat=3)))
_EVERYWHERE = (-np.inf, -np.inf, np.inf, np.inf)


def draw_with_backdrops(encoder: Encoder, targets: Targets, draws: Sequence[DrawMesh]) -> None:
    """`draws` run from back to front."""
    first = next(number for number, draw in enumerate(draws) if refracts(draw.material))
    encoder.draw_meshes(draws[:first])
    binding, pool = encoder.current_target().binding, encoder.pool
    behind = Region(binding.colors[0], binding.rect, binding.layer)
    depth = binding.depth and targets.plain_copy(behind._replace(texture=binding.depth))
    blurs = any(is_frosted(draw.material) for draw in draws if draw.material.is_glass)
    for layer in _layers(encoder, draws[first:]):
        picture = targets.copy_region(behind, "backdrop", blurs)
        encoder.emit(SetValues("the backdrop", {"u_backdrop": picture, "u_backdrop_depth": depth}))
        for draw in layer:
            encoder.draw_meshes([draw], keywords=["VT_BACKDROP"] * refracts(draw.material))
        pool.give_back(picture)
    if depth is not None:
        pool.give_back(depth)


def draw_over_backdrop(encoder: Encoder, targets: Targets, draws: Sequence[DrawMesh]) -> None:
    """They share one copy. Editors blend sRGB numbers, which no fixed blending of linear light can do."""
    binding = encoder.current_target().binding
    picture = targets.copy_region(Region(binding.colors[0], binding.rect, binding.layer), "backdrop", False)
    encoder.emit(SetValues("the backdrop", {"u_backdrop": picture}))
    encoder.draw_meshes(draws, keywords=["VT_BACKDROP"])
    encoder.pool.give_back(picture)


def _layers(encoder: Encoder, draws: Sequence[DrawMesh]) -> list[list[DrawMesh]]:
    """Runs of instances that share a copy. Each but the first starts with glass."""
    ends = np.cumsum([draw.count for draw in draws]).tolist()
    cuts: list[int] = []  # the instances, counted through all the draws, before which a copy is taken
    waiting = np.empty((0, 4))  # the rectangles of the glass since the last cut, going backwards
    latest, examined = 0, 0  # the instance of the farthest of those; and how many have been looked at
    for draw, end in zip(reversed(draws), reversed(ends), strict=True):
        if len(cuts) == MAX_COPIES - 1 or examined > 4 * _NEAREST:
            break
        is_glass = refracts(draw.material)
        for back, rect in enumerate(_rectangles(encoder, draw)[::-1], 1) if is_glass or len(waiting) else ():
            if ((rect[:2] < waiting[:, 2:]) & (waiting[:, :2] < rect[2:])).all(axis=1).any():
                cuts, waiting = [*cuts, latest], waiting[:0]
            if is_glass:
                waiting, latest = np.vstack([waiting, rect]), max(end - back, end - draw.count)
            examined += 1
    if len(waiting):
        cuts.append(latest)
    edges = sorted({0, *cuts[: MAX_COPIES - 1], ends[-1]})
    return [
        [
            part_of(draw, max(start - end + draw.count, 0), min(stop - end, 0) + draw.count)
            for draw, end in zip(draws, ends, strict=True)
            if end > start and end - draw.count < stop
        ]
        for start, stop in pairwise(edges)
    ]


def _rectangles(encoder: Encoder, draw: DrawMesh) -> Floats:
    """In clip space, around each of the nearest instances. The whole screen where that is not known."""
    geometry, (low, high) = draw.mesh.geometry, draw.mesh.bounds
    moves = draw.material.shader is not None and draw.material.shader.margin > 0
    rects = np.full((min(draw.count, _NEAREST), 4), _EVERYWHERE, np.float32)
    if moves or any(each is not None for each in (geometry.frames, geometry.joints, geometry.morphs)):
        return rects
    matrices = part_of(draw, draw.count - len(rects), draw.count).reading(encoder.state.scene.table).matrices
    corners = matrices[:, :, :3] @ np.where(_CORNERS, high, low).T + matrices[:, :, 3:]
    to_clip = encoder.uniforms.view.view_projection
    clip = to_clip[:, :3] @ corners + to_clip[:, 3:]
    is_known = (clip[:, 3] > 1e-6).all(axis=1)
    is_known[:1] &= draw.count <= _NEAREST  # the first stands for all that are farther
    flat = clip[is_known, :2] / clip[is_known, 3:]
    rects[is_known] = np.hstack([flat.min(axis=2), flat.max(axis=2)])
    return rects
