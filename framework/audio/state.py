"""What is behind `world.audio`."""

from collections import deque

from vitrail.framework.audio.mixer import Channel, Mixer
from vitrail.framework.audio.voice import Playback, Voice, VoiceTable
from vitrail.framework.flow.states import EnteredState
from vitrail.framework.math.matrices import Floats
from vitrail.framework.reflection.registry import Transient, register_type


class AudioOutput(Transient):
    """A resource with the player's volumes, and what has been heard. A checkpoint leaves these alone."""

    def __init__(self) -> None:
        self.volumes = {"master": 1.0, "music": 1.0, "effects": 1.0}
        self.played: deque[Voice] = deque(maxlen=1000)
        self.channels: dict[Playback, Channel] = {}  # of the voices that are being mixed
        self.card: Mixer | None = None  # the sound card's, which has been given those
        self.recorder: Mixer | None = None
        self.recorded: list[Floats] = []
        self.owed = 0.0  # samples that the recorder has yet to mix


@register_type(role="runtime")
class AudioState:
    """A resource, from the first sound on."""

    def __init__(self, output: AudioOutput) -> None:
        self.table, self._output = VoiceTable(), output
        self.owners: list[EnteredState] = []  # the states in which voices were started
        self.music: Voice | None = None

    def _undo_(self) -> None:
        """A checkpoint from before the first sound is being restored, so no frame will come to stop these."""
        self.table.playbacks.clear()
        while self._output.channels:
            self._output.channels.popitem()[1].is_released = True
