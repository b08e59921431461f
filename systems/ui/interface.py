"""Every UI as it now stands on the screen. With no change, bringing that up to date costs almost nothing."""

import dataclasses
import operator
import weakref
from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np

from vitrail.components.environment import Screen
from vitrail.components.ui.quads import UNCLIPPED
from vitrail.components.ui.root import UI, UIInput
from vitrail.components.ui.style import Style
from vitrail.components.ui.theme import Theme
from vitrail.components.ui.widget import Widget
from vitrail.framework.ecs.queries import each_entity
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.rect import Rect
from vitrail.framework.reflection.registry import Transient
from vitrail.framework.settings import values_of
from vitrail.systems.render.extract.hidden import Hidden
from vitrail.systems.render.extract.scene import Scene
from vitrail.systems.ui.floating import Popups
from vitrail.systems.ui.following import Followers
from vitrail.systems.ui.layers import UILayer, UITree
from vitrail.systems.ui.nodes import UINode
from vitrail.systems.ui.searching import path_at

_AT_REST = UIInput()


def current_interface(world: World) -> "Interface":
    interface = resource_or_new(world.resources, Interface, world)
    interface.refresh(world)
    return interface


class Interface(Transient):
    """A resource. `layers` run from the back, and the arrays have a row for each."""

    def __init__(self, world: World) -> None:
        self.world: Any = weakref.ref(world)
        self._storage = world.resources[Storage]
        self.layers: list[UILayer] = []
        self.marked: dict[UILayer, None] = {}
        self.changed: dict[UILayer, None] = {}  # since they were last drawn
        self.used: list[Any] = []
        self.focused: list[UILayer] = []  # from the top, down to the first modal one
        self.modal: UILayer | None = None  # the topmost
        self.origins, self._corners = np.empty((2, 0, 2), np.int64)
        self.clips, self._extents = np.empty((2, 0, 4))
        self.is_seen = np.empty(0, bool)
        self.stacking = np.empty(0, np.intp)  # the layers' numbers, from the back, with near followers on top
        self.screen, self.style = Rect(0, 0, 0, 0), Style(Theme(), 1, self.used)
        self.pointed: tuple[Widget | None, Widget | None] = None, None  # hovered and pressed
        self.is_listed, self.version, self.listing = False, 0, 0
        # When the mouse last looked, and the widget there with a tooltip.
        self.looked_at: tuple[object, Widget | None] = None, None
        self.floats, self._followers = Popups(self), Followers(self._storage)
        self._all: dict[tuple[int, int], UILayer] = {}
        self._sizes: weakref.WeakKeyDictionary[Texture, tuple[object, weakref.WeakSet[UINode]]] = (
            weakref.WeakKeyDictionary()
        )
        self._takers: list[UILayer] = []  # of the keys
        self._setting: object = None
        self._entities: object = None
        self._restored_at = self._storage.restored_at
        # Each visible UI's own entity and the one that it follows. Hiding either hides it.
        self._owners, self._is_shown = np.empty((0, 2), np.int64), np.empty(0, bool)
        self._hidden: Hidden | None = None

    def refresh(self, world: World) -> None:
        storage, state = self._storage, world.resources.get(UIInput) or _AT_REST
        self._look_at_settings(world)
        entities = [
            storage.objects(block, UI).tobytes() + bytes(str(block.layout), "ascii")
            for block in storage.blocks(UI)
        ]
        if entities != self._entities:
            self._entities, self.is_listed = entities, False
        if (hidden := world.resources[Scene].find_hidden()) is not self._hidden:
            self._hidden = hidden
            self.is_listed &= np.array_equal(self._unhidden(), self._is_shown)
        for texture, (size, nodes) in list(self._sizes.items()) if self._sizes else ():
            if texture.size != size:
                del self._sizes[texture]
                for node in nodes:
                    node.mark()
        if state.hovered is not self.pointed[0] or state.pressed is not self.pointed[1]:
            before, self.pointed = self.pointed, (state.hovered, state.pressed)
            for node in (
                node for each in (*before, *self.pointed) if each is not None for node in each.layout_nodes
            ):
                node.repaint()
                node.owner.mark()
        has_changed = bool(self.marked) or not self.is_listed
        while self.marked or not self.is_listed:  # laying out may move a focus, which is a change again
            if not self.is_listed:
                self._list()
            self._lay_out()
        has_changed |= self._place(world, has_changed)
        self.version += self.floats.refresh(state) | has_changed

    def _look_at_settings(self, world: World) -> None:
        theme, screen = world.resources[Theme], world.resources[Screen]
        # A restore writes into widgets with no word to their nodes.
        if self._restored_at != self._storage.restored_at:
            for each in self._all.values():
                each.is_alive = False
            self._all, self._restored_at, self.is_listed = {}, self._storage.restored_at, False
            self.floats.close()
        if (setting := (values_of(theme), screen)) != self._setting:
            self._setting, self.screen = setting, Rect(0, 0, *screen.size)
            self.style = Style(dataclasses.replace(theme), screen.pixel_ratio, self.used)
            for each in self._all.values():
                each.mark()

    def _list(self) -> None:
        before, self._all, shown = self._all, {}, []
        for entity, (ui,) in each_entity(self._storage, (UI,), ()):
            layer = before.pop(key := (entity, id(ui)), None)
            if layer is None or layer.root.widget is not ui.root:
                before[entity, 0] = layer  # type: ignore[assignment]
                layer = UILayer(self, ui)
            self._all[key] = layer
            if ui.visible and ui.root.visible:
                shown.append((ui.order, ui.follow is None or ui.modal, entity, layer))
        for each in filter(None, before.values()):
            each.is_alive = False
        owners = [(entity, operator.index(layer.ui.follow or 0)) for _, _, entity, layer in shown]
        self._owners = np.array(owners, np.int64).reshape(-1, 2)
        self._is_shown = self._unhidden()
        self.layers = [each[3] for each in sorted(compress(shown, self._is_shown))]
        for number, layer in enumerate(self.layers):
            layer.number = number
            if layer.is_marked:
                self.marked[layer] = None
        self._takers = [each for each in self.layers if each.ui.modal or each.ui.focus is not None]
        self._corners = np.array([each.corner for each in self.layers], np.int64).reshape(-1, 2)
        self._extents = np.array([each.root.extent for each in self.layers], float).reshape(-1, 4)
        self._followers.choose([each.ui for each in self.layers])
        self.is_listed, self.listing = True, self.listing + 1

    def _unhidden(self) -> Any:
        if self._hidden is None:
            return np.ones(len(self._owners), bool)
        return ~self._hidden.has(self._owners).any(axis=1)

    def _lay_out(self) -> None:
        for layer in list(self.marked):
            is_listed = self.layers[layer.number : layer.number + 1] == [layer]
            if is_listed and layer.root.widget.visible:
                layer.refresh()  # if a widget of the game's raises, it stays marked
                self._corners[layer.number], self._extents[layer.number] = layer.corner, layer.root.extent
                self.changed[layer] = None
            elif layer.is_alive and is_listed != (layer.ui.visible and layer.root.widget.visible):
                self.is_listed = False
            del self.marked[layer]

    def _place(self, world: World, has_changed: bool) -> bool:
        """Whether any follower has moved."""
        if not (has_changed or len(numbers := self._followers.numbers)):
            return False
        before, numbers = (self.origins, self.is_seen, self.clips, self.stacking), self._followers.numbers
        self.origins, self.is_seen = self._corners.copy(), np.ones(len(self.layers), bool)
        self.clips, self.stacking = np.full((len(self.layers), 4), UNCLIPPED), np.arange(len(self.layers))
        if len(numbers):
            pixels, self.is_seen[numbers], self.clips[numbers], self.stacking[numbers] = (
                self._followers.places(world)
            )
            self.origins[numbers] += pixels
        self.modal, self.focused = None, []
        for layer in self._takers:
            if self.is_seen[layer.number] and layer.ui.modal:
                self.modal, self.focused = layer, []
            if self.is_seen[layer.number] and layer.ui.focus is not None:
                self.focused.insert(0, layer)
        now = self.origins, self.is_seen, self.clips, self.stacking
        return has_changed or not all(map(np.array_equal, before, now))

    def collect(self, node: UINode) -> list[Any]:
        """The pictures and texts that a node's widget has just asked of its style."""
        used = self.used.copy()
        self.used.clear()
        for each in used:
            if isinstance(each, Texture):
                self._sizes.setdefault(each, (each.size, weakref.WeakSet()))[1].add(node)
            elif hasattr(each, "caret") and (each.is_cut or not each.text.isascii()):
                from vitrail.framework.text.layout import MissingGlyphs

                resource_or_new(self.world().resources, MissingGlyphs).check(each)
        return used

    def live_layers(self) -> list[UILayer]:
        """From the top, down to the first modal one."""
        return self.layers[0 if self.modal is None else self.modal.number :][::-1]

    def node_of(self, widget: Widget | None) -> UINode | None:
        """Where it is shown, if anywhere."""
        nodes: list[UINode] = [] if widget is None else widget.layout_nodes
        for node in reversed(nodes):
            tree = node.owner
            is_here = tree.interface is self and node.is_shown
            if is_here and (not isinstance(tree, UILayer) or (tree.ui.visible and self.is_seen[tree.number])):
                return node
        return None

    def paths_at(self, point: tuple[float, float]) -> Iterator[tuple[UITree, list[UINode]]]:
        """From the top. A modal layer comes last, with an empty path if the point is beside its widgets."""
        if (popup := self.floats.popup) is not None:
            yield popup, path_at(popup.root, point[0] - popup.corner[0], point[1] - popup.corner[1])
        first, local = 0 if self.modal is None else self.modal.number, point - self.origins
        is_within = (self._extents[:, :2] <= local) & (local < self._extents[:, 2:])
        is_near = is_within.all(axis=1) & self.is_seen
        for number in self.stacking[is_near[self.stacking]][::-1].tolist():
            if number >= first:
                yield self.layers[number], path_at(self.layers[number].root, *local[number].tolist())
        if self.modal is not None:
            yield self.modal, []

    def under(self, point: tuple[float, float]) -> tuple[UITree | None, list[UINode]]:
        """The tree that keeps a click there from the game, and the path to the widget in it."""
        for tree, path in self.paths_at(point):
            stops = (each.widget.stops_clicks and each.rect.holds(point) for each in path)
            if tree is self.modal or any(stops):
                return tree, path
        return None, []
