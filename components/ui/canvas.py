"""What a widget paints on."""

import functools
from collections.abc import Sequence
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.components.ui import quads
from vitrail.components.ui.options import Image, frame_size
from vitrail.components.ui.quads import NO_QUADS, UNCLIPPED, Quads, source_number
from vitrail.components.ui.style import Style
from vitrail.components.ui.theme import NineSlice
from vitrail.framework import checks
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.math.color import ColorLike, linear_color
from vitrail.framework.math.rect import Rect
from vitrail.framework.reflection.registry import Transient

if TYPE_CHECKING:
    from vitrail.framework.text.layout import TextLayout
    from vitrail.framework.text.lines import TextLine

_NONE = 0, 0, 0, 0


class Canvas(Transient):
    """Places are in pixels from the widget's top left. What is painted later is on top."""

    _internal = "kept to_quads"

    def __init__(self, style: Style, size: tuple[int, int], states: tuple[bool, bool, bool]) -> None:
        self.style: Style = style
        self.rect: Rect = Rect(0, 0, *size)
        self.hovered: bool = states[0]
        self.pressed: bool = states[1]
        self.focused: bool = states[2]
        self._parts: list[Any] = []
        self.kept: list[object] = []  # the pictures and glyphs that its quads name

    @checks.keywords
    def box(
        self,
        rect: Sequence[float],
        color: ColorLike,
        radius: float = 0,
        edge: float = 0,
        edge_color: ColorLike = "transparent",
        blur: float = 0,
        clip: Sequence[float] | None = None,
    ) -> None:
        """A rectangle with round corners and an edge inside it. `blur` fades its rim, as for a shadow."""
        if ((fill := linear_color(color))[3] or edge) and min(rect[2:]) > 0:
            shape = min(radius, min(rect[2:]) / 2), edge, blur, 0
            self._add(rect, clip, (*fill, *linear_color(edge_color), *shape, *_NONE))

    @checks.keywords
    def picture(
        self, source: Image, rect: Sequence[float], color: ColorLike = "white", frame: int = 0
    ) -> None:
        """A Texture, or one frame of an Atlas, stretched over a rectangle."""
        frame_size(source, frame)
        self.kept.append(source)
        self._add(rect, None, _picture(source, color, _crop(source, frame)))

    @checks.keywords
    def nine_slice(self, skin: NineSlice, rect: Sequence[float], color: ColorLike = "white") -> None:
        source, border, axes = skin.texture, np.reshape(skin.border, (2, 2)).T.tolist(), []
        texels, crop = frame_size(source, skin.frame), _crop(source, skin.frame)
        for axis, (near, far) in enumerate(border):
            start, length = rect[axis], rect[axis + 2]
            scale = min(skin.scale * self.style.factor, length / max(near + far, 1e-6))
            places = start, start + round(near * scale), start + length - round(far * scale), start + length
            cuts = np.array([0, near, texels[axis] - far, texels[axis]]) / texels[axis]
            axes.append(zip(pairwise(places), pairwise(crop[axis] + cuts * crop[axis + 2]), strict=True))
        self.kept.append(source)
        for ((left, right), (u, far_u)), ((top, bottom), (v, far_v)) in product(*axes):
            piece = _picture(source, color, (u, v, far_u - u, far_v - v))
            self._add((left, top, right - left, bottom - top), None, piece)

    @checks.keywords
    def text(
        self,
        layout: "TextLayout",
        position: Sequence[float],
        color: ColorLike,
        shadow: ColorLike = "transparent",
        reveal: float | None = None,
        clip: Sequence[float] | None = None,
    ) -> None:
        """`position` is its top left. With `reveal`, only so many of its letters are painted."""
        if not hasattr(layout, "caret"):
            checks.refuse("The text", "what canvas.style.layout(text) gives", layout)
        edges, fill, under, parts = _edges(clip), linear_color(color), linear_color(shadow), []
        end = None if reveal is None else layout.graphemes[min(int(reveal), len(layout.graphemes) - 1)]
        for line, start, x, top, baseline, height in layout.lines:
            if line.glyphs and edges[1] - height < position[1] + top < edges[3]:
                line.drawn = drawn = line.drawn or _line_quads(line)
                rows = drawn.quads.copy()
                rows[drawn.is_plain, quads.COLOR] = fill
                if len(drawn.emoji):
                    rows[drawn.emoji, quads.COLOR] = 1, 1, 1, fill[3]
                rows[:, quads.BOX] += (round(position[0] + x), round(position[1]) + baseline) * 2
                parts.append(rows if end is None else rows[drawn.indexes < end - start])
        if parts:
            rows = np.concatenate(parts)
            if clip is not None:
                rows[:, quads.CLIP] = edges
            if under[3]:
                below = rows[rows[:, quads.SOURCE] < 0]
                below[:, 1:4:2] += max(self.style.px(1.2), 1)
                below[:, 8:11], below[:, 11] = under[:3], below[:, 11] * under[3]
                self._parts.append(below)
            self._parts.append(rows)
            self.kept.append(layout)

    def _add(self, rect: Sequence[float], clip: Sequence[float] | None, rest: tuple[float, ...]) -> None:
        self._parts.append([(*_edges(rect), *_edges(clip), *rest)])

    def to_quads(self) -> Quads:
        return np.concatenate(self._parts, dtype=np.float32) if self._parts else NO_QUADS


