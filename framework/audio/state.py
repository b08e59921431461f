"""What is behind `world.audio`."""

from collections import deque
from typing import Any

from vitrail.framework.audio.mixer import Mixer
from vitrail.framework.audio.voice import Playback, Voice
from vitrail.framework.math.matrices import Floats
from vitrail.framework.reflection.registry import Transient


class AudioState:
    """A resource, from the first sound on."""

    def __init__(self) -> None:
        self.playing: list[Playback] = []
        self.new: list[Playback] = []  # those that no mixer has yet
        self.music: Voice | None = None

    def __getstate__(self) -> Any:
        return tuple(self.playing), self.music

    def _undo_(self) -> None:
        """A checkpoint from before the first sound is being restored."""
        self.__setstate__(((), None))

    def __setstate__(self, state: Any) -> None:
        """A sound card cannot go back. So what began since stops, and a loop that had ended begins again."""
        playing, self.music = state
        for each in set(self.playing).difference(playing):
            each.is_silenced = True
        self.new = [e for e in playing if e in self.new or (e.voice.loop and e not in self.playing)]
        self.playing = list(playing)


class AudioOutput(Transient):
    """A resource with the player's volumes, and what has been heard. A checkpoint leaves these alone."""

    def __init__(self) -> None:
        self.volumes = {"master": 1.0, "music": 1.0, "effects": 1.0}
        self.played: deque[Voice] = deque(maxlen=1000)
        self.recorder: Mixer | None = None
        self.recorded: list[Floats] = []
        self.owed = 0.0  # samples that the recorder has yet to mix
