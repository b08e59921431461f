"""The difference between two runs of bytes, so that a small edit of a large asset is small on the wire.

What they begin and end with in common is left out. If the middles are of one length, as after an edit in
place, the patch has their XOR, which is mostly zeros. Otherwise it has the new middle. Either is compressed.
"""

import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.systems.net.protocol import Patch
from vitrail.systems.net.transport.connection import Violation

Bytes = NDArray[np.uint8]
EMPTY: Bytes = np.empty(0, np.uint8)


def difference(old: Bytes, new: Bytes) -> Patch:
    head = _common(old, new)
    tail = _common(old[head:][::-1], new[head:][::-1])
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    middle = before ^ after if len(before) == len(after) else after
    # The quickest level packs a run of zeros only a quarter as well, and the others are slow on all else.
    level = 6 if np.count_nonzero(middle) < len(middle) // 8 else 1
    return Patch(head, tail, len(middle), zlib.compress(middle.data, level) if len(middle) else b"")


def patched(old: Bytes, patch: Patch, spend: Callable[[int], None]) -> Bytes:
    spend(patch.head + patch.size + patch.tail)
    try:
        middle = np.frombuffer(zlib.decompressobj().decompress(patch.packed, patch.size + 1), np.uint8)
    except zlib.error as error:
        raise Violation(f"an asset that it sent is damaged ({error})") from None
    if len(middle) != patch.size or patch.head + patch.tail > len(old):
        raise Violation("a change that it sent does not fit its asset")
    before = old[patch.head : len(old) - patch.tail]
    middle = before ^ middle if len(before) == len(middle) else middle
    return np.concatenate([old[: patch.head], middle, old[len(old) - patch.tail :]])


def _common(one: Any, other: Any) -> int:
    length = min(len(one), len(other))
    differs = one[:length] != other[:length]
    return int(differs.argmax()) if differs.any() else length
