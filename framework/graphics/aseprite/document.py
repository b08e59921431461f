"""What an .aseprite file holds, by Aseprite's docs/ase-file-specs.md. Its pixels stay compressed."""

import struct
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_PARTS, MAX_NESTING = 50_000, 32
_FILE_MARK, _FRAME_MARK, _HEADER_BYTES = b"\xe0\xa5", 0xF1FA, 128
_OLD_PALETTE, _OLDEST_PALETTE, _LAYER, _CEL, _PROFILE = 0x4, 0x11, 0x2004, 0x2005, 0x2007
_TAGS, _PALETTE, _USER_DATA, _SLICE, _TILESET = 0x2018, 0x2019, 0x2020, 0x2022, 0x2023
# A cel's exact bounds, which only reference layers have; the names of other files; a mask; and a path.
_FOR_THE_EDITOR = 0x2006, 0x2008, 0x2016, 0x2017
_RAW, _LINKED, _COMPRESSED, _TILEMAP = range(4)


@dataclass(eq=False)
class Layer:
    name: str
    is_shown: bool  # and so are all the groups that it is in
    is_background: bool
    is_group: bool
    parent: "Layer | None"
    mode: int
    opacity: int
    tileset: int


class Cel(NamedTuple):
    """One layer's picture in one frame. Tiles have `masks`: for a number, and X, Y and diagonal flips."""

    x: int
    y: int
    opacity: int
    z_index: int
    width: int
    height: int
    data: memoryview
    is_compressed: bool = True
    masks: tuple[int, ...] = ()
    tile_bytes: int = 4


class Tiles(NamedTuple):
    count_: int
    width: int
    height: int
    data: memoryview | None  # None if they are in another file


class Tag(NamedTuple):
    name: str
    first: int
    last: int
    direction: int
    repeat: int


@dataclass
class Frame:
    milliseconds: int
    palette: NDArray[np.uint8]
    cels: dict[int, Cel] = field(default_factory=dict)  # by the number of their layer


def is_aseprite(data: bytes) -> bool:
    """Its mark is only two bytes, so this checks its depth of colour too."""
    return data[4:6] == _FILE_MARK and data[12:14] in (b"\x08\0", b"\x10\0", b"\x20\0")


def canvas_size(data: bytes) -> tuple[int, int]:
    width, height = struct.unpack_from("<HH", data, 8)
    return width, height


class _Cursor:
    def __init__(self, data: memoryview) -> None:
        self.rest = data

    def take(self, size: int) -> memoryview:
        if not 0 <= size <= len(self.rest):
            raise ValueError("it is cut short, or damaged")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def read(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self.take(struct.calcsize(f"<{layout}")))

    def text(self) -> str:
        return str(self.take(*self.read("H")), "utf-8", "replace")


