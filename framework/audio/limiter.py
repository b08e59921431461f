"""Turns a mix down for as long as it is too loud, where cutting its peaks off would crackle."""

import math

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.audio.sound import RATE
from vitrail.framework.math.matrices import Floats

_DECIBEL = math.log(10) / 20  # levels here are natural logarithms
_ATTACK = 1000 * _DECIBEL / RATE  # for each sample: the volume falls by 1 dB a millisecond
_RELEASE = 20 * _DECIBEL / RATE  # and comes back by 20 dB a second
# Samples, a power of two. It spans the peaks of the lowest audible tone, so a steady one keeps its shape.
_HOLD = 1024


class Limiter:
    """Keeps samples within ±1. It adds no delay, and a mix that fits passes bit for bit.

    Both channels get one gain, so that no sound moves sideways. With no delay it can look ahead only to
    the end of the samples in hand: for a peak at their start, the volume falls as fast as the wave rises.
    """

    def __init__(self) -> None:
        self._recent = np.zeros(_HOLD - 1)  # how far each of the last samples was over full scale
        self._reduction = 0.0

    def limit(self, samples: Floats) -> Floats:
        """The next (count, 2) samples."""
        if not len(samples) or (not self._reduction and np.abs(samples).max() <= 1):
            return samples
        peaks = np.abs(samples).max(axis=1).clip(1).astype(float)
        held = np.concatenate([self._recent, np.log(peaks)])
        self._recent = held[1 - _HOLD :]
        for doubling in range(_HOLD.bit_length() - 1):  # to the highest of each _HOLD samples in a row
            held = np.maximum(held[1 << doubling :], held[: -(1 << doubling)])
        held[0] = max(held[0], self._reduction - _RELEASE)
        reduction = _falling(_falling(held, _RELEASE)[::-1], _ATTACK)[::-1]
        self._reduction = float(reduction[-1])
        limited: Floats = (samples / np.maximum(np.exp(reduction), peaks)[:, None]).astype(np.float32)
        return limited


def _falling(levels: NDArray[np.float64], slope: float) -> NDArray[np.float64]:
    """The lowest curve on or above `levels` that falls by at most `slope` from one sample to the next."""
    ramp = slope * np.arange(len(levels))
    curve: NDArray[np.float64] = np.maximum.accumulate(levels + ramp) - ramp
    return curve
