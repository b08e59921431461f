"""Sound effects and tunes from sines and noise."""

from collections.abc import Sequence

import numpy as np

from vitrail import Sound

RATE = 22050


def sweep(name: str, start: float, end: float, seconds: float, noise: float = 0.0) -> Sound:
    """A tone that glides between two pitches and dies away. `noise` mixes in a hiss of the same pitch."""
    age = np.linspace(0, 1, round(seconds * RATE))
    phase = np.cumsum(start * (end / start) ** age) / RATE
    hiss = np.interp(phase * 4, np.arange(4096), np.random.default_rng(1).uniform(-1, 1, 4096), period=4096)
    wave = (1 - noise) * np.tanh(2 * np.sin(2 * np.pi * phase)) + noise * hiss
    return Sound(0.35 * wave * (1 - age) ** 2 * np.minimum(age * seconds * 400, 1), RATE, name)


def tune(name: str, beat: float, *voices: Sequence[int | None]) -> Sound:
    """Each voice is semitones from middle C, with None for a rest. Shorter voices are played more slowly."""
    total = round(beat * RATE) * max(map(len, voices))
    samples = np.zeros(total)
    for notes in voices:
        step = total // len(notes)
        times = np.arange(step) / RATE
        envelope = np.minimum(times * 150, 1) * np.linspace(1, 0, step) ** 1.5
        for number, note in enumerate(notes):
            if note is not None:
                phase = 2 * np.pi * 261.63 * 2 ** (note / 12) * times
                samples[number * step : (number + 1) * step] += envelope * np.sin(
                    phase + envelope * np.sin(2 * phase)
                )
    return Sound(0.3 * samples / len(voices), RATE, name)


WIN = tune("win", 0.13, [0, 4, 7, 12, 7, 12, 16, None], [-12, -5, 0, None])
LOSE = tune("lose", 0.22, [7, 6, 5, 1, None, None], [-12, -17])
