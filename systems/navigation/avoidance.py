"""Keeps agents out of one another.

Each slows down for those just ahead, and steps round them. Those with one destination are a queue: one that
has arrived moves up for one that is held up behind it. One that strangers hold up grows impatient, and does
more and more: it looks for a detour round those that stand, then presses them aside, and at last squeezes
past. So only agents with no speed can stop it.
"""

from typing import NamedTuple

import numpy as np

from vitrail.framework.math.matrices import Array
from vitrail.framework.math.neighbours import Neighbours
from vitrail.systems.navigation.crowd import ALL, STOREY, Crowd, is_somewhere
from vitrail.systems.navigation.surface import on_ground

# As shares of the distance at which two touch. It is only by overlapping a little that one moves another.
_NOTICE, _CLOSEST = 1.25, 0.87
# Seconds of impatience.
_KEEPS_RIGHT, _PRESSES, _SQUEEZES, _PASSES = 0.3, 0.6, 2.5, 4.5
_CRAWL = 0.25  # the share of its speed, under which its impatience grows
_HELD = 0.1  # and that under which it urges on one that has arrived
_MOMENT, _CALMS = 0.2, 0.3  # seconds; and the least rate at which it calms down with no stranger ahead
_TAILGATING = 0.9  # how much of its slowing down it leaves out, behind one that is getting away
_INERTIA = 0.022  # seconds for which it keeps its velocity among others. With none, a packed crowd trembles


class Avoidance(NamedTuple):
    moves: Array
    wishes: Array
    meets_stranger: Array
    meets_standing: Array  # a stranger that is going nowhere
    meets_fixed: Array  # one that cannot be pushed either
    is_urged: Array  # it has arrived, and is in the way


class _Contacts(NamedTuple):
    """Pairs that are near each other."""

    first: Array
    second: Array
    normals: Array  # from the first to the second
    distances: Array
    touching: Array  # the distance at which they do


def avoid(crowd: Crowd, places: Array, wishes: Array, left: Array, dt: float) -> Avoidance:
    """`left` is how far each has still to go, which is negative for one within its stop distance."""
    radii, count = crowd["radius"].astype(np.float32), len(places)
    meetings = np.zeros((4, count), bool)
    if count < 2 or not radii.any() or not len((contacts := _contacts(crowd, places, radii)).first):
        return Avoidance(wishes, wishes, *meetings)
    first, second, normals, distances, touching = contacts
    speeds, velocities = crowd["speed"].astype(np.float32), on_ground(crowd["velocity"])
    ways = (wishes * (1 / np.maximum(np.abs(wishes), 1e-12))).conj().astype(np.complex64)

    is_held = (wishes != 0) & (np.abs(on_ground(crowd["drift"])) < _HELD * speeds)
    has_far_to_go = (left > 0) & (left + crowd["stop_distance"] > 6 * radii)
    may_be_wedged = (is_held | (crowd["impatience"] > 0)) & has_far_to_go
    strangers, is_fixed = _strangers(crowd, contacts, ways, may_be_wedged), speeds == 0
    ends = np.stack([first[strangers], second[strangers]])
    impatience = crowd["impatience"].take(ends).max(axis=0)
    alignment = (ways.take(ends[0]) * ways.take(ends[1]).conj()).real
    room = ((_PASSES - impatience) / (_PASSES - _SQUEEZES)).clip(0, 1)
    touching[strangers] *= np.where(is_fixed.take(ends).any(axis=0), 1, room)
    # This is 0 where one notices another, and 1 where it stops for it.
    nearness = (_NOTICE - distances / (touching + 1e-9)) * (1 / (_NOTICE - _CLOSEST))
    nearness[strangers] *= np.where(impatience < _PRESSES, (_NOTICE - _CLOSEST) / (_NOTICE - 1), 1)
    # Each passes on the nearer side, unless crowds meet head on: if all keep to one hand, they form lanes.
    bias = np.full(len(first), 0.05, np.float32)
    bias[strangers] += 0.8 * np.minimum(impatience / _KEEPS_RIGHT, 1) * np.maximum(-alignment, 0)

    paces = np.maximum((velocities * ways).real, 0).astype(np.float32)
    slowness, crowding, aside = 1 / np.maximum(speeds, 1e-6), np.zeros(count), np.zeros(count)
    is_standing, has_room = standing(crowd, wishes, left), left < 0
    for own, other, towards in ((first, second, normals), (second, first, -normals)):
        bearings = towards * ways.take(own)  # along its way, and to one side of it
        getting_away = np.minimum(paces.take(other) * slowness.take(own), 1)
        getting_away[strangers] *= np.maximum(alignment, 0)
        ahead = np.maximum(bearings.real, 0) * (nearness - _TAILGATING * getting_away).clip(0, 2)
        crowding += np.bincount(own, ahead * ahead, count)
        aside += np.bincount(own, ((bias - bearings.imag) * 5).clip(-1, 1) * ahead, count)
        # Only one that is nearer its end is urged on, or two might urge each other for ever.
        (met,) = np.nonzero(has_room.take(other) & (ahead > 0.3))
        meetings[3, other[met[is_held[own[met]] & (left[other[met]] < left[own[met]])]]] = True
        met = strangers[ahead[strangers] > 0]
        own, other = own[met], other[met]
        meetings[0, own] = meetings[1, own[is_standing[other]]] = meetings[2, own[is_fixed[other]]] = True

    # A last short step would be too weak to get in among others, so there it may go past its stop distance.
    if len(ending := np.flatnonzero((crowding > 0) & (left > 0) & (left < speeds * dt))):
        wishes = wishes.copy()
        lengths = np.minimum(speeds[ending] * dt, left[ending] + crowd["stop_distance"][ending])
        wishes[ending] = ways[ending].conj() * lengths
    moves = wishes * (np.maximum(1 - crowding, 0) + 1j * (aside.clip(-1, 1) / np.maximum(crowding, 1)))
    moves = _separated(contacts, moves, dt)
    # One that is fast must brake at once.
    inertia = np.exp(-dt / _INERTIA) * np.maximum(1 - paces * slowness, 0)
    moves += (velocities * dt - moves) * ((crowding > 0) * inertia)
    most = np.maximum(speeds, 2 * radii) * dt * ~is_fixed
    return Avoidance(moves * np.minimum(most / np.maximum(np.abs(moves), 1e-12), 1), wishes, *meetings)


