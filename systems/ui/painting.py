"""A node's quads, with those of its parts. Each node keeps them, so a change paints one widget again."""

from typing import Any

import numpy as np

from vitrail.components.ui import quads
from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.quads import Quads
from vitrail.components.ui.widget import Control
from vitrail.systems.ui.nodes import Edges, UINode

_DISABLED = 0.3  # opacity
_MARGIN = -24, -24, 24, 24  # that a widget may paint outside itself, and still be drawn when just out of view


def quads_of(node: UINode, window: Edges | None = None) -> Quads:
    """From its top left. Parts that are wholly outside the window may be left out. Do not write to it."""
    if node.whole_quads is not None:
        return node.whole_quads
    if not node.shown or (window is not None and _overlap(window, node.extent) == node.extent):
        window = None
    if node.windowed_quads is not None and node.windowed_quads[0] == window:
        return node.windowed_quads[1]
    widget = node.widget
    if node.own_quads is None:
        widget.paint(canvas := Canvas(node.style, node.size, node.owner.states(widget)))
        node.own_quads, node.painted = canvas.to_quads(), (canvas.kept, node.owner.interface.collect(node))
    rows = _with_parts(node, node.own_quads, window) if node.shown else node.own_quads
    opacity = widget.opacity * (_DISABLED if isinstance(widget, Control) and not widget.enabled else 1)
    if opacity < 1:
        rows = rows.copy()
        rows[:, quads.ALPHAS] *= opacity
    if window is None:
        node.whole_quads = rows
    else:
        node.windowed_quads = window, rows
    return rows


def _with_parts(node: UINode, own: Quads, window: Edges | None) -> Quads:
    view = None if (rect := node.viewport) is None else (*rect[:2], rect.x + rect.width, rect.y + rect.height)
    if view is not None:
        window = _overlap(window or view, view)
    if window is None:
        slots = np.flatnonzero(node.rects[:, 2] >= 0)
    else:
        slots = node.slots_in(tuple(map(sum, zip(window, _MARGIN, strict=True))))
    shown, corners = node.shown, node.rects[slots, :2]
    parts: list[Any] = [shown[slot].whole_quads for slot in slots.tolist()]
    for place in [place for place, each in enumerate(parts) if each is None]:
        x, y = corners[place].tolist()
        inner = window and (window[0] - x, window[1] - y, window[2] - x, window[3] - y)
        parts[place] = quads_of(shown[slots[place]], inner)
    rows: Quads = np.concatenate([own, *parts])
    quads.shift(rows[len(own) :], corners.astype(np.float32).repeat(list(map(len, parts)), axis=0))
    if view is not None:
        quads.clip(rows[len(own) :], view)
    return rows


def _overlap(first: Edges, second: Edges) -> Edges:
    return *map(max, first[:2], second[:2]), *map(min, first[2:], second[2:])
