"""Game time, and how it is cut into fixed steps."""

from vitrail.framework import checks

FIXED_DT = 1 / 60

# After a stall the game slows down for a moment instead of running ever more steps to catch up.
MAX_CATCH_UP = 0.25


class Time(checks.Strict):
    """The clock of one world. Only `scale` and `paused` are meant to be set."""

    __slots__ = ("_owed", "_paused", "_scale", "dt", "elapsed", "frame", "real_dt")

    def __init__(self) -> None:
        self.frame = 0  # frames begun
        self.dt = 0.0  # game seconds in this frame
        self.real_dt = 0.0  # the same, whatever the scale or pause
        self.elapsed = 0.0  # game seconds since the start
        self._scale, self._paused, self._owed = 1.0, False, 0.0

    @property
    def scale(self) -> float:
        """Game seconds for each real second."""
        return self._scale

    @scale.setter
    def scale(self, value: float) -> None:
        self._scale = checks.number("time.scale", value, 0, 1000)

    @property
    def paused(self) -> bool:
        """While true there are no fixed steps, and the other stages get `dt == 0`."""
        return self._paused

    @paused.setter
    def paused(self, value: bool) -> None:
        self._paused = checks.flag("time.paused", value)

    def _advance(self, real_dt: float) -> int:
        """Begin a frame, and give the number of fixed steps that it owes."""
        scale = 0.0 if self._paused else self._scale
        self.frame += 1
        self.real_dt, self.dt = real_dt, real_dt * scale
        self.elapsed += self.dt
        self._owed += min(real_dt, MAX_CATCH_UP) * scale / FIXED_DT
        steps = int(self._owed + 1e-6)  # rounding must not push a step into the next frame
        self._owed -= steps
        return steps
