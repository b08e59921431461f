"""Moves every Agent: towards its heading, round the others, along the walls, and over links."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.navigation import NOWHERE, Agent
from vitrail.components.transform import Transform, matrix_above
from vitrail.framework.ecs.block import ENTITY, PARENT
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import VitrailError
from vitrail.framework.math.neighbours import Neighbours
from vitrail.systems.navigation.crowd import Crowd, is_somewhere, on_ground
from vitrail.systems.navigation.nav_mesh import NavMesh, ways_in
from vitrail.systems.navigation.steering import headings
from vitrail.systems.navigation.ways import Ways

Array = NDArray[Any]

_EVERY = slice(None)
_NOTICE = 1.25  # times the distance at which two touch
_STOREY = 1.0  # metres up or down, past which two do not meet
_ARC = 0.25  # a jump's height, as a share of its length


def walk(world: World, dt: float) -> None:
    storage = world.resources[Storage]
    blocks = storage.blocks(Transform, Agent)
    if not dt or not blocks:
        return
    for block in (each for each in blocks if each.linked):
        parents, firsts = np.unique(block.read(PARENT), return_index=True)
        for entity in block.read(ENTITY)[firsts[parents > 0]].tolist():
            if not np.allclose(matrix_above(storage, entity), np.eye(4)):
                raise VitrailError(
                    f"The Agent of entity {entity} needs no parent, or one that is not moved or scaled."
                )
    crowd = Crowd(blocks)
    if NavMesh not in world.resources:
        if is_somewhere(crowd["target"]).any():
            raise VitrailError(
                "An Agent has a target, but no ground. Call world.resources.add(NavMesh.bake(world))."
            )
        return
    ways = ways_in(world.resources[NavMesh])
    if not ways.is_open.any():
        return
    before, places = crowd["position"].copy(), _placed(crowd, ways)
    aims, remaining, misses, landings = headings(crowd, ways, places, dt)
    way, strides = aims - places, crowd["speed"] * dt
    distances = np.abs(way)
    left = np.where(distances > 1e-9, remaining - crowd["stop_distance"], 0)
    wishes = way * (np.minimum(strides, left + 1e-3) * (left > 0) / np.maximum(distances, 1e-9))
    moves = _avoiding(crowd, places, wishes, strides, dt) * ~crowd["jumping"]
    triangles, reached = ways.surface.slide(crowd["triangle"], places, places + moves, ways.passes)
    heights = ways.surface.height(triangles, reached) + crowd["base_offset"]
    now = np.stack([reached.real, heights, reached.imag]).astype(np.float32).T
    crowd.set("triangle", _EVERY, triangles)
    crowd.set("arrived", _EVERY, (remaining <= crowd["stop_distance"] + 1e-4) & ~misses)
    _jump(
        crowd,
        now,
        np.flatnonzero(is_somewhere(landings) & (distances <= np.maximum(strides, crowd["radius"]))),
        landings,
        strides,
    )
    if (velocities := (now - before) / np.float32(dt)).any() or crowd["velocity"].any():
        crowd.set("velocity", _EVERY, velocities)
        crowd.set("position", _EVERY, now)
        _face(crowd, np.where(crowd["jumping"], on_ground(velocities), wishes), dt)
    crowd.set("left_at", _EVERY, now)


def _placed(crowd: Crowd, ways: Ways) -> Array:
    """One that the game has moved, or whose ground has changed, goes to the nearest point and plans anew."""
    positions, left_at = crowd["position"], crowd["left_at"]
    was_moved = (
        (positions[:, 0] != left_at[:, 0])
        | (positions[:, 1] != left_at[:, 1])
        | (positions[:, 2] != left_at[:, 2])
    )
    if (is_jumping := crowd["jumping"] & ~was_moved).sum() != crowd["jumping"].sum():
        crowd.set("jumping", _EVERY, is_jumping)
    places, (lost,) = on_ground(positions), np.nonzero(was_moved | (crowd["mesh"] != ways.checksum))
    if len(lost):
        feet = positions[lost] - np.outer(crowd["base_offset"][lost], (0, 1, 0))
        triangles, places[lost] = ways.surface.nearest(feet, ways.is_open)
        is_far = (np.abs(places[lost] - on_ground(left_at[lost])) > 0.5) | (
            crowd["mesh"][lost] != ways.checksum
        )
        crowd.set("planned_for", lost[is_far], NOWHERE)
        crowd.set("triangle", lost, triangles)
        crowd.set("mesh", lost, ways.checksum)
    return places


def _avoiding(crowd: Crowd, places: Array, wishes: Array, strides: Array, dt: float) -> Array:
    """Two that overlap push apart. One that has another just ahead slows down, and steps round it."""
    radii, count = crowd["radius"].astype(np.float32), len(places)
    if count < 2 or not radii.any():
        return wishes
    first, second = _pairs(places.view(float).reshape(-1, 2), radii)
    if np.ptp(feet := crowd["position"][:, 1] - crowd["base_offset"]) > _STOREY:
        first, second = first[meets := np.abs(feet.take(first) - feet.take(second)) < _STOREY], second[meets]
    touching, apart = (
        radii.take(first) + radii.take(second),
        (places.take(second) - places.take(first)).astype(np.complex64),
    )
    distances = np.abs(apart)
    if len(same := np.flatnonzero(distances < 1e-6)):  # any way will do, if it is the same in every run
        one, other = crowd["entity"][first[same]], crowd["entity"][second[same]]
        apart[same], distances[same] = np.exp(1j * (one + other) * 2.4) * np.sign(other - one) * 1e-6, 1e-6
    apart *= 1 / distances
    overlap = np.maximum(touching - distances, 0) * min(15 * dt, 0.25)
    heed = ((_NOTICE - distances / (touching + 1e-9)) / (_NOTICE - 1)).clip(0, 1)

    def summed(of_first: Array, of_second: Array) -> Array:
        return np.asarray(np.bincount(first, of_first, count) + np.bincount(second, of_second, count))

    lengths = np.abs(wishes)
    ways = (wishes / np.maximum(lengths, 1e-12)).conj().astype(np.complex64)
    bearings = apart * ways.take(first), -apart * ways.take(second)  # along its way, and to one side of it
    ahead = [np.maximum(each.real, 0) * heed for each in bearings]
    slowing = np.minimum(summed(*(each * each for each in ahead)), 1)
    aside = summed(
        *(np.where(each.imag > 0.02, -weight, weight) for each, weight in zip(bearings, ahead, strict=True))
    )
    push_x, push_z = apart.real * overlap, apart.imag * overlap
    moves = (
        wishes * (1 - slowing + 0.7j * aside.clip(-1, 1))
        + summed(-push_x, push_x)
        + 1j * summed(-push_z, push_z)
    )
    most = np.maximum(strides, 2 * radii * dt) * (crowd["speed"] > 0)
    return np.asarray(moves * np.minimum(most / np.maximum(np.abs(moves), 1e-12), 1))


def _pairs(points: Array, radii: Array) -> tuple[Array, Array]:
    """A few giants are looked round apart, or their reach would be everybody's."""
    is_large, largest = radii > 2 * radii.mean(), 2 * _NOTICE * float(radii.max())
    if not is_large.any():
        return Neighbours(points, largest).pairs()
    small, large = np.flatnonzero(~is_large), np.flatnonzero(is_large)
    first, second = Neighbours(points[small], 2 * _NOTICE * float(radii[small].max()) + 1e-6).pairs()
    giant, other = Neighbours(points, largest).near(points[large])
    once = ~is_large[other] | (large[giant] < other)
    return np.r_[small[first], large[giant[once]]], np.r_[small[second], other[once]]


