"""Columns as bytes: exactly, or rounded for what is still moving."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.fields import ColorField, QuatField, Vec3Field

Array = NDArray[Any]

_STEPS = 2**21 - 1  # along each axis of the box around one datagram's vectors
_WIDEST = 4096.0  # metres, at which a step is 2 mm. A larger box goes as plain floats
_BOX = 24  # bytes
_PLAIN = b"\0"  # goes before vectors that have no box, and so makes their length odd, which a box's never is
_OTHERS = np.array([(1, 2, 3), (0, 2, 3), (0, 1, 3), (0, 1, 2)])


def ids_bytes(ids: Array) -> bytes:
    return ids.astype("<u4").tobytes()


def ids_from(data: bytes) -> Array:
    return np.frombuffer(data, "<u4").astype(np.int64)


def exact_bytes(field: AnyField, rows: Array) -> bytes:
    return rows.astype(np.dtype(field.dtype).newbyteorder("<")).tobytes()


def exact_from(field: AnyField, data: bytes, count: int) -> Array:
    rows = np.frombuffer(
        data, "u1" if np.dtype(field.dtype) == bool else np.dtype(field.dtype).newbyteorder("<")
    )
    return rows.reshape(count, *field.shape).astype(field.dtype)


def is_continuous(field: AnyField) -> bool:
    return bool(np.dtype(field.dtype).kind == "f")


def rounded(field: AnyField, rows: Array) -> tuple[bytes, Array]:
    """What goes first in each datagram, and then an item for each row."""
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
            x, y, z = ((parts - low[:, None]) * (_STEPS / np.maximum(size, 1e-30))[:, None] + 0.5).astype(
                "<u8"
            )
            return np.concatenate([low, size]).astype("<f4").tobytes(), (x << 42 | y << 21 | z).astype("<u8")
        return _PLAIN, np.ascontiguousarray(rows, "<f4")
    with np.errstate(over="ignore"):
        return b"", np.ascontiguousarray(rows, "<f2" if isinstance(field, ColorField) else "<f4")


def rounded_from(field: AnyField, data: bytes, count: int) -> Array:
    if isinstance(field, QuatField):
        packed, rows = np.frombuffer(data, "<u4").reshape(count), np.empty((count, 4), np.float32)
        others, numbers = (
            ((packed[:, None] >> np.array([20, 10, 0]) & 1023) - 511) / (511 * 2**0.5),
            np.arange(count),
        )
        rows[numbers[:, None], _OTHERS[packed >> 30]] = others
        rows[numbers, packed >> 30] = np.sqrt(np.maximum(1 - (others**2).sum(axis=1), 0))
        return rows
    if isinstance(field, Vec3Field) and len(data) % 2:
        data = data.removeprefix(_PLAIN)
    elif isinstance(field, Vec3Field):
        (low, size), packed = (
            np.frombuffer(data[:_BOX], "<f4").reshape(2, 3),
            np.frombuffer(data[_BOX:], "<u8").reshape(count),
        )
        return np.asarray(
            low + (packed[:, None] >> np.array([42, 21, 0], "u8") & _STEPS) / _STEPS * size, np.float32
        )
    rows = (
        np.frombuffer(data, "<f2" if isinstance(field, ColorField) else "<f4")
        .reshape(count, *field.shape)
        .astype(field.dtype)
    )
    return rows.clip(field.low, field.high) if hasattr(field, "low") else rows  # type: ignore[union-attr]
