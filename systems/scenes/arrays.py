"""numpy arrays in JSON: small ones as numbers, large ones compressed."""

import base64
import math
import zlib
from collections.abc import Callable
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from vitrail.framework.reflection.data import tidy

_READABLE = 128  # numbers
_DTYPES = (
    "bool",
    "float16",
    "float32",
    "float64",
    *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)),
)


class _Array(msgspec.Struct, forbid_unknown_fields=True):
    dtype: Literal[_DTYPES]  # type: ignore[valid-type]
    shape: Annotated[list[Annotated[int, msgspec.Meta(ge=0)]], msgspec.Meta(max_length=32)]
    values: list[bool | int | float] | None = None
    zlib: bytes | None = None


def array_data(array: NDArray[Any]) -> dict[str, Any]:
    if array.dtype.name not in _DTYPES:
        raise ValueError(f"it is an array of {array.dtype}, and only arrays of numbers can be saved")
    head = {"dtype": array.dtype.name, "shape": list(array.shape)}
    if array.size <= _READABLE and np.isfinite(array).all():
        return head | {"values": tidy(array.ravel())}
    packed = zlib.compress(array.astype(array.dtype.newbyteorder("<")).tobytes(), 1)
    return head | {"zlib": base64.b64encode(packed).decode()}


def read_array(data: Any, spend: Callable[[int], None]) -> NDArray[Any]:
    given = msgspec.convert(data, _Array)
    dtype, count = np.dtype(given.dtype), math.prod(given.shape)
    spend(count * dtype.itemsize)
    if given.values is not None:
        if dtype.kind != "f" and float in map(type, given.values):
            raise ValueError(f"an array of {dtype} cannot hold fractions")
        flat = np.array(given.values, dtype)
    else:
        try:
            raw = zlib.decompressobj().decompress(given.zlib or b"", count * dtype.itemsize + 1)
        except zlib.error as error:
            raise ValueError(f"the array is damaged ({error})") from None
        flat = np.frombuffer(raw, dtype.newbyteorder("<"), len(raw) // dtype.itemsize).astype(dtype)
    if len(flat) != count:
        raise ValueError(f"an array of shape {given.shape} needs {count} values, not {len(flat)}")
    return flat.reshape(given.shape)
