"""One field of one class, as the server last saw it, and the sample in which each row last changed.

Values are kept as (parts, rows), or as (rows,), so that a row is a place along the last axis.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.fields import EntityField, identities, map_distinct
from vitrail.systems.net.id_sets import NO_IDS, Array, Reordering
from vitrail.systems.net.packing import exact_bytes, texts_column
from vitrail.systems.net.protocol import Column


class ExactColumn:
    """Every change goes exactly, and is sure to arrive."""

    def __init__(self, field: AnyField, number: int) -> None:
        self.field, self.number, self.names_entities = field, number, isinstance(field, EntityField)
        self.values: Array = np.empty((*field.shape, 0), field.dtype)
        self.changed_at, self.latest = NO_IDS, -1
        self.tick = 0  # of the last write that has been read

    def refit(self, reorder: Reordering, new: Array) -> None:
        """Rows have come or gone. `new` has the values of those that have come."""
        self.values = reorder(self.values, new)
        self.changed_at = reorder(self.changed_at, -1)

    def look(self, now: Array, sample: int) -> None:
        self.mark(np.flatnonzero(self._take(now)), sample)

    def mark(self, rows: Array, sample: int) -> None:
        if len(rows):
            self.changed_at[rows], self.latest = sample, sample

    def packed(self, rows: Array) -> Column:
        return Column(self.number, exact_bytes(self.field, self.values.take(rows, axis=-1).T))

    def _take(self, now: Array) -> Array:
        """Gives whether each row differs."""
        before, self.values = self.values, now
        if now.dtype == object:
            return np.asarray(identities(now) != identities(before))
        return np.asarray((now != before).any(axis=0) if now.ndim > 1 else now != before)


class TextColumn(ExactColumn):
    """Objects or strings, which go as JSON."""

    def __init__(self, field: AnyField, number: int, write: Callable[[Any], bytes]) -> None:
        super().__init__(field, number)
        self.texts, self._write = np.empty(0, object), write

    def refit(self, reorder: Reordering, new: Array) -> None:
        super().refit(reorder, new)
        self.texts = reorder(self.texts, None)
        self._rewrite(reorder.new)

    def mark(self, rows: Array, sample: int) -> None:
        super().mark(rows, sample)
        self._rewrite(rows)

    def packed(self, rows: Array) -> Column:
        return texts_column(self.number, self.texts[rows].tolist())

    def _rewrite(self, rows: Array) -> None:
        if len(rows):
            self.texts[rows] = map_distinct(self._write, self.values[rows])


class FloatColumn(ExactColumn):
    """A value that keeps changing goes rounded, in datagrams. Its first change and its last go exactly."""

    def __init__(self, field: AnyField, number: int) -> None:
        super().__init__(field, number)
        self.is_moving = np.empty(0, bool)  # it went rounded in the last update
        self.is_loose = np.empty(0, bool)  # it has changed since it last went exactly
        self._has_changed, self._had_changed = np.empty((2, 0), bool)
        self._is_still = True

    def refit(self, reorder: Reordering, new: Array) -> None:
        super().refit(reorder, new)
        self.is_moving, self._has_changed, self._had_changed, self.is_loose = (
            reorder(each, False)
            for each in (self.is_moving, self._has_changed, self._had_changed, self.is_loose)
        )

    def look(self, now: Array, sample: int) -> None:
        differs = self._take(now)
        goes_on = differs & (self._has_changed | self._had_changed)
        self.mark(np.flatnonzero(differs ^ goes_on), sample)
        self._note(differs, goes_on)

    def end_update(self, sample: int) -> bool:
        """Gives whether any row is moving."""
        if self._is_still:
            return False
        self.mark(np.flatnonzero(self.is_loose & ~self._has_changed), sample)
        self.is_moving = self.is_loose = self.is_loose & self._has_changed
        self._had_changed, self._has_changed = self._has_changed, np.zeros_like(self._has_changed)
        self._is_still = not self._had_changed.any()
        return bool(self.is_moving.any())

    def _note(self, differs: Array, are_rounded: Array) -> None:
        self._has_changed |= differs
        self.is_loose, self._is_still = self.is_loose | are_rounded, False
