"""Sprite sheets from Aseprite."""

from os import PathLike
from typing import Literal

from vitrail import Atlas, Flipbook, LoadContext, load_asset
from vitrail.extend import Transient, checks
from vitrail.framework.formats.maps.aseprite import Sheet, read_aseprite

Filter = Literal["linear", "nearest"]


class SpriteSheet(checks.Strict, Transient):
    """What `load_aseprite` gives."""

    __slots__ = ("__weakref__", "_sheet")

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet

    @property
    def atlas(self) -> Atlas:
        return self._sheet.atlas

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(each for each in self._sheet.animations if each is not None)

    @checks.keywords
    def flipbook(self, tag: str | None = None, loop: bool | None = None) -> Flipbook:
        """A new Flipbook for a tag, or for all the frames. It loops unless the tag has repeats."""
        frames, loops = self._sheet.animations[None if tag is None else checks.option("tag", tag, self.tags)]
        return Flipbook(frames=frames, loop=loops if loop is None else loop)


@checks.keywords
def load_aseprite(
    path: str | PathLike[str],
    pixels_per_unit: float | None = None,
    pivot: tuple[float, float] = (0.5, 0.5),
    filter: Filter = "nearest",
) -> SpriteSheet:
    """Read an .aseprite file, or an exported sheet's JSON. The options are an Atlas's, for the canvas."""
    scale = None if pixels_per_unit is None else checks.positive("pixels_per_unit", pixels_per_unit)
    options = scale, checks.numbers("pivot", pivot, 2), checks.option("filter", filter, Filter)
    sheet: SpriteSheet = load_asset(path, reader=_read, options=options)
    return sheet


def _read(
    context: LoadContext, scale: float | None, pivot: tuple[float, float], filter: Filter
) -> SpriteSheet:
    if context.path.suffix.lower() == ".png":
        raise context.error(
            "it is only the picture. Load the .aseprite file, or the JSON that was exported with it"
        )
    return SpriteSheet(read_aseprite(context, scale, pivot, filter))
