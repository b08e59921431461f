"""Draws the UI over the finished cameras. A new draw starts only where quads need another texture."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from vitrail.components.ui import quads
from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.quads import NO_QUADS, Quads
from vitrail.components.ui.root import UIInput
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.commands import Command, DrawScreen, SetTarget, whole
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.state import OVER, BoundProgram, State
from vitrail.framework.graphics.texture import RenderTexture, Sampled, Texture, lookup_table
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.record.programs import atlas_keywords
from vitrail.systems.ui.interface import Interface, current_interface
from vitrail.systems.ui.layers import UILayer, UITree
from vitrail.systems.ui.painting import quads_of

_SHADER, _STATE, _CLAMPED = Path(__file__).with_name("quads.glsl"), State(blend=OVER), Sampler(wrap="clamp")
_LARGE = 40_000  # pixels. llvmpipe runs every branch, so a larger plain box gets a draw that reads no texture
_CARRIED_OPACITY = 0.85


def draw_ui(encoder: Encoder, screen: RenderTexture) -> None:
    world = encoder.state.world
    interface, state = current_interface(world), world.resources.get(UIInput) or UIInput()
    encoder.replay(resource_or_new(world.resources, UIDrawing).commands(interface, state, screen))


class UIDrawing(Transient):
    def __init__(self) -> None:
        self._listing, self._key, self._commands = -1, object(), list[Command]()
        self._parts: list[Quads] = []  # for each layer, from its origin
        self._joined, self._owners = NO_QUADS, np.empty(0, np.intp)

    def commands(self, interface: Interface, state: UIInput, screen: RenderTexture) -> list[Command]:
        carrying = state.carried is not None and (id(state.carried), id(state.drop_target), state.mouse)
        if (key := (interface.version, screen, carrying)) != self._key:
            floats = [_floating(each) for each in (interface.floats.popup, interface.floats.tooltip) if each]
            rows = self._placed(interface)
            if floats or carrying:
                rows = np.concatenate([rows, *floats, *_carried(interface, state)])
            self._key, self._commands = key, _commands(rows, screen)
        return self._commands

    def _placed(self, interface: Interface) -> Quads:
        layers = interface.layers
        if self._listing != interface.listing:
            self._parts = [_layer_quads(each) for each in layers]
        else:
            for layer in interface.changed:
                self._parts[layer.number] = _layer_quads(layer)
        if interface.changed or self._listing != interface.listing:
            self._joined = self._parts[0] if len(layers) == 1 else np.concatenate([NO_QUADS, *self._parts])
            self._owners = np.arange(len(layers)).repeat(list(map(len, self._parts)))
        self._listing, interface.changed = interface.listing, {}
        if len(layers) == 1 and layers[0].ui.follow is None:
            return quads.shift(self._joined.copy(), interface.origins[0])
        kept = np.flatnonzero(interface.is_seen[self._owners])
        kept = kept[interface.stacking.argsort()[self._owners[kept]].argsort(kind="stable")]
        rows, owners = self._joined.take(kept, axis=0), self._owners[kept]
        quads.shift(rows, interface.origins.astype(np.float32).take(owners, axis=0))
        quads.clip(rows, interface.clips.astype(np.float32).take(owners, axis=0))
        return rows


def _layer_quads(layer: UILayer) -> Quads:
    (x, y), screen = layer.corner, layer.interface.screen
    window = -x, -y, screen.width - x, screen.height - y
    rows = quads_of(layer.root, window if layer.ui.follow is None else None)
    if not layer.ui.modal:
        return rows
    canvas, (x, y) = Canvas(layer.root.style, screen.size, (False, False, False)), layer.origin
    all_round = -x - screen.width, -y - screen.height, 3 * screen.width, 3 * screen.height
    canvas.box(all_round, canvas.style.theme.dim)
    return np.concatenate([canvas.to_quads(), rows])


def _floating(tree: UITree) -> Quads:
    return quads.shift(quads_of(tree.root).copy(), tree.corner)


def _carried(interface: Interface, state: UIInput) -> list[Quads]:
    """A ring around where it would land, and a copy of it under the mouse or beside the focus."""
    node, target = interface.node_of(state.carried), interface.node_of(state.drop_target)
    if node is None:
        return []
    canvas, style = Canvas(node.style, node.size, (False, False, False)), node.style
    if target is not None:
        ring = target.rect.grown(style.px(2))
        canvas.box(ring, "transparent", style.px(style.theme.radius + 2), style.px(3), style.theme.accent)
    x, y = state.mouse
    if state.uses_keys and interface.focused and (focus := interface.node_of(interface.focused[0].ui.focus)):
        x, y = np.add(focus.rect.center, (style.px(14), -style.px(14))).tolist()
    copy = quads.shift(quads_of(node).copy(), (round(x - node.size[0] / 2), round(y - node.size[1] / 2)))
    copy[:, quads.ALPHAS] *= _CARRIED_OPACITY
    return [canvas.to_quads(), copy]


def _commands(rows: Quads, screen: RenderTexture) -> list[Command]:
    if not len(rows):
        return []
    sources, table = rows[:, quads.SOURCE].copy(), lookup_table(rows.reshape(-1, 4), "UI quads")
    plain = np.flatnonzero(sources == 0)
    large = plain[(rows[plain, 2] - rows[plain, 0]) * (rows[plain, 3] - rows[plain, 1]) > _LARGE]
    cuts = {0, len(rows), *set(large.tolist()).symmetric_difference((large + 1).tolist())}
    for users in (np.flatnonzero(sources > 0), np.flatnonzero(sources < 0)):
        cuts.update(users[1:][np.diff(sources[users]) != 0].tolist())
    commands: list[Command] = [SetTarget((screen,), None, whole(screen))]
    for first, last in pairwise(sorted(cuts)):
        picture, page = int(sources[first:last].max()), int(-sources[first:last].min())
        keywords, values = _picture_inputs(quads.sources[picture]) if picture > 0 else (set(), {})
        if page > 0:
            keywords, values["u_glyphs"] = keywords | {"VT_GLYPHS"}, quads.sources[page]
        program = BoundProgram(
            _SHADER, frozenset(keywords), values | {"u_quads": table, "u_first": first}, _STATE
        )
        commands.append(DrawScreen(f"{last - first} quads of the UI", program, last - first))
    return commands


def _picture_inputs(image: Texture | Atlas) -> tuple[set[str], dict[str, Any]]:
    if not isinstance(image, Atlas):
        return {"VT_PICTURE"}, {"u_picture": Sampled(image, _CLAMPED, "premultiplied")}
    is_cut = image.mesh.geometry.atlas is not None
    keywords = {"VT_PICTURE", *(atlas_keywords(image.sampler) if is_cut else ())}
    return keywords, {"u_picture": Sampled(image.texture, image.sampler, "premultiplied")}
