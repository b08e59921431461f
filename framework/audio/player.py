"""What a game plays, and how loud each ear hears it."""

import math
from collections import deque
from collections.abc import Callable
from typing import SupportsIndex

import numpy as np

from vitrail.framework import checks
from vitrail.framework.audio.mixer import Mixer
from vitrail.framework.audio.sound import RATE, Sound
from vitrail.framework.audio.voice import Voice
from vitrail.framework.errors import ArgumentError, VitrailError, suggest
from vitrail.framework.math.matrices import Floats, Matrix
from vitrail.framework.math.vec3 import VectorLike

MAX_VOICES = 48
_LOOP_FADE = 0.05  # seconds, so that it does not click
_FULL_WITHIN = 0.1  # of its range


class Audio(checks.Strict):
    """Sounds start at the end of the frame. They play on through a pause, and ignore the time scale."""

    __slots__ = ("_music", "_new", "_owed", "_played", "_recorded", "_recorder", "_voices", "_volumes")

    def __init__(self) -> None:
        self._voices: list[Voice] = []
        self._new: list[Voice] = []
        self._played: deque[Voice] = deque(maxlen=1000)
        self._volumes = {"master": 1.0, "music": 1.0, "effects": 1.0}
        self._music: Voice | None = None
        self._recorder: Mixer | None = None
        self._recorded: list[Floats] = []
        self._owed = 0.0  # samples

    @checks.keywords
    def play(
        self,
        sound: Sound,
        volume: float = 1.0,
        pitch: float = 1.0,
        *,
        loop: bool = False,
        group: str = "effects",
        position: VectorLike | None = None,
        entity: SupportsIndex | None = None,
        range: float = 40.0,
    ) -> Voice:
        """With a `position`, or an `entity` to follow, it is panned, and fades to nothing at `range`."""
        group = self._known(group)
        followed = None if entity is None else checks.integer("entity", entity)
        voice = Voice(sound, volume, pitch, loop, group, position, followed, range)
        self._voices = [each for each in self._voices if each.playing]
        if len(self._voices) >= MAX_VOICES:
            next((each for each in self._voices if not each.loop), self._voices[0]).stop()
        self._voices.append(voice)
        self._new.append(voice)
        self._played.append(voice)
        return voice

    @checks.keywords
    def play_music(self, sound: Sound | None, volume: float = 1.0, fade: float = 0.5) -> None:
        """Loop a sound in the group "music", fading from the one before. None stops it."""
        before, fade = self._music, checks.number("fade", fade, 0)
        if before is not None and before.sound is sound and before.playing:
            before.volume = volume
            return
        self._music = None if sound is None else self.play(sound, volume, loop=True, group="music")
        if self._music is not None and fade:
            self._music._level, self._music._slope = 0.0, 1 / fade
        if before is not None:
            before.stop(fade)

    def set_volume(self, group: str, volume: float) -> None:
        """Of "master", "music" or "effects". Any other name makes a new group."""
        self._volumes[checks.instance("The group", group, str)] = checks.number("volume", volume, 0, 10)

    def volume(self, group: str) -> float:
        return self._volumes[self._known(group)]

    @property
    def played(self) -> list[Voice]:
        """The last thousand voices, in the order they were started."""
        return list(self._played)

    def record(self) -> None:
        """Mix the sounds that start from now on, frame by frame, for `read`."""
        self._recorder, self._recorded = Mixer(), []

    def read(self) -> Floats:
        """The (count, 2) samples, 44,100 a second, that were mixed since the last call."""
        if self._recorder is None:
            raise VitrailError("Nothing has been mixed. Call audio.record() before playing.")
        recorded, self._recorded = self._recorded, []
        return np.concatenate([np.empty((0, 2), np.float32), *recorded])

    def _stop_loops(self, but: list[Voice]) -> None:
        """Music goes on until other music is asked for, and what is on an entity lasts as long as that."""
        for voice in self._voices:
            if voice.loop and voice.entity is None and voice is not self._music and voice not in but:
                voice.stop(_LOOP_FADE)

    def _known(self, group: str) -> str:
        if checks.instance("group", group, str) not in self._volumes:
            hint = suggest(group, self._volumes)
            raise ArgumentError(f"There is no group {group!r}; set_volume() makes one. {hint}")
        return group

    def _advance(
        self, seconds: float, to_ears: Callable[[], Matrix], speaker: Callable[[], Mixer | None]
    ) -> None:
        """`to_ears` gives a matrix for each listener, from the world's space to its own."""
        placed = any(voice.position is not None for voice in self._voices)
        matrices = to_ears() if placed else np.eye(4)
        for voice in self._voices:
            voice._advance(seconds)
            gain = voice.volume * voice._level * self._volumes["master"]
            gain *= 1 if voice.group == "master" else self._volumes.get(voice.group, 1)
            left, right = _panned(voice, matrices)
            voice._gains = gain * left, gain * right
        for voice in self._new:
            for mixer in () if voice._is_silenced else (self._recorder, speaker()):
                if mixer is not None:
                    mixer.add(voice)
        self._voices, self._new = [each for each in self._voices if each.playing], []
        if self._recorder is not None:
            count, self._owed = divmod(self._owed + seconds * RATE + 1e-6, 1)
            self._recorded.append(self._recorder.mix(int(count)))


def _panned(voice: Voice, to_ears: Matrix) -> tuple[float, float]:
    if voice.position is None:
        return 1.0, 1.0
    x, y, z = min((to_ears[:, :3] @ (*voice.position, 1)).tolist(), key=lambda each: math.hypot(*each))
    distance, near = math.hypot(x, y, z), _FULL_WITHIN * voice.range
    gain = near / max(distance, near) * max(1 - (distance / voice.range) ** 4, 0)
    angle = (x / max(distance, 0.5) + 1) * math.pi / 4  # so that the power is the same from any side
    return gain * math.cos(angle), gain * math.sin(angle)
