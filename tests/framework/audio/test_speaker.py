import miniaudio
import numpy as np
import pytest
from pytest import approx

from vitrail import Sound
from vitrail.framework.platform import speaker

RISING = np.linspace(0.1, 0.5, 44100 * 20)  # its level tells the place in it


class Computer:
    """pyminiaudio's own device on the null backend. It is never started: the test calls it as a driver."""

    def __init__(self, app, monkeypatch):
        self.app, self.devices, self.has_output, self.tries, self.now = app, [], True, 0, 0.0
        self.pulling = None
        monkeypatch.setattr(speaker, "monotonic", lambda: self.now)
        monkeypatch.setattr(speaker, "_backends", self._backends)
        monkeypatch.setattr(miniaudio.PlaybackDevice, "start", lambda *each: self._start(*each))
        self.speaker = app.world.resources.add(speaker.Speaker())

    def _backends(self, _):
        self.tries += 1
        return [miniaudio.Backend.NULL if self.has_output else miniaudio.Backend.WEBAUDIO]

    def _start(self, device, generator):
        device.callback_generator, self.pulling = generator, device
        self.devices.append(device)

    def unplug(self, says_so=True):
        if says_so:
            self.pulling._stop_callback(None)
        self.pulling = None

    def run(self, frames):
        """The left channel of what came out."""
        heard = np.zeros((frames, 735, 2), np.float32)
        for frame in heard:
            self.now += 1 / 60
            self.app.step()
            if self.pulling is not None:
                self.pulling._data_callback(None, miniaudio.ffi.from_buffer(frame), None, 735)
        return heard[..., 0].ravel()


@pytest.fixture
def computer(app, monkeypatch):
    computer = Computer(app, monkeypatch)
    app.world.audio.play_music(Sound(RISING), fade=0)
    yield computer
    computer.speaker.close()


def test_a_device_that_the_driver_stops_and_starts_again_plays_on(computer):
    computer.run(5)
    computer.unplug()
    computer.run(5)
    computer.pulling = computer.devices[0]

    assert computer.run(200).min() > 0.1 and len(computer.devices) == 1


@pytest.mark.parametrize("says_so", [True, False])
def test_a_lost_device_is_replaced_and_what_was_missed_is_not_played_late(app, computer, says_so):
    computer.run(5)
    computer.unplug(says_so)
    app.world.audio.play(Sound(np.full(4410, 0.4)))

    heard = computer.run(70)

    assert heard[-1] == heard.max() == approx(RISING[75 * 735 - 1], abs=1e-6) and len(computer.devices) == 2


@pytest.mark.parametrize("frames_before", [0, 5])
def test_an_output_that_is_plugged_in_later_is_found(computer, frames_before):
    computer.run(frames_before)
    computer.pulling, computer.has_output = None, False
    assert not computer.run(300).any() and computer.tries <= 3

    computer.has_output = True

    assert computer.run(190)[-1] == approx(RISING[(frames_before + 490) * 735 - 1], abs=1e-6)


def test_a_long_frame_is_no_lost_device_and_a_closed_one_stays_closed(computer):
    computer.run(5)
    computer.now += 60
    computer.run(5)
    computer.speaker.close()
    computer.run(200)

    assert len(computer.devices) == 1
