"""Cuts a failing script down to what the failure needs: fewer gestures, then shorter ones, then sooner.

It works on whole gestures, so that a press never loses its release.
"""

from collections.abc import Callable
from itertools import pairwise

from vitrail.testing.exploring.gestures import Gesture, InputScript
from vitrail.testing.exploring.playing import Failure


class Shrinker:
    def __init__(
        self, failure: Failure, play: Callable[[InputScript], Failure | None], goes_on: Callable[[], bool]
    ) -> None:
        self.best, self._play, self._goes_on = failure, play, goes_on

    def run(self) -> Failure:
        before = None
        while self.best.script != before and self._goes_on():
            before = self.best.script
            self._leave_out()
            self._join()
            self._shorten()
            self._hurry()
        return self.best

    def _tries(self, gestures: tuple[Gesture, ...], frames: int) -> bool:
        script = InputScript(gestures, frames)
        failure = self._play(script) if script != self.best.script and self._goes_on() else None
        if failure is None or failure.kind != self.best.kind:
            return False
        self.best = failure
        return True

    def _leave_out(self) -> None:
        """Runs of gestures, from long ones to single ones, as in Zeller's delta debugging."""
        size = len(self.best.script.gestures)
        while size:
            first = 0
            while first < len(gestures := self.best.script.gestures):
                if not self._tries(gestures[:first] + gestures[first + size :], self.best.script.frames):
                    first += size
            size = (size + 1) // 2 if size > 1 else 0

    def _join(self) -> None:
        """Two holds of one key, one after the other, become one that lasts as long as both."""
        number = 0
        while number + 1 < len(gestures := self.best.script.gestures):
            first, second = gestures[number : number + 2]
            joined = first._replace(frames=first.frames + second.frames)
            number += first.down != second.down or not self._tries(
                (*gestures[:number], joined, *gestures[number + 2 :]), self.best.script.frames
            )

    def _shorten(self) -> None:
        number = 0
        while number < len(gestures := self.best.script.gestures):
            own = gestures[number]
            shorter = (
                (*gestures[:number], own._replace(frames=each), *gestures[number + 1 :])
                for each in dict.fromkeys((1, own.frames // 2))
                if 0 < each < own.frames
            )
            number += not any(self._tries(each, self.best.script.frames) for each in shorter)

    def _hurry(self) -> None:
        """Takes out the frames in which nothing is pressed or let go."""
        number = 0
        while number < len(gaps := _gaps(script := self.best.script)):
            start, spare = gaps[number]
            cuts = (each for each in dict.fromkeys((spare, spare // 2)) if each > 0)
            number += not any(
                self._tries(tuple(_sooner(each, start, cut) for each in script.gestures), script.frames - cut)
                for cut in cuts
            )


def _gaps(script: InputScript) -> list[tuple[int, int]]:
    moments = sorted({-1, *(each for each in script.signals() if each < script.frames)})
    return [(before, after - before - 1) for before, after in pairwise(moments)]


def _sooner(gesture: Gesture, after: int, frames: int) -> Gesture:
    start, end = (each - frames * (each > after) for each in (gesture.start, gesture.start + gesture.frames))
    return gesture._replace(start=start, frames=end - start)
