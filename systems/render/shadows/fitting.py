"""Chooses the views from which a light's shadow map is drawn. shaders/shadows.glsl retraces them."""

import functools
import itertools
import math
from dataclasses import dataclass, field

import numpy as np

from vitrail.framework.math import matrices
from vitrail.framework.math.matrices import Floats, Matrix
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.view import View

CASCADES = 4
_MARGIN = 1.15  # room around what must be covered, for filters and for blending cascades
_CORNERS = np.array(list(itertools.product([False, True], repeat=3)))  # of a box: low or high, on each axis
_WIDEST_SPOT = 120  # degrees; a wider cone gets a point light's six faces


@dataclass(frozen=True, eq=False)
class ShadowLayout:
    to_light: Matrix
    views: list[View]
    grid: int  # the views are tiles of a square grid this many across
    near: float
    far: float
    spread: float = 0.0  # the tangent of half a perspective view's angle
    cascades: list[tuple[float, float, float]] = field(default_factory=list)  # x, y and half the side

    def is_sharp_over(self, box: Floats) -> bool:
        """Whether one of its two finest cascades holds all of a box."""
        corners = np.where(_CORNERS, box[1], box[0]) @ self.to_light[:2, :3].T
        return any(np.abs(corners - (x, y)).max() * _MARGIN <= half for x, y, half in self.cascades[:2])

    def matrices(self, resolution: int) -> Matrix:
        """For each tile: from the world to a UV in the whole map, and a depth."""
        found = []
        for (x, y, side, _), view in self.tiles(resolution):
            half, u, v = np.array([side / 2, x + side / 2, y + side / 2]) / resolution
            to_map = np.array([[half, 0, 0, u], [0, half, 0, v], [0, 0, 0.5, 0.5], [0, 0, 0, 1]])
            found.append(to_map @ view.view_projection)
        return np.array(found)

    def tiles(self, resolution: int) -> list[tuple[Rect, View]]:
        side = resolution // self.grid
        return [
            (Rect(n % self.grid * side, n // self.grid * side, side, side), view)
            for n, view in enumerate(self.views)
        ]


def fit_local(pose: Matrix, reach: float, angle: float | None) -> ShadowLayout:
    """For a spot light of this angle, or with None for a point light."""
    near = min(reach / 200, 0.1)
    if angle is not None and angle <= _WIDEST_SPOT:
        poses, spread = [pose], math.tan(math.radians(angle) / 2) * _MARGIN
    else:
        position, pose, spread = pose[:3, 3], np.eye(4), _MARGIN
        pose[:3, 3] = position
        poses = [pose @ _face(axis, sign) for axis in range(3) for sign in (1, -1)]
    projection = matrices.perspective(2 * math.degrees(math.atan(spread)), 1, near, reach)
    views = [View(each, projection, near, reach) for each in poses]
    return ShadowLayout(np.linalg.inv(pose), views, 1 if len(views) == 1 else 3, near, reach, spread)


def _face(axis: int, sign: int) -> Matrix:
    back, right, up = (np.eye(4)[(axis + step) % 3] for step in range(3))
    return np.column_stack([-sign * right, up, -sign * back, (0, 0, 0, 1)])


def fit_directional(
    pose: Matrix, view: View, casters: Floats, receivers: Floats, resolution: int, distance: float | None
) -> ShadowLayout | None:
    """Cascades for what a view can see of the receivers' box, none larger than the casters' box.

    Sizes come from a fixed ladder and centres snap to whole texels, so the texel grid stays put in
    the world while the camera moves. That is what keeps edges from shimmering.
    """
    first, last = _depth_range(view, receivers)
    last = min(last, distance or math.inf)
    if first >= last:
        return None
    corners = np.where(_CORNERS, casters[1], casters[0]) @ pose[:3, :3]
    left, bottom, deepest = np.minimum.reduce(corners).tolist()
    right, top, highest = np.maximum.reduce(corners).tolist()
    half_side = max((right - left) / 2, (top - bottom) / 2, 1e-6)
    all_casters = (left + right) / 2, (bottom + top) / 2, _ladder(half_side)

    edges = _splits(view, first, last)
    if distance is not None:
        edges = [*(edge for edge in edges[:-1] if edge < distance), min(edges[-1], distance)]
    lens = view.is_perspective, math.hypot(*view.lens.spread)
    (back_x, back_y), (eye_x, eye_y) = (view.pose[:3, 2:].T @ pose[:3, :2]).tolist()
    squares = []
    for start, end in itertools.pairwise(edges):
        along, half = _sphere_around(*lens, start, end)
        if half >= all_casters[2]:
            squares.append(all_casters)
            break
        squares.append((eye_x - back_x * along, eye_y - back_y * along, half))
    if squares[-1] is all_casters and all_casters[2] <= 2 * squares[0][2]:
        squares = [all_casters]  # one full-size map is as sharp as the best of four quarters

    step = _ladder(max(highest - deepest, all_casters[2])) / 4
    near, far = (math.floor(-highest / step) - 1) * step, (math.ceil(-deepest / step) + 1) * step
    texels = resolution if len(squares) == 1 else resolution // 2
    cascades = []
    for x, y, half in squares:
        texel = 2 * half / texels
        cascades.append((round(x / texel) * texel, round(y / texel) * texel, half))
    return _directional_layout(pose[:3, :3].tobytes(), tuple(cascades), near, far)


@functools.lru_cache(16)
def _directional_layout(
    turn: bytes, cascades: tuple[tuple[float, float, float], ...], near: float, far: float
) -> ShadowLayout:
    """The same object for as long as nothing shifts by a texel, so that what follows from it is kept."""
    views = [_cascade_view(turn, *each, near, far) for each in cascades]
    to_light = np.eye(4)
    to_light[:3, :3] = views[0].pose[:3, :3].T
    return ShadowLayout(to_light, views, 1 if len(views) == 1 else 2, near, far, cascades=list(cascades))


@functools.lru_cache(64)
def _cascade_view(turn: bytes, x: float, y: float, half: float, near: float, far: float) -> View:
    pose = np.eye(4)
    pose[:3, :3] = np.frombuffer(turn).reshape(3, 3)
    pose[:3, 3] = pose[:3, :2] @ (x, y)
    return View(pose, matrices.orthographic(2 * half, 2 * half, near, far), near, far)


def _ladder(size: float) -> float:
    """The next power of √2 that leaves the margin."""
    return float(2 ** (math.ceil(2 * math.log2(size * _MARGIN)) / 2))


def _depth_range(view: View, box: Floats) -> tuple[float, float]:
    """The distances from the eye between which its frustum can touch a box."""
    right, up, back, eye = view.pose[:3].T
    sideways = np.abs(right) * view.lens.spread[0] + np.abs(up) * view.lens.spread[1]
    widening, width = (sideways, 0) if view.is_perspective else (0, sideways)
    depths = (eye - np.where(_CORNERS, box[1], box[0])) @ back
    # On each axis the frustum's slice at depth t must reach the box from both sides: rate × t ≥ gap.
    rates = np.concatenate([widening - back, widening + back]).tolist()
    gaps = np.concatenate([box[0] - eye - width, eye - box[1] - width]).tolist()
    ends = [(rate > 0, gap / rate) for rate, gap in zip(rates, gaps, strict=True) if abs(rate) > 1e-9]
    first = max(view.near, np.minimum.reduce(depths), *[end for is_first, end in ends if is_first])
    last = min(view.far, np.maximum.reduce(depths), *[end for is_first, end in ends if not is_first])
    slack = 1e-4 * max(abs(first), 1)  # a flat box seen squarely has no depth of its own
    return (max(first - slack, view.near), last + slack)


def _splits(view: View, first: float, last: float) -> list[float]:
    if not view.is_perspective:
        return np.linspace(first, last, CASCADES + 1).tolist()  # type: ignore[no-any-return]
    # Rounded to powers of two, so that the cascades keep their sizes through most moves of the camera.
    first, last = 2.0 ** math.floor(math.log2(first)), 2.0 ** math.ceil(math.log2(last))
    # Even ratios would spend the sharpest cascade on the first hand's breadth, so it gets about 4 m.
    ratio = min((last / first) ** (1 / CASCADES), max(2, (last / 4) ** (1 / (CASCADES - 1))))
    return [first, *(last / ratio**steps for steps in reversed(range(CASCADES)))]


@functools.lru_cache(64)
def _sphere_around(is_perspective: bool, diagonal: float, start: float, end: float) -> tuple[float, float]:
    """Of the least sphere around a slice of a frustum: how far ahead its centre is, and its radius's rung."""
    if not is_perspective:
        return (start + end) / 2, _ladder(math.hypot((end - start) / 2, diagonal))
    along = min((start + end) / 2 * (1 + diagonal**2), end)
    return along, _ladder(math.hypot(end - along, end * diagonal))
