"""How far the player has come. A saved game is this and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from operator import and_

from vitrail import Vec3
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.scenery.ground import is_in_valley

HOURS = "morning", "noon", "evening"
EMBERS = 3
# A light has a bit each for red, green and blue. Glass passes only the bits that it has itself.
BITS = {"red": 0b100, "green": 0b010, "blue": 0b001, "gold": 0b110, "cyan": 0b011, "rose": 0b101}


def through(panes: list[str]) -> str | None:
    """The colour of sunlight that has passed through these, or None if it is white or nothing is left."""
    bits = reduce(and_, (BITS[each] for each in panes), 0b111)
    return next((name for name, each in BITS.items() if each == bits), None)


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
        """What comes after the furthest thing that has been done."""
        is_done = {
            "meet": "gold" in self.panes,
            "gate": "gate" in self.opened,
            "garden": "cyan" in self.panes,
            "library": "library door" in self.opened,
            "belfry": "belfry door" in self.opened,
            "bell": "rose" in self.panes,
            "nave": "nave door" in self.opened,
            "lamps": len(self.lit) == len(plan.LAMPS),
        }
        furthest = max((number for number, each in enumerate(is_done.values(), 1) if each), default=0)
        return [*is_done, "night"][furthest]

    def fault(self) -> str | None:
        """The first field that no game could have saved. Loading has checked only their types."""

        def are_some_of(names: list[str], known: Iterable[str]) -> bool:
            return len(set(names) & set(known)) == len(names)

        is_right = {
            "place": self.place is None or is_in_valley(self.place),
            "time": 0 <= self.seconds < 1e9 and abs(self.yaw) < 1e9,
            "hour": 0 <= self.hour < len(HOURS),
            "light": self.light is None or self.light in BITS,
            "embers": 1 <= self.embers <= EMBERS,
            "windows": self.windows.keys() == plan.WINDOWS.keys()
            and all(len(panes) <= plan.WINDOWS[name].capacity for name, panes in self.windows.items()),
            "panes": are_some_of(self.panes, ("gold", *plan.PANE_SPOTS)),
            "doors": are_some_of(self.opened, plan.DOORS),
            "lamps": are_some_of(self.lit, plan.LAMPS) and self.chapter != "night",
            "pages": are_some_of(self.pages, plan.PAGE_SPOTS),
        }
        return next((name for name, each in is_right.items() if not each), None)
