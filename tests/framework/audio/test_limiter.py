import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vitrail import Sound
from vitrail.framework.audio.limiter import Limiter


def tone(hertz, seconds, peak):
    wave = peak * np.sin(2 * np.pi * hertz * np.arange(round(seconds * 44100)) / 44100)
    return np.column_stack([wave, wave / 4]).astype(np.float32)


def limited(samples, block=735):
    limiter = Limiter()
    return np.concatenate([limiter.limit(samples[at : at + block]) for at in range(0, len(samples), block)])


@pytest.mark.parametrize("hertz", [30, 220, 3000])
def test_three_sounds_at_half_volume_are_one_clean_tone(app, hertz):
    wave = tone(hertz, 0.5, 1)[:, 0]
    app.world.audio.record()
    for _ in range(3):
        app.world.audio.play(Sound(wave), volume=0.5)

    app.step(30)

    assert np.abs(app.world.audio.read()[:, 0] - wave)[1000:].max() < 0.002


@given(st.integers(0, 99), st.integers(50, 3000), st.floats(1, 500))
def test_what_fits_is_untouched_and_the_rest_is_made_to_fit(seed, block, gain):
    noise = np.random.default_rng(seed).normal(size=(3000, 2)).astype(np.float32).clip(-1, 1)

    assert limited(noise, block).tobytes() == noise.tobytes()
    assert np.abs(limited(noise * np.float32(gain), block)).max() == 1


def test_the_volume_glides_down_and_back_and_then_leaves_the_mix_alone():
    mix = np.full((44100, 2), 0.25, np.float32)
    mix[2000:2100, 0] = 2  # a bang in the left ear, while the right shows the gain

    heard = limited(mix)

    decibels = 20 * np.log10(heard[:, 1] / 0.25)
    assert decibels.min() == pytest.approx(-6.02, abs=0.01) and np.abs(np.diff(decibels)).max() < 0.03
    assert (heard[:1500] == mix[:1500]).all() and (heard[17_000:] == mix[17_000:]).all()
