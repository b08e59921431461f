"""What each agent should head for. Many with one target share a flow, and the rest each follow a path."""

from typing import Any, NamedTuple

import numpy as np

from vitrail.components.navigation import NOWHERE
from vitrail.framework.ecs.rows import equal_runs
from vitrail.framework.math.matrices import Array
from vitrail.systems.navigation.crowd import Crowd, is_somewhere
from vitrail.systems.navigation.flow import BY_LINK, NO_WAY, flow_to
from vitrail.systems.navigation.nav_mesh import corners_of
from vitrail.systems.navigation.search import Root, shortest_path
from vitrail.systems.navigation.surface import on_ground
from vitrail.systems.navigation.ways import REACH, Spot, Ways

_MANY = 12
_PATHS = 8  # in one step. The rest keep their old ways for a little longer
_PATIENCE, _WARY = 1.0, 2.0  # seconds
_AT_CORNER = 0.005  # metres
_INSET = 0.1  # metres from the ends of an edge that is to be crossed


class Headings(NamedTuple):
    aims: Array  # one with nowhere to go aims at itself
    remaining: Array  # how far it has to go in all, or infinity
    misses: Array  # its way ends far from its target
    landings: Array  # NOWHERE, unless it jumps from where it aims


def headings(crowd: Crowd, ways: Ways, places: Array, dt: float) -> Headings:
    count = len(places)
    landings = np.full((count, 3), NOWHERE, np.float32, order="F")
    found = Headings(places.copy(), np.full(count, np.inf), np.zeros(count, bool), landings)
    (going,) = np.nonzero(is_somewhere(crowd["target"]) & ~crowd["jumping"] & (crowd["triangle"] >= 0))
    x, y, z = (each.take(going).astype(float) for each in crowd["target"].T)
    codes = x + y * (np.e * 1e3) + z * (np.pi * 1e6)  # one number for each target
    are_mixed = len(going) and np.ptp(codes)  # a crowd with one target is spared the sorting
    which = np.unique(codes, return_inverse=True)[1] if are_mixed else np.zeros_like(going)
    is_shared = (np.bincount(which)[which] >= _MANY) & ~crowd["left_flow"].take(going)
    for rows in equal_runs(which[is_shared]) if is_shared.any() else ():
        _follow_flow(crowd, ways, places, going[is_shared][rows], found)
    if len(alone := going[~is_shared]):
        _plan(crowd, ways, places, alone, dt)
        alone = alone[is_somewhere(crowd["next"][alone])]
        _turn_corners(crowd, ways, places, alone, dt)
        _follow_paths(crowd, places, alone, found)
    return found


