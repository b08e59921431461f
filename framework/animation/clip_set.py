"""The clips that an Animator can play, by number. Animators with the same clips share one."""

import weakref
import zlib
from typing import Any

from vitrail.framework import checks
from vitrail.framework.animation.blends import Blend, Places
from vitrail.framework.animation.clip import Clip
from vitrail.framework.errors import ArgumentError
from vitrail.framework.reflection.registry import Transient

_clip_sets: "weakref.WeakValueDictionary[tuple[Clip, ...], ClipSet]" = weakref.WeakValueDictionary()


class ClipSet(Transient):
    def __init__(self, clips: tuple[Clip, ...]) -> None:
        self.clips = clips
        # By number: the clips, and any combinations or blends of them that were asked for.
        self.playable: dict[int, Clip | Blend] = dict(enumerate(clips))
        self.names: dict[int, tuple[str, ...]] = {n: (clip.name,) for n, clip in enumerate(clips)}
        self._numbers: dict[tuple[Any, ...], int] = {names: n for n, names in self.names.items()}
        if len(self._numbers) < len(clips):
            raise ArgumentError(
                f"An Animator's clips need different names, not {[clip.name for clip in clips]}."
            )
        tracks = [track for clip in clips for track in clip.tracks]
        self.skeletons = tuple(dict.fromkeys(filter(None, (each.skeleton for each in tracks))))
        self.positioned = {each.target: None for each in tracks if each.field == "position"}

    @staticmethod
    def of(clips: tuple[Clip, ...]) -> "ClipSet":
        return _clip_sets.get(clips) or _clip_sets.setdefault(clips, ClipSet(clips))

    def __reduce__(self) -> tuple[Any, ...]:
        asked_for = {"playable": self.playable, "names": self.names, "_numbers": self._numbers}
        return ClipSet, (self.clips,), asked_for

    def number(self, names: tuple[str, ...]) -> int:
        """Of a clip, or of several together. It comes from the names, so it is the same in every run."""
        by_name = {clip.name: clip for clip in self.clips}
        clips = [by_name[checks.option("The clip", name, by_name)] for name in names]
        if names not in self._numbers:
            tracks = [track for clip in clips for track in clip.tracks]
            number = len(self.clips) + zlib.crc32(repr(names).encode()) // 4
            marks: dict[str, tuple[float, ...]] = {}
            for clip in clips:
                marks |= {mark: marks.get(mark, ()) + times for mark, times in clip.marks.items()}
            self.playable[number], self.names[number] = Clip(" + ".join(names), tracks, marks), names
            self._numbers[names] = number  # last, since an App on another thread may then play it
        return self._numbers[names]

    def blend_number(self, places: Places) -> int:
        if places not in self._numbers:
            mixed = Blend(places, tuple(self.number((name,)) for name, _ in places))
            number = len(self.clips) + zlib.crc32(repr(places).encode()) // 4
            self.playable[number], self._numbers[places] = mixed, number
        return self._numbers[places]

    def clip(self, number: int) -> Clip:
        """One that is no blend."""
        found = self.playable[number]
        assert isinstance(found, Clip)
        return found
