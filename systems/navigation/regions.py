"""From spans to triangles, a region at a time.

A region is a connected piece of ground in one square tile, which is nowhere above itself.
Its outline is where the spans' clearance equals the radius, by marching squares. Tiles meet along the grid's
own lines, so two regions share their vertices exactly. Places are in cells.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely

from vitrail.framework.ecs.rows import equal_runs
from vitrail.framework.math.matrices import Array
from vitrail.framework.math.runs import components
from vitrail.systems.navigation.spans import Spans

_CORNERS = np.array([0, 1, 1 + 1j, 1j])


class Doorway(NamedTuple):
    outline: Any
    low: float  # the floors that it bars lie between these
    high: float


class NavRegion(NamedTuple):
    triangles: Array  # (count, 3, 2)
    doors: list[list[int]]  # for each triangle
    corner: tuple[int, int]
    heights: Array  # rows along Z, from its corner
    spacing: int


def find_regions(
    spans: Spans, radius: float, tolerance: float, tile: int, spacing: int, doorways: list[Doorway]
) -> Iterator[NavRegion]:
    room = spans.clearance - radius
    quads = spans.quads[:, (room > 0)[spans.quads].any(axis=0)]
    if not quads.size:
        return
    labels, sizes = _labels(spans, quads, room > 0, tile)
    x, z = spans.x[quads[0]], spans.z[quads[0]]
    starts = x - x % sizes + 1j * (z - z % sizes)
    groups = equal_runs(labels)
    firsts = [each[0] for each in groups]
    tile_corners = np.unique(starts[firsts, None] + sizes[firsts, None] * _CORNERS)
    is_plain = (room > 0)[quads].all(axis=0) & ((x + 1) % sizes > 1) & ((z + 1) % sizes > 1)
    for members in groups:
        start, size, rim = starts[members[0]], int(sizes[members[0]]), members[~is_plain[members]]
        places = x[rim] + 1j * z[rim]
        area = _area(places, room[quads[:, rim]].astype(float), start, size, tile_corners, tolerance)
        own = quads[:, members].ravel()
        near = [number for number, each in enumerate(doorways) if _bars(each, area, spans, own)]
        triangles, doors = _triangles(area, {number: doorways[number].outline for number in near})
        if len(triangles):
            corner = int(start.real), int(start.imag)
            yield NavRegion(triangles, doors, corner, *_heights(spans, own, corner, size, spacing))


def _labels(spans: Spans, quads: Array, is_free: Array, tile: int) -> tuple[Array, Array]:
    """Each quad's region, and the side of its tile. A piece that winds above itself gets smaller tiles."""
    numbers, sizes = np.full(len(is_free), -1, np.int32), np.full(quads.shape[1], tile, np.int32)
    numbers[quads[0]] = np.arange(len(sizes))
    points = spans.z.astype(np.int64) << 16 | spans.x
    is_same = np.diff(points) == 0
    corners, stacked = np.nonzero((np.r_[is_same, False] | np.r_[False, is_same])[quads])
    stacked_spans = quads[corners, stacked]
    while True:
        pairs = []
        for along, corner in ((spans.x, 1), (spans.z, 3)):
            shared = quads[corner]
            others, is_open = numbers[shared], is_free[shared] | is_free[quads[2]]
            (own,) = np.nonzero(is_open & (others >= 0) & (along[shared] % sizes > 0))
            pairs.append((own.astype(np.int32), others[own]))
        labels = components(len(sizes), *map(np.concatenate, zip(*pairs, strict=True)))
        order = np.lexsort((stacked_spans, labels[stacked]))
        label, span = labels[stacked[order]], stacked_spans[order]
        winding = label[1:][(np.diff(label) == 0) & (np.diff(span) != 0) & (np.diff(points[span]) == 0)]
        if not len(winding):
            return labels, sizes
        sizes[np.isin(labels, winding)] //= 2


