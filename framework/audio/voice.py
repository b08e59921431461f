"""One playing of a sound, and the table that has a row for each."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from vitrail.framework import checks
from vitrail.framework.audio.sound import Sound
from vitrail.framework.flow.states import EnteredState
from vitrail.framework.math.vec3 import Vec3, VectorLike, vector
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Positive, Settings, a, optional, settings

NO_ENTITY = -1
_ROW = np.dtype(
    [
        *((name, float) for name in ("volume", "pitch", "range", "peak", "duration")),
        ("position", float, 3),  # NaN for one that is heard everywhere
        ("elapsed", float),  # seconds of the sound, by the game's clock
        ("level", float),  # of its fade
        ("slope", float),  # how much that changes in a second
        *((name, np.int64) for name in ("entity", "group", "serial")),
        *((name, bool) for name in ("playing", "loop", "is_streamed", "is_music", "is_new")),
    ],
    align=True,
)


class VoiceTable:
    """What a frame needs of the voices, as columns, so that those which are not heard cost little."""

    def __init__(self) -> None:
        self.rows: Any = np.zeros(0, _ROW)
        self.playbacks: list[Playback | None] = []
        self.groups: dict[str, int] = {}  # the number of each in the column
        self._free: list[int] = []
        self._started = 0

    def add(self, playback: "Playback") -> None:
        if not self._free:
            count, more = len(self.rows), max(len(self.rows), 8)
            self.rows = np.concatenate([self.rows, np.zeros(more, _ROW)])
            self.playbacks += [None] * more
            self._free = list(range(count + more - 1, count - 1, -1))
        playback.number, self._started = self._free.pop(), self._started + 1
        self.playbacks[playback.number], self.rows[playback.number] = playback, 0
        row = self.rows[playback.number]
        row["playing"], row["is_new"], row["level"], row["serial"] = True, True, 1, self._started
        for name in ("sound", "volume", "pitch", "loop", "group", "position", "entity", "range"):
            playback.write(name, object.__getattribute__(playback.voice, name))

    def remove(self, number: int) -> None:
        if (playback := self.playbacks[number]) is not None:
            object.__setattr__(playback.voice, "position", playback.voice.position)
            self.playbacks[number], self.rows["playing"][number] = None, False
            self._free.append(number)

    def leave(self, entities: Collection[int]) -> None:
        """The loops on these entities end, and other voices on them stay where they are."""
        rows = self.rows
        is_on = rows["playing"] & np.isin(rows["entity"], list(entities))
        rows["entity"][is_on] = NO_ENTITY
        for number in np.flatnonzero(is_on & rows["loop"]).tolist():
            self.remove(number)


@dataclass(eq=False)
class Playback:
    """Where a voice is in the table."""

    table: VoiceTable = field(repr=False)
    owner: EnteredState | None  # the state with which it ends, if it loops
    voice: "Voice" = field(init=False)
    number: int = -1

    @property
    def row(self) -> Any:
        """None once it has stopped, or a checkpoint from before its start was restored."""
        is_listed = self.table.playbacks[self.number : self.number + 1] == [self]
        return self.table.rows[self.number] if is_listed else None

    def write(self, name: str, value: Any) -> None:
        """Copy one of the voice's fields to its row."""
        if (row := self.row) is None:
            return
        if name == "sound":
            row["peak"], row["is_streamed"] = value.peak, value.is_streamed
        if name in ("sound", "loop"):  # a stream is decoded to find its length, which a loop can do without
            row["loop"] = self.voice.loop
            row["duration"] = np.inf if self.voice.loop else self.voice.sound.duration
        elif name == "group":
            row[name] = self.table.groups.setdefault(value, len(self.table.groups))
        elif value is None:
            row[name] = np.nan if name == "position" else NO_ENTITY
        else:
            row[name] = max(value, 0) if name == "entity" else value


@register_type(role="runtime")
@settings
class Voice(Settings):
    """What `audio.play` gives. `volume`, `pitch`, `position` and `range` may be changed as it plays."""

    sound: Annotated[Sound, a(Sound)]
    volume: Annotated[float, Range(0, 10)]
    pitch: Annotated[float, Range(0.05, 20)]
    loop: Annotated[bool, checks.flag]
    group: Annotated[str, a(str)]
    position: Annotated[VectorLike | None, optional(vector)]
    entity: Annotated[int | None, optional(checks.integer)]
    range: Positive
    _playback: Playback = field(repr=False)

    @property
    def playing(self) -> bool:
        """This follows the game's clock and not the sound card's, so it is the same in every run."""
        return self._playback.row is not None

    def stop(self, fade: float = 0.0) -> None:
        """At once, or over `fade` seconds."""
        if not checks.number("fade", fade, 0) and self.playing:
            self._playback.table.remove(self._playback.number)
        elif self.playing:
            self._playback.row["slope"] = -1 / fade

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            Settings.__setattr__(self, name, value)
            if name in self.field_rules and (playback := getattr(self, "_playback", None)) is not None:
                playback.write(name, object.__getattribute__(self, name))

        def __getattribute__(self, name):
            """Voices on entities are moved in the table alone, so a position is read from there."""
            if name == "position" and (row := self._playback.row) is not None:
                return None if np.isnan(row[name][0]) else Vec3(*row[name].tolist())
            return object.__getattribute__(self, name)
