"""Which casters have changed, and which of them keep changing.

A loop over a column leaves a change tick on every row, though it seldom moves them all.
So rows are compared with the frame before. That is done only while some light casts shadows.
"""

from collections.abc import Hashable
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.material import Material
from vitrail.framework.graphics.commands import DrawMesh
from vitrail.framework.graphics.instances import Instances, InstanceTable, Matrices, RowList, Uncomposed
from vitrail.framework.graphics.texture import RenderTexture, Texture
from vitrail.framework.math.matrices import frozen
from vitrail.systems.render.extract.renderables import Renderables
from vitrail.systems.render.extract.scene import Scene

_NO_PARTS = np.zeros(())
_RESTLESS_FRAMES = 60  # for which a caster that has changed counts as moving
_version_of = attrgetter("version")


class CasterHistory:
    """For each row of the instance table: a version that no other has had, and when it last changed."""

    def __init__(self) -> None:
        self.versions, self._changed_at = np.zeros((2, 0), np.int64)
        self._table: InstanceTable | None = None
        self._seen: dict[Hashable, Renderables] = {}  # by their sources
        self._spans: dict[Hashable, slice] = {}  # their rows of the table
        self._issued = 0

    def moving(self, rows: RowList, frame: int) -> NDArray[np.bool_]:
        return self._changed_at[rows] > frame - _RESTLESS_FRAMES

    def update(self, scene: Scene, frame: int) -> None:
        if scene.table is self._table:
            return
        before, old_spans, old = self._seen, self._spans, (self.versions, self._changed_at)
        self._seen, self._spans, self._table, size = {}, {}, scene.table, 0
        for each, page in zip(scene.renderables, scene.table.pages, strict=True):
            if each.casting.present:
                size = page.start + len(page.colors)
                self._seen[each.source], self._spans[each.source] = each, slice(page.start, size)
        if self._spans != old_spans:
            self.versions, self._changed_at = np.zeros((2, size), np.int64)
        for name, span in self._spans.items():
            versions, changed_at = self.versions[span], self._changed_at[span]
            if name not in before:  # as a level that was just loaded, which does not count as moving
                rows, changed_at[:] = np.arange(len(versions)), -_RESTLESS_FRAMES
            else:
                places, rows = _compare(before[name], self._seen[name])
                if places is not None or old[0] is not self.versions:
                    taken = slice(None) if places is None else places
                    versions[:], changed_at[:] = (each[old_spans[name]][taken] for each in old)
                changed_at[rows] = frame
            versions[rows] = np.arange(self._issued, self._issued + len(rows))
            self._issued += len(rows)


def _compare(old: Renderables, new: Renderables) -> tuple[NDArray[np.intp] | None, NDArray[np.intp]]:
    """Where each row was, or None if all are where they were; and the rows that are new or differ."""
    assert old.entities is not None and new.entities is not None
    places, differs = None, np.zeros(len(new.entities), bool)
    if old.entities is not new.entities:
        order = old.entities.argsort()
        places = order.take(old.entities.searchsorted(new.entities, sorter=order), mode="clip")
        differs |= old.entities[places] != new.entities
    taken: Any = slice(None) if places is None else places
    ours, theirs = new.poses.matrices, old.poses.matrices
    if places is None and (edits := ours.edits_since(theirs)) is not None:
        for edit in edits:
            differs[edit.rows] = True
    elif places is None and (parts := _parts(ours)).shape == _parts(theirs).shape != ():
        differs |= np.logical_or.reduce(parts != _parts(theirs))  # which spares composing them
    else:
        differs[(ours.array != theirs.array[taken]).ravel().nonzero()[0] // 12] = True
    if new.colors is not old.colors:  # which shows only where it makes holes or tints the light
        matters = [key.material.alpha != "opaque" or bool(key.material.blend) for key in new.keys.distinct]
        differs |= (new.colors != old.colors[taken]).any(axis=1) & (new.keys.per_row(matters) > 0)
    if new.deformation is not old.deformation:
        differs |= False if new.deformation is None else new.deformation.rows
        differs |= False if old.deformation is None else old.deformation.rows[taken]
    return places, differs.nonzero()[0]


def _parts(matrices: Matrices) -> Any:
    return matrices.base.parts if isinstance(matrices.base, Uncomposed) and not matrices.edits else _NO_PARTS


def _is_volatile(material: Material) -> bool:
    """Whether its shadow may change though no row does."""
    return material.shader is not None or isinstance(material.texture, RenderTexture)


class Casters:
    """Some draws for a shadow map. `rows` has all of theirs, in order."""

    def __init__(self, draws: list[DrawMesh], rows: RowList) -> None:
        self.draws, self.rows = draws, rows
        materials = {draw.material for draw in draws}
        self._facts = [(draw.mesh.geometry, draw.material, draw.instances.stop) for draw in draws]
        self._textures = [draw.material.texture for draw in draws if type(draw.material.texture) is Texture]
        self._is_volatile = any(map(_is_volatile, materials))

    def signature(self, history: CasterHistory, frame: int) -> object:
        """Equal for as long as their shadows are the same."""
        textures = [*map(_version_of, self._textures)]
        return self._facts, textures, history.versions[self.rows].tobytes(), self._is_volatile and frame

    def split(self, moving: NDArray[np.bool_]) -> tuple["Casters", "Casters"]:
        """The still solid ones, and all the rest. A tint must be drawn after every solid."""
        moving = moving.copy()
        for draw in self.draws:
            if draw.material.blend is not None or _is_volatile(draw.material):
                moving[draw.instances.start : draw.instances.stop] = True
        return self._among(~moving), self._among(moving)

    def _among(self, chosen: NDArray[np.bool_]) -> "Casters":
        rows, stops = frozen(self.rows[chosen]), [draw.instances.stop for draw in self.draws]
        edges = np.concatenate([[0], np.cumsum(chosen)])[[0, *stops]].tolist()
        draws = [
            DrawMesh(
                draw.mesh, draw.material, Instances(rows, start, stop), draw.mirrored, draw.receive_shadows
            )
            for draw, start, stop in zip(self.draws, edges, edges[1:], strict=False)
            if stop > start
        ]
        return Casters(draws, rows)
