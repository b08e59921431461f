"""From a file's bytes to its document, its buffers and the arrays of its accessors."""

import base64
import importlib
import re
import struct
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import msgspec
import numpy as np
from numpy.typing import NDArray

from vitrail.framework.formats.blueprint import within_limit
from vitrail.framework.formats.gltf import schema
from vitrail.framework.formats.gltf.schema import SUPPORTED, item
from vitrail.framework.loading import MAX_FILE_BYTES, LoadContext

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_MAX_UNBACKED = 65536
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Container:
    def __init__(self, context: LoadContext, data: bytes) -> None:
        self.context = context
        text, self._binary = _chunks(memoryview(data)) if data[:4] == b"glTF" else (data, None)
        self.document = _document(text)
        # What the file holds and the model will lack, for one warning that names it all.
        self.left_out = [
            f"the extension {name[:100]}" for name in self.document.extensions_used if name not in SUPPORTED
        ]
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}

    def decoder(self, module: str, *extensions: str) -> Any:
        """A library of the `compressed` extra, or None if the file also holds its data uncompressed."""
        try:
            return importlib.import_module(module)
        except ImportError:
            if set(extensions).isdisjoint(self.document.extensions_required):
                return None
            raise ValueError('it is compressed, which needs: pip install "vitrail[compressed]"') from None

    def view(self, index: int) -> memoryview:
        if index not in self._views:
            view = item(self.document.buffer_views, index, "buffer view")
            packed = view.extensions.meshopt or view.extensions.ratified_meshopt
            library = packed and self.decoder("meshopt", "EXT_meshopt_compression", "KHR_meshopt_compression")
            source = packed if packed and library else view
            data = self._buffer(source.buffer)[source.byte_offset :][: source.byte_length]
            if len(data) < source.byte_length:
                raise ValueError(f"buffer view {index} reaches past the end of buffer {source.buffer}")
            self._views[index] = self._unpacked(library, data, packed) if packed and library else data
        return self._views[index]

    def accessor(self, index: int, what: str, *types: str, count: int | None = None) -> schema.Accessor:
        accessor = item(self.document.accessors, index, "accessor")
        within_limit(accessor.count, f"elements in accessor {index}")
        if accessor.type not in types:
            raise ValueError(
                f"accessor {index} holds {what}, so it must be {' or '.join(types)}, not {accessor.type}"
            )
        if count not in (None, accessor.count):
            raise ValueError(
                f"accessor {index} holds {what}, so it needs {count} elements, not {accessor.count}"
            )
        return accessor

    def read(self, index: int, what: str, *types: str, count: int | None = None) -> NDArray[Any]:
        """(count, width), as floats if the accessor is normalised. It may be a view of the file."""
        accessor = self.accessor(index, what, *types, count=count)
        shape, kind = (accessor.count, _WIDTHS[accessor.type]), _TYPES[accessor.component_type]
        self.context.spend(8 * shape[0] * shape[1])
        if accessor.buffer_view is None:
            if count is None:  # nothing real vouches for its size
                within_limit(
                    accessor.count, f"elements in accessor {index}, which has no data", _MAX_UNBACKED
                )
            values = np.broadcast_to(np.zeros(1, kind), shape)
        else:
            values = self._array(index, accessor, shape, kind)
        if (sparse := accessor.sparse) is not None:
            where = sparse.indices
            rows = self._array(index, where, (sparse.count, 1), _TYPES[where.component_type])
            changes = self._array(index, sparse.values, (sparse.count, shape[1]), kind)
            if (rows >= accessor.count).any():
                raise ValueError(f"the sparse index {rows.max()} of accessor {index} is out of range")
            values = values.copy()
            values[rows[:, 0]] = changes
        return normalized(values, accessor)

    def _array(self, accessor: int, place: Any, shape: tuple[int, int], kind: str) -> NDArray[Any]:
        view, offset = place.buffer_view, place.byte_offset
        data, size = self.view(view), np.dtype(kind).itemsize
        stride = self.document.buffer_views[view].byte_stride or size * shape[1]
        if not shape[0]:
            return np.empty(shape, kind)
        if offset + stride * (shape[0] - 1) + size * shape[1] > len(data):
            raise ValueError(f"accessor {accessor} reaches past the end of buffer view {view}")
        return np.ndarray(shape, kind, data, offset, (stride, size))

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            buffer, context = item(self.document.buffers, index, "buffer"), self.context
            within_limit(buffer.byte_length, f"bytes in buffer {index}", MAX_FILE_BYTES)
            if buffer.uri is None:
                data = self._binary if index == 0 else None
            elif (data := embedded(buffer.uri)) is None:
                try:
                    data = memoryview(context.read(context.find(file_name(buffer.uri), context.path.parent)))
                except FileNotFoundError as where:
                    remote = ", and Vitrail never uses the network" * ("//" in buffer.uri)
                    raise ValueError(f"its buffer {buffer.uri[:200]!r} is missing{remote}. {where}") from None
            if data is None or len(data) < buffer.byte_length:
                raise ValueError(
                    f"buffer {index} is cut short, at {len(data or b''):,} of {buffer.byte_length:,} bytes"
                )
            self._buffers[index] = data[: buffer.byte_length]
        return self._buffers[index]

    def _unpacked(self, library: Any, data: memoryview, packed: schema.Meshopt) -> memoryview:
        size = within_limit(packed.count, "compressed elements") * packed.byte_stride
        self.context.spend(within_limit(size, "compressed bytes", MAX_FILE_BYTES))
        try:
            if size > 2048 * len(data):  # twice the most that the format can achieve
                raise ValueError(f"{len(data):,} bytes cannot hold {size:,}")
            plain = library.decode_gltf_buffer(
                bytes(data), packed.count, packed.byte_stride, packed.mode, packed.filter
            )
        except (ValueError, RuntimeError) as error:
            raise ValueError(f"its meshopt data is damaged ({error})") from None
        return memoryview(plain.tobytes())


