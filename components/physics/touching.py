"""What a body or a Character was touching when it was saved."""

from typing import Any, NamedTuple

from vitrail.framework import checks
from vitrail.framework.ecs.fields import ObjectField
from vitrail.framework.reflection.data import EntityRef, field_data


class Touch(NamedTuple):
    own: int  # the entity of one of its colliders
    other: int  # or 0, for one that the save left out
    where: int  # a checksum of where the two were, by which one that was left out is known again


class TouchingField(ObjectField[Any]):
    """It is empty except in a copy that is being saved, and from a load until physics has seen it."""

    def __init__(self) -> None:
        super().__init__(tuple, ())

    def parse(self, value: Any) -> tuple[Touch, ...]:
        if not isinstance(value, list | tuple) or any(
            not isinstance(each, list | tuple) or len(each) != 3 for each in value
        ):
            checks.refuse("touching", "a list in which each item is two entities and a number", value)
        return tuple(
            Touch(*(checks.integer("Each part of touching", part or 0, 0) for part in each)) for each in value
        )


def mover_data(mover: object, touches: tuple[Touch, ...]) -> dict[str, Any]:
    """What is saved of a body or a Character. An empty `lock` or `touching` is left out."""
    rows = [[EntityRef(own, weak=True), EntityRef(other, weak=True), where] for own, other, where in touches]
    data = field_data(mover) | {"touching": rows}
    return {name: each for name, each in data.items() if each or name not in ("lock", "touching")}
