"""Game time, and how it is cut into fixed steps."""

from vitrail.framework import checks

FIXED_DT = 1 / 60

# After a stall the game slows down for a moment instead of running ever more steps to catch up.
MAX_CATCH_UP = 0.25


class Time(checks.Strict):
    """The clock of one world. Inside a fixed step, `dt` and `elapsed` are that step's own."""

    __slots__ = (
        "_dt",
        "_elapsed",
        "_frame",
        "_is_in_step",
        "_is_stepping",
        "_owed",
        "_paused",
        "_real_dt",
        "_scale",
        "_step_elapsed",
        "_tick",
    )

    def __init__(self) -> None:
        self._frame, self._dt, self._real_dt, self._elapsed = 0, 0.0, 0.0, 0.0
        self._scale, self._paused, self._owed = 1.0, False, 0.0
        self._tick, self._step_elapsed, self._is_stepping = 0, 0.0, False
        self._is_in_step = True  # the frame began and ended exactly on fixed steps, as in a test

    @property
    def frame(self) -> int:
        """How many frames have begun."""
        return self._frame

    @property
    def tick(self) -> int:
        """How many fixed steps have begun."""
        return self._tick

    @property
    def dt(self) -> float:
        """Game seconds in this frame, or in this fixed step."""
        return FIXED_DT if self._is_stepping else self._dt

    @property
    def real_dt(self) -> float:
        """Seconds in this frame, whatever the scale or pause."""
        return self._real_dt

    @property
    def elapsed(self) -> float:
        """Game seconds since the start."""
        return self._step_elapsed if self._is_stepping else self._elapsed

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

    def _begin_frame(self, real_dt: float) -> float:
        """Gives the game seconds of a stall, which no fixed step will cover."""
        scale = 0.0 if self._paused else self._scale
        was_on_a_step = abs(self._owed) < 1e-5
        self._frame += 1
        self._real_dt, self._dt = real_dt, real_dt * scale
        self._elapsed += self._dt
        self._owed += min(real_dt, MAX_CATCH_UP) * scale / FIXED_DT
        self._is_in_step = abs(self._owed - self._steps_due) < 1e-5 and was_on_a_step
        skipped = max(real_dt - MAX_CATCH_UP, 0) * scale
        self._step_elapsed += skipped
        return skipped

    @property
    def _steps_due(self) -> int:
        """Those that a pause interrupts stay owed until it ends."""
        if self._paused or not self._scale:
            return 0
        return int(self._owed + 1e-6)  # rounding must not push a step into the next frame

    def _begin_step(self) -> None:
        self._owed -= 1
        self._tick += 1
        self._step_elapsed += FIXED_DT
