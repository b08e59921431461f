"""Adds voices together into stereo samples."""

from collections import deque

import numpy as np

from vitrail.framework.audio.limiter import Limiter
from vitrail.framework.audio.sound import RATE, stream_of
from vitrail.framework.audio.voice import Playback
from vitrail.framework.math.matrices import Floats
from vitrail.framework.reflection.registry import Transient

_RAMP = 256  # samples over which a change of volume is spread, or it would click


class _Playhead:
    def __init__(self, playback: Playback) -> None:
        self.playback, self.voice, self.is_over = playback, playback.voice, False
        self._rate, self._chunks = stream_of(self.voice.sound)
        self._ahead: Floats = next(self._chunks)
        self._at = 0.0  # within what is ahead
        self._gains = np.array(playback.gains, np.float32)

    def render(self, count: int) -> Floats:
        voice, playback = self.voice, self.playback
        step = voice.pitch * self._rate / RATE
        places = self._at + np.arange(count + 1) * step
        needed = int(places[-1]) + 2
        while len(self._ahead) < needed and (chunk := self._next_chunk()) is not None:
            self._ahead = np.concatenate([self._ahead, chunk])
        self.is_over = playback.is_silenced or places[-1] >= len(self._ahead)
        ahead = self._ahead[:needed]
        if len(ahead) < needed:
            ahead = np.pad(ahead, ((0, needed - len(ahead)), (0, 0)))
        whole = places[:-1].astype(np.intp)
        before = ahead.take(whole, axis=0)
        samples: Floats = (
            before
            + (ahead.take(whole + 1, axis=0) - before) * (places[:-1] - whole).astype(np.float32)[:, None]
        )
        self._ahead, self._at = self._ahead[int(places[-1]) :], places[-1] % 1

        was, self._gains = (
            self._gains,
            np.array((0, 0) if playback.is_silenced else playback.gains, np.float32),
        )
        gains = was
        if (was != self._gains).any():
            shares = np.minimum(np.arange(1, count + 1, dtype=np.float32) / min(_RAMP, count), 1)
            gains = was + (self._gains - was) * shares[:, None]
        return samples * gains

    def _next_chunk(self) -> Floats | None:
        chunk = next(self._chunks, None)
        if chunk is None and self.voice.loop:
            _, self._chunks = stream_of(self.voice.sound)
            return next(self._chunks)
        return chunk


class Mixer(Transient):
    """The game adds voices, and a sound card's thread may do the mixing."""

    def __init__(self) -> None:
        self._arriving: deque[_Playhead] = deque()
        self._playing: list[_Playhead] = []
        self._limiter = Limiter()

    def add(self, playback: Playback) -> None:
        self._arriving.append(_Playhead(playback))

    def mix(self, count: int) -> Floats:
        """The next (count, 2) samples."""
        while self._arriving:
            self._playing.append(self._arriving.popleft())
        total = np.zeros((count, 2), np.float32)
        for playhead in self._playing if count else ():
            total += playhead.render(count)
        self._playing = [each for each in self._playing if not each.is_over]
        return self._limiter.limit(total)