def _follow_flow(crowd: Crowd, ways: Ways, places: Array, rows: Array, found: Headings) -> None:
    surface, own, here = ways.surface, crowd["triangle"].take(rows), places.take(rows)
    point, island = crowd["target"][rows[0]].astype(float), np.bincount(ways.islands.take(own)).argmax()
    triangle, target = goal = ways.goal(point, int(island), REACH + crowd["stop_distance"][rows[0]])
    flow = flow_to(ways, triangle, float(crowd["stop_distance"].take(rows).max() // 5 * 5))
    found.misses[rows] = ways.miss(goal, point) > REACH + crowd["stop_distance"].take(rows)
    exits, aims = flow.exits.take(own), flow.aims.take(own)
    is_direct = np.isnan(aims.real)
    aims[is_direct] = target
    # It must leave by its edge, so it aims at the nearer end of that if it would pass beside it.
    starts, ends = surface.starts.take(exits), surface.ends.take(exits)
    inset = surface.inwards.take(exits) * (-1j * np.minimum(np.abs(ends - starts) / 4, _INSET))
    right, left, way = starts + inset - here, ends - inset - here, aims - here
    past_right, past_left = (right.conj() * way).imag < 0, (left.conj() * way).imag > 0
    is_beside = (past_right | past_left) & (exits >= 0)
    is_right = np.where(past_right & past_left, np.abs(right - way) < np.abs(left - way), past_right)
    through = np.where(is_right, right, left) - surface.inwards.take(exits) * 1e-3
    found.aims[rows] = here + np.where(exits == NO_WAY, 0, np.where(is_beside, through, way))
    # The wave began in the middle of the target's triangle, and not at the target.
    round_about = flow.beyond.take(own) + np.abs(way) - abs(surface.middles[triangle] - target)
    found.remaining[rows] = np.where(exits == NO_WAY, np.inf, np.maximum(round_about, np.abs(target - here)))
    if (by_link := exits <= BY_LINK).any():
        found.landings[rows[by_link]] = ways.link_landings[BY_LINK - exits[by_link]]
    if is_somewhere(crowd["planned_for"]).take(rows).any():
        crowd.set(rows, planned_for=NOWHERE)


def _plan(crowd: Crowd, ways: Ways, places: Array, rows: Array, dt: float) -> None:
    """For those whose target has moved, or who are getting nowhere; the longest waiting first."""
    targets, waited = crowd["target"][rows], crowd["waited"][rows]
    slack = 0.05 * np.abs(on_ground(targets) - places[rows]) * is_somewhere(crowd["next"][rows])
    slack += REACH * (crowd["detour"][rows] > 0)  # or one that chases would never get round
    has_moved = np.abs(targets.astype(float) - crowd["planned_for"][rows]).max(axis=1) > slack
    is_held = np.abs(on_ground(crowd["velocity"][rows])) < 0.3 * crowd["speed"][rows]
    is_held &= ~crowd["arrived"][rows] & is_somewhere(crowd["next"][rows])
    waited = (waited + dt) * (has_moved | is_held)
    (needy,) = np.nonzero(has_moved | (waited > _PATIENCE))
    needy = needy[np.lexsort((crowd["entity"][rows[needy]], -waited[needy]))[:_PATHS]]
    crowd.set(rows, waited=waited, wary=np.maximum(crowd["wary"][rows] - dt, 0))
    crowd.set(rows[needy[is_held[needy]]], wary=_WARY)
    crowd.set(rows[needy[has_moved[needy]]], left_flow=False)
    for row in rows[needy].tolist():
        follow(crowd, ways, row, *route(crowd, ways, row, complex(places[row])))


def route(crowd: Crowd, ways: Ways, row: int, place: complex) -> tuple[list[Root], bool]:
    """Its path, which is empty if there is none, and whether that ends far from its target."""
    point, reach = crowd["target"][row].astype(float), REACH + crowd["stop_distance"][row]
    start = Spot(int(crowd["triangle"][row]), place)
    goal = ways.goal(point, ways.islands[start.triangle], reach)
    return shortest_path(ways, start, goal) or [], ways.miss(goal, point) > reach


def follow(crowd: Crowd, ways: Ways, row: int, roots: list[Root], misses: bool, detour: int = 0) -> None:
    corners = list(map(tuple, corners_of(ways.surface, roots).tolist())) if roots else []
    landings = {n - 1: corners[n] for n, root in enumerate(roots) if root[6]}  # by where the jump starts
    walked = (n for n in range(1, len(roots)) if not roots[n][6])
    stops = ((corners[n], landings.get(n, NOWHERE), roots[-1][2] - roots[n][2]) for n in walked)
    _take_next(crowd, row, tuple(stops))
    crowd.set(row, planned_for=crowd["target"][row], misses=misses, detour=detour, waited=0)


def _take_next(crowd: Crowd, row: int, stops: tuple[Any, ...]) -> None:
    stop, landing, beyond = stops[0] if stops else (NOWHERE, NOWHERE, 0)
    crowd.set(row, next=stop, landing=landing, beyond=beyond, later=stops[1:])


def _turn_corners(crowd: Crowd, ways: Ways, places: Array, rows: Array, dt: float) -> None:
    """Each turns a little early. That can leave it behind a wall, so one that was held up looks first."""
    radii, distances = crowd["radius"][rows], np.abs(on_ground(crowd["next"][rows]) - places[rows])
    early = np.maximum(crowd["speed"][rows] * dt, radii * np.where(crowd["detour"][rows] > 0, 1.5, 0.5))
    is_sure = distances <= np.where(crowd["wary"][rows] > 0, _AT_CORNER, early)
    # The longer it is held up, perhaps by another that stands on the corner, the earlier it will turn.
    is_near = distances <= early + 6 * radii * crowd["waited"][rows]
    may_turn = is_near & crowd["later"][rows].astype(bool) & ~is_somewhere(crowd["landing"][rows])
    for row, turns in zip(rows[may_turn].tolist(), is_sure[may_turn].tolist(), strict=True):
        later, triangle, place = crowd["later"][row], int(crowd["triangle"][row]), complex(places[row])
        if turns or ways.surface.raycast(triangle, place, complex(*later[0][0][::2]), ways.passes) >= 0:
            _take_next(crowd, row, later)
            crowd.set(row, detour=max(crowd["detour"][row] - 1, 0))


def _follow_paths(crowd: Crowd, places: Array, rows: Array, found: Headings) -> None:
    found.aims[rows], found.landings[rows] = on_ground(crowd["next"][rows]), crowd["landing"][rows]
    # One that waits for a new path is not yet near its new target, whatever the old path says.
    moved = np.abs(on_ground(crowd["target"][rows]) - on_ground(crowd["planned_for"][rows]))
    found.remaining[rows] = np.abs(found.aims[rows] - places[rows]) + crowd["beyond"][rows]
    found.misses[rows] = crowd["misses"][rows] | (moved > 0.05 * found.remaining[rows] + 0.01)
