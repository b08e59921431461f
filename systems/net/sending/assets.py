"""The meshes, textures, materials and the like that a server's components name, and how each has changed."""

import copy
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vitrail.framework.formats.stored import encode_json
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.texture import RenderTexture, Texture
from vitrail.systems.net.patches import EMPTY, Bytes, difference
from vitrail.systems.net.protocol import Asset
from vitrail.systems.net.values import ValueWriter
from vitrail.systems.scenes.writer import asset_key

_NAME = re.compile(rb'"\$asset":"(\d+)"')
_REVISIONS = 64  # that are kept, for a client that has fallen behind
_FEW, _SMALL = 1024, 32 << 20  # assets and bytes, below which those that are out of use are not looked for


def names_in(texts: Iterable[bytes]) -> set[str]:
    return set(map(bytes.decode, _NAME.findall(b"".join(texts))))


@dataclass(eq=False)
class _Entry:
    asset: Any
    contents: object  # as `_contents` gave it when the parts were made
    parts: list[Bytes]
    uses: set[str]
    revision: int = 0
    revisions: deque[Asset] = field(default_factory=lambda: deque(maxlen=_REVISIONS))
    whole: Asset | None = None

    @property
    def size(self) -> int:
        return sum(map(len, self.parts))


class AssetBook(ValueWriter):
    """It writes components, and names each asset that it meets. An asset keeps its name as it changes."""

    has_assets = True

    def __init__(self, types: Mapping[str, type]) -> None:
        super().__init__(types, int)
        self.entries: dict[str, _Entry] = {}
        self.revised: set[str] = set()  # all that have ever changed
        self.changes = self.sweeps = 0
        self._names: dict[object, str] = {}
        self._editable: dict[str, _Entry] = {}
        self._edited: set[object] = set()  # those that came from a file, and are no longer as it has them
        self._numbers, self._arrays = itertools.count(1), list[tuple[str, list[Bytes]]]()
        self._size, self._limits = 0, (_FEW, _SMALL)

    def revise(self) -> set[str]:
        """Finds the meshes and textures that were updated. Gives the names that are void from now on.

        A client's own reading of a file must stay as it is, so an asset from one takes a new name instead.
        """
        void = set()
        for name, entry in self._editable.items():
            if (contents := _contents(entry.asset)) is not entry.contents:
                entry.contents = contents
                if len(entry.parts) > 1:
                    self._revise(name, entry.asset)
                else:
                    self._edited.add(entry.asset)
                    void.add(name)
        for name, entry in self.entries.items() if void else ():  # each comes after those that it uses
            if name in void or entry.uses & void:
                void.add(name)
                self._editable.pop(name, None)
                if self._names.get(key := asset_key(entry.asset)) == name:
                    del self._names[key]
        return void

    def succeed(self, old: object, new: object) -> None:
        """An edit has made a new immutable asset of one that is out of use, as a terrain's does."""
        if asset_key(old) in self._names and asset_key(new) not in self._names:
            self._names[asset_key(new)] = name = self._names.pop(asset_key(old))
            self._revise(name, new)

    def closure(self, names: Iterable[str]) -> list[str]:
        """With all that they use, each before its users."""
        found: dict[str, None] = {}

        def visit(name: str) -> None:
            if name not in found and name in self.entries:
                for each in sorted(self.entries[name].uses):
                    visit(each)
                found[name] = None

        for each in sorted(names):
            visit(each)
        return list(found)

    def missing(self, names: Iterable[str], held: dict[str, int]) -> Iterator[Asset]:
        """What brings a client up to date with these. `held` has the client's revisions, and is updated."""
        for name in names:
            entry, had = self.entries[name], held.get(name)
            if had != entry.revision:
                held[name] = entry.revision
                patches = [] if had is None else list(entry.revisions)[had - entry.revision :]
                size = sum(len(part.packed) for each in patches for part in each.parts)
                if had is not None and len(patches) == entry.revision - had and size <= entry.size:
                    yield from patches
                else:
                    entry.whole = entry.whole or Asset(
                        name, False, [difference(EMPTY, each) for each in entry.parts]
                    )
                    yield entry.whole

    @property
    def is_due_a_sweep(self) -> bool:
        return len(self.entries) > self._limits[0] or self._size > self._limits[1]

    def sweep(self, in_use: set[str]) -> None:
        """Forgets all others."""
        self.entries = {name: self.entries[name] for name in self.closure(in_use)}
        self._names = {key: name for key, name in self._names.items() if name in self.entries}
        self._editable = {name: each for name, each in self._editable.items() if name in self.entries}
        self._edited &= self._names.keys()
        self.revised &= self.entries.keys()
        self._size, self.sweeps = sum(each.size for each in self.entries.values()), self.sweeps + 1
        self._limits = max(2 * len(self.entries), _FEW), max(2 * self._size, _SMALL)

    def _asset(self, asset: Any) -> Any:
        if (key := asset_key(asset)) not in self._names:
            parts = self._written(name := str(next(self._numbers)), asset)
            entry = _Entry(asset, _contents(asset), parts, names_in([parts[0].tobytes()]))
            self._names[key], self.entries[name], self._size = name, entry, self._size + entry.size
            if entry.contents is not None:
                self._editable[name] = entry
        return {"$asset": self._names[key]}

    def _special(self, value: Any) -> Any:
        """An asset's arrays are kept apart from its JSON, as they are, so that they can be compared."""
        if type(value) is np.ndarray and self._arrays and value.dtype.kind in "biuf":
            name, arrays = self._arrays[-1]
            arrays.append(np.ascontiguousarray(value, value.dtype.newbyteorder("<")).ravel().view(np.uint8))
            return {"$array": [name, len(arrays), value.dtype.name, list(value.shape)]}
        return super()._special(value)

    def _written(self, name: str, asset: Any) -> list[Bytes]:
        self._arrays.append((name, arrays := list[Bytes]()))
        try:
            # A copy is saved as its contents, and never as the file that the original came from.
            record = self._record(copy.copy(asset) if asset_key(asset) in self._edited else asset)
        finally:
            self._arrays.pop()
        text = encode_json({f"${self.type_name(type(asset))}": record})
        return [np.frombuffer(text, np.uint8), *arrays]

    def _revise(self, name: str, asset: Any) -> None:
        entry, parts = self.entries[name], self._written(name, asset)
        pairs = zip(itertools.chain(entry.parts, itertools.repeat(EMPTY)), parts, strict=False)
        entry.revisions.append(Asset(name, True, list(itertools.starmap(difference, pairs))))
        entry.asset, entry.parts, entry.revision, entry.whole = asset, parts, entry.revision + 1, None
        while sum(len(part.packed) for each in entry.revisions for part in each.parts) > 2 * entry.size + 99:
            entry.revisions.popleft()
        self.revised.add(name)
        self.changes += 1


def _contents(asset: object) -> object:
    """An object that each `update` replaces, or None for an asset that has no such method."""
    if isinstance(asset, Mesh):
        return asset.positions
    return asset.pixels if isinstance(asset, Texture) and not isinstance(asset, RenderTexture) else None
