"""Views of one component's columns over one block."""

import weakref
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import ENTITY, AnyField, Block
from vitrail.framework.ecs.ids import id_array
from vitrail.framework.ecs.loans import Loans, lendable
from vitrail.framework.errors import ArgumentError, UnknownAttributeError, VitrailError, suggest
from vitrail.framework.math.matrices import frozen

C = TypeVar("C", covariant=True)


class Columns(Generic[C]):
    """Each field of a component as an array, with a row for each entity of one block.

    A view, and every array fetched from it, expires at the loop's next iteration.
    """

    __slots__ = ("_block", "_count", "_fetched", "_fields", "_kind", "_read_only")
    _internal = "expire_view"
    _block: Block | None
    _count: int
    # For each fetched field: the array handed out, and a copy to restore if it is left invalid.
    _fetched: dict[AnyField, tuple[NDArray[Any], NDArray[Any]]]
    _fields: dict[str, AnyField]
    _kind: type
    _read_only: bool

    def __init__(self, kind: type, fields: dict[str, AnyField], block: Block, count: int, read_only: bool):
        for name, value in zip(Columns.__slots__, (block, count, {}, fields, kind, read_only), strict=True):
            object.__setattr__(self, name, value)

    def __len__(self) -> int:
        return self._count

    @property
    def entities(self) -> NDArray[np.int64]:
        """The id of each row's entity. A copy, so it may be kept."""
        return id_array(frozen(self._live().columns[ENTITY][: self._count].copy()))

    def __getattr__(self, name: str) -> NDArray[Any]:
        return self._fetch(self._field(name))

    def __setattr__(self, name: str, value: Any) -> None:
        if name[0] == "_":
            object.__setattr__(self, name, value)
            return
        field = self._field(name)
        column = self._unguarded(field)
        if field in self._fetched and value is self._fetched[field][0]:  # `+=` has written already
            self._verify(field)
            return
        column[...] = field.parse_for(value, self._count, "rows of the block")

    def _field(self, name: str) -> AnyField:
        if name not in self._fields:
            valid = [each for each in (*self._fields, *dir(type(self))) if each[0] != "_"]
            valid.remove("expire_view")
            raise UnknownAttributeError(
                f"{self._kind.__name__} has no column {name!r}. {suggest(name, valid)}"
            )
        return self._fields[name]

    def _live(self) -> Block:
        if self._block is None:
            raise VitrailError(
                f"This view of {self._kind.__name__} has expired: a view lasts for one iteration of "
                "`for ... in world.columns(...)`. Use it inside the loop, or keep a .copy() of an array."
            )
        return self._block

    def _fetch(self, field: AnyField) -> NDArray[Any]:
        block = self._live()
        if field not in self._fetched:
            column = block.columns[field][: self._count]
            if self._read_only:
                return frozen(column)
            # numpy cannot report a write, so handing the array out counts as one.
            block.mark_written(field)
            self._fetched[field] = lendable(column), column.copy(order="K")
        return self._fetched[field][0]

    def _unguarded(self, field: AnyField) -> NDArray[Any]:
        """For writing values that are known to be valid, which need no copy to go back to."""
        if self._read_only:
            raise ArgumentError(f"{field.label} cannot be set: this loop asked for it in `read_only`.")
        block = self._live()
        block.mark_written(field)
        return block.columns[field][: self._count]

    def _verify(self, field: AnyField) -> None:
        column, before = self._fetched[field]
        try:
            field.settle(column)
        except ArgumentError:
            column[...] = before
            raise

    def expire_view(self, loans: Loans) -> ArgumentError | None:
        """End the view. Gives the fault, now undone, of any column that was left invalid."""
        fault, block = None, self._live()
        for field in list(self._fetched):
            try:
                self._verify(field)
            except ArgumentError as error:
                fault = error
            block.mark_written(field)  # something may have been drawn since it was fetched
            lent = weakref.ref(frozen(self._fetched.pop(field)[0]))
            if lent() is not None:
                loans.add(block, field, lent)
        self._block = None
        return fault

    if not TYPE_CHECKING:

        def __dir__(self):
            return [*super().__dir__(), *self._fields]
