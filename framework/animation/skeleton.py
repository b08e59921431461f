"""The rest pose of a tree of joints, which is what a motion needs to play on another tree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from vitrail.framework import checks
from vitrail.framework.reflection.registry import Transient


class Bone(NamedTuple):
    name: str
    parent: int | None  # an earlier one
    position: tuple[float, ...]
    rotation: tuple[float, ...]
    scale: tuple[float, ...]
    morphs: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Skeleton(Transient):
    bones: tuple[Bone, ...]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {bone.name: number for number, bone in reversed(list(enumerate(self.bones)))}

    @cached_property
    def _hash(self) -> int:
        return hash(self.bones)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Skeleton, (self.bones,)  # the hash of a string differs between processes

    def above(self, number: int) -> list[int]:
        """Its ancestors, the nearest first."""
        found, parent = [], self.bones[number].parent
        while parent is not None:
            found.append(parent)
            parent = self.bones[parent].parent
        return found

    def as_data(self) -> list[list[Any]]:
        return [[name, parent, *map(list, parts)] for name, parent, *parts in self.bones]

    @staticmethod
    def from_data(data: Any) -> "Skeleton":
        bones = (
            Bone(
                checks.instance("A joint's name", name, str),
                None if parent is None else checks.integer("A joint's parent", parent, 0, number - 1),
                checks.numbers("A joint's position", position, 3),
                checks.numbers("A joint's rotation", rotation, 4),
                checks.numbers("A joint's scale", scale, 3),
                tuple(map(str, morphs)),
            )
            for number, (name, parent, position, rotation, scale, morphs) in enumerate(data)
        )
        return Skeleton(tuple(bones))
