"""The JSON that Aseprite exports beside a sprite sheet."""

from typing import Literal, NamedTuple

from msgspec import Struct, field

from vitrail.framework.animation.timeline import Timeline
from vitrail.framework.formats.blueprint import within_limit
from vitrail.framework.formats.maps.blueprint import (
    Count,
    Pair,
    Pixels,
    Side,
    converted,
    named_image,
    read_text_file,
)
from vitrail.framework.formats.stored import parse_json
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.sampler import Filter
from vitrail.framework.loading import LoadContext

_MOST_FRAMES, _MOST_STEPS = 65536, 200_000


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
    direction: Literal["forward", "reverse", "pingpong", "pingpong_reverse"] = "forward"
    repeat: Count = 0


class _Meta(Struct):
    image: str = ""
    frameTags: list[_Tag] = []


class _File(Struct):
    frames: list[_Frame] | dict[str, _Frame]
    meta: _Meta


class Sheet(NamedTuple):
    atlas: Atlas
    animations: dict[str | None, tuple[Timeline, bool]]  # by tag, with whether it loops. None has every frame


def read_aseprite(context: LoadContext, pixels_per_unit: float | None, pivot: Pair, filter: Filter) -> Sheet:
    file = converted(parse_json(read_text_file(context, context.path)), _File)
    frames = list(file.frames.values()) if isinstance(file.frames, dict) else file.frames
    if not within_limit(len(frames), "frames", _MOST_FRAMES):
        raise ValueError("it has no frames")
    if any(each.rotated for each in frames):
        raise ValueError("it has rotated frames. Export it without rotation")
    within_limit(
        sum(abs(tag.last - tag.first + 1) * (tag.repeat or 2) for tag in file.meta.frameTags),
        "frames in all its tags",
        _MOST_STEPS,
    )
    pivots = []
    for each in frames:
        own, whole = each.frame, each.sourceSize or each.frame
        kept = each.spriteSourceSize or _Rect(own.w, own.h)
        pivots.append(((pivot[0] * whole.w - kept.x) / own.w, (pivot[1] * whole.h - kept.y) / own.h))
    texture = named_image(context, file.meta.image or f"{context.path.stem}.png", context.path.parent)
    rects = [(each.frame.x, each.frame.y, each.frame.w, each.frame.h) for each in frames]
    atlas = Atlas(
        texture, None, rects, pixels_per_unit or (frames[0].sourceSize or frames[0].frame).h, pivots, filter
    )

    def animation(tag: _Tag) -> tuple[Timeline, bool]:
        if not tag.first <= tag.last < len(frames):
            raise ValueError(f"the tag {tag.name[:80]!r} has frames that the sheet lacks")
        return Timeline(
            [(each, max(frames[each].duration, 1) / 1000) for each in _order(tag)]
        ), not tag.repeat

    tags = {None: _Tag("", 0, len(frames) - 1)} | {each.name: each for each in file.meta.frameTags}
    return Sheet(atlas, {name: animation(each) for name, each in tags.items()})


def _order(tag: _Tag) -> list[int]:
    """Of a ping-pong, each way counts as one of its repeats."""
    way = list(range(tag.first, tag.last + 1))[:: -1 if tag.direction.endswith("reverse") else 1]
    if not tag.direction.startswith("pingpong"):
        return way * (tag.repeat or 1)
    if not tag.repeat:
        return way + way[-2:0:-1]
    return way[:1] + [each for turn in range(tag.repeat) for each in way[:: (-1) ** turn][1:]]
