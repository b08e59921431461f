"""Moves every Agent: towards its heading, round the others, along the walls, and over links."""

import numpy as np

from vitrail.components.navigation import NOWHERE, Agent
from vitrail.components.transform import Transform
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.errors import VitrailError
from vitrail.framework.math.matrices import Array
from vitrail.systems.navigation.avoidance import avoid, count_delays, standing
from vitrail.systems.navigation.crowd import ALL, Crowd, is_somewhere
from vitrail.systems.navigation.detours import plan_detour
from vitrail.systems.navigation.nav_mesh import NavMesh
from vitrail.systems.navigation.parents import ParentSpaces
from vitrail.systems.navigation.steering import headings
from vitrail.systems.navigation.surface import on_ground, points_at
from vitrail.systems.navigation.ways import REACH, Ways

_NUDGE = 0.5  # metres by which the game may move an agent, and it goes on with its path or its jump
_ARC = 0.25  # a jump's height, as a share of its length
_FAR = 512  # metres from the origin, past which single precision is too coarse for a slow step
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread most evenly between 0 and 1


def walk(world: World, dt: float) -> None:
    blocks = world.resources[Storage].blocks(Transform, Agent)
    if not dt or not blocks:
        return
    crowd = Crowd(blocks)
    if NavMesh not in world.resources:
        if is_somewhere(crowd["target"]).any():
            raise VitrailError(
                "An Agent has a target, but no ground. Call world.resources.add(NavMesh.bake(world))."
            )
        return
    ways, spaces = world.resources[NavMesh].ways, ParentSpaces(world, blocks)
    if not ways.is_open.any():
        return
    crowd.positions = before = spaces.in_world(crowd["position"], crowd["left_at"])
    places = _placed(crowd, ways)
    aims, remaining, misses, landings = headings(crowd, ways, places, dt)
    way, strides = aims - places, crowd["speed"] * dt
    distances = np.abs(way)
    left = np.where(distances > 1e-9, remaining - crowd["stop_distance"], 0)
    steps = np.where(crowd["is_urged"], distances, (left + 1e-3) * (left > 0))
    wishes = way * (np.minimum(strides, steps) / np.maximum(distances, 1e-9))
    avoidance = avoid(crowd, places, wishes, left, dt)
    plan_detour(crowd, ways, places, standing(crowd, wishes, left), avoidance, dt)
    dither = world.time.frame * _GOLDEN % 1 - 0.5
    now = _slid(crowd, ways, places, avoidance.moves * ~crowd["jumping"], dither)
    crowd.set(ALL, arrived=(remaining <= crowd["stop_distance"] + 1e-4) & ~misses)
    _walk_to_mesh(crowd, now, wishes, strides)
    is_at_link = is_somewhere(landings) & (distances <= np.maximum(strides, crowd["radius"]))
    _jump(crowd, now, np.flatnonzero(is_at_link), landings, strides)
    if (velocities := (now - before) / np.float32(dt)).any() or crowd["velocity"].any():
        crowd.set(ALL, velocity=velocities, position=spaces.in_parents(now, crowd["position"]))
        _face(crowd, spaces, np.where(crowd["jumping"], on_ground(velocities), wishes), dt)
    count_delays(crowd, avoidance, velocities, dt)
    crowd.set(ALL, left_at=now)


def _placed(crowd: Crowd, ways: Ways) -> Array:
    """One that the game has moved, or whose ground has changed, goes to the nearest point and plans anew.

    If that is far to one side, it stays off the mesh, with no triangle and that point for its next stop.
    """
    positions, left_at = crowd.positions, crowd["left_at"]
    was_moved = (positions != left_at).any(axis=1)
    places, (lost,) = on_ground(positions), np.nonzero(was_moved | (crowd["mesh"] != ways.checksum))
    if len(lost):
        shifts = np.linalg.norm(positions[lost].astype(float) - left_at[lost], axis=1)
        crowd.set(lost[shifts > _NUDGE], jumping=False)
        offsets = crowd["base_offset"][lost]
        feet = positions[lost] - np.outer(offsets, (0, 1, 0))
        triangles, nearest = ways.surface.nearest(feet, ways.is_open)
        heights = ways.surface.height(triangles, nearest) + offsets
        # From under a hill the nearest point is to one side, but by less than it is above.
        is_off = np.abs(nearest - places[lost]) > np.maximum(REACH, heights - positions[lost, 1])
        is_far = (np.abs(nearest - on_ground(left_at[lost])) > _NUDGE) | (crowd["triangle"][lost] < 0)
        anew = lost[is_off | is_far | (crowd["mesh"][lost] != ways.checksum)]
        places[lost[~is_off]] = nearest[~is_off]
        crowd.set(anew, planned_for=NOWHERE, detour=0)
        crowd.set(lost[is_off], next=points_at(nearest, heights)[is_off])
        crowd.set(lost, triangle=np.where(is_off, -1, triangles), mesh=ways.checksum)
    return places


