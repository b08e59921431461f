"""Writes values with their identities: which numbers are ids, and which objects are one and the same."""

import enum
import functools
import math
from collections import Counter, deque
from collections.abc import Mapping
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np

from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.ids import IdArray, is_id, is_id_array
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.reflection.registry import Save, TypeDescriptor, describe
from vitrail.systems.scenes.arrays import array_data
from vitrail.systems.scenes.art import saved_in_place_of
from vitrail.systems.scenes.classes import is_savable
from vitrail.systems.scenes.hints import SCALARS, Fault, meanings
from vitrail.systems.scenes.writer import Writer, asset_key

_CONTAINERS = {list, dict, set, deque, np.ndarray, IdArray}
_DEEPEST = 24  # an object below this is listed apart, so that a chain of any length can be saved


class SceneWriter(Writer):
    """An object is written where it is held, unless it is known to be shared. Then it is in `objects`.

    That it is shared shows only when it is met again. If that has happened, `is_stale` is set, and all must
    be written once more after `restart`. Most scenes share nothing, and so pay nothing and stay readable.
    """

    def __init__(
        self, folder: Path, ids: Mapping[int, int], storage: Storage, omitted: tuple[type, ...]
    ) -> None:
        self._folder, self._ids, self._storage, self._omitted = folder, ids, storage, omitted
        self._next_id = storage.database.next_id
        # These are by `id`, and hold the object, so that no other takes its place in memory.
        self._shared: dict[int, Any] = {}
        self._saves: dict[int, tuple[Any, Any]] = {}
        self.restart()

    def restart(self) -> None:
        super().__init__(self._folder, self._ids, self._storage)
        self.objects: dict[str, Any] = {}
        self.gone: set[int] = set()
        self.is_stale = False
        self._met: dict[int, tuple[Any, bool]] = {}
        self._names: dict[int, str] = {}
        self._object_counts: Counter[str] = Counter()
        self._waiting: deque[tuple[str, Any, Any]] = deque()
        self._is_in_keywords = self._is_explicit = False

    def component(self, component: object) -> tuple[str, Any]:
        kind = type(component)
        descriptor = describe(kind)
        # Many entities are given one tag or one frozen component, and none can tell it from a copy.
        is_value = descriptor.is_frozen or not (descriptor.fields or descriptor.has_own_format)
        link = self._link(component, Any, is_value) if _has_identity(descriptor) else None
        named = super().component(component) if link is None else (self.type_name(kind), link)
        try:
            self.finish()
        except ValueError as error:
            raise Fault.of(error).at(kind.__name__) from None
        return named

    def finish(self) -> None:
        """Write the shared objects that have been named so far."""
        while self._waiting:
            name, value, hint = self._waiting.popleft()
            kind, self._is_explicit = type(value), True
            try:
                if kind in _CONTAINERS:
                    self.objects[name] = super().value(value, hint)
                else:
                    self.objects[name] = {f"${self.type_name(kind)}": self._record(value)}
            except ValueError as error:
                raise Fault.of(error).at(f" (the shared {kind.__name__})") from None
            finally:
                self._is_explicit = False

    def value(self, value: Any, hint: Any = Any) -> Any:
        kind = type(value)
        if hint is Any and (kind in (int, str, bool) or (kind is float and math.isfinite(value))):
            return value
        if kind is int or is_id(value):
            expected = meanings(hint)
            if not expected.is_entity:
                return super().value(value, hint) if kind is int else self._id(int(value))
            if value and value not in self._living:
                if self._is_in_key:  # as None or 0, two of them would be one key
                    return self._id(int(value))
                if self._is_explicit and NoneType in expected.by_type:
                    return None
        elif kind not in SCALARS:
            if isinstance(value, Columnar) and (link := self.handle(value)):
                return link
            if (not self._is_in_keywords) if kind in _CONTAINERS else _has_identity(describe(kind), True):
                if kind not in _CONTAINERS and (self._depth > _DEEPEST or describe(kind).role == "resource"):
                    self.is_stale |= id(value) in self._met and id(value) not in self._shared
                    self._shared[id(value)] = value
                if link := self._link(value, hint):
                    return link
        return super().value(value, hint)

    def handle(self, handle: Columnar) -> Any:
        """The way to a Columnar component that is saved or is gone, or else None."""
        home, entity = handle.storage_place.locate() or (None, 0)
        is_saved = home is self._storage and entity in self._ids and self.saves(type(handle))
        if is_saved or not handle.storage_place.is_live:
            return {"$component": [self._ids.get(entity), self.type_name(type(handle))]}
        return None

    def saves(self, kind: type) -> bool:
        """Whether components and resources of this class are saved."""
        return kind not in self._omitted and describe(kind).role != "transient"

    def asset_name(self, asset: Any) -> str | None:
        return self.asset_names.get(asset_key(asset))

    def written(self, value: Any) -> Any:
        """The way to an object or an asset that the file holds, or else None."""
        if id(value) in self._met:
            return self._link(value, Any)
        name = self.asset_name(value) if describe(type(value)).role in ("asset", "part") else None
        return name and {"$asset": name}

    def _link(self, value: Any, hint: Any, is_value: bool = False) -> Any:
        """None if it is to be written in place."""
        key = id(value)
        if key not in self._shared:
            if key not in self._met or (is_value and self._met[key][1]):
                self._met[key] = value, is_value
                return None
            self._shared[key], self.is_stale = value, True
        if key not in self._names:
            word = "array" if isinstance(value, np.ndarray) else type(value).__name__
            self._object_counts[word] += 1
            self._names[key] = f"{word} {self._object_counts[word]}"
            if key not in self._met:  # or else it has been gone through, and this writing is stale
                self._waiting.append((self._names[key], value, hint))
            self._met[key] = value, False
        return {"$object": self._names[key]}

    def _id(self, entity: int) -> Any:
        if entity in self._ids:
            return {"$entity": self._ids[entity]}
        self._note_gone([entity])
        return {"$id": entity}

    def _note_gone(self, entities: Any) -> None:
        self.gone.update(e for e in entities if 0 < e < self._next_id and e not in self._living)

    def _special(self, value: Any) -> Any:
        if is_id_array(value):
            self._note_gone(set(np.asarray(value).ravel().tolist()).difference(self._ids))
            return {"$ids": array_data(np.asarray(value))}
        return super()._special(value)

    def _may_be_bare(self, kind: type, data: Any, is_clear: bool) -> bool:
        """A shared container is read with no annotation, since its holders may each have another."""
        return meanings(Any).bare[type(data)].kind is kind if self._is_explicit else is_clear

    def _saved(self, value: Any, save: Save) -> Any:
        """Asked once, since what it makes may be shared, and must be the same objects after a restart."""
        if id(value) not in self._saves:
            self._saves[id(value)] = value, save(value)
        return self._saves[id(value)][1]

    def _record(self, value: Any) -> Any:
        outer = self._is_in_keywords, self._is_explicit
        self._is_in_keywords, self._is_explicit = describe(type(value)).form == "keywords", False
        try:
            if self._is_in_keywords and (saved := saved_in_place_of(value)) is not None:
                return {name: self._at(f".{name}", each) for name, each in saved.items()}
            return super()._record(value)
        finally:
            self._is_in_keywords, self._is_explicit = outer


@functools.cache
def _has_identity(descriptor: TypeDescriptor, is_held: bool = False) -> bool:
    """Whether it is one of the game's own classes, of which two equal instances are still two."""
    kind = descriptor.type
    roles = ("value", "resource") if is_held else ("value", "resource", "component")
    is_value = descriptor.columns or issubclass(kind, tuple | enum.Enum)
    return descriptor.role in roles and not is_value and is_savable(kind)
