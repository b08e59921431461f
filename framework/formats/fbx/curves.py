"""An FBX animation curve's values between its keys."""

import numpy as np

from vitrail.framework.formats.fbx.document import Element
from vitrail.framework.math.matrices import Array

TICKS = 46_186_158_000  # in a second
_CONSTANT, _CUBIC, _TAKES_NEXT = 2, 8, 0x100


def key_times(curve: Element) -> Array:
    return np.asarray(curve.record.array(b"KeyTime", np.int64) / TICKS)


def sampled(curve: Element, times: Array) -> Array:
    """Each key has flags, its slope on leaving, and the next key's slope on arriving."""
    record = curve.record
    keys, values = key_times(curve), record.array(b"KeyValueFloat")
    if len(keys) != len(values):
        raise ValueError("a curve has more or fewer values than keys")
    key = (np.searchsorted(keys, times + 1e-7, "right") - 1).clip(0)
    following = np.minimum(key + 1, len(keys) - 1)
    span, rise = keys[following] - keys[key], values[following] - values[key]
    share = np.divide(times - keys[key], span, out=np.zeros_like(span), where=span > 0).clip(0, 1)
    kinds, slopes = record.array(b"KeyAttrFlags", np.int64), record.array(b"KeyAttrDataFloat").reshape(-1, 4)
    if not len(kinds) or len(slopes) != len(kinds):
        return np.asarray(values[key] + rise * share)
    ends = record.array(b"KeyAttrRefCount", np.int64).cumsum()  # of each run of keys that are of one kind
    kind = ends.searchsorted(key, "right").clip(0, len(kinds) - 1)
    flags, (leaving, arriving) = kinds[kind], np.nan_to_num(slopes[kind, :2].T) * span
    cubic = share * (
        leaving + share * (3 * rise - 2 * leaving - arriving + share * (leaving + arriving - 2 * rise))
    )
    stepped = rise * ((flags & _TAKES_NEXT > 0) & (share > 0))
    change = np.select([flags & _CONSTANT > 0, flags & _CUBIC > 0], [stepped, cubic], rise * share)
    return np.asarray(values[key] + change)
