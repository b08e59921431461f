"""The list of entities. Only the rows in view cost any Python, so it serves for any number."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from slimgui import imgui

from vitrail.framework.ecs.block import ENTITY
from vitrail.framework.ecs.name import Name
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.errors import well_formed


def title(world: World, entity: int) -> str:
    held = world.resources[Storage].components(entity)
    others = ", ".join([kind.__name__ for kind in held if kind.__name__ != "Transform"][:3])
    words = held[Name].value if Name in held else others or ("Transform" if held else "(empty)")
    return well_formed(f"{entity}  {words:.80}")


class EntityTree:
    def __init__(self, world: World) -> None:
        self._world = world
        self.selected: int | None = None
        self.search = ""
        self._opened: set[int] = set()
        self._key: Any = None
        self._rows: NDArray[np.int64] = np.empty(0, np.int64)
        self._must_scroll = False

    def reveal(self, entity: int) -> None:
        self.selected, self.search, self._must_scroll = entity, "", True
        self._opened.update(self._world.resources[Storage].hierarchy.ancestors(entity))

    def show(self, height: float) -> None:
        imgui.set_next_item_width(-1)
        _, self.search = imgui.input_text_with_hint("##search", "Name, component or id", self.search)
        rows, step = self.rows(), imgui.get_text_line_height_with_spacing()
        imgui.begin_child("entities", (0, height), imgui.ChildFlags.BORDERS)
        top = imgui.get_cursor_pos_y()
        for place in np.flatnonzero(rows == self.selected)[:1] if self._must_scroll else ():
            imgui.set_scroll_y(max(float(place) * step - height / 2, 0))
        first, self._must_scroll = int(imgui.get_scroll_y() // step), False
        for number, entity in enumerate(rows[first : first + int(height // step) + 2].tolist(), first):
            imgui.set_cursor_pos_y(top + number * step)
            self._show_row(entity)
        imgui.set_cursor_pos_y(top + len(rows) * step)
        imgui.dummy((0, 0))
        imgui.end_child()

    def rows(self) -> NDArray[np.int64]:
        storage = self._world.resources[Storage]
        blocks = storage.blocks()
        key = [(block, block.layout) for block in blocks], self.search, frozenset(self._opened)
        if key != self._key:
            self._key, self._rows = key, self._matches() if self.search.strip() else self._unfolded()
        return self._rows

    def _show_row(self, entity: int) -> None:
        hierarchy, flags = self._world.resources[Storage].hierarchy, imgui.TreeNodeFlags
        depth = 0 if self.search else min(sum(1 for _ in hierarchy.ancestors(entity)), 12)
        look = flags.NO_TREE_PUSH_ON_OPEN | flags.OPEN_ON_ARROW | flags.SPAN_AVAIL_WIDTH
        look |= flags.SELECTED if entity == self.selected else flags.NONE
        look |= flags.NONE if entity in hierarchy.children and not self.search else flags.LEAF
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + 14 * depth)
        imgui.set_next_item_open(entity in self._opened)
        imgui.tree_node(str(entity), title(self._world, entity), look)
        if imgui.is_item_toggled_open():
            self._opened ^= {entity}
        elif imgui.is_item_clicked():
            self.selected = entity

    def _unfolded(self) -> NDArray[np.int64]:
        storage = self._world.resources[Storage]
        roots = _sorted([each.entities[each.parents == 0] for each in storage.blocks()])
        children, done = storage.hierarchy.children, 0
        parts: list[NDArray[np.int64]] = []
        for root in sorted(self._opened & children.keys() - storage.hierarchy.parents.keys()):
            below, waiting = [], list(reversed(children[root]))
            while waiting:
                below.append(each := waiting.pop())
                waiting += reversed(children.get(each, {})) if each in self._opened else ()
            end = int(np.searchsorted(roots, root)) + 1
            parts, done = [*parts, roots[done:end], np.array(below, np.int64)], end
        return np.concatenate([*parts, roots[done:]])

    def _matches(self) -> NDArray[np.int64]:
        storage, wanted, found = self._world.resources[Storage], self.search.strip().casefold(), []
        for block in storage.blocks():
            ids = block.read(ENTITY)
            if any(wanted in kind.__name__.casefold() for kind in block.types):
                found.append(ids)
            else:
                named = ids.tolist() if Name in block.types else ()
                own = [each for each in named if wanted in storage.components(each)[Name].value.casefold()]
                own += [int(wanted)] if wanted.isdecimal() and len(wanted) < 18 else []
                found.append(ids[np.isin(ids, own)])
        return _sorted(found)


def _sorted(arrays: list[NDArray[np.int64]]) -> NDArray[np.int64]:
    return np.sort(np.concatenate([np.empty(0, np.int64), *arrays]), kind="stable")
