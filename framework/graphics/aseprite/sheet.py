"""All the frames of an .aseprite file, each with its visible layers merged, side by side in one picture."""

import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.graphics.aseprite.blending import MODES, lay_over
from vitrail.framework.graphics.aseprite.document import Cel, Document, Frame, Layer, Tiles

Array = NDArray[Any]

MAX_LAYERED_PIXELS = 2**28  # in all the cels, tilesets and groups that show
_USUAL_WIDTH, _MOST_SIDE = 4096, 16384


def frame_rects(document: Document) -> list[tuple[int, int, int, int]]:
    """In rows of one length however many there are, so that a new frame at the end moves no other."""
    (width, height), count = document.size, len(document.frames)
    columns = max(_USUAL_WIDTH // width, 1)
    if -(-count // columns) * height > _MOST_SIDE:
        columns = max(_MOST_SIDE // width, 1)
    return [(n % columns * width, n // columns * height, width, height) for n in range(count)]


def decode_aseprite(
    data: bytes, allow: Callable[[int, int], None], warn: Callable[[str], None]
) -> NDArray[np.uint8]:
    """`allow` is told the size of the whole, before that is made."""
    painter = _Painter(document := Document(data))
    rects = frame_rects(document)
    allow(*(size := (np.max(rects, axis=0)[:2] + document.size).tolist()))
    if document.left_out:
        warn(f"it has what is not read: {', '.join(list(document.left_out)[:5])}.")
    sheet = np.zeros((size[1], size[0], 4), np.uint8)
    for frame, (x, y, width, height) in zip(document.frames, rects, strict=True):
        painter.paint(sheet[y : y + height, x : x + width], frame)
    return sheet


class _Painter:
    def __init__(self, document: Document) -> None:
        self._document, self._tiles = document, dict[int, Array]()
        self._numbers = {layer: number for number, layer in enumerate(document.layers)}
        # Each layer is painted onto the canvas of its holder, or onto the frame if that is None.
        self._holders: dict[Layer, Layer | None] = {}
        mixing = {each.parent for each in document.layers if each.mode and each.is_shown}
        for layer in document.layers:
            if layer.mode >= len(MODES) and layer.is_shown:
                raise ValueError(f"the layer {layer.name[:80]!r} has the unknown blend mode {layer.mode}")
            group = layer.parent
            # A group needs no canvas where that would give the same picture as none.
            is_apart = (
                group and document.isolates_groups and (group.mode or group.opacity < 255 or group in mixing)
            )
            self._holders[layer] = group if is_apart or group is None else self._holders[group]
        self._check_work()

    def _check_work(self) -> None:
        document = self._document
        pixels = sum(
            each.count_ * each.width * each.height for each in document.tilesets.values() if each.data
        )
        for frame in document.frames:
            for holder, members in self._stacks(frame).items():
                pixels += 0 if holder is None else document.size[0] * document.size[1]
                for layer, cel in members:
                    tiles = self._tileset(layer) if cel and cel.masks else Tiles(0, 1, 1, None)
                    pixels += cel.width * cel.height * tiles.width * tiles.height if cel else 0
            if pixels > MAX_LAYERED_PIXELS:
                raise ValueError(f"its layers have more pixels than the limit of {MAX_LAYERED_PIXELS:,}")

    def _stacks(self, frame: Frame) -> dict[Layer | None, list[tuple[Layer, Cel | None]]]:
        """What is painted onto each canvas. A group has no cel."""
        stacks: dict[Layer | None, list[tuple[Layer, Cel | None]]] = {None: []}
        for number, cel in frame.cels.items():
            if (layer := self._document.layers[number]).is_shown and not layer.is_group:
                member: tuple[Layer, Cel | None] = layer, cel
                while (holder := self._holders[member[0]]) is not None and holder not in stacks:
                    stacks[holder], member = [member], (holder, None)
                stacks[holder].append(member)
        return stacks

    def paint(self, canvas: Array, frame: Frame) -> None:
        stacks = self._stacks(frame)

        def place_in_stack(member: tuple[Layer, Cel | None]) -> tuple[int, int]:
            lift = member[1].z_index if member[1] else 0
            return self._numbers[member[0]] + lift, lift

        def fill(onto: Array, holder: Layer | None) -> Array:
            for layer, cel in sorted(stacks[holder], key=place_in_stack):
                if cel is None:
                    lay_over(onto, fill(np.zeros_like(onto), layer), layer.mode, layer.opacity / 255)
                    continue
                stored = self._stored(layer, cel)[max(-cel.y, 0) :, max(-cel.x, 0) :]
                if (under := onto[max(cel.y, 0) :, max(cel.x, 0) :][: len(stored), : stored.shape[1]]).size:
                    over = self._colors(stored[: len(under), : under.shape[1]], layer, frame)
                    lay_over(under, over, layer.mode, layer.opacity * cel.opacity / 255**2)
            return onto

        fill(canvas, None)

    def _colors(self, stored: Array, layer: Layer, frame: Frame) -> Array:
        if self._document.pixel_bytes > 1:
            return stored if self._document.pixel_bytes == 4 else stored[..., [0, 0, 0, 1]]
        palette = frame.palette.copy()
        palette[self._document.clear_index] *= layer.is_background
        return np.asarray(palette[stored[..., 0]])

    def _stored(self, layer: Layer, cel: Cel) -> Array:
        """A cel's pixels, as (height, width, bytes)."""
        depth = self._document.pixel_bytes
        if not cel.masks:
            return _unpacked(cel.data, (cel.height, cel.width, depth), cel.is_compressed)
        tileset = self._tileset(layer)
        if layer.tileset not in self._tiles:
            tiles = _unpacked(tileset.data or b"", (tileset.count_, tileset.height, tileset.width, depth))
            blank = np.full((1, *tiles.shape[1:]), self._document.clear_index * (depth == 1), np.uint8)
            self._tiles[layer.tileset] = np.concatenate([tiles, blank])
        codes = _unpacked(cel.data, (cel.height, cel.width, cel.tile_bytes)).view(f"<u{cel.tile_bytes}")[
            ..., 0
        ]
        numbers, across, down, diagonal = (codes & np.uint32(mask) for mask in cel.masks)
        cells = self._tiles[layer.tileset][np.minimum(numbers, tileset.count_)]
        if tileset.width == tileset.height:
            cells[diagonal > 0] = cells[diagonal > 0].swapaxes(1, 2)
        elif diagonal.any():
            raise ValueError(
                f"the layer {layer.name[:80]!r} has a diagonal flip of a tile that is not square"
            )
        cells[across > 0] = cells[across > 0][:, :, ::-1]
        cells[down > 0] = cells[down > 0][:, ::-1]
        return np.asarray(
            cells.swapaxes(1, 2).reshape(cel.height * tileset.height, cel.width * tileset.width, depth)
        )

    def _tileset(self, layer: Layer) -> Tiles:
        tiles = self._document.tilesets.get(layer.tileset)
        if tiles is None or tiles.data is None or not tiles.width * tiles.height:
            raise ValueError(f"the tileset of the layer {layer.name[:80]!r} is not in the file")
        return tiles


def _unpacked(data: bytes | memoryview, shape: tuple[int, ...], is_compressed: bool = True) -> Array:
    size = int(np.prod(shape))
    try:
        whole = zlib.decompressobj().decompress(data, size + 1) if is_compressed else data
        return np.frombuffer(whole, np.uint8, size).reshape(shape)
    except (ValueError, zlib.error):
        raise ValueError("some of its pixels are missing, or damaged") from None
