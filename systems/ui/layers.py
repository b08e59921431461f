"""Each UI as it now stands on the screen. One that has not changed is not laid out or painted again."""

from dataclasses import dataclass
from typing import Any

from vitrail.components.environment import Screen
from vitrail.components.ui import UI, Theme
from vitrail.components.widgets import Control, Picture, Widget
from vitrail.framework.ecs.queries import each_entity
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.world import World
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.ui.boxes import Box, Style
from vitrail.systems.ui.layout import lay_out
from vitrail.systems.ui.painting import boxes_of


@dataclass(frozen=True, eq=False)
class Layer(Transient):
    ui: UI
    style: Style
    widgets: list[Widget]  # from the back
    controls: list[Control]  # those that are enabled
    boxes: list[Box]
    tree: list[Widget]  # the hidden ones too
    key: tuple[Any, ...]


def ui_layers(world: World) -> list[Layer]:
    """From the back."""
    found = each_entity(world.resources[Storage], (UI,), ())
    shown = sorted([(ui.order, entity, ui) for entity, (ui,) in found if ui.visible and ui.root.visible])
    return [_layer(ui, world.resources[Theme], world.resources[Screen]) for _, _, ui in shown]


def _layer(ui: UI, theme: Theme, screen: Screen) -> Layer:
    layer: Layer | None = ui._layer
    if layer is None or layer.key != _key(ui, layer.tree, theme, screen):
        widgets, tree = list(ui.root._shown()), list(ui.root._tree())
        controls = [each for each in widgets if isinstance(each, Control) and each.enabled]
        if ui.focus not in controls:
            ui.focus = controls[0] if ui.modal and controls else None
        style = lay_out(ui, Style(theme, screen.pixel_ratio), screen.size)
        boxes = boxes_of(ui, style, screen.size)
        layer = ui._layer = Layer(ui, style, widgets, controls, boxes, tree, _key(ui, tree, theme, screen))
    return layer


def _key(ui: UI, tree: list[Widget], theme: Theme, screen: Screen) -> tuple[Any, ...]:
    changes = [each._changes for each in (ui, theme, *tree)]
    sizes = [each._size for each in tree if isinstance(each, Picture)]
    return ui, ui._hovered, ui._pressed, theme, screen, changes, sizes
