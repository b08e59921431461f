"""Where each row of the instance table was in the last frame."""

from typing import Any

import numpy as np

from vitrail.framework.graphics.texture import Texture, lookup_table
from vitrail.framework.math.matrices import Floats
from vitrail.systems.render.extract.renderables import Renderables
from vitrail.systems.render.extract.scene import Scene


def previous_rows(scene: Scene, before: list[Renderables]) -> Texture:
    """Four texels for each row: its matrix, and its inputs. What is new, or is no entity, has not moved."""
    pages = scene.table.pages
    rows = np.zeros((pages[-1].start + len(pages[-1].colors) if pages else 0, 4, 4), np.float32)
    same_rows = {id(each.entities): each for each in before if _is_followed(each)}
    for now, page in zip(scene.renderables, pages, strict=True):
        own = rows[page.start : page.start + len(page.colors)]
        _fill(own, slice(None), source := same_rows.get(id(now.entities), now), slice(None))
        if source is now and _is_followed(now) and now not in before:  # rows have come or gone
            for old in same_rows.values():
                if old.kin == now.kin and old not in scene.renderables:
                    assert old.entities is not None and now.entities is not None
                    _, here, there = np.intersect1d(now.entities, old.entities, return_indices=True)
                    _fill(own, here, old, there)
    return lookup_table(rows.reshape(-1, 4), "previous rows")


def _is_followed(rows: Renderables) -> bool:
    """Particles, letters and tiles are not, since nothing says which was which in the last frame."""
    return rows.is_pickable or not rows.is_billboard


def _fill(rows: Floats, here: Any, source: Renderables, there: Any) -> None:
    rows[here, :3] = source.poses.matrices.array[there]
    rows[here, 3] = 0 if source.inputs is None else source.inputs[: len(source.colors)][there]
