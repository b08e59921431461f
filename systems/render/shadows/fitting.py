"""Chooses the views from which a light's shadow map is drawn. shaders/shadows.glsl retraces them."""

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
_WIDEST_SPOT = 120  # degrees; a wider cone gets a point light's six faces


@dataclass(frozen=True)
class Layout:
    to_light: Matrix
    views: list[View]
    grid: int  # the views are tiles of a square grid this many across
    near: float
    far: float
    spread: float = 0.0  # the tangent of half a perspective view's angle
    cascades: list[tuple[float, float, float]] = field(default_factory=list)  # x, y and half the side

    def tiles(self, resolution: int) -> list[tuple[Rect, View]]:
        side = resolution // self.grid
        return [
            (Rect(n % self.grid * side, n // self.grid * side, side, side), view)
            for n, view in enumerate(self.views)
        ]


def fit_local(pose: Matrix, reach: float, angle: float | None) -> Layout:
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
    return Layout(np.linalg.inv(pose), views, 1 if len(views) == 1 else 3, near, reach, spread)


def _face(axis: int, sign: int) -> Matrix:
    basis = np.eye(4)
    return np.column_stack(
        [-sign * basis[(axis + 1) % 3], basis[(axis + 2) % 3], -sign * basis[axis], basis[3]]
    )


def fit_directional(
    pose: Matrix, view: View, casters: Floats, receivers: Floats, resolution: int, distance: float | None
) -> Layout | None:
    """Cascades for what a view can see of the receivers' box, none larger than the casters' box.

    Sizes come from a fixed ladder and centres snap to whole texels, so the texel grid stays put in
    the world while the camera moves. That is what keeps edges from shimmering.
    """
    first, last = _depth_range(view, receivers)
    last = min(last, distance or math.inf)
    if first >= last:
        return None
    turn = np.eye(4)
    turn[:3, :3] = pose[:3, :3]
    corners = np.array(list(itertools.product(*casters.T.astype(float)))) @ pose[:3, :3]
    low, high = corners.min(axis=0), corners.max(axis=0)
    all_casters = (low + high)[:2] / 2, _ladder(max((high - low)[:2].max() / 2, 1e-6))

    edges = _splits(view, first, last)
    if distance is not None:
        edges = [*(edge for edge in edges[:-1] if edge < distance), min(edges[-1], distance)]
    squares = []
    for start, end in itertools.pairwise(edges):
        along, radius = _sphere_around(view, start, end)
        center = (view.pose[:3, 3] - view.pose[:3, 2] * along) @ pose[:3, :2]
        squares.append((center, _ladder(radius)) if _ladder(radius) < all_casters[1] else all_casters)
        if squares[-1] is all_casters:
            break
    if squares[-1] is all_casters and all_casters[1] <= 2 * squares[0][1]:
        squares = [all_casters]  # one full-size map is as sharp as the best of four quarters

    step = _ladder(max(high[2] - low[2], all_casters[1])) / 4
    near, far = (math.floor(-high[2] / step) - 1) * step, (math.ceil(-low[2] / step) + 1) * step
    grid = 1 if len(squares) == 1 else 2
    views, cascades = [], []
    for center, half in squares:
        texel = 2 * half / (resolution // grid)
        shift = np.eye(4)
        shift[:2, 3] = x, y = np.round(center / texel) * texel + 0.0  # adding 0 turns -0 into 0
        views.append(View(turn @ shift, matrices.orthographic(2 * half, 2 * half, near, far), near, far))
        cascades.append((x, y, half))
    return Layout(turn.T, views, grid, near, far, cascades=cascades)


def _ladder(size: float) -> float:
    """The next power of √2 that leaves the margin."""
    return float(2 ** (math.ceil(2 * math.log2(size * _MARGIN)) / 2))


def _depth_range(view: View, box: Floats) -> tuple[float, float]:
    """The distances from the eye between which its frustum can touch a box."""
    right, up, back, eye = view.pose[:3].T
    sideways = np.abs(right) / view.projection[0, 0] + np.abs(up) / view.projection[1, 1]
    widening, width = (sideways, 0) if view.is_perspective else (0, sideways)
    depths = (eye - np.array(list(itertools.product(*box.T.astype(float))))) @ back
    first, last = max(view.near, depths.min()), min(view.far, depths.max())
    # On each axis the frustum's slice at depth t must reach the box from both sides: rate × t ≥ gap.
    rates, gaps = [*(widening - back), *(widening + back)], [*(box[0] - eye - width), *(eye - box[1] - width)]
    for rate, gap in zip(rates, gaps, strict=True):
        if rate > 1e-9:
            first = max(first, gap / rate)
        elif rate < -1e-9:
            last = min(last, gap / rate)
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


def _sphere_around(view: View, start: float, end: float) -> tuple[float, float]:
    """How far ahead the centre is, and the radius, of the least sphere around a slice of the frustum."""
    diagonal = math.hypot(1 / view.projection[0, 0], 1 / view.projection[1, 1])
    if not view.is_perspective:
        return (start + end) / 2, math.hypot((end - start) / 2, diagonal)
    along = min((start + end) / 2 * (1 + diagonal**2), end)
    return along, math.hypot(end - along, end * diagonal)
