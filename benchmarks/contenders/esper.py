"""A plain esper loop that only adds velocity to position. It draws nothing."""

import importlib.util
from dataclasses import dataclass

from workloads import DT

# A copy of its own, since Vitrail sends each call of the imported esper through a function that costs time.
spec = importlib.util.find_spec("esper")
spec.loader.exec_module(esper := importlib.util.module_from_spec(spec))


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
    esper.clear_database()
    for position, velocity in zip(positions, velocities, strict=True):
        esper.create_entity(Position(*position), Velocity(*velocity))


def loop():
    for _, (position, velocity) in esper.get_components(Position, Velocity):
        position.x += velocity.x * DT
        position.y += velocity.y * DT
        position.z += velocity.z * DT
