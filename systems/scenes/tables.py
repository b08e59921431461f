"""Entities by the thousand, saved and loaded a column at a time."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.fields import EntityField, identities, map_distinct
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.ecs.tables import new_objects
from vitrail.framework.reflection.data import EntityRef
from vitrail.framework.reflection.registry import describe, known_fields
from vitrail.systems.scenes.arrays import array_data, read_array
from vitrail.systems.scenes.document import Column
from vitrail.systems.scenes.hints import Fault
from vitrail.systems.scenes.reader import REFUSALS, REMEDY, Reader
from vitrail.systems.scenes.writer import Writer

FEWEST_ROWS = 1000  # below this an entity to a line is quick enough, and a person can read it


def is_plain_columnar(kind: type) -> bool:
    return bool(describe(kind).columns) and not describe(kind).has_own_format


def values_column(rows: NDArray[Any], write: Any) -> Column:
    """What many rows share is written once."""
    keys = identities(rows) if rows.dtype == object else rows
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    if len(firsts) == len(rows):
        return Column(values=list(map(write, rows.tolist())))
    order = np.argsort(firsts)  # addresses differ from run to run, and the file must not
    index = array_data(np.argsort(order)[which].astype(np.int32)) if len(firsts) > 1 else None
    return Column(values=list(map(write, rows[firsts[order]].tolist())), index=index)


def field_column(writer: Writer, field: AnyField, rows: NDArray[Any]) -> Column:
    if type(field) is EntityField:
        ids = map_distinct(lambda each: writer.entity(EntityRef(each))["$entity"] or 0, rows, np.int32)
        return Column(entities=array_data(ids))
    if getattr(field, "holds_ids", False):
        return values_column(rows, lambda each: writer.value(EntityId(each) if each > 0 else each))
    if getattr(field, "kind", None) is str:  # so that equal texts are one object
        rows = np.fromiter(map(sys.intern, map(str, rows)), object)
    if rows.dtype.kind in "OU":
        return values_column(rows, writer.value)
    return Column(array=array_data(rows[:1] if (rows == rows[0]).all() else rows))


def read_column(
    reader: Reader, name: str, column: Column, ids: NDArray[Any]
) -> tuple[type, list[Any], dict[AnyField, Any]]:
    """The class, each row's component, and for handles that hold nothing yet, the values of their fields."""
    count = len(ids)
    try:
        kind = reader.class_named(name)
        if column.fields is not None and is_plain_columnar(kind) and kind not in reader.migrations:
            fields = describe(kind).columns
            known_fields(column.fields, fields, REMEDY)
            rows = {each: _field_rows(reader, each, column.fields.get(k), ids) for k, each in fields.items()}
            return kind, new_objects(kind, count), rows
        values, index = _as_json(reader, column, count)
    except REFUSALS as error:
        raise Fault.of(error).at(name) from error.__cause__

    def read(number: int) -> Any:
        try:
            return reader.component(name, values[number])
        except Fault as fault:
            raise fault.of_entity(ids[np.argmax(index == number)]) from fault.__cause__

    descriptor = describe(kind)
    is_tag = descriptor.is_record and not descriptor.fields and descriptor.save is None
    if not (descriptor.is_frozen or is_tag or descriptor.role in ("asset", "part")):  # each needs its own
        return kind, list(map(read, index.tolist())), {}
    distinct = list(map(read, range(len(values))))
    return kind, list(map(distinct.__getitem__, index.tolist())), {}


def _field_rows(reader: Reader, field: AnyField, column: Column | None, ids: NDArray[Any]) -> NDArray[Any]:
    count, declared = len(ids), describe(field.owner).fields[field.name]
    if column is None:
        rows = field.parse_many(field.default)[None]
    elif column.array is not None:
        rows = read_array(column.array, reader.context.spend)
        axes = len(field.shape) + 1
        checks.integer(f"The number of axes of {field.name}", rows.ndim, axes, axes)
        if declared.range is not None and rows.dtype.kind in "iuf":
            rows = np.array(_one_or_each(rows, count))
            for row in np.flatnonzero((rows < declared.range.low) | (rows > declared.range.high)):
                try:
                    rows[row] = reader.out_of_bounds(field.label, declared, rows.item(row), False)
                except ValueError as error:
                    raise Fault(error).of_entity(ids[row]) from None
        rows = field.parse_many(rows)
    else:
        values, index = _as_json(reader, column, count)
        rows = np.array(
            [field.parse_many(field.parse(reader.value(each)))[()] for each in values], field.dtype
        )[index]
    return np.broadcast_to(_one_or_each(rows, count), (count, *field.shape))


def _as_json(reader: Reader, column: Column, count: int) -> tuple[list[Any], NDArray[np.intp]]:
    """Values as a single entity's line would hold them, and which of those each row has."""
    index = None if column.index is None else read_array(column.index, reader.context.spend)
    if column.fields is not None:  # the class has changed, or has a migration, so each row is taken alone
        fields = {name: _as_json(reader, each, count) for name, each in column.fields.items()}
        values: list[Any] = [
            {name: own[at[row]] for name, (own, at) in fields.items()} for row in range(count)
        ]
    elif column.entities is not None:
        distinct, index = np.unique(read_array(column.entities, reader.context.spend), return_inverse=True)
        values = [{"$entity": each or None} for each in distinct.tolist()]
    elif column.array is not None:
        values = _one_or_each(read_array(column.array, reader.context.spend), count).tolist()
    else:
        values = column.values or []
    if index is None:
        index = np.arange(len(_one_or_each(values, count)))
    if index.ndim != 1 or index.dtype.kind not in "iu" or not ((index >= 0) & (index < len(values))).all():
        raise ValueError(f"its index must be whole numbers below {len(values)}")
    return values, np.broadcast_to(_one_or_each(index, count), (count,))


def _one_or_each(rows: Any, count: int) -> Any:
    if len(rows) not in (1, count):
        raise ValueError(
            f"a table of {count} entities needs a column of as many rows, or of one, not {len(rows)}"
        )
    return rows
