"""What a game plays."""

from typing import SupportsIndex

import numpy as np

from vitrail.framework import checks
from vitrail.framework.audio.mixer import Mixer
from vitrail.framework.audio.sound import Sound
from vitrail.framework.audio.state import AudioOutput, AudioState
from vitrail.framework.audio.voice import Playback, Voice
from vitrail.framework.ecs.resources import Resources
from vitrail.framework.errors import ArgumentError, VitrailError, suggest
from vitrail.framework.flow.states import StateStack
from vitrail.framework.math.matrices import Floats
from vitrail.framework.math.vec3 import VectorLike
from vitrail.framework.reflection.registry import Transient


class Audio(checks.Strict, Transient):
    """Sounds start at the end of the frame. They play on through a pause, and ignore the time scale."""

    __slots__ = ("_output", "_resources")

    def __init__(self, resources: Resources) -> None:
        self._resources, self._output = resources, resources.add(AudioOutput())

    @property
    def _state(self) -> AudioState:
        return self._resources.get(AudioState) or self._resources.add(AudioState(self._output))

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
        group, state = self._known(group), self._state
        followed = None if entity is None else checks.integer("entity", entity)
        playback = Playback(state.table, self._resources[StateStack].top)
        playback.voice = voice = Voice(sound, volume, pitch, loop, group, position, followed, range, playback)
        state.table.add(playback)
        if playback.owner is not None and playback.owner not in state.owners:
            state.owners.append(playback.owner)
        self._output.played.append(voice)
        return voice

    @checks.keywords
    def play_music(self, sound: Sound | None, volume: float = 1.0, fade: float = 0.5) -> None:
        """Loop a sound in the group "music", fading from the one before. None stops it."""
        before, fade = self._state.music, checks.number("fade", fade, 0)
        if before is not None and before.sound is sound and before.playing:
            before.volume = volume
            return
        self._state.music = None if sound is None else self.play(sound, volume, loop=True, group="music")
        if self._state.music is not None:
            row = self._state.table.rows[self._state.table.rows["serial"].argmax()]
            row["is_music"], row["level"], row["slope"] = (True, 0, 1 / fade) if fade else (True, 1, 0)
        if before is not None:
            before.stop(fade)

    def set_volume(self, group: str, volume: float) -> None:
        """Of "master", "music" or "effects". Any other name makes a new group."""
        volume = checks.number("volume", volume, 0, 10)
        self._output.volumes[checks.instance("The group", group, str)] = volume

    def volume(self, group: str) -> float:
        return self._output.volumes[self._known(group)]

    @property
    def played(self) -> list[Voice]:
        """The last thousand voices, in the order they were started."""
        return list(self._output.played)

    def record(self) -> None:
        """Mix frame by frame from now on, for `read`: what starts later, and the loops that are playing."""
        self._output.recorder, self._output.recorded = Mixer(), []
        table = self._state.table  # which makes its system run, and mix silence too
        for playback, channel in self._output.channels.items():
            if playback.table is table and playback.voice.loop and playback.voice.playing:
                self._output.recorder.add(channel, float(playback.row["elapsed"]))

    def read(self) -> Floats:
        """The (count, 2) samples, 44,100 a second, that were mixed since the last call."""
        if self._output.recorder is None:
            raise VitrailError("Nothing has been mixed. Call audio.record() before playing.")
        recorded, self._output.recorded = self._output.recorded, []
        return np.concatenate([np.empty((0, 2), np.float32), *recorded])

    def _known(self, group: str) -> str:
        if checks.instance("group", group, str) not in self._output.volumes:
            hint = suggest(group, self._output.volumes)
            raise ArgumentError(f"There is no group {group!r}; set_volume() makes one. {hint}")
        return group