def standing(crowd: Crowd, wishes: Array, left: Array) -> Array:
    """One that is only getting back to a spot that it was pushed off counts too."""
    return np.asarray((wishes == 0) | (left < crowd["radius"]))


def _separated(contacts: _Contacts, moves: Array, dt: float) -> Array:
    """Two that overlap push apart, and neither steps towards the other if they are too close."""
    count, (rows,) = len(moves), np.nonzero(contacts.distances < contacts.touching)
    first, second, normals, distances, touching = (each.take(rows) for each in contacts)

    def summed(owners: Array, values: Array) -> Array:
        sums = np.empty(count, complex)
        sums.real = np.bincount(owners, values.real, count)
        sums.imag = np.bincount(owners, values.imag, count)
        return sums

    (deep,) = np.nonzero(distances < _CLOSEST * touching)
    own = np.concatenate([first[deep], second[deep]])
    towards = np.concatenate([normals[deep], -normals[deep]])
    closing = np.maximum((moves.take(own) * towards.conj()).real, 0)
    counts = np.maximum(np.bincount(own, closing > 0, count).take(own), 1)
    moves = moves - summed(own, towards * (closing / counts))
    pushes = normals * ((touching - distances) * min(15 * dt, 0.25))
    return np.asarray(moves + summed(second, pushes) - summed(first, pushes))


def count_delays(crowd: Crowd, avoidance: Avoidance, velocities: Array, dt: float) -> None:
    """Progress is averaged over a moment too, or one that dithers between two ways would seem to get on."""
    wishes = avoidance.wishes
    drift = crowd["drift"] + (velocities - crowd["drift"]) * np.float32(1 - np.exp(-dt / _MOMENT))
    crowd.set(ALL, is_urged=avoidance.is_urged, drift=drift * (np.abs(drift) > 1e-6))
    if len(rows := np.flatnonzero(avoidance.meets_stranger | (crowd["impatience"] > 0))):
        inverse = wishes[rows].conj() * (dt / np.maximum(np.abs(wishes[rows]) ** 2, 1e-18))
        progress = np.minimum(*((on_ground(each[rows]) * inverse).real for each in (velocities, drift)))
        rate = 1 - progress.clip(0, 1) / _CRAWL
        rate = np.where(avoidance.meets_stranger[rows], rate, np.minimum(rate, -_CALMS))
        crowd.set(rows, impatience=(crowd["impatience"][rows] + rate * dt).clip(0, _PASSES))


def _contacts(crowd: Crowd, places: Array, radii: Array) -> _Contacts:
    first, second = _pairs(places.view(float).reshape(-1, 2), radii)
    if np.ptp(feet := crowd.feet) > STOREY:
        first, second = first[meets := np.abs(feet.take(first) - feet.take(second)) < STOREY], second[meets]
    apart = (places.take(second) - places.take(first)).astype(np.complex64)
    distances = np.abs(apart)
    if len(same := np.flatnonzero(distances < 1e-6)):  # any way will do, if it is the same in every run
        one, other = crowd["entity"][first[same]], crowd["entity"][second[same]]
        apart[same], distances[same] = np.exp(1j * (one + other) * 2.4) * np.sign(other - one) * 1e-6, 1e-6
    touching = radii.take(first) + radii.take(second)
    return _Contacts(first, second, apart * (1 / distances), distances, touching)


def _strangers(crowd: Crowd, contacts: _Contacts, ways: Array, may_be_wedged: Array) -> Array:
    """The places of the pairs that are not in one queue, or that block each other before its end."""
    first, second = contacts.first, contacts.second
    is_stranger = may_be_wedged.take(first) & may_be_wedged.take(second)
    (held,) = np.nonzero(is_stranger)
    is_stranger[held] = (ways.take(first[held]) * ways.take(second[held]).conj()).real < 0.5
    is_queuing = is_somewhere(crowd["target"]) & (crowd["speed"] > 0) & (crowd["detour"] == 0)
    targets = np.where(is_queuing, on_ground(crowd["target"]), np.nan).astype(np.complex64)
    if not (targets == targets[0]).all():
        is_stranger |= ~(np.abs(targets.take(first) - targets.take(second)) < contacts.touching)
    return np.flatnonzero(is_stranger)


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
