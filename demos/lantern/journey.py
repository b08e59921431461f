"""How far the player has come. A saved game is this and nothing else."""

from dataclasses import dataclass, field
from functools import reduce
from operator import and_

from vitrail import Vec3
from vitrail.demos.lantern import plan

HOURS = "morning", "noon", "evening"
EMBERS = 3
# A light has a bit each for red, green and blue. Glass passes only the bits that it has itself.
LIGHTS = {"red": 0b100, "green": 0b010, "blue": 0b001, "gold": 0b110, "cyan": 0b011, "rose": 0b101}


def through(panes: list[str]) -> str | None:
    """The colour of sunlight that has passed through these, or None if it is white or nothing is left."""
    bits = reduce(and_, (LIGHTS[each] for each in panes), 0b111)
    return next((name for name, each in LIGHTS.items() if each == bits), None)


@dataclass
class Journey:
    place: Vec3 | None = None  # where it was saved
    yaw: float = 0.0
    seconds: float = 0.0
    hour: int = 1
    light: str | None = None  # what the lantern holds
    embers: int = EMBERS
    bag: list[str] = field(default_factory=list)
    windows: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in plan.WINDOWS})
    opened: list[str] = field(default_factory=list)  # doors
    lit: list[str] = field(default_factory=list)  # lamps
    pages: list[str] = field(default_factory=list)

    @property
    def panes(self) -> list[str]:
        """All that have been found, wherever they are now."""
        return [*self.bag, *(pane for panes in self.windows.values() for pane in panes)]

    @property
    def chapter(self) -> str:
        """The first thing that is still to do."""
        is_done = {
            "meet": "gold" in self.panes,
            "gate": "gate" in self.opened,
            "garden": "cyan" in self.panes,
            "library": "library door" in self.opened,
            "belfry": "rose" in self.panes,
            "nave": "nave door" in self.opened,
            "lamps": len(self.lit) == len(plan.LAMPS),
        }
        return next((name for name, each in is_done.items() if not each), "night")
