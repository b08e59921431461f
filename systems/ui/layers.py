"""Each UI as it now stands on the screen. One that has not changed is not laid out or painted again."""

from dataclasses import dataclass
from typing import Any

from vitrail.components.environment import Screen
from vitrail.components.ui import UI, Theme
from vitrail.components.widgets import Control, Widget
from vitrail.framework.ecs.world import World
from vitrail.systems.ui.boxes import Box, Style
from vitrail.systems.ui.layout import lay_out
from vitrail.systems.ui.painting import boxes_of


@dataclass(frozen=True, eq=False)
class Layer:
    ui: UI
    style: Style
    widgets: list[Widget]  # from the back
    controls: list[Control]  # those that are enabled
    boxes: list[Box]
    key: tuple[Any, ...]


def ui_layers(world: World) -> list[Layer]:
    """From the back."""
    if not world._storage.blocks(UI):
        return []
    shown = sorted(
        (ui.order, entity, ui) for entity, (ui,) in world.query(UI) if ui.visible and ui.root.visible
    )
    return [_layer(ui, world.resources[Theme], world.resources[Screen]) for _, _, ui in shown]


def _layer(ui: UI, theme: Theme, screen: Screen) -> Layer:
    key = ui, ui._changes, ui._hovered, ui._pressed, theme, theme._changes, screen
    if ui._layer is None or ui._layer.key != key:
        widgets, style = list(ui.root._shown()), Style(theme, screen.pixel_ratio)
        controls = [each for each in widgets if isinstance(each, Control) and each.enabled]
        if ui.focus not in controls:
            ui.focus = controls[0] if ui.modal and controls else None
        lay_out(ui, style, screen.size)
        ui._layer = Layer(
            ui, style, widgets, controls, boxes_of(ui, style, screen.size), (ui, ui._changes, *key[2:])
        )
    layer: Layer = ui._layer
    return layer
