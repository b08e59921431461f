"""One playing of a sound."""

from dataclasses import field
from typing import Annotated

from vitrail.framework import checks
from vitrail.framework.audio.sound import Sound
from vitrail.framework.math.vec3 import VectorLike, vector
from vitrail.framework.settings import Positive, Settings, a, between, optional, settings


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
    _elapsed: float = field(default=0.0, init=False, repr=False)  # seconds of the sound, by the game's clock
    _level: float = field(default=1.0, init=False, repr=False)  # of its fade
    _slope: float = field(default=0.0, init=False, repr=False)
    _gains: tuple[float, float] = field(default=(0.0, 0.0), init=False, repr=False)  # what mixers read
    _is_silenced: bool = field(default=False, init=False, repr=False)
    _has_ended: bool = field(default=False, init=False, repr=False)

    @property
    def playing(self) -> bool:
        """This follows the game's clock and not the sound card's, so it is the same in every run."""
        return not (self._is_silenced or self._has_ended)

    def stop(self, fade: float = 0.0) -> None:
        """At once, or over `fade` seconds."""
        if checks.number("fade", fade, 0):
            self._slope = -1 / fade
        else:
            self._is_silenced = True

    def _advance(self, seconds: float) -> None:
        self._level = min(max(self._level + self._slope * seconds, 0), 1)
        self._is_silenced |= self._slope < 0 and self._level < 1e-9
        self._elapsed += seconds * self.pitch
        self._has_ended = not self.loop and self._elapsed >= self.sound.duration - 1e-9
