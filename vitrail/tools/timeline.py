"""The last half minute of a game: a checkpoint now and then, and every frame's input in between."""

from typing import Any, NamedTuple

from vitrail.framework.engine.checkpoints import Checkpoint
from vitrail.framework.engine.frame_loop import FrameLoop
from vitrail.framework.engine.world import World
from vitrail.framework.errors import VitrailError
from vitrail.framework.input.state import InputState, Signal
from vitrail.tools.replaying import global_random_state, set_global_random_state
from vitrail.tools.tool import Tool

SECONDS, MAX_BYTES = 30.0, 256 << 20
_APART = 0.5  # seconds between checkpoints


class _Frame(NamedTuple):
    dt: float
    signals: list[Signal]


class _Stretch(NamedTuple):
    """It begins after a frame, and before any input for the next."""

    start: int
    checkpoint: Checkpoint
    hands: Any
    random_state: Any
    sizes: dict[int, int]
    frames: list[_Frame]

    @property
    def end(self) -> int:
        return self.start + len(self.frames)


class Rewinder(Tool):
    """Frames are counted from when it began. Away from the present, it keeps input from the game."""

    def __init__(self, world: World, loop: FrameLoop) -> None:
        self._world, self._loop, self._input = world, loop, world.resources[InputState]
        self.now, self.fault, self.is_live = 0, "", True
        self._stretches: list[_Stretch] = []
        self._signals: list[Signal] = []
        self._hands = dict(self._input.strengths)  # as they really are
        self._to_replay: list[_Frame] = []  # the last first
        self._since = _APART

    @property
    def span(self) -> tuple[int, int] | None:
        if not self._stretches:
            return None
        return self._stretches[0].start, self._stretches[-1].end + len(self._to_replay)

    @property
    def size(self) -> int:
        return sum({part: size for each in self._stretches for part, size in each.sizes.items()}.values())

    @property
    def is_replaying(self) -> bool:
        return bool(self._to_replay)

    def seconds_ago(self) -> float:
        return sum(frame.dt for frame in (*self._later(), *self._to_replay))

    def _later(self) -> list[_Frame]:
        return [frame for each in self._stretches for frame in each.frames[max(self.now - each.start, 0) :]]

    def takes(self, signal: Signal) -> bool:
        if signal[0] == "key":
            self._hands[self._input.layout.place(signal[1])] = signal[2]
        if self.is_live and signal[0] != "close":
            self._signals.append(signal)
        return not self.is_live and signal[0] != "close"

    def before(self, dt: float) -> float:
        if not (self.is_live or self._to_replay):
            self.play_on()
        frame, self._signals = _Frame(dt, self._signals), []
        if self._to_replay:
            for signal in (frame := self._to_replay.pop()).signals:
                self._input.receive(signal)
        if self._stretches:
            self._stretches[-1].frames.append(frame)
        self.now, self._since = self.now + 1, self._since + frame.dt
        return frame.dt

    def after(self) -> None:
        if self._since >= _APART:
            self._keep()

    def seek(self, frame: int) -> None:
        """Put the world as it was after so many frames. If the game raises on the way, it stops there."""
        if self.is_live and self._stretches[-1].frames:
            self._keep()  # or going back to the present would lose what has been edited
            if not self._stretches:
                return
            frame = max(frame, self._stretches[0].start)
        self._stretches[-1].frames.extend(self._to_replay[::-1])  # a replay that is cut short keeps its input
        self._to_replay, self._signals = [], []
        stretch = next(each for each in reversed(self._stretches) if each.start <= frame)
        if self.is_live or not stretch.start <= self.now <= frame:
            self._world.restore(stretch.checkpoint)
            self._input.put_hands_back(stretch.hands)
            set_global_random_state(stretch.random_state)
            self.now = stretch.start
        listeners, self._input.listeners, self.is_live, self.fault = self._input.listeners, (), False, ""
        try:
            for dt, signals in stretch.frames[self.now - stretch.start : frame - stretch.start]:
                for signal in signals:
                    self._input.receive(signal)
                self.now += 1
                self._loop.run_frame(dt)
        except Exception as error:  # the code may have changed since
            self.fault = f"{type(error).__name__}: {error}"
        finally:
            self._input.listeners = listeners

    def replay(self) -> None:
        """Go on from here with the input that came next. Changed code or values then show what they do."""
        later = self._later()
        self._forget_future()
        self._to_replay = later[::-1]

    def play_on(self) -> None:
        """Go on from here with the player's own input."""
        self._forget_future()
        self._to_replay, self.is_live = [], True
        for key in sorted({*self._hands, *self._input.strengths}):
            if (strength := self._hands.get(key, 0.0)) != self._input.strengths.get(key, 0.0):
                self._signals.append(signal := ("key", key, strength))
                self._input.receive(signal)

    def _forget_future(self) -> None:
        self._stretches = [each for each in self._stretches if each.start <= self.now]
        for last in self._stretches[-1:]:
            del last.frames[self.now - last.start :]
        self._keep()  # with whatever has been edited

    def _keep(self) -> None:
        if self._input.window.has_peers:
            self._stretches, self.fault = [], "A game that is on a network cannot be rewound."
            return
        try:
            checkpoint, self._since = self._world.checkpoint(), 0.0
        except VitrailError as error:
            self.fault, self._since = str(error), _APART * 0.8
        else:
            self.fault = ""
            hands, random = self._input.__getstate__(), global_random_state()
            self._stretches.append(_Stretch(self.now, checkpoint, hands, random, checkpoint.sizes(), []))
        seconds = [sum(frame.dt for frame in each.frames) for each in self._stretches]
        while self._stretches and (
            sum(seconds[1:]) >= SECONDS or seconds[0] > 2 * SECONDS or self.size > MAX_BYTES
        ):
            del self._stretches[0], seconds[0]
            if not self._stretches and not self.fault:
                self.fault = f"One checkpoint of this world is over {MAX_BYTES >> 20} MiB."
                self._since = -SECONDS
        if self._stretches:
            self.fault = ""
