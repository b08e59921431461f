"""Lines that show what a game is thinking."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.framework import checks
from vitrail.framework.math.color import Color, ColorLike, parse_color
from vitrail.framework.math.matrices import compose
from vitrail.framework.math.quat import Quat
from vitrail.framework.reflection.registry import Transient, register_type

_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_BOX = np.array([(a, b) for a, b in itertools.combinations(_CORNERS, 2) if np.abs(a - b).sum() == 1])
_ANGLES = (np.arange(32)[:, None] + (0, 1)) * np.pi / 16
_CIRCLE = np.dstack([np.cos(_ANGLES), np.sin(_ANGLES), 0 * _ANGLES])
_SPHERE = np.concatenate([np.roll(_CIRCLE, turn, axis=2) for turn in range(3)])


class Lines(NamedTuple):
    ends: NDArray[Any]  # (lines, 2, 3)
    color: Color
    until: float  # in game seconds


@register_type(role="runtime")
class DebugLines:
    """A resource. What is drawn outside the stages, by a state's `enter` or between frames, shows once."""

    def __init__(self) -> None:
        self.by_stage: dict[str, list[Lines]] = {}
        self.stage, self.now = "outside", 0.0

    def expire(self, stage: str) -> None:
        self.by_stage[stage] = [each for each in self.by_stage.get(stage, ()) if each.until > self.now]

    def end_frame(self) -> None:
        self.expire("shown")
        self.by_stage["shown"] += self.by_stage.pop("outside", ())


class Debug(checks.Strict, Transient):
    """Unlit lines in layer 0. Each shows until its stage next runs, or for `seconds` of game time.

    Wherever a point is given, an array of them draws as many shapes.
    """

    __slots__ = ("_lines",)

    def __init__(self, lines: DebugLines) -> None:
        self._lines = lines

    @checks.keywords
    def line(self, start: ArrayLike, end: ArrayLike, color: ColorLike = "lime", seconds: float = 0.0) -> None:
        starts, ends = checks.points("start", start), checks.points("end", end)
        if len({len(starts), len(ends)} - {1}) > 1:
            checks.refuse("end", f"one point, or one for each of the {len(starts)} starts", ends)
        self._add(np.stack(np.broadcast_arrays(starts, ends), axis=1), color, seconds)

    @checks.keywords
    def box(
        self,
        center: ArrayLike,
        size: float | ArrayLike = 1.0,
        color: ColorLike = "lime",
        seconds: float = 0.0,
        rotation: Quat | None = None,
    ) -> None:
        sides = checks.one_or_each("size", size, 3)
        turn = compose((0, 0, 0), checks.instance("rotation", rotation or Quat(), Quat), sides)[:3, :3]
        self._add(checks.points("center", center)[:, None, None] + _BOX @ turn.T, color, seconds)

    @checks.keywords
    def sphere(
        self, center: ArrayLike, radius: float = 0.5, color: ColorLike = "lime", seconds: float = 0.0
    ) -> None:
        centres = checks.points("center", center)[:, None, None]
        self._add(centres + _SPHERE * checks.number("radius", radius, 0), color, seconds)

    def _add(self, ends: NDArray[Any], color: ColorLike, seconds: float) -> None:
        until = self._lines.now + checks.number("seconds", seconds, 0)
        lines = Lines(ends.reshape(-1, 2, 3), parse_color("color", color), until)
        self._lines.by_stage.setdefault(self._lines.stage, []).append(lines)
