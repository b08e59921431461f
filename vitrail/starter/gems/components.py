"""The game's data."""

from dataclasses import dataclass

from vitrail import Label


@dataclass
class Player:
    speed: float = 5.0


class Gem:
    """A tag: it has no data, and only marks an entity."""


@dataclass
class Score:
    """A resource: the world has just one."""

    gems: int = 0


@dataclass
class Hud:
    score: Label
