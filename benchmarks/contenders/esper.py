"""A plain esper loop that only adds velocity to position. It draws nothing."""

from dataclasses import dataclass

import esper
from workloads import DT


@dataclass
class Position:
    x: float
    y: float
    z: float


@dataclass
class Velocity:
    x: float
    y: float
    z: float


def fill(positions, velocities):
    esper.switch_world("plain")
    esper.clear_database()
    for position, velocity in zip(positions, velocities, strict=True):
        esper.create_entity(Position(*position), Velocity(*velocity))


def loop():
    esper.switch_world("plain")
    for _, (position, velocity) in esper.get_components(Position, Velocity):
        position.x += velocity.x * DT
        position.y += velocity.y * DT
        position.z += velocity.z * DT
