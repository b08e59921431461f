"""Clips: values over time, for entities that are known by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.geometry import MAX_MORPHS
from vitrail.framework.loading import loaded_part, saved_part
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.framework.reflection.registry import register_type

Animated: TypeAlias = Literal["position", "rotation", "scale", "weights"]
Interpolation: TypeAlias = Literal["step", "linear", "cubic"]

WIDTHS: dict[Animated, int] = {"position": 3, "rotation": 4, "scale": 3}


@register_type
@dataclass(frozen=True, init=False, eq=False, repr=False)
class Track:
    """One field of the Transform, or the weights of the Morph, of the entity whose Name is `target`.

    `values` has a row for each of `times`, in seconds. For "cubic" each row is three: the slope on
    arriving, the value and the slope on leaving.
    """

    target: str
    field: Animated
    times: Floats
    values: Floats
    interpolation: Interpolation

    @checks.keywords
    def __init__(
        self,
        target: str,
        field: Animated,
        times: ArrayLike,
        values: ArrayLike,
        interpolation: Interpolation = "linear",
    ) -> None:
        label = f"the {checks.option('field', field, Animated)} of {checks.instance('target', target, str)!r}"
        with np.errstate(over="ignore"):
            keys, rows = (
                np.array(checks.array(f"A track for {label}", each), np.float32) for each in (times, values)
            )
        if keys.ndim != 1 or not len(keys) or not np.isfinite(keys).all() or (np.diff(keys) < 0).any():
            checks.refuse(f"The times for {label}", "at least one finite number, rising", times)
        is_cubic = checks.option("interpolation", interpolation, Interpolation) == "cubic"
        width = WIDTHS.get(field) or min(max(rows.shape[-1:] or (1,)), MAX_MORPHS) or 1
        shape = (len(keys), 3, width) if is_cubic else (len(keys), width)
        if rows.shape != shape or not (np.abs(rows) < 1e18).all():
            checks.refuse(f"The values for {label}", f"finite, and of shape {shape}", rows)
        if field == "rotation" and (np.abs(rows[:, 1] if is_cubic else rows).max(axis=1) < 1e-9).any():
            raise ArgumentError(f"The values for {label} include a quaternion that is all zero.")
        vars(self).update(target=target, field=field, interpolation=interpolation)
        vars(self).update(times=frozen(keys), values=frozen(rows))

    def __repr__(self) -> str:
        return f"Track({self.target!r}, {self.field!r}, {len(self.times)} keys)"


@register_type(role="asset")
@dataclass(frozen=True, init=False, eq=False, repr=False)
class Clip:
    """Tracks that play together. It lasts until their last key."""

    name: str
    tracks: tuple[Track, ...]
    duration: float

    @checks.keywords
    def __init__(self, name: str, tracks: Iterable[Track]) -> None:
        listed = tuple(
            checks.instance("A track", each, Track) for each in checks.instance("tracks", tracks, Iterable)
        )
        duration = max([0.0, *(float(track.times[-1]) for track in listed)])
        vars(self).update(name=checks.instance("A clip's name", name, str), tracks=listed, duration=duration)

    def _save_(self) -> dict[str, Any]:
        return saved_part(self) or {"name": self.name, "tracks": list(self.tracks)}

    @staticmethod
    def _load_(model: Any = None, part: Any = None, **options: Any) -> "Clip":
        return Clip(**options) if model is None else loaded_part(Clip, model, part)

    def __repr__(self) -> str:
        return f"Clip({self.name!r}, {self.duration:g} s, {len(self.tracks)} tracks)"
