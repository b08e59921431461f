"""What floats over every layer: a control's popup, and a tooltip."""

from typing import TYPE_CHECKING

from vitrail.components.ui.root import UIInput
from vitrail.components.ui.widget import Widget
from vitrail.framework.math.color import Color
from vitrail.systems.ui.layers import UITree
from vitrail.systems.ui.nodes import UINode

if TYPE_CHECKING:
    from vitrail.systems.ui.interface import Interface

TOOLTIP_DELAY = 0.45  # seconds
_TOOLTIP_WIDTH, _GAP = 300, 4


class Popups:
    def __init__(self, interface: "Interface") -> None:
        self._interface = interface
        self.popup: UITree | None = None
        self.opener: UINode | None = None
        self.tooltip: UITree | None = None
        self._told: object = None

    def close(self) -> None:
        for each in filter(None, (self.popup, self.tooltip)):
            each.is_alive = False
        self.popup = self.tooltip = self.opener = self._told = None

    def refresh(self, state: UIInput) -> bool:
        """Whether anything has changed."""
        interface, before = self._interface, (self.popup, self.tooltip)
        focus = interface.focused[0].ui.focus if interface.focused else None
        wanted = None if focus is None else focus.popup()
        is_due = state.rested >= TOOLTIP_DELAY and wanted is None and state.carried is None
        if before == (None, None) and wanted is None and not is_due:
            return False
        self.opener = None if wanted is None else interface.node_of(focus)
        if self.popup is None or self.opener is None or self.popup.root.widget is not wanted:
            self.popup = None if self.opener is None or wanted is None else UITree(interface, wanted)
        subject = interface.node_of(state.resting) if is_due else None
        told = None if subject is None else subject.widget.tooltip
        if told is not self._told:
            self._told = told
            self.tooltip = UITree(interface, _tooltip(subject)) if subject and told else None
        for old, new in zip(before, (self.popup, self.tooltip), strict=True):
            if old is not None and old is not new:
                old.is_alive = False
        moves = [self._place(self.popup, self.opener, True), self._place(self.tooltip, subject, False)]
        return before != (self.popup, self.tooltip) or any(moves)

    def _place(self, tree: UITree | None, beside: UINode | None, is_as_wide: bool) -> bool:
        """Below a widget, or above it if there is more room there, and on the screen."""
        if tree is None or beside is None:
            return False
        was = tree.is_marked, tree.corner
        rect = beside.rect
        screen = self._interface.screen
        gap = beside.style.px(_GAP)
        tree.lay_out(beside.style, rect.width * is_as_wide)
        (width, height), below = tree.root.size, rect.y + rect.height + gap
        is_below = below + height <= screen.height or rect.center[1] < screen.height / 2
        y = below if is_below else rect.y - gap - height
        x = rect.x + (rect.width - width) // 2
        tree.corner = max(min(x, screen.width - width), 0), max(min(y, screen.height - height), 0)
        return was != (False, tree.corner)


def _tooltip(subject: UINode) -> Widget:
    from vitrail.components.widgets.label import Label
    from vitrail.components.widgets.panel import Panel

    content, style = subject.widget.tooltip, subject.style
    if not isinstance(content, Widget):
        size = max(style.theme.size * 0.85, 1)
        width = style.layout(content, size, style.px(_TOOLTIP_WIDTH)).size[0]
        content = Label(content, size, align="start", width=min((width + 1) / style.factor, 16384))
    return Panel(content, padding=9, color=Color(style.theme.panel).with_alpha(1), style={"panel_skin": None})
