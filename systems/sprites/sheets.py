"""Sprite sheets from Aseprite."""

from vitrail.components.sprites import Flipbook
from vitrail.framework import checks
from vitrail.framework.asset_store import find_asset, load_now
from vitrail.framework.files import PathLike
from vitrail.framework.formats.maps.aseprite import Sheet, read_aseprite
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.sampler import Filter
from vitrail.framework.loading import LoadContext
from vitrail.framework.reflection.registry import Transient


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
    path: PathLike,
    pixels_per_unit: float | None = None,
    pivot: tuple[float, float] = (0.5, 0.5),
    filter: Filter = "nearest",
) -> SpriteSheet:
    """Read an .aseprite file, or an exported sheet's JSON. The options are an Atlas's, for the canvas."""
    found = find_asset(path)
    if found.suffix.lower() == ".png":
        raise LoadContext(found).error(
            "it is only the picture. Load the .aseprite file, or the JSON that was exported with it"
        )
    scale = None if pixels_per_unit is None else checks.positive("pixels_per_unit", pixels_per_unit)
    return load_now(
        found, _read, scale, checks.numbers("pivot", pivot, 2), checks.option("filter", filter, Filter)
    )


def _read(
    context: LoadContext, scale: float | None, pivot: tuple[float, float], filter: Filter
) -> SpriteSheet:
    return SpriteSheet(read_aseprite(context, scale, pivot, filter))
