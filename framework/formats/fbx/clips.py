"""FBX takes as clips. Their curves are of Euler angles and pivots, so each take is sampled at even times."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vitrail.framework.animation.clip import Clip, Track
from vitrail.framework.formats.blueprint import unique_names, within_limit
from vitrail.framework.formats.fbx.curves import TICKS, key_times
from vitrail.framework.formats.fbx.document import Document, Element
from vitrail.framework.formats.fbx.layers import ClipLayers
from vitrail.framework.formats.fbx.transforms import at_rest, local_transform, scaling_parent
from vitrail.framework.loading import LoadContext
from vitrail.framework.math.matrices import Array

Target = tuple[Element, str, list[Element]]  # a node, its name, and the channels of its blend shapes

_RATES = 30, 24, 25, 48, 50, 60, 100, 120  # a take is sampled at the first of these that all its keys fall on
_FIELDS: dict[Any, str] = {"position": "Lcl Translation", "rotation": "Lcl Rotation", "scale": "Lcl Scaling"}
_SIDES, _HOLDS = (b"Pre-Extrapolation", b"Post-Extrapolation"), ord("C")
_UNNAMED = "mixamo.com"  # every clip from there is called this


def read_clips(context: LoadContext, document: Document, targets: list[Target]) -> tuple[Clip, ...]:
    takes = []
    for stack in document.elements["AnimationStack"]:
        layers = ClipLayers(stack)
        if layers.curves and (tracks := list(_tracks(context, document, stack, layers, targets))):
            takes.append((context.path.stem if stack.name.endswith(_UNNAMED) else stack.name, tracks))
    titles = unique_names(name or "take" for name, _ in takes)
    return tuple(Clip(title, tracks) for title, (_, tracks) in zip(titles, takes, strict=True))


def _tracks(
    context: LoadContext, document: Document, stack: Element, layers: ClipLayers, targets: list[Target]
) -> Iterator[Track]:
    keys = np.concatenate([key_times(each) for each in layers.curves])
    start, stop = stack.number("LocalStart") / TICKS, stack.number("LocalStop") / TICKS
    if not start < stop:
        start, stop = keys.min(), keys.max()
    rate = next((each for each in _RATES if _are_whole((keys - start) * each)), 60)
    count = max(round(min((stop - start) * rate, 1e18)), int(stop > start)) + 1
    curve_nodes = sum(map(len, layers.animated.values()))
    context.spend(32 * within_limit(count * curve_nodes, "keys in one take, once it is sampled"))
    times = np.linspace(start, stop, count)

    def read(node: Element, name: str, default: float) -> Array:
        rest = at_rest(node, name, default)
        return layers.values((node, name), rest, times) if (node, name) in layers.animated else rest

    document.left_out += _left_out(layers, times)
    for node, name, channels in targets:
        moved = {field for field, each in _FIELDS.items() if (node, each) in layers.animated}
        if moved or (scaling_parent(node), "Lcl Scaling") in layers.animated:
            for field, values in local_transform(document, node, read).items():
                if field in moved or len(values) > 1:
                    is_still = np.abs(values - values[:1]).max() < 1e-7
                    keyed = ([0.0, stop - start], values[[0, 0]]) if is_still else (times - start, values)
                    yield Track(name, field, *keyed)  # type: ignore[arg-type]
        if any((each, "DeformPercent") in layers.animated for each in channels):
            percents = [
                layers.values((each, "DeformPercent"), np.array(each.number("DeformPercent")), times)[0]
                for each in channels
            ]
            yield Track(name, "weights", times - start, np.transpose(percents) / 100)


def _are_whole(frames: Array) -> bool:
    return bool(np.abs(frames - frames.round()).max() < 0.01)


def _left_out(layers: ClipLayers, times: Array) -> Iterator[str]:
    """Programs key all that a node has, so only a property that really changes is missed."""
    for element, name in layers.animated:
        if name not in (*_FIELDS.values(), "DeformPercent", "Weight"):
            parts = 3 if len(element.properties.get(name, ())) == 3 else 1
            if np.ptp(layers.values((element, name), np.zeros(parts), times), axis=1).any():
                yield f"the animation of {name[:50]}"
    for record in (each.record.find(side) for each in layers.curves for side in _SIDES):
        if record is not None and record.value(b"Type", _HOLDS) != _HOLDS:
            yield "curves that repeat past their last key"
