"""The sound card."""

import importlib
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

from vitrail.framework.audio.mixer import Mixer
from vitrail.framework.audio.sound import RATE
from vitrail.framework.reflection.registry import Transient

_PERIOD_MS, _PERIODS = 20, 3  # the mixer waits for the interpreter's lock, and must not run dry meanwhile


class Speaker(Transient):
    """Opens the card when it is first needed. With none, the game runs silently."""

    def __init__(self) -> None:
        self._mixer: Mixer | None = None
        self._device: Any = None
        self._has_tried = False

    @property
    def name(self) -> str | None:
        return None if self.mixer() is None else str(self._device.backend)

    def mixer(self) -> Mixer | None:
        if not self._has_tried:
            self._has_tried, miniaudio, mixer = True, importlib.import_module("miniaudio"), Mixer()
            try:
                self._device = miniaudio.PlaybackDevice(
                    miniaudio.SampleFormat.FLOAT32, 2, RATE, _PERIOD_MS, None, _PERIODS, _backends(miniaudio)
                )
                next(feed := _feed(mixer))
                self._device.start(feed)
                self._mixer = mixer
            except miniaudio.MiniaudioError:
                self.close()
        return self._mixer if self._device is not None and self._device.running else None

    def close(self) -> None:
        if self._device is not None:
            self._device.close()
        self._device, self._has_tried = None, True


def _backends(miniaudio: Any) -> list[Any]:
    left_out = {miniaudio.Backend.NULL, miniaudio.Backend.CUSTOM, miniaudio.Backend.JACK}
    if sys.platform.startswith("linux") and not any(Path("/dev/snd").glob("pcm*")):
        left_out.add(miniaudio.Backend.ALSA)  # it would print thirty lines of complaint
    return sorted(miniaudio.get_enabled_backends() - left_out, key=lambda backend: backend.value)


def _feed(mixer: Mixer) -> Generator[bytes, int, None]:
    count = yield b""
    while True:
        count = yield mixer.mix(count).tobytes()