def normalized(values: NDArray[Any], accessor: schema.Accessor) -> NDArray[Any]:
    if not accessor.normalized or values.dtype.kind == "f":
        return values
    scaled: NDArray[Any] = np.maximum(values / np.float32(np.iinfo(_TYPES[accessor.component_type]).max), -1)
    return scaled


def embedded(uri: str) -> memoryview | None:
    """The bytes of a data URI, or None for any other."""
    if uri[:5].lower() != "data:":
        return None
    kind, _, payload = uri.partition(",")
    data = unquote_to_bytes(payload)
    try:
        return memoryview(base64.b64decode(data + b"==") if kind.lower().endswith(";base64") else data)
    except ValueError:
        raise ValueError("a data URI is cut short, or is not base64") from None


def file_name(uri: str) -> str:
    return unquote(uri, errors="surrogateescape")


def _chunks(data: memoryview) -> tuple[bytes, memoryview | None]:
    """The JSON and the binary chunk of a .glb."""
    version, length = struct.unpack_from("<2I", data, 4) if len(data) >= 12 else (2, 12)
    if version != 2:
        raise ValueError(f"it is glTF {version}, and only glTF 2 is supported")
    if len(data) < length:
        raise ValueError(f"it is cut short: it has {len(data):,} of {length:,} bytes")
    chunks: dict[bytes, memoryview] = {}
    at = 12
    for _ in range(2):  # any further chunks belong to extensions
        if at + 8 <= length:
            size, kind = struct.unpack_from("<I4s", data, at)
            chunks[kind], at = data[at + 8 :][:size], at + 8 + size
    if at > length or b"JSON" not in chunks:
        raise ValueError("its JSON chunk is missing, or a chunk is cut short")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")


def _document(data: bytes) -> schema.Document:
    if b"\0" in data[:4]:
        raise ValueError("it is not UTF-8 text; it may be UTF-16. Save it as UTF-8")
    text = data.decode("utf-8-sig", "replace")
    try:
        # Not strict, since the specification lets a whole number be written as 1.0.
        header = msgspec.json.decode(text, type=schema.Header, strict=False)
        if not str(header.asset.version).startswith("2."):
            raise ValueError(f"it is glTF {header.asset.version}, and only glTF 2 is supported")
        if not re.fullmatch(r"[01]\.\d+|2(\.0+)*", least := str(header.asset.min_version)):
            raise ValueError(f"it needs glTF {least[:20]} (its minVersion), and only glTF 2.0 is supported")
        for name in header.extensions_required:
            if name not in SUPPORTED:
                raise ValueError(f"it requires the extension {name[:100]}. Supported: {', '.join(SUPPORTED)}")
        try:
            return msgspec.json.decode(text, type=schema.Document, strict=False)
        except msgspec.ValidationError:
            # msgspec takes no 5126.0 for a Literal, strict or not. This way does, but it is much slower.
            plain = msgspec.json.Decoder(float_hook=_number).decode(text)
            return msgspec.convert(plain, schema.Document, strict=False)
    except msgspec.DecodeError as error:
        raise ValueError(f"it is not valid glTF ({error})") from None


def _number(text: str) -> float:
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
