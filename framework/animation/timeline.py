"""Frames that each show for a time of their own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.reflection.registry import register_type


@register_type(name="Timeline", role="asset")
class Timeline:
    """`steps` are pairs of a frame and its seconds. Where they are of several atlases, each has its own."""

    def __init__(self, steps: Sequence[Sequence[float]], atlases: Sequence[Atlas] = ()) -> None:
        pairs = [
            checks.numbers("Each of frames", each, 2) for each in checks.instance("frames", steps, Sequence)
        ]
        self.steps = [
            (checks.integer("A frame", int(a), 0, 2**20), checks.positive("A frame's seconds", b))
            for a, b in pairs
        ]
        self.atlases = np.fromiter((checks.instance("An atlas", each, Atlas) for each in atlases), object)
        if len(self.atlases) not in (0, len(self.steps)):
            checks.refuse("atlases", "one for each frame", atlases)
        self.frames = np.array([frame for frame, _ in self.steps], np.int64)
        self._ends = np.cumsum([seconds for _, seconds in self.steps])
        self.seconds = float(self._ends[-1]) if self.steps else 0.0

    def step_at(self, time: Any, loop: Any = True) -> NDArray[np.intp]:
        time = np.where(loop, (time + 1e-7) % self.seconds, time + 1e-7)
        return np.asarray(np.minimum(self._ends.searchsorted(time, "right"), len(self._ends) - 1))

    def _save_(self) -> dict[str, Any]:
        return {"steps": list(map(list, self.steps)), "atlases": list(self.atlases)}

    @staticmethod
    def _load_(steps: Any, atlases: Any = ()) -> "Timeline":
        return Timeline(steps, atlases) if steps else NO_TIMELINE

    def __repr__(self) -> str:
        return repr(self.steps)


NO_TIMELINE = Timeline(())
