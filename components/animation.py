"""Plays clips on an entity and its descendants."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from vitrail.framework import checks
from vitrail.framework.animation.clip import Clip
from vitrail.framework.animation.clip_set import ClipSet
from vitrail.framework.ecs.columnar import Columnar, handle_with, with_values
from vitrail.framework.ecs.fields import BoolField, FloatField, IntField, ObjectField
from vitrail.framework.reflection.data import field_data, tidy
from vitrail.framework.reflection.registry import register_type

NO_CLIP = -1
_FADING = "_former_time", "_former_speed", "_former_loop", "_fade", "_fade_left"


@dataclass(frozen=True)
class ClipFinished:
    """The event of a clip that does not loop reaching its end."""

    entity: int
    clip: str


@register_type(role="component")
class Animator(Columnar):
    """Moves the entities that its clips' tracks name, found among its own entity and those below it.

    `time`, in seconds into the clip, `speed` and `loop` may be set at any moment. Clearing `playing`
    holds the pose. Animation runs between the stages "update" and "late".
    """

    time: FloatField = FloatField(0.0, -1e12, 1e12)
    speed: FloatField = FloatField(1.0, -1e6, 1e6)
    loop: BoolField = BoolField(True)
    playing: BoolField = BoolField(False)
    _clip_set = ObjectField(ClipSet, ClipSet(()))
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
        super().__init__(_clip_set=ClipSet.of(tuple(listed)))

    @property
    def clips(self) -> tuple[Clip, ...]:
        return self._clip_set.clips

    @property
    def clip(self) -> str | None:
        """The name of the clip last played."""
        return None if self._clip == NO_CLIP else self._clip_set.playable[self._clip].name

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
        number, fade = self._clip_set.number((clip, *more)), checks.number("fade", fade, 0)
        loop, speed = Animator.loop.parse(loop), Animator.speed.parse(speed)
        if time is not None or number != self._clip or not self.playing:
            end = self._clip_set.playable[number].duration
            time = Animator.time.parse((end if speed < 0 else 0.0) if time is None else time)
            self._former = self._clip if fade and self.playing and not self._fade_left else NO_CLIP
            self._former_time, self._former_speed, self._former_loop = self.time, self.speed, self.loop
            self._clip, self._fade, self._fade_left, self.time, self.playing = number, fade, fade, time, True
        self.loop, self.speed = loop, speed
        return self

    def _save_(self) -> dict[str, Any]:
        playing = {"clip": self._clip, "former": self._former}
        chosen = {key: list(self._clip_set.names[each]) for key, each in playing.items() if each != NO_CLIP}
        rest = [[name, target, tidy(np.array(values, np.float32))] for (name, target), values in self._rest]
        return field_data(self, *_FADING) | {"clips": list(self.clips), **chosen, "rest": rest}

    @classmethod
    def _load_(cls, clips: Any, clip: Any = None, former: Any = None, rest: Any = (), **options: Any) -> Self:
        clip_set = ClipSet.of(cls(clips).clips)
        numbers = (
            clip_set.number(tuple(checks.instance("A clip's names", each, list))) if each else NO_CLIP
            for each in (clip, former)
        )
        pose = tuple(
            ((str(name), str(target)), checks.numbers("A rest pose", each, len(each)))
            for name, target, each in rest
        )
        hidden = dict(zip(("_clip", "_former"), numbers, strict=True), _clip_set=clip_set, _rest=pose)
        return with_values(handle_with(cls, hidden), options, *_FADING)
