"""Adds voices together into stereo samples."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vitrail.framework.audio.limiter import Limiter
from vitrail.framework.audio.sound import RATE
from vitrail.framework.audio.voice import Voice
from vitrail.framework.math.matrices import Floats
from vitrail.framework.reflection.registry import Transient

MAX_CHANNELS = 48
_RAMP = 256  # samples over which a change of volume is spread, or it would click


@dataclass(eq=False)
class Channel:
    """A voice for as long as it is heard. The game writes this, and mixers read it, perhaps on a thread."""

    voice: Voice
    gains: Sequence[float]  # left and right
    is_released: bool = False


class _Playhead:
    def __init__(self, channel: Channel, start: float | None) -> None:
        self.channel, self.voice, self.is_over = channel, channel.voice, False
        self._sound, self._rate = self.voice.sound, self.voice.sound.rate
        self._gains = np.array(channel.gains if start is None else (0, 0), np.float32)
        self._seek(start or 0)
        # The length is asked for only past the end, since a stream's is slow to find.
        if start and self.voice.loop and not len(self._ahead):
            self._seek(start % self._sound.duration)

    def _seek(self, seconds: float) -> None:
        skipped, self._at = divmod(seconds * self._rate, 1)  # `_at` is within what is ahead
        self._chunks = self._sound.chunks(int(skipped))
        self._ahead: Floats = next(self._chunks, np.zeros((0, 2), np.float32))

    def render(self, count: int) -> Floats:
        voice, is_released = self.voice, self.channel.is_released
        step = voice.pitch * self._rate / RATE
        places = self._at + np.arange(count + 1) * step
        needed = int(places[-1]) + 2
        while len(self._ahead) < needed and (chunk := self._next_chunk()) is not None:
            self._ahead = np.concatenate([self._ahead, chunk]) if len(self._ahead) else chunk
        self.is_over = is_released or places[-1] >= len(self._ahead)
        ahead = self._ahead[:needed]
        if len(ahead) < needed:
            ahead = np.pad(ahead, ((0, needed - len(ahead)), (0, 0)))
        whole = places[:-1].astype(np.intp)
        before, after = ahead.take(whole, axis=0), ahead.take(whole + 1, axis=0)
        samples: Floats = before + (after - before) * (places[:-1] - whole).astype(np.float32)[:, None]
        self._ahead, self._at = self._ahead[int(places[-1]) :], places[-1] % 1

        was = self._gains
        self._gains = np.array((0, 0) if is_released else self.channel.gains, np.float32)
        gains = was
        if (was != self._gains).any():
            shares = np.minimum(np.arange(1, count + 1, dtype=np.float32) / min(_RAMP, count), 1)
            gains = was + (self._gains - was) * shares[:, None]
        return samples * gains

    def _next_chunk(self) -> Floats | None:
        chunk = next(self._chunks, None)
        if chunk is None and self.voice.loop:
            self._chunks = self._sound.chunks()
            return next(self._chunks)
        return chunk


class Mixer(Transient):
    """The game adds voices, and a sound card's thread may do the mixing."""

    def __init__(self) -> None:
        self._arriving: deque[_Playhead] = deque()
        self._playing: list[_Playhead] = []
        self._limiter = Limiter()

    def add(self, channel: Channel, start: float | None = None) -> None:
        """With a `start`, it comes in that many seconds into its sound, and rises from silence."""
        self._arriving.append(_Playhead(channel, start))

    def mix(self, count: int) -> Floats:
        """The next (count, 2) samples."""
        while self._arriving:
            self._playing.append(self._arriving.popleft())
        total = np.zeros((count, 2), np.float32)
        for playhead in self._playing if count else ():
            total += playhead.render(count)
        self._playing = [each for each in self._playing if not each.is_over]
        return self._limiter.limit(total)
