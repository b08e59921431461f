"""The frame cap."""

import time


class FrameLimiter:
    def __init__(self) -> None:
        self._due = time.perf_counter()

    def wait(self, max_fps: float | None) -> None:
        """Sleep until the next frame is due.

        It is due one period after the last one was, and not after that one began, since every sleep runs a
        little over. A late frame starts the count anew, so that none rush to make up for it.
        """
        now = time.perf_counter()
        self._due = now if max_fps is None else max(self._due + 1 / max_fps, now)
        if self._due > now:
            time.sleep(self._due - now)
