"""What an Animator and each of its layers have in common: a clip, a time in it, and a fade from the last."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from vitrail.framework import checks
from vitrail.framework.animation.blends import Blend, Place, place_of, places_of
from vitrail.framework.animation.clip_set import ClipSet

NO_CLIP = -1


class Playhead:
    __slots__ = ()

    if TYPE_CHECKING:  # an Animator has these as columns
        _clip: Any
        playing: Any

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...

    @property
    def clip(self) -> str | None:
        """The name of the clip last played. That of a blend lists its clips."""
        return None if self._clip == NO_CLIP else str(self._clip_set.playable[self._clip].name)

    @checks.keywords
    def play(
        self,
        clip: str,
        *more: str,
        loop: bool = True,
        speed: float = 1.0,
        fade: float = 0.0,
        time: float | None = None,
    ) -> Self:
        """Play a clip, or several together, cross-fading to it over `fade` seconds.

        A clip that is playing already carries on, unless `time` says where to start it again.
        """
        self._start(self._clip_set.number((clip, *more)), loop, speed, fade, time)
        return self

    @checks.keywords
    def blend(self, places: Mapping[str, Place], at: Place, *, speed: float = 1.0, fade: float = 0.0) -> Self:
        """Mix clips by where `at` lies among their places, which are numbers or pairs. They stay in step.

        The same blend carries on, so call this whenever `at` changes. Its `time` is the share of a cycle.
        """
        number, (x, y) = self._clip_set.blend_number(places_of(places)), place_of("at", at)
        self._start(number, True, speed, fade, None)
        self.at_x, self.at_y = x, y
        return self

    def _start(self, number: int, loop: bool, speed: float, fade: float, time: float | None) -> None:
        fade, loop = checks.number("fade", fade, 0), checks.flag("Animator.loop", loop)
        speed = checks.number("Animator.speed", speed, -1e6, 1e6)
        if time is not None or number != self._clip or not self.playing:
            if time is None:
                time = self._clip_set.playable[number].duration if speed < 0 else 0
            time = checks.number("Animator.time", time, -1e12, 1e12)
            self._fade_out(fade)
            self._clip, self.time, self.playing = number, time, True
        self.loop, self.speed = loop, speed

    def _fade_out(self, fade: float) -> None:
        self._former = self._clip if fade and self._can_fade_out() else NO_CLIP
        self._former_time, self._former_loop = self.time, self.loop
        self._former_speed = self.speed if self.playing or self._former == NO_CLIP else 0.0
        self._former_at_x, self._former_at_y, self._fade, self._fade_left = self.at_x, self.at_y, fade, fade

    def _can_fade_out(self) -> bool:
        return True

    def _saved_clips(self) -> dict[str, Any]:
        """The names of those that it plays and fades from, or for a blend their places."""
        saved: dict[str, Any] = {}
        for key, number in {"clip": self._clip, "former": self._former}.items():
            if isinstance(playable := self._clip_set.playable.get(number), Blend):
                saved[key] = {name: list(place) for name, place in playable.places}
            elif playable is not None:
                saved[key] = list(self._clip_set.names[number])
        return saved


def loaded_number(clip_set: ClipSet, saved: Any) -> int:
    if isinstance(saved, dict):
        return clip_set.blend_number(places_of(saved))
    return clip_set.number(tuple(checks.instance("A clip's names", saved, list))) if saved else NO_CLIP
