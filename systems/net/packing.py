"""Columns as bytes: exactly, or rounded for what is still moving."""

import numpy as np

from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.fields import ColorField, QuatField, Vec3Field
from vitrail.framework.math.matrices import Array
from vitrail.systems.net.protocol import Column, Ids
from vitrail.systems.net.transport.connection import Violation

WIDE_GAP = 255
_STEPS = 2**21 - 1  # along each axis of the box around one update's vectors
# All players get the same box, so a tight one would tell them where the outermost of the hidden entities are.
_GRID = 128.0  # metres
_WIDEST = 4096.0  # metres, at which a step is 2 mm. A larger box goes as plain floats
_BOX = 24  # bytes
_PLAIN = b"\0"  # goes before vectors or quaternions that are whole floats. Only their length is then odd
_OTHERS = np.array([(1, 2, 3), (0, 2, 3), (0, 1, 3), (0, 1, 2)])


def pack_ids(ids: Array) -> Ids:
    """They must rise. A run costs nothing, and other ids a byte for each gap, or five for a wide one."""
    count, first = len(ids), int(ids[0])
    if ids[-1] - first == count - 1:
        return Ids(count, first)
    gaps = ids[1:] - ids[:-1]
    narrow = np.minimum(gaps, WIDE_GAP).astype("u1").tobytes()
    return Ids(count, first, narrow, gaps[gaps >= WIDE_GAP].astype("<u4").tobytes())


def unpack_ids(packed: Ids | None) -> Array:
    if packed is None or not packed.gaps:
        return np.arange(packed.first, packed.first + packed.count) if packed else np.empty(0, np.int64)
    gaps = np.frombuffer(packed.gaps, "u1").astype(np.int64)
    gaps[gaps == WIDE_GAP] = np.frombuffer(packed.wide, "<u4")
    if len(gaps) != packed.count - 1 or not gaps.all():
        raise Violation("it listed entities out of order")
    return np.concatenate([[packed.first], gaps], dtype=np.int64).cumsum()


def numbers_bytes(numbers: Array) -> bytes:
    return numbers.astype("<u4").tobytes()


def numbers_from(data: bytes) -> Array:
    return np.frombuffer(data, "<u4").astype(np.int64)


def exact_bytes(field: AnyField, rows: Array) -> bytes:
    """Rows that are all the same go as one."""
    return _once(rows.astype(np.dtype(field.dtype).newbyteorder("<")).tobytes(), len(rows))


def exact_from(field: AnyField, data: bytes, count: int) -> Array:
    dtype = "u1" if np.dtype(field.dtype) == bool else np.dtype(field.dtype).newbyteorder("<")
    rows = np.frombuffer(data, dtype).reshape(-1, *field.shape).astype(field.dtype)
    return np.broadcast_to(rows, (count, *field.shape))


def texts_column(number: int, texts: list[bytes]) -> Column:
    """Each row's JSON, of which equal ones go once."""
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    which = np.fromiter(map(places.__getitem__, texts), "<u4", len(texts))
    return Column(number, _once(which.tobytes(), len(texts)), list(places))


def text_places(column: Column, count: int) -> Array:
    """Each row's place in the column's values."""
    return np.broadcast_to(np.arange(len(column.values))[numbers_from(column.data)], count)


def _once(data: bytes, count: int) -> bytes:
    first = data[: len(data) // count]
    return first if data == first * count else data


def checked(field: AnyField, rows: Array) -> Array:
    """As a game's own values would be. A wide private column has no rule of its own, so it must be finite."""
    if field.shape and field.valid(rows[:0]) is None and not np.isfinite(rows).all():
        raise Violation(f"it sent a {field.label} that is not finite")
    return field.parse_many(rows)


def is_continuous(field: AnyField) -> bool:
    return bool(np.dtype(field.dtype).kind == "f")


def head_size(field: AnyField, data: bytes) -> int:
    """How much of a rounded column goes before its rows."""
    if len(data) % 2:
        return len(_PLAIN)
    return _BOX if isinstance(field, Vec3Field) else 0


def rounded(field: AnyField, rows: Array, is_fine: bool = False) -> tuple[bytes, Array]:
    """What goes first in each datagram, and then an item for each row."""
    if isinstance(field, QuatField) and is_fine:
        return _PLAIN, np.ascontiguousarray(rows, "<f4")
    if isinstance(field, QuatField):  # the smallest three of its parts, in ten bits each
        parts = rows.T / np.sqrt(np.einsum("ij,ij->i", rows, rows))
        largest, numbers = np.abs(parts).argmax(axis=0), np.arange(len(rows))
        others = parts[_OTHERS[largest].T, numbers] * np.sign(parts[largest, numbers])
        x, y, z = (others * (511 * 2**0.5) + 511.5).astype("<u4")
        return b"", (largest.astype("<u4") << 30 | x << 20 | y << 10 | z).astype("<u4")
    if isinstance(field, Vec3Field):
        parts = rows.T.astype(float)
        low, size = parts.min(axis=1), np.ptp(parts, axis=1)
        if size.max() <= _WIDEST and len(rows) > 6:
            if field is Transform.position:
                low, high = (np.floor(each / _GRID) * _GRID for each in (low, low + size + _GRID))
                size = high - low
            steps = (parts - low[:, None]) * (_STEPS / np.maximum(size, 1e-30))[:, None]
            x, y, z = (steps + 0.5).astype("<u8")
            return np.concatenate([low, size]).astype("<f4").tobytes(), (x << 42 | y << 21 | z).astype("<u8")
        return _PLAIN, np.ascontiguousarray(rows, "<f4")
    with np.errstate(over="ignore"):
        return b"", np.ascontiguousarray(rows, "<f2" if isinstance(field, ColorField) else "<f4")


def rounded_from(field: AnyField, data: bytes, count: int) -> Array:
    if len(data) % 2:
        data = data.removeprefix(_PLAIN)
    elif isinstance(field, QuatField):
        packed, rows = np.frombuffer(data, "<u4").reshape(count), np.empty((count, 4), np.float32)
        others = ((packed[:, None] >> np.array([20, 10, 0]) & 1023) - 511) / (511 * 2**0.5)
        numbers = np.arange(count)
        rows[numbers[:, None], _OTHERS[packed >> 30]] = others
        rows[numbers, packed >> 30] = np.sqrt(np.maximum(1 - (others**2).sum(axis=1), 0))
        return rows
    elif isinstance(field, Vec3Field):
        low, size = np.frombuffer(data[:_BOX], "<f4").reshape(2, 3)
        packed = np.frombuffer(data[_BOX:], "<u8").reshape(count)
        steps = packed[:, None] >> np.array([42, 21, 0], "u8") & _STEPS
        return np.asarray(low + steps / _STEPS * size, np.float32)
    floats = np.frombuffer(data, "<f2" if isinstance(field, ColorField) else "<f4")
    rows = floats.reshape(count, *field.shape).astype(field.dtype)
    return rows.clip(field.low, field.high) if hasattr(field, "low") else rows  # type: ignore[attr-defined]
