"""The layers of an FBX take, each of which adds to those beneath it or takes their place."""

import functools
from typing import Any

import numpy as np

from vitrail.framework.formats.fbx.curves import key_times, sampled
from vitrail.framework.formats.fbx.document import Element
from vitrail.framework.formats.fbx.transforms import euler_angles, euler_turn, rotation_order
from vitrail.framework.math.matrices import Array
from vitrail.framework.math.quat import composed, inverse, unit

Property = tuple[Element, str]

_ADDITIVE, _OVERRIDE = 0, 1  # the third mode overrides by the layer's weight


class ClipLayers:
    """The first gives the values that the others change."""

    def __init__(self, stack: Element) -> None:
        layers = list(dict.fromkeys(stack.parts("AnimationLayer")))
        has_solo = any(each.number("Solo") for each in layers)
        self._base = next(iter(layers), None)
        self.animated: dict[Property, list[tuple[Element, Element]]] = {}  # layers, each with its curve node
        self._weights = {
            layer: [each for each, name in layer.sources if name == "Weight"][-1:] for layer in layers
        }
        curves_of = functools.cache(_curves)  # a node may have many targets
        for layer in layers:
            is_base = layer is self._base
            if not layer.number("Mute") and (is_base or layer.number("Solo") or not has_solo):
                nodes = {
                    target: node for node in layer.parts("AnimationCurveNode") for target in node.targets
                }
                for target, node in nodes.items():
                    # Above the base, a node with no curve still changes the value by its own.
                    if target[1] and (not is_base or curves_of(node)):
                        self.animated.setdefault(target, []).append((layer, node))
        used = dict.fromkeys(node for each in self.animated.values() for _, node in each)
        self.curves = list(dict.fromkeys(curve for node in used for curve in curves_of(node).values()))

    def values(self, animated: Property, rest: Array, times: Array) -> Array:
        """(parts, times), where `rest` has one value for each part."""
        result = np.repeat(np.reshape(rest, (-1, 1)), len(times), axis=1)
        for layer, node in self.animated.get(animated, ()):
            if layer is self._base:
                result = _own(node, result, times)
                continue
            is_additive = layer.number("BlendMode") == _ADDITIVE
            is_scale = animated[1] == "Lcl Scaling" and not layer.number("ScaleAccumulationMode")
            own = _own(node, np.full_like(result, is_scale) if is_additive else result, times)
            weight = self._weight(layer, times) if layer.number("BlendMode") != _OVERRIDE else 1
            if animated[1] == "Lcl Rotation" and not layer.number("RotationAccumulationMode"):
                result = _turned(result, own, weight, is_additive, rotation_order(animated[0]))
            elif is_scale:
                result = _power(result, 1 if is_additive else 1 - weight) * _power(own, weight)
            else:
                result = result + (own if is_additive else own - result) * weight
        return result

    def _weight(self, layer: Element, times: Array) -> Array:
        percent = np.full((1, len(times)), layer.number("Weight", 100))
        for node in self._weights[layer]:
            percent = _own(node, percent, times)
        return np.asarray(np.clip(percent[0] / 100, 0, 1))


def _curves(node: Element) -> dict[str, Element]:
    return {name: each for each, name in node.sources if len(key_times(each))}


def _own(node: Element, usual: Array, times: Array) -> Array:
    """A part with no curve has the node's own value, if it gives one."""
    curves = _curves(node)
    single = next(iter([*curves, *(each for each in node.properties if each.startswith("d|"))]), "")
    parts = []
    for name, part in zip(("d|X", "d|Y", "d|Z") if len(usual) == 3 else [single], usual, strict=True):
        still = np.full_like(part, node.number(name)) if node.properties.get(name) else part
        parts.append(sampled(curves[name], times) if name in curves else still)
    return np.array(parts)


def _power(values: Array, exponent: Any) -> Array:
    """A mirrored scale keeps its sign, where a fractional power of it would be no number."""
    return np.asarray(np.where((values < 0) & (exponent > 0), -1, 1) * np.abs(values) ** exponent)


def _turned(below: Array, own: Array, weight: Any, is_additive: bool, order: tuple[int, ...]) -> Array:
    """Euler angles, turned by `weight` of the layer's rotation, or of the way to it."""
    start, change = np.array(euler_turn(below, order)), np.array(euler_turn(own, order))
    if not is_additive:
        change = composed(inverse(start), change)
    change *= np.where(change[3] < 0, -1, 1)
    sine = np.linalg.norm(change[:3], axis=0)
    half = np.arctan2(sine, change[3]) * weight
    part = np.vstack([change[:3] / np.maximum(sine, 1e-30) * np.sin(half), np.cos(half)])
    return euler_angles(unit(composed(start, part)), order)
