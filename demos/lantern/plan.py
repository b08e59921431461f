"""Where everything stands. North is −Z, and the abbey's floor is at height 0."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Spot: TypeAlias = tuple[float, float]  # X and Z

# Layers, for both cameras and colliders. The camera passes through what is on LOW.
SOLID, MAP, LOW, GLAZING = 0, 1, 2, 3


@dataclass(frozen=True)
class Wall:
    """It runs east or south from its start."""

    start: Spot
    end: Spot
    height: float
    ruin: float = 0  # how much of that height has fallen, at worst
    gable: float = 0


@dataclass(frozen=True)
class Opening:
    """A pointed arch, which is cut out of any wall that it lies in."""

    spot: Spot
    facing: Literal["south", "east"]
    half_width: float = 0.95
    sill: float = 1.4
    spring: float = 3.3  # the height at which the arch begins to curve


@dataclass(frozen=True)
class Room:
    """A floor under a roof."""

    corner: Spot
    far_corner: Spot
    height: float

    def holds(self, x: float, z: float, margin: float = 0) -> bool:
        (west, north), (east, south) = self.corner, self.far_corner
        return west - margin < x < east + margin and north - margin < z < south + margin


@dataclass(frozen=True)
class Frame:
    """A window that the player can put panes in."""

    opening: Opening
    capacity: int = 1
    leaded: str | None = None  # glass that is always there
    inside: Room | None = None  # where the player must be, to reach it


@dataclass(frozen=True)
class Seal:
    """A door, and the colour of light that opens it."""

    opening: Opening
    light: str


NAVE, LIBRARY = Room((-15, -30), (15, -20), 13), Room((-25, -14), (-15, 0), 9)
BELFRY, BELFRY_HILL = (-42.0, 38.0), 5.0
POND, START, GLAZIER, SUNDIAL = (27.0, 40.0), (3.0, 60.0), (-1.5, 45.0), (0.0, -7.0)
VALLEY_MIDDLE, VALLEY_RADII = (-2.0, 15.0), (58.0, 56.0)

WALLS = (
    Wall((7, 37), (13, 37), 5.2, ruin=4.2),  # the wayside arch
    Wall((-15, 8), (15, 8), 5.4, ruin=2.6),  # the cloister
    Wall((15, -20), (15, 8), 5.4, ruin=2.8),
    Wall((-15, 0), (-15, 8), 5, ruin=2),
    Wall((-15, -20), (-15, -14), 5, ruin=2),
    Wall((-15, -20), (15, -20), 8.4),  # the nave
    Wall((-15, -30), (15, -30), 8.4),
    Wall((-15, -30), (-15, -20), 8.4, gable=5.6),
    Wall((15, -30), (15, -20), 8.4, gable=5.6),
    Wall((-15, -14), (-15, 0), 5.4),  # the library
    Wall((-25, -14), (-25, 0), 5.4),
    Wall((-25, -14), (-15, -14), 5.4, gable=4.4),
    Wall((-25, 0), (-15, 0), 5.4, gable=4.4),
    Wall((-46, 34), (-38, 34), 12, ruin=4),  # the belfry
    Wall((-46, 42), (-38, 42), 5, ruin=2.4),
    Wall((-46, 34), (-46, 42), 10, ruin=5),
    Wall((-38, 34), (-38, 42), 11, ruin=4),
)
ARCADES = (Wall((-14.6, 3.4), (-3.4, 3.4), 4.2, ruin=1.2), Wall((3.4, 3.4), (11.8, 3.4), 4.2, ruin=1.2))

WINDOWS = {
    "wayside arch": Frame(Opening((10, 37), "south")),
    "cloister window": Frame(Opening((15, -10), "east")),
    "double window": Frame(Opening((-25, -7), "east"), capacity=2, inside=LIBRARY),
    "east window": Frame(Opening((15, -25), "east"), leaded="cyan", inside=NAVE),
    "south window": Frame(Opening((-7.5, -20), "south"), leaded="gold", inside=NAVE),
    "west window": Frame(Opening((-15, -25), "east"), leaded="rose", inside=NAVE),
}
# High windows, which keep their glass.
CLERESTORY = {
    Opening((x, -20), "south", 0.62, 5.2, 6.7): color
    for x, color in ((-12, "rose"), (-3, "cyan"), (3, "gold"), (7.5, "rose"), (12, "cyan"))
} | {Opening((x, 0), "south", 0.55, 2.6, 4.4): color for x, color in ((-21.6, "gold"), (-18.4, "cyan"))}
DOORS = {
    "gate": Seal(Opening((0, 8), "south", 1.5, 0, 2.6), "gold"),
    "library door": Seal(Opening((-15, -7), "east", 1.2, 0, 2.4), "cyan"),
    "belfry door": Seal(Opening((-38, 38), "east", 1.2, 0, 2.4), "green"),
    "nave door": Seal(Opening((0, -20), "south", 1.5, 0, 2.7), "rose"),
}
ARCHES = (
    Opening((15, -1), "east", 1.1, 0, 2.2),
    *(Opening((side * x, 3.4), "south", 1.05, 0, 2) for side in (-1, 1) for x in (4.8, 7.6, 10.4)),
    Opening((-13.2, 3.4), "south", 1.05, 0, 2),
    Opening((-42, 34), "south", 0.7, 5, 6.4),
    Opening((-38, 38), "east", 0.7, 5.4, 6.6),
    *(Opening((x, -30), "south", 0.62, 5.2, 6.7) for x in (-9, -3, 3, 9)),
)
LAMPS = {"red": (-3.6, -27.6), "green": (0.0, -27.9), "blue": (3.6, -27.6)}

# The garden east of the cloister. Each sign is a square of 2 m: # is hedge, and m is a moth's home.
GARDEN_CORNER, GARDEN_CELL = (16.4, -15.0), 2.0
GARDEN = (
    "###############",
    "         #    #",
    "   ##### #  m #",
    "   # #   #    #",
    "#### #m#### ###",
    "     # #    # #",
    " ### # # #### #",
    "   #      m   #",
    " # ##### #### #",
    " #m           #",
    "###############",
)

PANE_SPOTS = {"cyan": (40.4, -11.6), "rose": (-44.2, 36.2)}
PAGE_SPOTS = {
    "A novice's note": (32.5, 46.0),
    "The gardener's list": (18.4, -11.0),
    "On the mixing of light": (-21.5, -11.4),
    "The ringer's diary": (-44.0, 40.4),
    "The last entry": (4.0, -34.5),
}
ROADS = (
    ((5, 76), START, (3, 48), (5, 38), (2, 26), (0, 16), (0, 8)),
    ((2, 24), (-9, 25), (-17, 31), (-26, 32), (-32, 38), (-38, 38)),
    ((5, 38), (7, 33), (10, 34)),
)
MAP_LABELS = {
    "Nave": (0, -25),
    "Library": (-35, -7),
    "Cloister": (0, -12),
    "Garden": (31, 10),
    "Belfry": (-42, 47),
    "Arch": (16, 32),
    "Glazier": (-11, 46),
}
WOOD_MOTHS = (-15.0, 27.0), (-23.0, 35.0), (-29.0, 31.0)
CLOISTER_MOTHS = (9.0, -8.0), (-8.0, -12.0), (6.0, -15.0)  # one wakes with each lamp
SHEEP = (16.0, 52.0), (19.0, 49.0), (14.0, 26.0), (22.0, 25.0), (-9.0, 54.0), (18.0, 56.0)


def garden_spots(sign: str) -> list[Spot]:
    west, north = GARDEN_CORNER
    return [
        (west + GARDEN_CELL * column, north + GARDEN_CELL * row)
        for row, line in enumerate(GARDEN)
        for column, each in enumerate(line)
        if each == sign
    ]
