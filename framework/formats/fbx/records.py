"""The tree of records in a binary FBX file. A record's children are parsed only when they are asked for."""

import functools
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.formats.blueprint import within_limit

MAX_CHILDREN, MAX_RECORDS, _MAX_VALUES = 250_000, 5_000_000, 64
_MAGIC = b"Kaydara FBX Binary  \0"
_SCALARS = {ord(code): struct.Struct(f"<{form}") for code, form in zip("BCZYILFD", "BBBhiqfd", strict=True)}
_ARRAYS = {
    ord(code): np.dtype(form)
    for code, form in zip("bcilfd", ("u1", "u1", "<i4", "<i8", "<f4", "<f8"), strict=True)
}
_WORD, _ARRAY_HEADER = struct.Struct("<I"), struct.Struct("<III")
_CONVERT = "Export it as binary FBX 2013 or later, or as glTF. Autodesk's free FBX Converter also converts it"


class _File:
    def __init__(self, data: bytes, spend: Callable[[int], None]) -> None:
        if not data.startswith(_MAGIC) or len(data) < 27:
            is_text = b"FBX" in data[:2000].replace(b"\0", b"") and not data.startswith(b"Kaydara")
            raise ValueError(f"it is a text FBX file. {_CONVERT}" if is_text else "it is not an FBX file")
        if data[22]:
            raise ValueError(f"it is big-endian. {_CONVERT}")
        if (version := _WORD.unpack_from(data, 23)[0]) < 7100:
            raise ValueError(f"it is of the old FBX version {version / 1000:g}. {_CONVERT}")
        self.data, self.spend, self.count = data, spend, 0
        self.header = struct.Struct("<QQQB" if version >= 7500 else "<IIIB")


@dataclass(eq=False, repr=False)
class Record:
    _file: _File
    name: bytes
    _count: int  # of its values
    _start: int  # of those
    _inner: int  # where its children start
    _end: int

    @functools.cached_property
    def children(self) -> list["Record"]:
        file, at, found = self._file, self._inner, list[Record]()
        while at + file.header.size <= self._end:
            end, count, length, letters = file.header.unpack_from(file.data, at)
            if not end:
                break
            start = at + file.header.size + letters
            if not start + length <= end <= self._end:
                raise ValueError(f"it is damaged or cut short at byte {at:,}")
            found.append(Record(file, file.data[start - letters : start], count, start, start + length, end))
            if len(found) > MAX_CHILDREN:
                within_limit(len(found), "or more records side by side", MAX_CHILDREN)
            at = end
        file.count = within_limit(file.count + len(found), "or more records", MAX_RECORDS)
        return found

    @functools.cached_property
    def values(self) -> list[Any]:
        """Numbers, arrays and bytes."""
        data, at, found = self._file.data, self._start, list[Any]()
        for _ in range(min(self._count, _MAX_VALUES)):
            if at >= self._inner:
                raise ValueError(f"it is damaged at byte {at:,}")
            code, at = data[at], at + 1
            if code in _SCALARS:
                found.append(_SCALARS[code].unpack_from(data, at)[0])
                at += _SCALARS[code].size
            elif code in b"SR":
                found.append(data[at + 4 : min(at := at + 4 + _WORD.unpack_from(data, at)[0], self._inner)])
            elif code in _ARRAYS:
                count, is_packed, length = _ARRAY_HEADER.unpack_from(data, at)
                at += _ARRAY_HEADER.size + length
                found.append(self._array(_ARRAYS[code], count, is_packed, data[at - length : at]))
            else:
                raise ValueError(f"it is damaged at byte {at - 1:,}")
        return found

    def _array(self, kind: np.dtype[Any], count: int, is_packed: int, stored: bytes) -> NDArray[Any]:
        self._file.spend(size := within_limit(count, "items in one array") * kind.itemsize)
        try:
            raw = zlib.decompressobj().decompress(stored, size + 1) if is_packed else stored
        except zlib.error as error:
            raise ValueError(f"an array of {self.label} is damaged ({error})") from None
        if len(raw) != size:
            raise ValueError(f"an array of {self.label} is not as long as it says")
        return np.frombuffer(raw, kind)

    @property
    def label(self) -> str:
        return text_of(self.name)

    def all(self, name: bytes) -> list["Record"]:
        return [each for each in self.children if each.name == name]

    def find(self, name: bytes) -> "Record | None":
        return next((each for each in self.children if each.name == name), None)

    def value(self, name: bytes, default: Any = None) -> Any:
        """The first value of a child."""
        return child.values[0] if (child := self.find(name)) is not None and child.values else default

    def array(self, name: bytes, kind: type = float) -> NDArray[Any]:
        """An empty one if there is no such child."""
        found = self.value(name, np.empty(0, kind))
        if not isinstance(found, np.ndarray) or (kind is not float and found.dtype.kind == "f"):
            raise ValueError(
                f"the {text_of(name)} of a {self.label} is not the kind of array that it must be"
            )
        return found.astype(kind)


def text_of(raw: Any) -> str:
    """An object's name is followed by its class."""
    return bytes(raw).partition(b"\0")[0].decode(errors="replace") if isinstance(raw, bytes) else ""


def read_records(data: bytes, spend: Callable[[int], None]) -> Record:
    return Record(_File(data, spend), b"", 0, 27, 27, len(data))
