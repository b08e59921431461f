"""A tree of nodes, and the place of one UI's tree on the screen."""

from typing import TYPE_CHECKING, Any

import numpy as np

from vitrail.components.text import anchor_shares
from vitrail.components.ui.event import EventKind, UIEvent
from vitrail.components.ui.root import UI
from vitrail.components.ui.style import Style
from vitrail.components.ui.widget import Control, Widget
from vitrail.framework.math.rect import Rect
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.ui.nodes import UINode
from vitrail.systems.ui.searching import stops_in

if TYPE_CHECKING:
    from vitrail.systems.ui.interface import Interface

_FITTINGS = 3  # sizes are rounded to pixels, so the first try may fall short
_PASSES = 4  # a widget may change its parts as it arranges them


class UITree(Transient):
    def __init__(self, interface: "Interface", widget: Widget) -> None:
        self.interface, self.is_alive, self.is_marked = interface, True, True
        self.to_show: list[UINode] = []
        self.corner = 0, 0
        self.root = UINode(widget, None, self)

    @property
    def origin(self) -> tuple[int, int]:
        return self.corner

    @property
    def focus(self) -> Widget | None:
        return None

    def mark(self) -> None:
        self.is_marked = True

    def states(self, widget: Widget) -> tuple[bool, bool, bool]:
        hovered, pressed = self.interface.pointed
        return widget is hovered, widget is pressed, widget is self.focus

    def node_of(self, widget: Widget | None) -> UINode | None:
        """If it is shown in this tree."""
        nodes = () if widget is None else widget.layout_nodes
        return next((each for each in nodes if each.owner is self and each.is_shown), None)

    def send(
        self, node: UINode, kind: EventKind, at: tuple[float, float] | None = None, **details: Any
    ) -> bool:
        """`at` is the mouse's place on the screen."""
        if at is not None:
            details["position"] = at[0] - (rect := node.rect).x, at[1] - rect.y
        world, focused = self.interface.world(), node.widget is self.focus
        event = UIEvent(kind, world, node.style, node.size, focused=focused, **details)
        return bool(node.widget.handle(event))

    def bubble(
        self, node: UINode, kind: EventKind, at: tuple[float, float] | None = None, **details: Any
    ) -> UINode | None:
        """The first, from this node upwards, that uses the event."""
        enabled = (each for each in node.upwards() if each.is_enabled)
        return next((each for each in enabled if self.send(each, kind, at, **details)), None)

    def lay_out(self, style: Style, least_width: int = 0) -> None:
        for _ in range(_PASSES):
            self.is_marked = False
            try:
                self._arrange(style, least_width)
            except BaseException:
                self.is_marked = True
                raise
            if not self.is_marked:
                break
        while self.to_show:
            node = self.to_show.pop()
            for around in node.upwards() if node.is_shown else ():
                if around.viewport is not None and around is not node:
                    rect, corner = node.rect, around.rect
                    self.send(around, "show", rect=Rect(rect.x - corner.x, rect.y - corner.y, *rect.size))
                    self._arrange(style, least_width)
        self.is_marked = False

    def _arrange(self, style: Style, least_width: int) -> None:
        self.root.measure(style)
        self.root.arrange((max(self.root.facts[0], least_width), self.root.facts[1]))


class UILayer(UITree):
    def __init__(self, interface: "Interface", ui: UI) -> None:
        super().__init__(interface, ui.root)
        self.ui, self.number = ui, 0  # from the back, among those that are shown
        self._focus: Widget | None = None
        self._fitted: tuple[object, Style] | None = None
        self._options = _OptionWatcher(self)
        ui.watch(self._options)

    @property
    def origin(self) -> tuple[int, int]:
        if self.ui.follow is None:
            return self.corner
        origins = self.interface.origins
        x, y = origins[self.number].tolist() if self.number < len(origins) else (0, 0)
        return x, y

    @property
    def focus(self) -> Widget | None:
        return self.ui.focus

    def mark(self) -> None:
        self.is_marked, self.interface.marked[self] = True, None

    def refresh(self) -> None:
        style, ui, memory = self.interface.style, self.ui, self.ui.focus_memory
        self.lay_out(style)
        node = self.node_of(ui.focus)
        if node is None or not node.is_enabled:
            node = self._successor() if ui.modal else None
            ui.focus = memory.scrolled_to = None if node is None else node.widget  # type: ignore[assignment]
        if ui.focus is not self._focus:
            for each in filter(None, (self.node_of(self._focus), node)):
                each.repaint()
            self._focus = ui.focus
        if node is not None and ui.focus is not memory.scrolled_to:
            self.to_show.append(node)
            self.lay_out(style)
        memory.scrolled_to = ui.focus
        if node is not None:
            (x, y), (left, top) = node.rect.center, self.origin
            memory.place = x - left, y - top

    def _successor(self) -> UINode | None:
        """In a refilled list, the control that now has its place. On a turned page, the selected title."""
        former = self._focus.layout_nodes if self._focus else ()
        lost = next((each for each in former if each.owner is self), None)
        around = [] if lost is None else list(lost.upwards())[1:]
        scopes = (each for each in around if each.is_shown and len(stops_in(each).nodes))
        scope = next((each for each in scopes if isinstance(each.widget, Control)), self.root)
        nodes, centers = stops_in(scope)
        if not len(nodes):
            return None
        if any(each.is_alive and each.slot is not None and not each.is_shown for each in around):
            return next((each for each in nodes if getattr(each.widget, "selected", False)), nodes[0])
        if (place := self.ui.focus_memory.place) is None:
            return nodes[0]
        away = np.hypot(*(centers + scope.rect[:2] - self.origin - place).T)
        is_another_screen = away.min() > 2 and not any(each.is_shown for each in around)
        return nodes[0 if is_another_screen else int(away.argmin())]

    def _arrange(self, style: Style, least_width: int) -> None:
        ui, root = self.ui, self.root
        area = self.interface.screen.part(tuple(ui.viewport))
        root.measure(self._fitted[1] if self._fitted else style)
        if self._fitted and self._fitted[0] != (style, area, ui.modal, root.facts):
            self._fitted = None
            root.measure(style)
        fitted = style
        for _ in range(_FITTINGS if ui.modal and not self._fitted else 0):  # a menu shrinks to fit the screen
            share = min(room / max(own, 1) for room, own in zip(area.size, root.facts, strict=False))
            if share < 1:
                root.measure(fitted := fitted.scaled(share * 0.97))
                self._fitted = (style, area, True, root.facts), fitted
        size = area.size if ui.root.grow else (root.facts[0], root.facts[1])
        root.arrange(size)
        if ui.follow is not None:
            area = Rect(0, 0, 0, 0)
        x, y = (
            start + round((room - own) * share) + root.style.px(offset) + shift
            for start, room, own, share, offset, shift in zip(
                area[:2], area.size, size, anchor_shares(ui.anchor), ui.offset, root.facts[5:], strict=True
            )
        )
        self.corner = x, y


class _OptionWatcher(Transient):
    """A change to the UI's own options may also change which layers there are, and their order."""

    def __init__(self, layer: UILayer) -> None:
        self._layer = layer

    @property
    def is_alive(self) -> bool:
        return self._layer.is_alive

    def mark(self) -> None:
        self._layer.mark()
        self._layer.interface.is_listed = False
