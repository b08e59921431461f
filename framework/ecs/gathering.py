"""One field of any entities at once, whichever blocks they are in."""

from typing import Any

from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.ecs.fields import Field
from vitrail.framework.ecs.rows import RowSelection
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.errors import MissingError


def gather(storage: Storage, entities: Any, field: Any) -> NDArray[Any]:
    selection = _selected(storage, entities, field)
    return selection.read(field, *field.shape).T if field.shape else selection.read(field, 1).reshape(-1)


def scatter(storage: Storage, entities: Any, field: Any, values: Any) -> None:
    selection = _selected(storage, entities, field)
    parsed = field.parse_for(values, len(entities), "entities")
    selection.write(field, parsed.T if field.shape else parsed[None])


def _selected(storage: Storage, entities: Any, field: Any) -> RowSelection:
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
    return RowSelection(rows, numbers)
