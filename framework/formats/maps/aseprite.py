"""A sprite sheet from Aseprite: its own file, or the JSON that it exports beside a picture."""

from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from msgspec import Struct, field

from vitrail.framework.animation.timeline import Timeline
from vitrail.framework.formats.blueprint import unique_names, within_limit
from vitrail.framework.formats.maps.blueprint import (
    ASEPRITE_SUFFIXES,
    Count,
    Pair,
    Pixels,
    Side,
    named_image,
    read_tree,
)
from vitrail.framework.formats.textures import texture_file
from vitrail.framework.graphics.aseprite.document import Document
from vitrail.framework.graphics.aseprite.sheet import frame_rects
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.sampler import Filter
from vitrail.framework.loading import LoadContext

_MOST_FRAMES, _MOST_STEPS = 65536, 200_000
_Direction: TypeAlias = Literal["forward", "reverse", "pingpong", "pingpong_reverse"]


class _Rect(Struct):
    w: Side
    h: Side
    x: Pixels = 0
    y: Pixels = 0


class _Frame(Struct):
    frame: _Rect
    duration: Count = 100
    rotated: bool = False
    spriteSourceSize: _Rect | None = None  # what is left of the whole canvas after trimming
    sourceSize: _Rect | None = None


class _Tag(Struct):
    name: str
    first: Count = field(name="from")
    last: Count = field(name="to")
    direction: _Direction = "forward"
    repeat: Count = 0
    data: str = ""


class _Meta(Struct):
    image: str = ""
    frameTags: list[_Tag] = []
    slices: list[Any] = []


class _File(Struct):
    frames: list[_Frame] | dict[str, _Frame]
    meta: _Meta


class Sheet(NamedTuple):
    atlas: Atlas
    animations: dict[str | None, tuple[Timeline, bool]]  # by tag, with whether it loops. None has every frame


def read_aseprite(context: LoadContext, pixels_per_unit: float | None, pivot: Pair, filter: Filter) -> Sheet:
    is_native = context.path.suffix.lower() in ASEPRITE_SUFFIXES
    file, notes = _as_exported(context) if is_native else _exported(context)
    frames = list(file.frames.values()) if isinstance(file.frames, dict) else file.frames
    if not within_limit(len(frames), "frames", _MOST_FRAMES):
        raise ValueError("it has no frames")
    if any(each.rotated for each in frames):
        raise ValueError("it has rotated frames. Export it without rotation")
    steps = sum(abs(tag.last - tag.first + 1) * (tag.repeat or 2) for tag in file.meta.frameTags)
    within_limit(steps, "frames in all its tags", _MOST_STEPS)
    pivots = []
    for each in frames:
        own, whole = each.frame, each.sourceSize or each.frame
        kept = each.spriteSourceSize or _Rect(own.w, own.h)
        pivots.append(((pivot[0] * whole.w - kept.x) / own.w, (pivot[1] * whole.h - kept.y) / own.h))
    name = context.path.name if is_native else file.meta.image or f"{context.path.stem}.png"
    texture = (texture_file if is_native else named_image)(context, name, context.path.parent)
    assert texture is not None
    if notes:
        context.warn(f"its {' and '.join(notes)} are not read.")
    rects = [(each.frame.x, each.frame.y, each.frame.w, each.frame.h) for each in frames]
    first = frames[0].sourceSize or frames[0].frame
    atlas = Atlas(texture, None, rects, pixels_per_unit or first.h, pivots, filter)

    def animation(tag: _Tag) -> tuple[Timeline, bool]:
        if not tag.first <= tag.last < len(frames):
            raise ValueError(f"the tag {tag.name[:80]!r} has frames that the sheet lacks")
        shown = [(each, max(frames[each].duration, 1) / 1000) for each in _order(tag)]
        return Timeline(shown), not tag.repeat

    names = unique_names(each.name for each in file.meta.frameTags)
    tags = {None: _Tag("", 0, len(frames) - 1)} | dict(zip(names, file.meta.frameTags, strict=True))
    return Sheet(atlas, {name: animation(each) for name, each in tags.items()})


def _exported(context: LoadContext) -> tuple[_File, list[str]]:
    """The JSON file, and the names of what it has that is not read."""
    file = read_tree(context, context.path, _File)
    unread = {"slices": file.meta.slices, "user data": any(each.data for each in file.meta.frameTags)}
    return file, [name for name, is_there in unread.items() if is_there]


def _as_exported(context: LoadContext) -> tuple[_File, list[str]]:
    """What the JSON of an .aseprite file would be, were its sheet the picture that `Texture.load` gives."""
    document, directions = Document(context.read(context.path)), dict(enumerate(get_args(_Direction)))
    frames = [
        _Frame(_Rect(width, height, x, y), each.milliseconds)
        for each, (x, y, width, height) in zip(document.frames, frame_rects(document), strict=True)
    ]
    tags = [
        _Tag(each.name, each.first, each.last, directions.get(each.direction, "forward"), each.repeat)
        for each in document.tags
    ]
    return _File(frames, _Meta(frameTags=tags)), list(document.notes)


def _order(tag: _Tag) -> list[int]:
    """Of a ping-pong, each way counts as one of its repeats."""
    way = list(range(tag.first, tag.last + 1))[:: -1 if tag.direction.endswith("reverse") else 1]
    if not tag.direction.startswith("pingpong"):
        return way * (tag.repeat or 1)
    if not tag.repeat:
        return way + way[-2:0:-1]
    return way[:1] + [each for turn in range(tag.repeat) for each in way[:: (-1) ** turn][1:]]
