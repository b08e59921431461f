"""Plays clips on an entity and its descendants."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from vitrail.framework import checks
from vitrail.framework.animation.clip import Clip
from vitrail.framework.animation.repertoire import Repertoire
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import BoolField, FloatField, IntField, ObjectField

NO_CLIP = -1


@dataclass(frozen=True)
class ClipFinished:
    """The event of a clip that does not loop reaching its end."""

    entity: int
    clip: str


class Animator(Columnar):
    """Moves the entities that its clips' tracks name, found among its own entity and those below it.

    `time`, in seconds into the clip, `speed` and `loop` may be set at any moment. Clearing `playing`
    holds the pose. Animation runs between the stages "update" and "late".
    """

    time = FloatField(0.0, -1e12, 1e12)
    speed = FloatField(1.0, -1e6, 1e6)
    loop = BoolField(True)
    playing = BoolField(False)
    _repertoire = ObjectField(Repertoire, Repertoire(()))
    _clip = IntField(NO_CLIP)
    # The clip being faded out. With none, a fade starts from the pose as it stands.
    _former = IntField(NO_CLIP)
    _former_time = FloatField(0.0)
    _former_speed = FloatField(0.0)
    _former_loop = BoolField(True)
    _fade = FloatField(0.0)
    _fade_left = FloatField(0.0)
    # From a saved scene, whose Transforms are in the middle of a clip: ((field, target), values) for each.
    _rest: ObjectField[tuple[Any, ...]] = ObjectField(tuple, ())
    _has_many = False

    @checks.keywords
    def __init__(self, clips: Iterable[Clip]) -> None:
        listed = (checks.instance("A clip", each, Clip) for each in checks.instance("clips", clips, Iterable))
        super().__init__(_repertoire=Repertoire.of(tuple(listed)))

    @property
    def clips(self) -> tuple[Clip, ...]:
        return self._repertoire.clips

    @property
    def clip(self) -> str | None:
        """The name of the clip last played."""
        return None if self._clip == NO_CLIP else self._repertoire.playable[self._clip].name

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
        number, fade = self._repertoire.number((clip, *more)), checks.number("fade", fade, 0)
        loop, speed = Animator.loop.parse(loop), Animator.speed.parse(speed)
        if time is not None or number != self._clip or not self.playing:
            end = self._repertoire.playable[number].duration
            time = Animator.time.parse((end if speed < 0 else 0.0) if time is None else time)
            self._former = self._clip if fade and self.playing and not self._fade_left else NO_CLIP
            self._former_time, self._former_speed, self._former_loop = self.time, self.speed, self.loop
            self._clip, self._fade, self._fade_left, self.time, self.playing = number, fade, fade, time, True
        self.loop, self.speed = loop, speed
        return self
