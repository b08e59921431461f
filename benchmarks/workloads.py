"""The scenes that every contender draws: lit cubes half a metre across, each in its own colour."""

import ctypes
from dataclasses import dataclass
from functools import cached_property

import numpy as np

SIZE, DT, FOV, SPIN = (640, 360), 1 / 60, 60, 90  # SPIN is in degrees a second, about +Y
SUN = 0.3, 0.6, 0.74  # the way to it
TREE = np.array(
    [-1, 0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 18, 19]
)  # parents


@dataclass
class Workload:
    """The camera looks down −Z from `distance`, at a cloud that is `spread` across."""

    count: int
    movers: int | None = None  # how many move and spin in each frame; None for all but children
    spread: tuple = (100, 100, 100)
    distance: float = 160
    far: float = 1000
    pan: float = 0  # metres a second that the camera moves along X
    churn: int = 0  # despawned and spawned in each frame
    trees: bool = False
    one_by_one: bool = False  # as a beginner writes it
    materials: int = 0  # with any, each entity has a mesh of its own
    cameras: int = 1  # in a grid, around the cloud
    unlit: bool = False

    def __post_init__(self):
        self.random = np.random.default_rng(7)

    @cached_property
    def arrays(self):
        """Positions, velocities and colours."""
        positions, velocities, colors = self.newcomers(self.count)
        if self.trees:
            positions[self.parents >= 0] /= 25
        return positions, velocities, colors

    @cached_property
    def parents(self):
        """Each row's, or -1."""
        if not self.trees:
            return np.full(self.count, -1)
        starts = np.arange(0, self.count, len(TREE))[:, None]
        return np.where(TREE < 0, -1, starts + TREE).ravel()

    @cached_property
    def moving(self):
        """The numbers of the rows that move."""
        return np.flatnonzero(self.parents < 0)[self.rows]

    @property
    def rows(self):
        """The same as a slice, where there are no trees. A few are scattered evenly."""
        return slice(0) if self.movers == 0 else slice(None, None, self.movers and self.count // self.movers)

    def newcomers(self, count):
        spans = (-np.divide(self.spread, 2), np.divide(self.spread, 2)), (-1, 1), (0.2, 1)
        return [self.random.uniform(*span, (count, 3)).astype(np.float32) for span in spans]

    def views(self):
        """For each camera: its position, and its viewport as x, y, width and height."""
        side = round(self.cameras**0.5)
        for number in range(self.cameras):
            angle = 2 * np.pi * number / self.cameras
            eye = self.distance * np.sin(angle), 0, self.distance * np.cos(angle)
            yield eye, (number % side / side, number // side / side, 1 / side, 1 / side)

    def rock(self):
        """A cube with its corners pushed about, as positions, normals and triangles."""
        positions, normals, triangles = cube()
        corners = (positions > 0) @ (1, 2, 4)
        return (
            (3 * positions + self.random.uniform(-0.3, 0.3, (8, 3))[corners]).astype(np.float32),
            normals,
            triangles,
        )


def cube():
    """Positions, normals and triangles."""
    axes, square = np.eye(3, dtype=np.float32), np.float32([(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1)])
    faces = [
        np.roll(axes, turn, axis=0) * np.float32([[1], [sign], [sign]])
        for turn in range(3)
        for sign in (1, -1)
    ]
    triangles = (np.arange(0, 24, 4)[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3).astype(np.uint32)
    return (
        np.concatenate([square @ face / 4 for face in faces]),
        np.repeat([face[2] for face in faces], 4, 0),
        triangles,
    )


def finish():
    """Wait for the frame to be drawn. Panda3D's own `gl-finish` would wait after every draw."""
    ctypes.CDLL("libGL.so.1").glFinish()


WORKLOADS = {
    "swarm_10k": Workload(10_000),
    "swarm": Workload(100_000),
    "unlit": Workload(100_000, unlit=True),
    "swarm_1m": Workload(1_000_000),
    "field": Workload(1_000_000, 0, (1000, 10, 1000), distance=0, far=99, pan=10),
    "few": Workload(100_000, 100),
    "churn": Workload(100_000, churn=1000),
    "trees": Workload(100_000, trees=True),
    "beginner": Workload(1000, one_by_one=True),
    "meshes": Workload(2000, 0, materials=200),
    "cameras": Workload(100_000, cameras=16),
    "empty": Workload(0),
}
