"""Samples tracks that share their key times, for many moments at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.animation.clip import Track
from vitrail.framework.math.matrices import Floats
from vitrail.framework.math.quat import unit


class Curves:
    """Each span between keys is kept as coefficients. After the last key comes a span that stays put."""

    def __init__(self, tracks: list[Track]) -> None:
        first = tracks[0]
        self._times, self._is_rotation = first.times, first.field == "rotation"
        spans = np.diff(self._times.astype(float), append=self._times[-1])
        self._rates = np.divide(1, spans, out=np.zeros_like(spans), where=spans > 0)
        self._angles: Floats | None = None
        values = np.array([track.values for track in tracks], float)
        keys = values.transpose(2, 3, 0, 1) if first.interpolation == "cubic" else values.transpose(2, 0, 1)
        if first.interpolation == "cubic":
            arriving, start, leaving = keys
            change, early, late = _following(start) - start, leaving * spans, _following(arriving) * spans
            terms = [early + late - 2 * change, 3 * change - 2 * early - late, early, start]
        elif first.interpolation == "step":
            terms = [keys]
        elif self._is_rotation:
            start = unit(keys)
            cosine = (start * _following(start)).sum(axis=0)
            short_way = np.where(cosine < 0, -1, 1)
            sideways = (_following(start) - start * cosine) * short_way
            sine = np.sqrt((sideways**2).sum(axis=0))
            self._angles = np.arctan2(sine, np.abs(cosine)).astype(np.float32)
            terms = [sideways / np.maximum(sine, 1e-30), start]
        else:
            terms = [_following(keys) - keys, keys]
        self._terms = np.array(terms, np.float32, order="C")  # (powers, parts, tracks, keys)

    def at(self, times: NDArray[Any]) -> Floats:
        """(parts, tracks, times)."""
        key = np.maximum(np.searchsorted(self._times, times.astype(np.float32), "right") - 1, 0)
        share = np.clip((times - self._times[key]) * self._rates[key], 0, 1).astype(np.float32)
        terms = self._terms.take(key, axis=3)
        values: Floats = terms[0]
        if self._angles is not None:
            angles = self._angles.take(key, axis=1) * share
            values *= np.sin(angles)
            values += terms[1] * np.cos(angles)
            return values
        for term in terms[1:]:
            values *= share
            values += term
        return unit(values) if self._is_rotation else values


def _following(keys: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([keys[..., 1:], keys[..., -1:]], axis=-1)
