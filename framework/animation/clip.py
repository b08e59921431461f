"""Clips: values over time, for entities that are known by name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from vitrail.framework import checks
from vitrail.framework.animation.skeleton import Skeleton
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.geometry import MAX_MORPHS
from vitrail.framework.loading import loaded_part, saved_part
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.framework.reflection.registry import register_type

Animated: TypeAlias = Literal["position", "rotation", "scale", "weights"]
Interpolation: TypeAlias = Literal["step", "linear", "cubic"]
Marks: TypeAlias = Mapping[str, float | Iterable[float]]

WIDTHS: dict[Animated, int] = {"position": 3, "rotation": 4, "scale": 3}


@register_type(name="Track")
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
    skeleton = cast(Skeleton | None, None)  # the rest pose that it was made for, if it comes from a file
    _internal = "skeleton"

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


@register_type(name="Clip", role="asset")
@dataclass(frozen=True, init=False, eq=False, repr=False)
class Clip:
    """Tracks that play together. It lasts until their last key.

    `marks` gives names to moments, each one time in seconds or several. Passing one is a ClipEvent.
    """

    name: str
    tracks: tuple[Track, ...]
    duration: float
    marks: Mapping[str, tuple[float, ...]]

    @checks.keywords
    def __init__(self, name: str, tracks: Iterable[Track], marks: Marks | None = None) -> None:
        listed = tuple(
            checks.instance("A track", each, Track) for each in checks.instance("tracks", tracks, Iterable)
        )
        duration = max([0.0, *(float(track.times[-1]) for track in listed)])
        vars(self).update(name=checks.instance("A clip's name", name, str), tracks=listed, duration=duration)
        timed = {
            checks.instance("A mark's name", mark, str): tuple(
                checks.number(f"The time of the mark {mark!r}", each, 0, duration + 1e-6)
                for each in (times if isinstance(times, Iterable) else [times])
            )
            for mark, times in checks.instance("marks", marks or {}, Mapping).items()
        }
        vars(self).update(marks=timed)

    @checks.keywords
    def replace(self, name: str | None = None, marks: Marks | None = None) -> "Clip":
        """The same tracks under another name, or with other marks."""
        return Clip(self.name if name is None else name, self.tracks, self.marks if marks is None else marks)

    def _save_(self) -> dict[str, Any]:
        marks = {"marks": {name: list(times) for name, times in self.marks.items()}} if self.marks else {}
        if part := saved_part(self):
            return part
        made_for = [each.skeleton for each in self.tracks]
        skeletons = [
            [each.as_data(), [number for number, own in enumerate(made_for) if own == each]]
            for each in dict.fromkeys(filter(None, made_for))
        ]
        data = {"name": self.name, "tracks": list(self.tracks), **marks}
        return data | ({"skeletons": skeletons} if skeletons else {})

    @staticmethod
    def _load_(model: Any = None, part: Any = None, skeletons: Any = (), **options: Any) -> "Clip":
        if model is not None:
            return loaded_part(Clip, model, part)
        clip = Clip(**options)
        for data, numbers in skeletons:
            last = len(clip.tracks) - 1
            tracks = [clip.tracks[checks.integer("A track's number", each, 0, last)] for each in numbers]
            set_skeleton(tracks, Skeleton.from_data(data))
        return clip

    def __repr__(self) -> str:
        return f"Clip({self.name!r}, {self.duration:g} s, {len(self.tracks)} tracks)"


def set_skeleton(tracks: Iterable[Track], skeleton: Skeleton) -> None:
    """For tracks that were just read, and that nothing has played."""
    for each in tracks:
        object.__setattr__(each, "skeleton", skeleton)
