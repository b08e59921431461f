"""What a model file holds, whatever its format, in the terms of the components that it will become."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vitrail.framework.animation.clip import Clip
from vitrail.framework.animation.skeleton import Bone, Skeleton
from vitrail.framework.graphics.geometry import Geometry
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.math.matrices import Floats

MAX_ELEMENTS = 2**25  # in any one array: vertices, indices, keys
MAX_ENTITIES = 1_000_000


@dataclass(frozen=True, eq=False)
class Surface:
    """A material: the name of its factory, and that factory's keywords."""

    name: str
    shading: str
    options: dict[str, Any]

    def unlit(self) -> "Surface":
        """For points and lines, which have no side to turn to the light."""
        kept = "color", "texture", "sampler", "samplers", "alpha", "cutoff", "emissive", "emissive_strength"
        return Surface(self.name, "unlit", {key: self.options[key] for key in kept if key in self.options})


class Part(NamedTuple):
    mesh: Mesh
    surface: Surface
    variants: tuple[tuple[str, Surface], ...] = ()  # what it has instead, in some of its model's variants

    @staticmethod
    def of(geometry: Geometry, name: str, surface: Surface) -> "Part":
        mesh = Mesh.of(geometry, name, is_shared=True)
        return Part(mesh, surface if geometry.triangle_count else surface.unlit())

    @property
    def surfaces(self) -> list[Surface]:
        return [self.surface, *(each for _, each in self.variants)]

    def surface_in(self, variant: str | None) -> Surface:
        return next((each for name, each in self.variants if name == variant), self.surface)


class Rig(NamedTuple):
    joints: tuple[int, ...]  # nodes
    inverse_binds: Floats


@dataclass
class Node:
    name: str
    parent: int | None = None  # an earlier node
    transform: dict[str, Any] = field(default_factory=dict)
    parts: Sequence[Part] = ()
    rig: Rig | None = None
    weights: Sequence[float] = ()
    instances: dict[str, Floats] | None = None  # a Transform's fields, with a row for each copy of the parts
    light: dict[str, Any] | None = None
    camera: dict[str, Any] | None = None
    properties: dict[str, Any] = field(default_factory=dict)
    visible: bool = True


class Blueprint(NamedTuple):
    nodes: list[Node]
    clips: tuple[Clip, ...] = ()
    variants: tuple[str, ...] = ()
    properties: dict[str, Any] | None = None  # of the whole


def rest_skeleton(nodes: Iterable[Node]) -> Skeleton:
    def bone(node: Node) -> Bone:
        place = {"position": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)} | node.transform
        position, rotation, scale = (tuple(map(float, each)) for each in place.values())
        morphs = next(filter(None, (part.mesh.geometry.morphs for part in node.parts)), None)
        return Bone(node.name, node.parent, position, rotation, scale, morphs.names if morphs else ())

    return Skeleton(tuple(map(bone, nodes)))


def within_limit(count: int, what: str, limit: int = MAX_ELEMENTS) -> int:
    if count > limit:
        raise ValueError(f"it declares {count:,} {what}, and the limit is {limit:,}")
    return count


def unique_names(names: Iterable[str]) -> list[str]:
    """The second "Wheel" becomes "Wheel 2"."""
    listed = list(names)
    taken, counts = set(listed), dict.fromkeys(listed, 0)
    for index, name in enumerate(listed):
        counts[name] += 1
        if counts[name] > 1:
            while f"{name} {counts[name]}" in taken:
                counts[name] += 1
            listed[index] = f"{name} {counts[name]}"
            taken.add(listed[index])
    return listed
