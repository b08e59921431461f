"""The lie of the land, as functions of X and Z. Each takes numbers or whole arrays."""

from itertools import pairwise
from typing import Any

import numpy as np

from vitrail import Vec3
from vitrail.demos.lantern import plan


def ramp(value: Any, start: float, end: float) -> Any:
    """From 0 at `start` smoothly to 1 at `end`."""
    share = np.clip((value - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def to_spot(x: Any, z: Any, spot: plan.Spot) -> Any:
    return np.hypot(x - spot[0], z - spot[1])


def to_box(x: Any, z: Any, corner: plan.Spot, far_corner: plan.Spot) -> Any:
    return np.hypot(x - np.clip(x, corner[0], far_corner[0]), z - np.clip(z, corner[1], far_corner[1]))


def to_road(x: Any, z: Any) -> Any:
    distances = []
    for (ax, az), (bx, bz) in (stretch for road in plan.ROADS for stretch in pairwise(road)):
        dx, dz = bx - ax, bz - az
        along = np.clip(((x - ax) * dx + (z - az) * dz) / (dx * dx + dz * dz), 0, 1)
        distances.append(np.hypot(x - ax - along * dx, z - az - along * dz))
    return np.min(distances, axis=0)


def to_abbey(x: Any, z: Any) -> Any:
    boxes = ((-15, -30), (15, 8)), ((-25, -14), (-15, 0)), ((15, -16), (46, 6))
    return np.min([to_box(x, z, *each) for each in boxes], axis=0)


def outwards(x: Any, z: Any) -> Any:
    """1 at the edge of the valley, which is a square with round corners."""
    (middle_x, middle_z), (across, along) = plan.VALLEY_MIDDLE, plan.VALLEY_RADII
    return (((x - middle_x) / across) ** 4 + ((z - middle_z) / along) ** 4) ** 0.25


def height(x: Any, z: Any) -> Any:
    swell = np.sin(x / 9 + 1) * np.cos(z / 11) + 0.5 * np.sin(x / 4.3 + z / 5.1)
    is_open = (
        ramp(to_abbey(x, z), 3, 16)
        * ramp(to_spot(x, z, (6, 40)), 9, 18)
        * ramp(to_spot(x, z, plan.POND), 8, 15)
    )
    hills = ramp(outwards(x, z), 0.92, 1.9) * (24 + 9 * np.sin(x / 19) * np.sin(z / 23 + 2) + 3 * swell)
    rolling = is_open * (0.5 + 0.5 * swell) + hills - 0.7 * ramp(to_spot(x, z, plan.POND), 7.5, 3.5)
    return rolling + (plan.BELFRY_HILL - rolling) * ramp(to_spot(x, z, plan.BELFRY), 27, 7.5)


def on_ground(spot: plan.Spot, above: float = 0) -> Vec3:
    return Vec3(spot[0], float(height(*spot)) + above, spot[1])


def is_in_valley(point: Vec3) -> bool:
    return bool(
        max(map(abs, point)) < 1e3
        and outwards(point.x, point.z) < 1
        and point.y > height(point.x, point.z) - 0.3
    )


def paving(x: Any, z: Any) -> Any:
    """The distance to any flagstones."""
    walks = (
        ((-1, -20), (1, 12)),
        ((-15, -8), (15, -6)),
        ((-15, 3), (15, 8)),
        ((6, -15), (15, 3)),
        ((-15, -20), (15, -17)),
    )
    yards = ((7, 31.5), (13, 38)), ((-46, 34), (-36.5, 42))
    return np.min([to_spot(x, z, plan.SUNDIAL) - 3, *(to_box(x, z, *each) for each in walks + yards)], axis=0)
