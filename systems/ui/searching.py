"""Finds the nodes under a point, and those that can have the focus."""

import numpy as np

from vitrail.components.ui.span import plain_text
from vitrail.components.ui.widget import Control, Widget
from vitrail.systems.ui.nodes import Stops, UINode

_NO_STOPS = Stops([], np.empty((0, 2)))


def path_at(node: UINode, x: float, y: float) -> list[UINode]:
    """From this node down to the topmost widget at a point within it, or nothing if none is there."""
    if node.shown and (node.viewport is None or node.viewport.holds((x, y))):
        for slot in node.slots_in((x, y, x, y))[::-1].tolist():
            left, top = node.rects[slot, :2].tolist()
            if path := path_at(node.shown[slot], x - left, y - top):
                return [node, *path]
    return [node] if 0 <= x < node.size[0] and 0 <= y < node.size[1] else []


def words_on(widget: Widget, attribute: str = "text") -> str:
    said = getattr(widget, attribute, "")
    return plain_text(said) if isinstance(said, str | tuple) else ""


def stops_in(node: UINode) -> Stops:
    if node.stops is None:
        node.stops = _find_stops(node)
    return node.stops


def is_stop(node: UINode) -> bool:
    return node in stops_in(node).nodes[:1]


def _find_stops(node: UINode) -> Stops:
    if isinstance(widget := node.widget, Control) and not widget.enabled:
        return _NO_STOPS
    inner = {slot: stops_in(part) for slot, part in enumerate(node.shown) if node.shows(slot)}
    if not any(counts := [len(each.nodes) for each in inner.values()]):
        is_focusable = isinstance(widget, Control) and widget.focusable
        return Stops([node], np.array([node.size]) / 2) if is_focusable else _NO_STOPS
    nodes = [stop for each in inner.values() for stop in each.nodes]
    centers = np.concatenate([each.centers for each in inner.values()])
    centers += node.rects[list(inner), :2].repeat(counts, axis=0)
    if (view := node.viewport) is not None:  # those out of view wait at its edge, still in order
        centers += 0.9999 * (centers.clip(view[:2], np.add(view[:2], view.size) - 1) - centers)
    return Stops(nodes, centers)
