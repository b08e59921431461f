"""Resources that every App's world starts with."""

from dataclasses import dataclass

from vitrail.framework.settings import Amount, AnyColor, Settings, settings


@settings
class Environment(Settings):
    """The light that comes from everywhere, and the sky that `clear="skybox"` shows."""

    ambient: Amount = 0.05  # in linear light
    ambient_color: AnyColor = "white"
    sky: AnyColor = "#3f7fd0"
    horizon: AnyColor = "#cfe3f2"
    ground: AnyColor = "#6b7078"


@dataclass(frozen=True)
class Screen:
    """The picture that the App draws. The App replaces this resource when its size changes."""

    size: tuple[int, int]  # in real pixels
    pixel_ratio: float = 1.0  # real pixels for each nominal one: 2 on most hi-DPI displays
