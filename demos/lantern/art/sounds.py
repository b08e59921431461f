"""A harp, a few bells and a stone room for them to ring in."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail import Sound

RATE = 22050
# Each overtone's pitch and strength.
HARP, BELL = (
    ((1, 1), (2, 0.4), (3, 0.15), (4, 0.06)),
    ((0.5, 0.5), (1, 1), (1.19, 0.5), (2, 0.5), (3.01, 0.2)),
)


def _note(semitones: float, seconds: float, overtones: Any = HARP) -> NDArray[Any]:
    """Counted from the D above middle C. Higher overtones die sooner."""
    age, pitch = np.arange(int(seconds * RATE)) / RATE, 293.66 * 2 ** (semitones / 12)
    waves = sum(
        size * np.sin(2 * np.pi * pitch * n * age) * np.exp(-age * (2 + n) / seconds) for n, size in overtones
    )
    return np.asarray(waves * np.minimum(age * 250, 1) * (1 - age / seconds))


def _played(
    name: str, seconds: float, notes: Iterable[tuple[float, NDArray[Any]]], peak: float = 0.4
) -> Sound:
    """What rings past the end comes round to the start, so music loops with no gap."""
    dry = np.zeros(count := int(seconds * RATE))
    for start, samples in notes:
        dry[(int(start * RATE) + np.arange(len(samples))) % count] += samples
    echoes = np.random.default_rng(4).normal(size=(2, RATE)) * 0.014 * np.exp(-np.arange(RATE) / RATE * 6)
    both = (dry + np.fft.irfft(np.fft.rfft(dry) * np.fft.rfft(echoes, count), count)).T
    return Sound(both * peak / np.abs(both).max(), RATE, name)


def _chime(name: str, *semitones: int, gap: float = 0.09) -> Sound:
    notes = [(gap * n, _note(each, 0.9)) for n, each in enumerate(semitones)]
    return _played(name, gap * len(notes) + 1.6, notes)


def _rustle(name: str, seconds: float, pitch: float, peak: float) -> Sound:
    age = np.linspace(0, 1, int(seconds * RATE))
    points = np.random.default_rng(5).uniform(-1, 1, int(seconds * pitch))
    noise = np.interp(age * len(points), np.arange(len(points)), points)
    return Sound(peak * noise * np.sin(np.pi * np.sqrt(age)) ** 2, RATE, name)


def _air(name: str, beat: float, chords: list[tuple[int, int]], tune: str) -> Sound:
    """Each chord is a root and its third, broken over a bar of six. The tune has three signs to a bar."""
    broken = [each for root, third in chords for each in np.add(root - 12, (0, 7, 12, 12 + third, 12, 7))]
    scale = dict(zip("CDEFGABcdefga", (-2, 0, 2, 3, 5, 7, 9, 10, 12, 14, 15, 17, 19), strict=True))
    melody = [(2 * beat * n, scale[sign] + 12) for n, sign in enumerate(tune.replace(" ", "")) if sign != "-"]
    tones = {pitch: _note(pitch, 2.2) for pitch in {*broken, *(pitch for _, pitch in melody)}}
    notes = [(beat * n, 0.5 * tones[pitch]) for n, pitch in enumerate(broken)]
    return _played(name, beat * len(broken), notes + [(start, tones[pitch]) for start, pitch in melody], 0.26)


_D, _F, _G, _A, _C = (0, 3), (3, 4), (-7, 4), (-5, 3), (-2, 4)
DAY = _air(
    "day",
    0.32,
    [_D, _C, _F, _G, _D, _C, _A, _D, _F, _C, _G, _D, _F, _G, _A, _D],
    "A-F G-E FAc B-- A-F GEC E-C D-- c-A G-E GBd A-- cAF G-B AGE D--",
)
NIGHT = _air("night", 0.46, [_F, _C, _D, _F, _F, _C, _C, _F], "A-c G-- F-A F-- Acf e-c G-E F--")
FILL, FOUND, UNSEAL = (
    _chime("fill", 12, 19, 24, 26),
    _chime("found", 7, 12, 15, 19),
    _chime("unseal", -12, -5, 0, 7, 12, gap=0.16),
)
CLINK, REFUSED, DRAINED = (
    _chime("clink", 31),
    _chime("refused", -11, -12),
    _chime("drained", 13, 7, 1, -5, gap=0.06),
)
TOLL = _played("toll", 6, [(0, _note(-5, 5, BELL))], 0.6)
STEP, SWISH, GRIND = (
    _rustle("step", 0.09, 1500, 0.1),
    _rustle("swish", 0.3, 3500, 0.3),
    _rustle("grind", 1.3, 350, 0.4),
)