class Document:
    """Raises ValueError. `left_out` names what is not read of its look, and `notes` of its other data."""

    def __init__(self, data: bytes) -> None:
        if data[4:6] != _FILE_MARK:
            raise ValueError("it is not an Aseprite file")
        file = _Cursor(memoryview(data))
        header = _Cursor(file.take(_HEADER_BYTES)).read("6xHHHHIH8xB5xBB")
        count, width, height, bits, self._flags, usual, clear, *pixel = header
        if bits not in (8, 16, 32) or not (count and width and height):
            raise ValueError(f"it declares {count} frames of {width}×{height}, with {bits} bits to a pixel")
        self.size: tuple[int, int] = width, height
        self.pixel_bytes: int = bits // 8
        self.clear_index: int = clear
        self.layers: list[Layer] = []
        self.frames: list[Frame] = []
        self.tags: list[Tag] = []
        self.tilesets: dict[int, Tiles] = {}
        self.left_out: dict[str, None] = {}
        if all(pixel) and pixel[0] != pixel[1]:  # a width or a height of 0 means square
            self.left_out["pixels that are not square"] = None
        self.notes: dict[str, None] = {}
        self._groups: list[Layer] = []  # those that the next layer may be in
        self._parts, self._has_new_palette = 0, False
        palette = np.zeros((256, 4), np.uint8)
        for milliseconds, chunks, body in [self._frame(file) for _ in range(count)]:
            self.frames.append(frame := Frame(milliseconds or usual, palette))
            for _ in range(chunks):
                size, kind = body.read("IH")
                self._chunk(kind, _Cursor(body.take(size - 6)), frame)
            palette = frame.palette

    def _count(self, parts: int) -> None:
        self._parts += parts
        if self._parts > MAX_PARTS:
            raise ValueError(
                f"it has more frames, layers, cels, tags and colours than the limit of {MAX_PARTS:,}"
            )

    def _frame(self, file: _Cursor) -> tuple[int, int, _Cursor]:
        size, mark, few, milliseconds, many = file.read("IHHH2xI")
        if mark != _FRAME_MARK:
            raise ValueError("one of its frames is damaged")
        self._count(1 + (many or few))
        return milliseconds, many or few, _Cursor(file.take(size - 16))

    def _chunk(self, kind: int, chunk: _Cursor, frame: Frame) -> None:
        if kind == _CEL:
            self._cel(chunk, frame)
        elif kind == _LAYER:
            self._layer(chunk)
        elif kind in (_PALETTE, _OLD_PALETTE, _OLDEST_PALETTE):
            self._has_new_palette |= kind == _PALETTE
            if self.pixel_bytes == 1 and self._has_new_palette == (kind == _PALETTE):
                frame.palette = frame.palette.copy()
                self._palette(kind, chunk, frame.palette)
        elif kind == _TAGS:
            self._count(count := chunk.read("H8x")[0])
            for _ in range(count):
                values = chunk.read("HHBH10x")
                self.tags.append(Tag(chunk.text(), *values))
        elif kind == _TILESET:
            number, flags, count, width, height = chunk.read("IIIHH16x")
            chunk.text()
            chunk.take(8 * (flags & 1))
            self.tilesets[number] = Tiles(
                count, width, height, chunk.take(*chunk.read("I")) if flags & 2 else None
            )
        elif name := _name_of(kind, chunk):
            (self.notes if kind in (_SLICE, _USER_DATA) else self.left_out)[name] = None

    def _layer(self, chunk: _Cursor) -> None:
        flags, kind, level, mode, opacity = chunk.read("HHH4xHB3x")
        name, is_group = chunk.text(), kind == 1
        if level > MAX_NESTING:
            raise ValueError(f"its groups are nested deeper than the limit of {MAX_NESTING}")
        del self._groups[level:]
        parent = self._groups[-1] if self._groups else None
        if is_group and not self._flags & 2:  # the file says whether these two are in use
            mode, opacity = 0, 255
        is_shown = flags & 65 == 1 and (parent is None or parent.is_shown)  # 64 marks a reference layer
        tileset = chunk.read("I")[0] if kind == 2 else -1
        layer = Layer(
            name,
            is_shown,
            flags & 8 > 0,
            is_group,
            parent,
            mode,
            opacity if self._flags & 1 else 255,
            tileset,
        )
        self.layers.append(layer)
        self._groups += [layer] * is_group

    @property
    def isolates_groups(self) -> bool:
        """Whether a group is made into one picture, which is then laid over the rest."""
        return bool(self._flags & 2)

    def _cel(self, chunk: _Cursor, frame: Frame) -> None:
        layer, x, y, opacity, kind, z_index = chunk.read("HhhBHh5x")
        if layer >= len(self.layers) or kind > _TILEMAP:
            raise ValueError(f"a cel of frame {len(self.frames)} has a layer or a type that does not exist")
        if kind == _LINKED:
            (number,) = chunk.read("H")
            if number >= len(self.frames) or layer not in self.frames[number].cels:
                raise ValueError(f"a cel of frame {len(self.frames)} is linked to one that does not exist")
            frame.cels[layer] = (
                self.frames[number].cels[layer]._replace(x=x, y=y, opacity=opacity, z_index=z_index)
            )
            return
        width, height = chunk.read("HH")
        bits, *masks = chunk.read("H4I10x") if kind == _TILEMAP else (32,)
        if bits not in (8, 16, 32):
            raise ValueError(f"it has tiles of {bits} bits")
        frame.cels[layer] = Cel(
            x, y, opacity, z_index, width, height, chunk.rest, kind != _RAW, tuple(masks), bits // 8
        )

    def _palette(self, kind: int, chunk: _Cursor, colors: NDArray[np.uint8]) -> None:
        if kind == _PALETTE:
            first, last = chunk.read("4xII8x")
            self._count(len(entries := range(first, min(last + 1, 256))))
            for index in entries:
                has_name, *colors[index] = chunk.read("H4B")
                if has_name & 1:
                    chunk.text()
            return
        self._count(packets := chunk.read("H")[0])
        index = 0
        for _ in range(packets):
            skipped, count = chunk.read("BB")
            given = np.frombuffer(chunk.take(3 * (count or 256)), np.uint8).reshape(-1, 3)
            own = colors[index + skipped :][: len(given)]
            own[:, :3] = (given if kind == _OLD_PALETTE else given << 2 | given >> 4)[: len(own)]
            own[:, 3] = 255
            index += skipped + len(given)


def _name_of(kind: int, chunk: _Cursor) -> str:
    """Of a chunk that is not read. It is empty if nothing is lost."""
    if kind == _USER_DATA:
        return "user data" * bool(chunk.read("I")[0] & 5)  # text or properties, and not just a label's colour
    if kind == _PROFILE:
        profile, has_gamma = chunk.read("HH")
        return "a colour profile" * bool(profile == 2 or has_gamma & 1)
    return "slices" if kind == _SLICE else "" if kind in _FOR_THE_EDITOR else f"chunks of type {kind:#06x}"