def _slid(crowd: Crowd, ways: Ways, places: Array, moves: Array, dither: float) -> Array:
    """The positions that those moves lead to, along the walls and over the ground."""
    now, is_on = crowd.positions.copy(order="F"), crowd["triangle"] >= 0
    rows = ALL if is_on.all() else np.flatnonzero(is_on)
    triangles, reached = ways.surface.slide(
        crowd["triangle"][rows], places[rows], (places + moves)[rows], ways.passes
    )
    now[rows, 0] = _dithered(reached.real, now[rows, 0], dither)
    now[rows, 2] = _dithered(reached.imag, now[rows, 2], dither)
    now[rows, 1] = ways.surface.height(triangles, reached) + crowd["base_offset"][rows]
    crowd.set(rows, triangle=triangles)
    return now


def _dithered(ends: Array, starts: Array, dither: float) -> Array:
    """Rounding each step alike would change an agent's speed, so it goes up and down in due proportion."""
    if np.abs(starts).max(initial=0) < _FAR:
        return ends
    return np.asarray(ends + (ends != starts) * dither * np.spacing(np.abs(starts)))


def _walk_to_mesh(crowd: Crowd, now: Array, wishes: Array, strides: Array) -> None:
    """Those that are off it, and have a target."""
    is_off = (crowd["triangle"] < 0) & ~crowd["jumping"]
    if len(rows := np.flatnonzero(is_off & is_somewhere(crowd["target"]))):
        way = crowd["next"][rows] - now[rows]
        shares = np.minimum(strides[rows] / np.maximum(np.linalg.norm(way, axis=1), 1e-9), 1)
        now[rows] += way * shares[:, None]
        wishes[rows] = on_ground(way) * shares
        crowd.set(rows[shares == 1], mesh=0)  # it is then looked for anew


def _jump(crowd: Crowd, now: Array, starting: Array, landings: Array, strides: Array) -> None:
    if len(starting):
        ends = landings[starting] + np.outer(crowd["base_offset"][starting], (0, 1, 0))
        crowd.set(starting, jumping=True, jump_from=crowd.positions[starting], jump_to=ends, jumped=0)
    if len(rows := np.flatnonzero(crowd["jumping"])):
        start, way = crowd["jump_from"][rows], crowd["jump_to"][rows] - crowd["jump_from"][rows]
        lengths = np.maximum(np.linalg.norm(way, axis=1), 1e-6)
        shares = np.minimum(crowd["jumped"][rows] + strides[rows] / lengths, 1)
        rises = 4 * _ARC * lengths * shares * (1 - shares)
        now[rows] = start + way * shares[:, None] + np.outer(rises, (0, 1, 0))
        crowd.set(rows, jumped=shares)
        crowd.set(rows[shares == 1], jumping=False, mesh=0, next=NOWHERE)  # it is then looked for anew


def _face(crowd: Crowd, spaces: ParentSpaces, ways: Array, dt: float) -> None:
    """It turns only about the world's Y, towards having its −Z that way."""
    rotations, ways = spaces.upright(crowd["rotation"], ways)
    limits = (np.radians(crowd["turn_speed"]) * dt).astype(np.float32)
    angles = 2 * np.arctan2(rotations[:, 1], rotations[:, 3])
    wanted = np.arctan2(-ways.real, -ways.imag, dtype=np.float32) - angles
    turns = (wanted - np.float32(2 * np.pi) * np.rint(wanted / np.float32(2 * np.pi))).clip(-limits, limits)
    if len(rows := np.flatnonzero((ways != 0) & (np.abs(turns) > 1e-5))):
        halves = (angles + turns) / 2
        turned = np.stack([0 * halves, np.sin(halves), 0 * halves, np.cos(halves)]).T
        crowd.set(rows, rotation=spaces.tilted(turned)[rows])
