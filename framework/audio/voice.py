"""One playing of a sound."""

from dataclasses import dataclass, field
from typing import Annotated

from vitrail.framework import checks
from vitrail.framework.audio.sound import Sound
from vitrail.framework.flow.states import EnteredState
from vitrail.framework.math.vec3 import VectorLike, vector
from vitrail.framework.settings import Positive, Settings, a, between, optional, settings


@dataclass(eq=False)
class Playback:
    """How far a voice has got, by the game's clock. Mixers read this, perhaps on another thread."""

    voice: "Voice" = field(init=False)
    owner: EnteredState | None = None  # the state with which it ends, if it loops
    elapsed: float = 0.0  # seconds of the sound
    level: float = 1.0  # of its fade
    slope: float = 0.0
    gains: tuple[float, float] = (0.0, 0.0)
    is_silenced: bool = False
    has_ended: bool = False

    def advance(self, seconds: float) -> None:
        self.level = min(max(self.level + self.slope * seconds, 0), 1)
        self.is_silenced |= self.slope < 0 and self.level < 1e-9
        self.elapsed += seconds * self.voice.pitch
        self.has_ended = not self.voice.loop and self.elapsed >= self.voice.sound.duration - 1e-9


@settings
class Voice(Settings):
    """What `audio.play` gives. `volume`, `pitch`, `position` and `range` may be changed as it plays."""

    sound: Annotated[Sound, a(Sound)]
    volume: Annotated[float, between(0, 10)]
    pitch: Annotated[float, between(0.05, 20)]
    loop: Annotated[bool, checks.flag]
    group: Annotated[str, a(str)]
    position: Annotated[VectorLike | None, optional(vector)]
    entity: Annotated[int | None, optional(checks.integer)]
    range: Positive
    _playback: Playback = field(repr=False)

    @property
    def playing(self) -> bool:
        """This follows the game's clock and not the sound card's, so it is the same in every run."""
        return not (self._playback.is_silenced or self._playback.has_ended)

    def stop(self, fade: float = 0.0) -> None:
        """At once, or over `fade` seconds."""
        if checks.number("fade", fade, 0):
            self._playback.slope = -1 / fade
        else:
            self._playback.is_silenced = True