def _edges(rect: Sequence[float] | None) -> tuple[float, ...]:
    return UNCLIPPED if rect is None else (rect[0], rect[1], rect[0] + rect[2], rect[1] + rect[3])


def _crop(source: Image, frame: int) -> tuple[float, ...]:
    return tuple(source.uvs[frame].tolist()) if isinstance(source, Atlas) else (0, 0, 1, 1)


def _picture(source: Image, color: ColorLike, crop: tuple[float, ...]) -> tuple[float, ...]:
    return *linear_color(color), *_NONE, 0, 0, 0, source_number(source), *crop


class _LineQuads(NamedTuple):
    quads: Quads  # from the start of the baseline
    is_plain: NDArray[np.bool_] | slice  # which take the colour of the whole text
    emoji: NDArray[np.intp]  # those of them that take its alpha alone
    indexes: NDArray[np.intp]
    pages: set[Image]


@functools.cache
def _pages() -> Any:
    from vitrail.framework.text.masks import GlyphPages

    return GlyphPages()


def _line_quads(line: "TextLine") -> _LineQuads:
    from vitrail.framework.text.masks import pen_place

    rows, facts, numbers, get = [], [], dict[Image, int](), _pages().get
    for face, number, style, x, y, advance, index, _ in line.glyphs:
        if face is None:
            source, frame = style.icon
            top, side = round(-0.93 * style.size), round(1.15 * style.size)
            box = round(x), top, round(x + advance), top + side
            rows.append((*box, *UNCLIPPED, *_picture(source, style.color or "white", _crop(source, frame))))
            facts.append((False, index))
            continue
        pen, part = pen_place(x, style.size)
        for page, (left, top, width, height), corner, has_colours in get(face, number, style.size, part):
            left, top = pen + left, round(y) + top
            paged = numbers.get(page) or numbers.setdefault(page, source_number(page))
            color = _NONE if style.color is None else linear_color(style.color)
            if has_colours:
                crop = (each / page.size[0] for each in (*corner, width, height))
                rest = 1, 1, 1, color[3], *_NONE, 0, 0, 0, paged, *crop
            else:
                rest = *color, *_NONE, 0, 0, 0, -paged, *corner, width, height
            rows.append((left, top, left + width, top + height, *UNCLIPPED, *rest))
            facts.append((style.color is None, index))
    is_plain, indexes = np.array(facts, np.intp).reshape(-1, 2).T
    table = np.array(rows, np.float32).reshape(-1, quads.WIDTH)
    emoji = np.flatnonzero(is_plain & (table[:, quads.SOURCE] > 0))
    return _LineQuads(table, slice(None) if is_plain.all() else is_plain > 0, emoji, indexes, set(numbers))