def _area(
    places: Array, room: Array, start: complex, size: int, tile_corners: Array, tolerance: float
) -> Any:
    """`room` has each quad's corners as rows. A side runs from the corner with its number to the next."""
    is_free, corners = room > 0, places + _CORNERS[:, None]
    following, is_next_free = np.roll(corners, -1, axis=0), np.roll(is_free, -1, axis=0)
    # Each side's ends are in the order that the quad beyond it has them, so that both get the same point.
    low, high = [0, 1, 3, 0], [1, 2, 2, 3]
    falls = np.where(is_free == is_next_free, 1, room[low] - room[high] - 1e-30)
    shares = (room[low] / falls).clip(0.01, 0.99)
    crossings = corners[low] + (corners[high] - corners[low]) * shares

    left, quad = np.nonzero(is_free & ~is_next_free)
    entered = left.copy()
    for back in (3, 2, 1):
        entered = np.where(is_free[(left - back) % 4, quad], entered, (left - back) % 4)
    walls = shapely.multilinestrings(_lines(crossings[left, quad], crossings[entered, quad]))
    lines = [shapely.simplify(shapely.line_merge(walls), tolerance)]

    x, z = (places - start).real, (places - start).imag
    for side, is_on_rim in enumerate((z == 0, x == size - 1, z == size - 1, x == 0)):
        own = np.flatnonzero(is_on_rim & (is_free[side] | is_next_free[side]))
        ends = [
            np.where(free[side, own], each[side, own], crossings[side, own])
            for free, each in ((is_free, corners), (is_next_free, following))
        ]
        begins, stops = np.sort(np.sort(ends, axis=0), axis=1)
        goes_on = (begins[1:] == stops[:-1]) & ~np.isin(begins[1:], tile_corners)
        is_first, is_last = np.r_[True, ~goes_on][: len(own)], np.r_[~goes_on, True][: len(own)]
        lines.extend(_lines(begins[is_first], stops[is_last]))
    return shapely.build_area(shapely.node(shapely.geometrycollections(lines)))


def _lines(starts: Array, ends: Array) -> Any:
    return shapely.linestrings(np.column_stack([starts, ends]).view(float).reshape(-1, 2, 2))


def _bars(door: Doorway, area: Any, spans: Spans, own: Array) -> bool:
    if not door.outline.intersects(area):
        return False
    left, back, right, front = door.outline.bounds
    x, z, y = spans.x[own], spans.z[own], spans.y[own]
    is_within = (x > left - 1) & (x < right + 1) & (z > back - 1) & (z < front + 1)
    return bool((is_within & (y > door.low) & (y < door.high)).any())


def _triangles(area: Any, outlines: dict[int, Any]) -> tuple[Array, list[list[int]]]:
    """Anticlockwise, and none across a doorway's outline."""
    faces = shapely.get_parts(area)
    if outlines:
        borders = shapely.geometrycollections(shapely.boundary([area, *outlines.values()]))
        faces = shapely.get_parts(shapely.polygonize([shapely.node(borders)]))
        faces = faces[shapely.contains(area, shapely.point_on_surface(faces))]
    pieces, owners = shapely.get_parts(shapely.constrained_delaunay_triangles(faces), return_index=True)
    triangles = shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3]
    (ax, az), (bx, bz) = (triangles[:, 1:] - triangles[:, :1]).transpose(1, 2, 0)
    doors = [
        [number for number, outline in outlines.items() if outline.contains(face.point_on_surface())]
        for face in faces
    ]
    is_clockwise = (ax * bz < az * bx)[:, None, None]
    return np.where(is_clockwise, triangles[:, ::-1], triangles), [doors[each] for each in owners]


def _heights(spans: Spans, own: Array, corner: tuple[int, int], size: int, spacing: int) -> tuple[Array, int]:
    if not np.ptp(y := spans.y[own]):
        return np.full((2, 2), y[0]), size
    spacing = min(spacing, size)
    x, z = spans.x[own] - corner[0], spans.z[own] - corner[1]
    heights = np.full((size // spacing + 1,) * 2, y.mean())
    # Those beyond its outline take a height from nearby, and then each that has its own takes that.
    for right, down in ((1, 1), (1, 0), (0, 1), (0, 0)):
        heights[(z + down * (spacing - 1)) // spacing, (x + right * (spacing - 1)) // spacing] = y
    is_exact = (x % spacing == 0) & (z % spacing == 0)
    heights[z[is_exact] // spacing, x[is_exact] // spacing] = y[is_exact]
    return heights, spacing
