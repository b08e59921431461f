"""How long named things take in a frame."""

from time import perf_counter

_SMOOTHING = 0.1


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}  # in a frame, averaged over the last few
        self._this_frame: dict[str, float] = {}

    def add(self, name: str, began: float) -> None:
        self._this_frame[name] = self._this_frame.get(name, 0.0) + perf_counter() - began

    def end_frame(self) -> None:
        laps, self._this_frame = self._this_frame, {}
        for name in self.seconds | laps:
            average = self.seconds.get(name, laps.get(name, 0.0))
            self.seconds[name] = average + (laps.get(name, 0.0) - average) * _SMOOTHING
