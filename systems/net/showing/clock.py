"""Which of the server's times a client shows."""

import math
from collections import deque

_REMEMBERED, _OUTLIERS = 100, 40  # updates; and one in so many of them may come too late to be waited for
_SETTLING = 3  # updates
_MOST_DELAY = 0.5  # seconds, beyond an update's own
_SLEW, _LEAP = 0.1, 0.3  # the share by which it runs fast or slow; the seconds behind at which it leaps


class PlaybackClock:
    """It never passes the `horizon`, up to which all is known, and it never goes back.

    It keeps just far enough behind that the next update has nearly always come before it is needed. That is
    one update on a clean line, and more with jitter, loss or too little bandwidth.
    """

    def __init__(self, interval: float) -> None:
        self.own, self._interval = 0.0, interval  # its own seconds
        self.horizon = self.shown = self.shown_before = -math.inf
        self.known = -math.inf  # keys up to this time, which may be later, can be gone towards
        self._lags = deque[float](maxlen=_REMEMBERED)  # its time less the horizon, as each was replaced
        self._lag, self._count = 0.0, 0

    def extend(self, horizon: float, known: float, dt: float = 0.0) -> None:
        """An update may have waited for `dt`, the client's own frame, which does not count as coming late."""
        self.known = max(self.known, known)
        if horizon > self.horizon:
            if self.horizon == -math.inf:
                self.horizon = self.shown = horizon - self._interval
            # The wait for the world itself, or one too long to cover, says nothing of the next update's.
            most, self._count = self.own - horizon + self._interval + _MOST_DELAY, self._count + 1
            if self._count <= _SETTLING or max(self._lags) >= most:
                kept = (each for each in self._lags if each < most and self._count > _SETTLING)
                self._lags = deque(kept, _REMEMBERED)
            self._lags.append(min(self.own - self.horizon - max(dt - self._interval, 0), most))
            self._lag, self.horizon = sorted(self._lags)[-1 - len(self._lags) // _OUTLIERS], horizon

    def advance(self, dt: float) -> None:
        """After `own` has."""
        self.shown_before = self.shown
        if self._lags:
            wanted, steady = self.own - self._lag, self.shown + dt
            slew = min(max(wanted - steady, -_SLEW * dt), _SLEW * dt)
            self.shown = min(wanted if wanted - steady > _LEAP else steady + slew, self.horizon)

    def finish(self, time: float) -> None:
        """When nothing more will come."""
        self.shown_before, self.shown = self.shown, max(self.horizon, time)
        self.horizon = self.known = self.shown
