"""The arrays of the built-in shapes, as (positions, indices, normals, uvs)."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Arrays: TypeAlias = tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]]


def _face(right: Any, up: Any, lift: float = 0.0) -> Arrays:
    normal = np.cross(right, up) / np.linalg.norm(np.cross(right, up))
    uvs = np.array([(0, 1), (1, 1), (1, 0), (0, 0)])
    positions = np.outer(uvs[:, 0] - 0.5, right) + np.outer(0.5 - uvs[:, 1], up) + normal * lift
    return positions, np.array([(0, 1, 2), (0, 2, 3)]), np.tile(normal, (4, 1)), uvs


def _join(*pieces: Arrays) -> Arrays:
    positions, indices, normals, uvs = zip(*pieces, strict=True)
    starts = np.cumsum([0, *map(len, positions)])
    shifted = [each + start for each, start in zip(indices, starts, strict=False)]
    return np.concatenate(positions), np.concatenate(shifted), np.concatenate(normals), np.concatenate(uvs)


def _lathe(segments: int, radii: Any, heights: Any, outward: Any, upward: Any) -> Arrays:
    """Spin a profile about Y. It runs downwards where it faces out, and the seam is at the back."""
    radii, heights, outward, upward = np.broadcast_arrays(radii, heights, outward, upward)
    u = np.linspace(0, 1, segments + 1)
    along = np.cumsum([0, *np.hypot(np.diff(radii), np.diff(heights))])
    sine, cosine = -np.sin(2 * np.pi * (u % 1)), -np.cos(2 * np.pi * (u % 1))

    def spin(across: Any, up: Any) -> Any:
        return np.stack([np.outer(across, sine), np.outer(up, u * 0 + 1), np.outer(across, cosine)], axis=-1)

    grid = np.arange(len(radii) * len(u)).reshape(len(radii), -1)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    # A ring with no radius would give triangles with no area.
    triangles = np.stack([a, b, c], -1)[radii[1:] > 1e-9], np.stack([a, c, d], -1)[radii[:-1] > 1e-9]
    uvs = np.stack(np.meshgrid(u, along / along[-1]), axis=-1).reshape(-1, 2)
    indices = np.concatenate(triangles).reshape(-1, 3)
    return spin(radii, heights).reshape(-1, 3), indices, spin(outward, upward).reshape(-1, 3), uvs


def _cap(segments: int, radius: float, height: float) -> Arrays:
    """A disc that faces away from the origin."""
    side = np.sign(height)
    positions, indices, normals, _ = _lathe(segments, [0, radius][:: int(side)], height, 0, side)
    return positions, indices, normals, positions[:, ::2] * (1, side) / (2 * radius) + 0.5


def quad() -> Arrays:
    return _face((1, 0, 0), (0, 1, 0))


def plane(width: float, depth: float) -> Arrays:
    return _face((width, 0, 0), (0, 0, -depth))


def cube() -> Arrays:
    x, y, z = np.eye(3)
    return _join(*(_face(*axes, 0.5) for axes in ((x, y), (-x, y), (-z, y), (z, y), (x, -z), (x, z))))


def sphere(segments: int) -> Arrays:
    angles = np.linspace(0, np.pi, max(segments // 2, 2) + 1)
    return _lathe(segments, np.sin(angles) / 2, np.cos(angles) / 2, np.sin(angles), np.cos(angles))


def cylinder(radius: float, height: float, segments: int) -> Arrays:
    side = _lathe(segments, radius, [height / 2, -height / 2], 1, 0)
    return _join(side, _cap(segments, radius, height / 2), _cap(segments, radius, -height / 2))


def cone(radius: float, height: float, segments: int) -> Arrays:
    # Rings that crowd towards the tip keep its shading smooth.
    steps, slant = np.linspace(0, 1, 6) ** 2, np.hypot(radius, height)
    side = _lathe(segments, radius * steps, height * (0.5 - steps), height / slant, radius / slant)
    return _join(side, _cap(segments, radius, -height / 2))


def capsule(radius: float, height: float, segments: int) -> Arrays:
    quarter = np.linspace(0, np.pi / 2, max(segments // 4, 2) + 1)
    angles = np.concatenate([quarter, quarter + np.pi / 2])
    shift = np.repeat([1, -1], len(quarter)) * (height / 2 - radius)
    outward, upward = np.sin(angles), np.cos(angles)
    return _lathe(segments, radius * outward, radius * upward + shift, outward, upward)


def torus(radius: float, tube: float, segments: int) -> Arrays:
    angles = np.linspace(0, 2 * np.pi, max(segments // 2, 3) + 1)
    outward, upward = np.sin(angles), np.cos(angles)
    return _lathe(segments, radius + tube * outward, tube * upward, outward, upward)
