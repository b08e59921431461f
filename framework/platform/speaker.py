"""The sound card."""

import importlib
import sys
from collections.abc import Generator
from pathlib import Path
from time import monotonic
from typing import Any

from vitrail.framework.audio.mixer import Mixer
from vitrail.framework.audio.sound import RATE
from vitrail.framework.reflection.registry import Transient

_PERIOD_MS, _PERIODS = 20, 3  # the mixer waits for the interpreter's lock, and must not run dry meanwhile
_LOST_AFTER = 1.0  # seconds
_FIRST_WAIT = 3.0  # for a wireless device to wake, or for one to be plugged in
_LONGEST_FRAME = 0.1  # that is counted, since what holds up the game may hold up the card's thread too


class Speaker(Transient):
    """Opens the card when it is first needed, and again when it is lost. With none, the game is silent."""

    def __init__(self) -> None:
        self._mixer: Mixer | None = None
        self._device: Any = None
        self._is_closed = False
        self._asked_at = monotonic()
        self._wait = 0.0  # seconds until a card is opened, unless this one takes samples meanwhile

    @property
    def name(self) -> str | None:
        return None if self.mixer() is None else str(self._device.backend)

    def mixer(self) -> Mixer | None:
        """Ask in every frame. A card that has been opened again has a new mixer, with nothing in it."""
        before, self._asked_at = self._asked_at, monotonic()
        # A driver does not always say that it has stopped, so a card is lost when it takes no more samples.
        self._wait -= min(self._asked_at - before, _LONGEST_FRAME)
        if self._wait <= 0 and not self._is_closed:
            self._open()
        return self._mixer

    def close(self) -> None:
        self._is_closed = True
        self._release()

    def _open(self) -> None:
        self._release()
        miniaudio, mixer = importlib.import_module("miniaudio"), Mixer()
        next(feed := self._feed(mixer))
        try:
            self._device = device = miniaudio.PlaybackDevice(
                miniaudio.SampleFormat.FLOAT32, 2, RATE, _PERIOD_MS, None, _PERIODS, _backends(miniaudio)
            )
            device.start(feed)
        except miniaudio.MiniaudioError:
            self._release()
        else:
            # When headphones are unplugged, WASAPI stops the device and starts it again on the next output.
            # pyminiaudio drops the generator at the stop.
            device.stop_callback = lambda: setattr(device, "callback_generator", feed)
            self._mixer = mixer
        self._wait = _FIRST_WAIT

    def _release(self) -> None:
        if self._device is not None:
            self._device.stop_callback = None
            self._device.close()
        self._device = self._mixer = None

    def _feed(self, mixer: Mixer) -> Generator[bytes, int, None]:
        count = yield b""
        while True:
            self._wait = _LOST_AFTER
            count = yield mixer.mix(count).tobytes()


def _backends(miniaudio: Any) -> list[Any]:
    left_out = {miniaudio.Backend.NULL, miniaudio.Backend.CUSTOM, miniaudio.Backend.JACK}
    if sys.platform.startswith("linux") and not any(Path("/dev/snd").glob("pcm*")):
        left_out.add(miniaudio.Backend.ALSA)  # it would print thirty lines of complaint
    return sorted(miniaudio.get_enabled_backends() - left_out, key=lambda backend: backend.value)
