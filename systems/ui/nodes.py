"""A widget as it is laid out. A change marks its node, and only marked nodes are worked on again.

A node knows its parts' places from its own top left. So scrolling moves one rectangle, however long the list.

Nodes are transient, so that widgets stay plain data for saves and checkpoints.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import is_
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.components.ui.quads import Quads
from vitrail.components.ui.style import Style
from vitrail.components.ui.widget import Control, PartSizes, Widget
from vitrail.framework.errors import VitrailError
from vitrail.framework.math.rect import Rect
from vitrail.framework.reflection.registry import Transient

if TYPE_CHECKING:
    from vitrail.systems.ui.layers import UITree

Edges = tuple[float, ...]  # left, top, right and bottom

MAX_DEPTH = 100
_FEW = 64
_NO_FACTS = np.empty((0, 7), np.int64)
_NO_PARTS = PartSizes(_NO_FACTS[:, :2], _NO_FACTS[:, 2], _NO_FACTS[:, 3:5])


class Stops(NamedTuple):
    """The controls that can have the focus, in order, and their middles."""

    nodes: list["UINode"]  # not an array, in which the collector would not see a cycle
    centers: NDArray[Any]


class UINode(Transient):
    def __init__(self, widget: Widget, parent: "UINode | None", owner: "UITree") -> None:
        self.widget, self.parent, self.owner = widget, parent, owner
        self.depth: int = 0 if parent is None else parent.depth + 1
        if self.depth > MAX_DEPTH:
            raise VitrailError(f"A {type(widget).__name__} is inside itself, or more than {MAX_DEPTH} deep.")
        self.style: Any = None
        self.slot: int | None = None if parent else 0  # among its parent's visible parts
        self.size = 0, 0
        self.extent: Edges = 0, 0, 0, 0  # around itself and any parts that stick out
        # Its wanted size, `grow`, whether each side stretches, and its offset.
        self.facts: tuple[int, ...] = ()
        self.shown: Sequence[UINode] = ()
        self.viewport: Rect | None = None
        self._parts: Sequence[Widget] = ()
        self._children: Sequence[UINode] = ()
        self.rects = self._table = _NO_FACTS  # its visible parts' places, and their facts
        self._extents: NDArray[Any] = _NO_FACTS
        self._bounds: NDArray[Any] = _NO_FACTS  # those extents, where they are placed
        self._sorted: tuple[NDArray[Any], NDArray[Any]] | None = None
        self._styled_by: tuple[object, object] = None, None
        self._is_marked, self._is_arranged, self.is_gone = True, False, False
        self.marked_parts: dict[UINode, None] = {}  # parts with a mark at or below them
        self._unarranged: dict[UINode, None] = {}
        self._last_rect = Rect(0, 0, 0, 0)
        # What painting.py and searching.py have worked out, until a change.
        self.painted: object = None  # the pictures and glyphs that its quads name
        self.own_quads: Quads | None = None
        self.whole_quads: Quads | None = None  # with all its parts
        self.windowed_quads: tuple[Edges, Quads] | None = None  # with those that a window shows
        self.stops: Stops | None = None
        self._kept: list[Any] = []
        widget.layout_nodes.add(self)

    @property
    def is_alive(self) -> bool:
        return not self.is_gone and (self.owner.is_alive if self.parent is None else self.parent.is_alive)

    @property
    def is_shown(self) -> bool:
        if self.parent is None:
            return self.is_alive and self.widget.visible
        return self.slot is not None and self.parent.shows(self.slot) and self.parent.is_shown

    @property
    def is_enabled(self) -> bool:
        return all(each.widget.enabled for each in self.upwards() if isinstance(each.widget, Control))

    @property
    def rect(self) -> Rect:
        if self.parent is None:
            return Rect(*self.owner.origin, *self.size)
        if self.slot is None or not self.parent.shows(self.slot):
            return self._last_rect
        (x, y, width, height), around = self.parent.rects[self.slot].tolist(), self.parent.rect
        return Rect(around.x + x, around.y + y, width, height)

    def shows(self, slot: int) -> bool:
        return slot < len(self.rects) and bool(self.rects[slot, 2] >= 0)

    def upwards(self) -> Iterator["UINode"]:
        node: UINode | None = self
        while node is not None:
            yield node
            node = node.parent

    def downwards(self, enters: Callable[["UINode"], bool] = bool) -> Iterator["UINode"]:
        """Itself and all below it that are shown, from the back."""
        yield self
        for slot, child in enumerate(self.shown if enters(self) else ()):
            if self.shows(slot):
                yield from child.downwards(enters)

    def mark(self) -> None:
        self._is_marked, node = True, self
        while node.parent is not None and not node.is_gone:
            node.parent.marked_parts[node], node = None, node.parent
        self.owner.mark()

    def hide(self) -> None:
        """Leave its parent's visible parts. Its `rect` stays where it last was."""
        self._last_rect, self.slot = self.rect, None

    def repaint(self) -> None:
        self.own_quads = None
        for each in self.upwards():
            each.whole_quads = each.windowed_quads = None

    def measure(self, inherited: Style) -> None:
        widget, was_marked = self.widget, self._is_marked or inherited is not self._styled_by[0]
        if not (was_marked or self.marked_parts):
            return
        is_new = was_marked and (self._restyle(inherited) | self._adopt(widget.parts()))
        marked = [each for each in self.marked_parts if not each.is_gone]
        is_new = is_new or any(each.widget.visible != (each.slot is not None) for each in marked)
        has_changed = self._measure_all() if is_new else self._measure_some(marked)
        if was_marked or has_changed:
            style, given = self.style, (widget.width, widget.height)
            natural = widget.measure(style, self._part_sizes())
            self._kept, self.own_quads, self._is_arranged = self.owner.interface.collect(self), None, False
            wanted = (
                round(own) if side is None else style.px(side)
                for own, side in zip(natural, given, strict=True)
            )
            stretch = (widget.stretches and side is None for side in given)
            self.facts = *wanted, widget.grow, *stretch, *map(style.px, widget.offset)
        if widget.take_scroll_request():
            self.owner.to_show.append(self)
        self._is_marked, self.marked_parts = False, {}
        self.whole_quads = self.windowed_quads = self.stops = None

    def _restyle(self, inherited: Style) -> bool:
        if inherited is self._styled_by[0] and self.widget.style is self._styled_by[1]:
            return False
        self._styled_by, self.style = (inherited, self.widget.style), inherited.changed(self.widget.style)  # type: ignore[arg-type]
        return True

    def _adopt(self, parts: Sequence[Widget]) -> bool:
        """Whether they are other parts than before. Those that stay keep their nodes."""
        if parts is self._parts or (len(parts) == len(self._parts) and all(map(is_, parts, self._parts))):
            return False
        before = {id(each.widget): each for each in self._children}
        children = [
            before.pop(id(each)) if id(each) in before else UINode(each, self, self.owner) for each in parts
        ]
        for each in set(self._children).difference(children):
            each.hide()
            each.is_gone = True
        self._parts, self._children = tuple(parts), children
        return True

    def _measure_all(self) -> bool:
        shown: list[UINode] = []
        for child in self._children:
            if child.widget.visible:
                child.measure(self.style)
                child.slot = len(shown)
                shown.append(child)
            else:
                child.hide()
        self.shown, self._unarranged, self.rects = shown, {}, _NO_FACTS
        self._table = np.array([each.facts for each in shown], np.int64, order="F") if shown else _NO_FACTS
        return True

    def _measure_some(self, marked: list["UINode"]) -> bool:
        has_changed = False
        for child in marked:
            if child.slot is not None:
                before, self._unarranged[child] = child.facts, None
                child.measure(self.style)
                if child.facts != before:
                    self._table[child.slot], has_changed = child.facts, True
        return has_changed

    def _part_sizes(self) -> PartSizes:
        table = self._table
        return PartSizes(table[:, :2], table[:, 2], table[:, 3:5]) if self.shown else _NO_PARTS

    def arrange(self, size: tuple[int, int]) -> None:
        if self._is_arranged and size == self.size and not self._unarranged:
            return
        has_moved = not self._is_arranged or size != self.size
        if has_moved:
            self.size = size
            self.own_quads = self.whole_quads = self.windowed_quads = self.stops = None
        slots = [each.slot for each in self._unarranged]
        if self.shown and has_moved:
            slots += self._place_parts()
        for slot in slots:
            if slot is not None and (own := tuple(self.rects[slot, 2:].tolist()))[0] >= 0:
                before = (child := self.shown[slot]).extent
                child.arrange(own)
                has_moved |= child.extent != before
                self._extents[slot] = child.extent
        if has_moved:
            self._fit_extent()
        self._is_arranged, self._unarranged = True, {}

    def _place_parts(self) -> list[int]:
        """Gives the slots of those whose size has changed."""
        before, given = self.rects, self.widget.arrange(self.style, self.size, self._part_sizes())
        if np.shape(given) != (len(self.shown), 4):
            name = type(self.widget).__name__
            raise VitrailError(
                f"{name}.arrange must give x, y, width and height for each of {len(self.shown)} parts."
            )
        self.rects = rects = np.array(given, np.int64, order="F")
        rects[:, :2] += self._table[:, 5:]
        if len(before) != len(rects):
            self._extents = np.zeros((len(rects), 4), order="F")
            return list(range(len(rects)))
        return list(np.flatnonzero((rects[:, 2] != before[:, 2]) | (rects[:, 3] != before[:, 3])).tolist())

    def _fit_extent(self) -> None:
        self.extent, self.viewport, self._sorted = (0, 0, *self.size), None, None
        if self.shown:
            self._bounds = self._extents + self.rects[:, [0, 1, 0, 1]]
            self._bounds[self.rects[:, 2] < 0] = np.inf, np.inf, -np.inf, -np.inf
            self.viewport = self.widget.viewport(self.style, self.size)
            if self.viewport is None:
                low, high = self._bounds[:, :2].min(axis=0, initial=0), self._bounds[:, 2:].max(axis=0)
                self.extent = (*low.tolist(), *map(max, high.tolist(), self.size))

    def slots_in(self, window: Edges) -> NDArray[np.intp]:
        first, last, bounds = 0, len(self._bounds), self._bounds
        if last > _FEW:  # most long lists run downwards, so most of one can be passed over
            if self._sorted is None:
                tops = np.minimum.accumulate(bounds[::-1, 1])[::-1].copy()
                self._sorted = np.maximum.accumulate(bounds[:, 3]), tops
            first = int(self._sorted[0].searchsorted(window[1]))
            last = int(self._sorted[1].searchsorted(window[3], "right"))
        near = bounds[first:last]
        return first + np.flatnonzero(((near[:, :2] <= window[2:]) & (near[:, 2:] > window[:2])).all(axis=1))
