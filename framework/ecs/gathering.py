"""One field of any entities at once, whichever blocks they are in."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.ecs.block import AnyField, Block
from vitrail.framework.ecs.fields import Field
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.errors import MissingError


def gather(storage: Storage, entities: Any, field: Any) -> NDArray[Any]:
    count, parts = _located(storage, entities, field)
    values = np.empty((count, *field.shape), field.dtype, "F")
    for block, rows, here in parts:
        for own, column in zip(_parts(values), _parts(block.columns[field]), strict=True):
            own[here] = column[rows]
    return values


def scatter(storage: Storage, entities: Any, field: Any, values: Any) -> None:
    count, parts = _located(storage, entities, field)
    parsed = field.parse_for(values, count, "entities")
    for block, rows, here in parts:
        for own, column in zip(_parts(parsed), _parts(block.columns[field]), strict=True):
            column[rows] = own[here]
        block.mark_written(field, rows)


def _parts(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """All x, then all y: numpy indexes along one axis several times faster than along two."""
    return iter(array.T if array.ndim > 1 else [array])


def _located(storage: Storage, entities: Any, field: AnyField) -> tuple[int, list[tuple[Block, Any, Any]]]:
    if not isinstance(field, Field):
        checks.refuse("The field", "one of a Columnar class, such as Transform.position", field)
    ids = checks.array("The entities", entities)
    if ids.ndim != 1 or (ids.size and ids.dtype.kind not in "iu"):
        checks.refuse("The entities", "a flat array of ids", entities)
    rows = storage.rows(field.owner)
    numbers = rows.find(ids)
    for entity in ids[numbers < 0][:1]:
        raise MissingError(
            f"Entity {entity} has no row of {field.owner.__name__}: it lacks one, is gone, "
            "or was spawned in a loop over columns that is still running."
        )
    return len(ids), rows.split(numbers)
