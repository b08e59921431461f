"""Game time, and how it is cut into fixed steps."""

from dataclasses import dataclass

from vitrail.framework import checks
from vitrail.framework.reflection.registry import Transient, register_type

FIXED_DT = 1 / 60

# After a stall the game slows down for a moment instead of running ever more steps to catch up.
MAX_CATCH_UP = 0.25


@register_type(role="runtime")
@dataclass(slots=True)
class Clock:
    frame: int = 0
    tick: int = 0
    dt: float = 0.0
    real_dt: float = 0.0
    elapsed: float = 0.0
    step_elapsed: float = 0.0  # as the fixed steps have counted it
    scale: float = 1.0
    paused: bool = False
    owed: float = 0.0  # the fixed steps that time has passed and that have not run, with a fraction
    interpolation: float = 1.0
    is_aligned: bool = True  # the frame began and ended exactly on fixed steps, as in a test
    is_in_frame: bool = False
    is_in_step: bool = False

    def begin_frame(self, real_dt: float) -> float:
        """Gives the game seconds of a stall, which no fixed step will cover."""
        scale, was_aligned = 0.0 if self.paused else self.scale, -1e-5 < self.owed < 1e-5
        self.frame += 1
        self.real_dt, self.dt, self.interpolation = real_dt, real_dt * scale, 1.0
        self.elapsed += self.dt
        stalled = real_dt - MAX_CATCH_UP if real_dt > MAX_CATCH_UP else 0.0
        self.owed += (MAX_CATCH_UP if stalled else real_dt) * scale / FIXED_DT
        self.is_aligned = was_aligned and -1e-5 < self.owed - self.steps_due() < 1e-5
        self.step_elapsed += stalled * scale
        return stalled * scale

    def steps_due(self) -> int:
        """Those that a pause interrupts stay owed until it ends. Rounding must not put one off."""
        return 0 if self.paused or not self.scale else int(self.owed + 1e-6)

    def begin_step(self) -> None:
        self.owed -= 1
        self.tick += 1
        self.step_elapsed += FIXED_DT

    def end_steps(self) -> None:
        """Frames that fall exactly on the steps are smooth already, so they need not lag a step behind."""
        if not self.is_aligned:
            self.interpolation = min(max(self.owed, 0.0), 1.0)


class Time(checks.Strict, Transient):
    """The clock of one world. Inside a fixed step, `dt` and `elapsed` are that step's own."""

    __slots__ = ("_clock",)

    def __init__(self, clock: Clock) -> None:
        self._clock = clock

    @property
    def frame(self) -> int:
        """How many frames have begun."""
        return self._clock.frame

    @property
    def tick(self) -> int:
        """How many fixed steps have begun."""
        return self._clock.tick

    @property
    def dt(self) -> float:
        """Game seconds in this frame, or in this fixed step."""
        return FIXED_DT if self._clock.is_in_step else self._clock.dt

    @property
    def real_dt(self) -> float:
        """Seconds in this frame, whatever the scale or pause."""
        return self._clock.real_dt

    @property
    def elapsed(self) -> float:
        """Game seconds since the start."""
        return self._clock.step_elapsed if self._clock.is_in_step else self._clock.elapsed

    @property
    def interpolation(self) -> float:
        """How far through its last fixed step, from 0 to 1, to show what moves in steps, so it is smooth."""
        return self._clock.interpolation

    @property
    def scale(self) -> float:
        """Game seconds for each real second."""
        return self._clock.scale

    @scale.setter
    def scale(self, value: float) -> None:
        self._clock.scale = checks.number("time.scale", value, 0, 1000)

    @property
    def paused(self) -> bool:
        """While true there are no fixed steps, and the other stages get `dt == 0`."""
        return self._clock.paused

    @paused.setter
    def paused(self, value: bool) -> None:
        self._clock.paused = checks.flag("time.paused", value)
