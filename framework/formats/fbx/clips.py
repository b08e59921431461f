"""FBX takes as clips. Their curves are of Euler angles and pivots, so each take is sampled at even times."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.animation.clip import Clip, Track
from vitrail.framework.formats.blueprint import unique_names, within_limit
from vitrail.framework.formats.fbx.document import Document, Element
from vitrail.framework.formats.fbx.transforms import at_rest, local_transform, scaling_parent
from vitrail.framework.loading import LoadContext

Array = NDArray[Any]
Curves = dict[tuple[Element, str], dict[str, Element]]  # by what they move, and then by axis

_TICKS = 46_186_158_000  # in a second
_RATES = 30, 24, 25, 48, 50, 60, 100, 120  # a take is sampled at the first of these that all its keys fall on
_CONSTANT, _CUBIC, _TAKES_NEXT = 2, 8, 0x100
_FIELDS: dict[Any, str] = {"position": "Lcl Translation", "rotation": "Lcl Rotation", "scale": "Lcl Scaling"}
_UNNAMED = "mixamo.com"  # every clip from there is called this


def read_clips(
    context: LoadContext,
    document: Document,
    names: Mapping[Element, str],
    morphs: Mapping[Element, list[Element]],
) -> tuple[Clip, ...]:
    takes = []
    for stack in document.elements["AnimationStack"]:
        layers = [curves for curves in map(_curves_of, stack.parts("AnimationLayer")) if curves]
        if len(layers) > 1:
            context.warn(
                f"the take {stack.name!r} has layers, of which only the first is read. Bake it on export."
            )
        if layers and (tracks := list(_tracks(context, document, stack, layers[0], names, morphs))):
            takes.append((context.path.stem if stack.name.endswith(_UNNAMED) else stack.name, tracks))
    titles = unique_names(name or "take" for name, _ in takes)
    return tuple(Clip(title, tracks) for title, (_, tracks) in zip(titles, takes, strict=True))


def _curves_of(layer: Element) -> Curves:
    found: Curves = {}
    for node in layer.parts("AnimationCurveNode"):
        axes = {
            name[-1:]: each for each, name in node.sources if len(each.record.array(b"KeyTime", np.int64))
        }
        found |= {target: axes for target in node.targets if axes and target[1]}
    return found


def _tracks(
    context: LoadContext,
    document: Document,
    stack: Element,
    curves: Curves,
    names: Mapping[Element, str],
    morphs: Mapping[Element, list[Element]],
) -> Iterator[Track]:
    keys = (
        np.concatenate(
            [each.record.array(b"KeyTime", np.int64) for axes in curves.values() for each in axes.values()]
        )
        / _TICKS
    )
    start, stop = stack.number("LocalStart") / _TICKS, stack.number("LocalStop") / _TICKS
    if not start < stop:
        start, stop = keys.min(), keys.max()
    rate = next(
        (
            each
            for each in _RATES
            if np.abs((keys - start) * each - np.round((keys - start) * each)).max() < 0.01
        ),
        60,
    )
    count = max(round(min((stop - start) * rate, 1e18)), int(stop > start)) + 1
    context.spend(32 * within_limit(count * len(curves), "keys in one take, once it is sampled"))
    times = np.linspace(start, stop, count)

    def read(node: Element, name: str, default: float) -> Array:
        rest, axes = at_rest(node, name, default), curves.get((node, name))
        if axes is None:
            return rest
        return np.array(
            [
                _sampled(axes[axis], times) if axis in axes else np.full(count, rest[n])
                for n, axis in enumerate("XYZ")
            ]
        )

    for node, name in names.items():
        moved = {field for field, each in _FIELDS.items() if (node, each) in curves}
        if moved or (scaling_parent(node), "Lcl Scaling") in curves:
            for field, values in local_transform(document, node, read).items():
                if field in moved or len(values) > 1:
                    is_still = np.abs(values - values[:1]).max() < 1e-7
                    keyed = ([0.0, stop - start], values[[0, 0]]) if is_still else (times - start, values)
                    yield Track(name, field, *keyed)  # type: ignore[arg-type]
        if any((each, "DeformPercent") in curves for each in morphs.get(node, ())):
            percents = [
                _sampled(next(iter(curves[key].values())), times)
                if (key := (each, "DeformPercent")) in curves
                else np.full(count, each.number("DeformPercent"))
                for each in morphs[node]
            ]
            yield Track(name, "weights", times - start, np.transpose(percents) / 100)


def _sampled(curve: Element, times: Array) -> Array:
    """Each key has flags, its slope on leaving, and the next key's slope on arriving."""
    record = curve.record
    keys, values = record.array(b"KeyTime", np.int64) / _TICKS, record.array(b"KeyValueFloat")
    if len(keys) != len(values):
        raise ValueError("a curve has more or fewer values than keys")
    key = (np.searchsorted(keys, times + 1e-7, "right") - 1).clip(0)
    following = np.minimum(key + 1, len(keys) - 1)
    span, rise = keys[following] - keys[key], values[following] - values[key]
    share = np.divide(times - keys[key], span, out=np.zeros_like(span), where=span > 0).clip(0, 1)
    kinds, slopes = record.array(b"KeyAttrFlags", np.int64), record.array(b"KeyAttrDataFloat").reshape(-1, 4)
    if not len(kinds) or len(slopes) != len(kinds):
        return np.asarray(values[key] + rise * share)
    kind = np.searchsorted(record.array(b"KeyAttrRefCount", np.int64).cumsum(), key, "right").clip(
        0, len(kinds) - 1
    )
    flags, (leaving, arriving) = kinds[kind], np.nan_to_num(slopes[kind, :2].T) * span
    cubic = share * (
        leaving + share * (3 * rise - 2 * leaving - arriving + share * (leaving + arriving - 2 * rise))
    )
    stepped = rise * ((flags & _TAKES_NEXT > 0) & (share > 0))
    return np.asarray(
        values[key] + np.select([flags & _CONSTANT > 0, flags & _CUBIC > 0], [stepped, cubic], rise * share)
    )