def _jump(crowd: Crowd, now: Array, starting: Array, landings: Array, strides: Array) -> None:
    if len(starting):
        ends = landings[starting] + np.outer(crowd["base_offset"][starting], (0, 1, 0))
        for name, values in (
            ("jumping", True),
            ("jump_from", crowd["position"][starting]),
            ("jump_to", ends),
            ("jumped", 0),
        ):
            crowd.set(name, starting, values)
    if len(rows := np.flatnonzero(crowd["jumping"])):
        start, way = crowd["jump_from"][rows], crowd["jump_to"][rows] - crowd["jump_from"][rows]
        lengths = np.maximum(np.linalg.norm(way, axis=1), 1e-6)
        shares = np.minimum(crowd["jumped"][rows] + strides[rows] / lengths, 1)
        now[rows] = (
            start + way * shares[:, None] + np.outer(4 * _ARC * lengths * shares * (1 - shares), (0, 1, 0))
        )
        crowd.set("jumped", rows, shares)
        for name, value in (("jumping", False), ("mesh", 0), ("next", NOWHERE)):  # it is then looked for anew
            crowd.set(name, rows[shares == 1], value)


def _face(crowd: Crowd, ways: Array, dt: float) -> None:
    """It turns only about Y, towards having its −Z that way."""
    rotations, limits = crowd["rotation"], (np.radians(crowd["turn_speed"]) * dt).astype(np.float32)
    angles = 2 * np.arctan2(rotations[:, 1], rotations[:, 3])
    wanted = np.arctan2(-ways.real, -ways.imag, dtype=np.float32) - angles
    turns = (wanted - np.float32(2 * np.pi) * np.rint(wanted / np.float32(2 * np.pi))).clip(-limits, limits)
    if len(rows := np.flatnonzero((ways != 0) & (np.abs(turns) > 1e-5))):
        halves = (angles + turns)[rows] / 2
        crowd.set("rotation", rows, np.stack([0 * halves, np.sin(halves), 0 * halves, np.cos(halves)]).T)
