"""The assets that a client has been sent. One that the server updates is updated in place."""

import math
from collections.abc import Callable, Mapping
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.maps.height_field import HeightField
from vitrail.systems.net.patches import EMPTY, Bytes, patched
from vitrail.systems.net.protocol import MAX_ASSETS, Asset
from vitrail.systems.net.transport.connection import Violation
from vitrail.systems.net.values import ValueReader
from vitrail.systems.scenes.hints import Fault, Meanings

MOST_HELD = 2 << 30  # bytes
_DTYPES = {np.dtype(code).name: np.dtype(code).newbyteorder("<") for code in "?efdbhiqBHIQ"}


class AssetReader(ValueReader):
    """It reads components, which name assets. Each is made when something first names it."""

    def __init__(self, types: Mapping[str, type], translate: Callable[[int], int], files: list[Path]) -> None:
        super().__init__(types, translate, files)
        self._held: dict[str, list[Bytes]] = {}
        self._size = 0

    def forget(self, names: list[str]) -> None:
        for name in names:
            self._size -= sum(map(len, self._held.pop(name)))
            del self._document.assets[name]
            self._assets.pop(name, None)

    def take(self, assets: list[Asset]) -> None:
        revised = {}
        for asset in assets:
            held = self._held.get(asset.name, [])
            olds = chain(self._held[asset.name] if asset.is_revision else (), repeat(EMPTY))
            parts = [
                patched(old, each, self.context.spend) for each, old in zip(asset.parts, olds, strict=False)
            ]
            self._held[asset.name] = parts
            self._size += sum(map(len, parts)) - sum(map(len, held))
            if len(self._held) > MAX_ASSETS or self._size > MOST_HELD:
                raise Violation(f"its assets pass the limit of {MAX_ASSETS:,}, or of {MOST_HELD >> 30} GiB")
            was_own = self._is_own(asset.name)
            self._document.assets[asset.name] = msgspec.json.decode(parts[0].tobytes())
            if (old := self._assets.pop(asset.name, None)) is not None and was_own:
                revised[asset.name] = old
        for name, old in revised.items():
            self.begin({})
            self._assets[name] = _updated(old, self._asset(name))

    def _is_own(self, name: str) -> bool:
        """Whether it was made from what the server sent. No server may change what came from a file."""
        tree = self._document.assets.get(name)
        if not isinstance(tree, dict) or tree.keys() not in ({"$Mesh"}, {"$Texture"}, {"$HeightField"}):
            return False
        return all(
            isinstance(each, dict) and not each.keys() & {"file", "model", "shape"} for each in tree.values()
        )

    def _tagged(self, tag: str, data: Any, expected: Meanings) -> Any:
        if tag != "array" or not isinstance(data, list):
            return super()._tagged(tag, data, expected)
        name, number, kind, shape = data
        part, dtype = self._held[name][number], _DTYPES[kind]
        is_shape = len(shape) <= 32 and all(type(each) is int for each in shape)
        if not is_shape or len(part) != math.prod(shape) * dtype.itemsize:
            raise Fault("an array is not of its shape")
        self.context.spend(len(part))
        return part.view(dtype).astype(kind).reshape(shape)


def _updated(old: Any, new: Any) -> Any:
    """Gives what the name stands for from now on."""
    if type(old) is not type(new):
        return new
    if isinstance(old, Mesh):
        old.update(new.positions, new.indices, new.normals, new.uvs, new.colors)
    elif isinstance(old, Texture):
        old.update(new.read())
    elif isinstance(old, HeightField) and (old.size, old.heights.shape) == (new.size, new.heights.shape):
        # As an edit, so that the meshes and the colliders of its other patches are kept.
        differs = old.heights != new.heights
        rows, columns = (np.flatnonzero(differs.any(axis=axis)) for axis in (1, 0))
        if len(rows):
            (top, bottom), (left, right) = rows[[0, -1]], columns[[0, -1]]
            return old.edited(top, left, new.heights[top : bottom + 1, left : right + 1])
    else:
        return new
    return old
