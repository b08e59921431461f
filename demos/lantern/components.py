"""The game's components and resources. They are plain data, and the systems give them meaning."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from vitrail import Camera, Entity, FollowController, Light, MeshRenderer, Transform, Vec3


@dataclass
class Quality:
    high: bool
    is_chosen: bool = False  # by the player


@dataclass
class Hero:
    entity: Entity
    camera: FollowController
    glow: Light
    flame: MeshRenderer
    busy: float = 0.0  # seconds until the lantern can be swung again
    safe: float = 0.0  # seconds until a moth can do harm again


@dataclass
class Sky:
    sun: Transform
    light: Light
    camera: Camera | None = None
    hour: float = 1.0  # it follows the journey's, smoothly
    indoors: float = 0.0


@dataclass
class Usable:
    kind: Literal["glazier", "sundial", "window", "door", "lamp", "pane", "page"]
    name: str = ""
    reach: float = 2.2


@dataclass
class Window:
    name: str | None  # None if the player cannot change it
    leaded: str | None
    sheets: list[MeshRenderer]  # one for each pane that it has room for


@dataclass
class Door:
    name: str
    ground: float  # its height when it is shut


@dataclass
class Lamp:
    color: str


@dataclass
class Creature:
    home: Vec3
    roams: float  # how far from home
    rest: float = 0.0  # seconds until it chooses another place


@dataclass
class Moth:
    fright: float = 0.0  # seconds for which it flees


@dataclass
class Offer:
    """What the key for using things would do now."""

    words: str = ""
    action: Callable[[], object] | None = None


@dataclass
class Notice:
    """An event: something to tell the player."""

    words: str
