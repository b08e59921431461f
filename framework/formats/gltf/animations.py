"""Animations as clips."""

from collections.abc import Iterator, Mapping
from math import prod

from vitrail.framework.animation.clip import WIDTHS, Animated, Clip, Interpolation, Track
from vitrail.framework.formats.blueprint import Node, unique_names
from vitrail.framework.formats.gltf import schema
from vitrail.framework.formats.gltf.container import Container
from vitrail.framework.formats.gltf.schema import item

_FIELDS: dict[str, Animated] = {
    "translation": "position",
    "rotation": "rotation",
    "scale": "scale",
    "weights": "weights",
}
_INTERPOLATIONS: dict[str, Interpolation] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}


def read_clips(container: Container, nodes: Mapping[int, Node]) -> tuple[Clip, ...]:
    """`nodes` has those of the scene, by their index in the file."""
    animations = container.document.animations
    names = unique_names(each.name or f"animation {number}" for number, each in enumerate(animations))
    return tuple(
        Clip(name, _tracks(container, each, nodes)) for name, each in zip(names, animations, strict=True)
    )


def _tracks(container: Container, animation: schema.Animation, nodes: Mapping[int, Node]) -> Iterator[Track]:
    for channel in animation.channels:
        index, field = channel.target.node, _FIELDS.get(channel.target.path)
        if index is None or field is None:  # an extension's
            continue
        item(container.document.nodes, index, "node")
        keys, node = item(animation.samplers, channel.sampler, "animation sampler"), nodes.get(index)
        if node is None or not (width := WIDTHS.get(field, len(node.weights))):
            continue
        times = container.read(keys.input, "key times", "SCALAR")[:, 0]
        shape = (len(times), 3, width) if keys.interpolation == "CUBICSPLINE" else (len(times), width)
        kind, count = ("SCALAR", prod(shape)) if field == "weights" else (f"VEC{width}", prod(shape[:-1]))
        values = container.read(keys.output, f"keys of {channel.target.path}", kind, count=count)
        yield Track(node.name, field, times, values.reshape(shape), _INTERPOLATIONS[keys.interpolation])
