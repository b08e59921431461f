"""Turns components into JSON values."""

import base64
import enum
import math
from collections import Counter, deque
from collections.abc import Container, Hashable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.fields import Entity, EntityField, Field, IntField
from vitrail.framework.ecs.ids import EntityId, IdArray, is_id
from vitrail.framework.reflection.data import EntityRef, column_data
from vitrail.framework.reflection.fields import FieldDescriptor, Purpose
from vitrail.framework.reflection.registry import Save, describe, named_types
from vitrail.framework.reflection.walk import state
from vitrail.systems.scenes.arrays import array_data
from vitrail.systems.scenes.classes import class_name, is_savable, last_saved
from vitrail.systems.scenes.hints import (
    MAX_DEPTH,
    SCALARS,
    SEQUENCES,
    TAGGED,
    VECTORS,
    Choice,
    Fault,
    item_hints,
    meanings,
)
from vitrail.systems.scenes.paths import AssetPaths

_RESERVED = {*TAGGED, "entity", "asset", "file", "path", "array", "field"}
_RESERVED |= {"id", "ids", "object", "component", "resource"}


class Writer:
    """`ids` are the file's for the entities that it holds, and `living` has every entity of the world."""

    purpose: Purpose = "saved"

    def __init__(self, folder: Path, ids: Mapping[int, int], living: Container[int]) -> None:
        self.assets: dict[str, Any] = {}
        self.types: dict[str, str] = {}
        self._paths, self._ids, self._living = AssetPaths(folder), ids, living
        self.asset_names: dict[Any, str] = {}
        self._counts: Counter[type] = Counter()
        self._type_names: dict[type, str] = {}
        self._depth = 0
        self._is_in_key = False  # of a dictionary, or in a member of a set

    def component(self, component: object) -> tuple[str, Any]:
        """Its name and its value."""
        kind = type(component)
        try:
            name, is_shared = self.type_name(kind), describe(kind).role in ("asset", "part")
            return name, self._asset(component) if is_shared else self._record(component)
        except ValueError as error:
            raise Fault.of(error).at(kind.__name__) from None

    def value(self, value: Any, hint: Any = Any) -> Any:
        if hint is Any and type(value) in (int, str, bool):
            return value
        if is_id(value):
            value = int(value)
        elif isinstance(value, np.generic) and value.dtype.kind in "biufU":
            value = value.item()
        kind, expected = type(value), meanings(hint)
        if kind is EntityRef or (kind is int and expected.is_entity):
            return self.entity(value if kind is EntityRef else EntityRef(value))
        if self._depth > MAX_DEPTH:
            raise Fault(f"it holds itself, or is nested deeper than the limit of {MAX_DEPTH}")
        self._depth += 1
        try:
            if (special := self._special(value)) is not None:
                return special
            # An int will do where a float is meant.
            choice = expected.by_type.get(kind) or (expected.bare.get(int) if kind is int else None)
            is_expected = choice is not None and choice.kind in (kind, float) and _fits(value, choice)
            name = kind.__name__ if kind in TAGGED.values() else self.type_name(kind)
            data = self._bare(value, choice if choice and is_expected else Choice(kind))
            is_clear = is_expected and (kind is int or expected.bare.get(type(data)) == choice)
            return data if self._may_be_bare(kind, data, is_clear) else {f"${name}": data}
        finally:
            self._depth -= 1

    def _may_be_bare(self, kind: type, data: Any, is_clear: bool) -> bool:
        """`is_clear` says that the annotation tells a reader its class."""
        return is_clear

    def _special(self, value: Any) -> Any:
        """What is tagged whatever the hint."""
        kind = type(value)
        descriptor = describe(kind)
        if descriptor.role in ("asset", "part"):
            return self._asset(value)
        if descriptor.role in ("component", "resource") or descriptor.columns:
            raise Fault(
                f"it is a {kind.__name__} component. Keep its Entity here, and fetch it with world.get()"
            )
        if descriptor.is_registered:
            return {f"${self.type_name(kind)}": self._record(value)}
        if kind is float and not math.isfinite(value):
            return {"$float": str(value)}
        if kind in (np.ndarray, IdArray):
            return {"$array": array_data(np.asarray(value))}
        if isinstance(value, Path):
            return {"$file": self._paths.name(value)} if value.is_absolute() else {"$path": value.as_posix()}
        if isinstance(value, Field):
            return {"$field": [self.type_name(value.owner), value.name]}
        return None

    def _bare(self, value: Any, choice: Choice) -> Any:
        kind = type(value)
        if kind in SCALARS:
            return value
        if kind in VECTORS:
            return list(value)
        if kind is bytes:
            return base64.b64encode(value).decode()
        if kind is deque and value.maxlen is not None:
            return {"maxlen": value.maxlen, "items": self._bare(list(value), choice._replace(kind=list))}
        if kind in SEQUENCES:
            items = sorted(value, key=repr) if kind in (set, frozenset) else value
            hints = item_hints(choice, len(value)) or ()
            write = self._key if kind in (set, frozenset) else self._at
            return [write(f"[{n}]", each, hints[n]) for n, each in enumerate(items)]
        if kind is dict:
            keys, values = choice.arguments if len(choice.arguments) == 2 else (Any, Any)
            if all(type(key) is str and key[:1] != "$" and self.value(key, keys) == key for key in value):
                return {key: self._at(f".{key}", each, values) for key, each in value.items()}
            return [
                [self._key(" (a key)", key, keys), self._at(f"[{key!r}]", each, values)]
                for key, each in value.items()
            ]
        return self._record(value)

    def _at(self, step: str, value: Any, hint: Any = Any) -> Any:
        try:
            return self.value(value, hint)
        except ValueError as error:
            raise Fault.of(error).at(step) from None

    def _key(self, step: str, value: Any, hint: Any) -> Any:
        outer, self._is_in_key = self._is_in_key, True
        try:
            return self._at(step, value, hint)
        finally:
            self._is_in_key = outer

    def _saved(self, value: Any, save: Save) -> Any:
        return save(value)

    def _record(self, value: Any) -> Any:
        """An instance of a registered class, or of one of the game's own."""
        descriptor = describe(type(value))
        if descriptor.save is not None:
            return self.value(self._saved(value, descriptor.save))
        if descriptor.form == "enum":
            return value.value if isinstance(value, enum.Flag) else value.name
        parts, fields = state(descriptor, value, self.purpose).items(), descriptor.fields
        if descriptor.form == "columns":
            return {name: self._stored(each, descriptor.columns[name]) for name, each in parts}
        if descriptor.form == "keywords":
            data = {name: self._at(f".{name}", each) for name, each in parts}
        else:
            data = {
                name: self._at(f".{name}", each, descriptor.hints[name])
                for name, each in parts
                if type(each) in SCALARS or not _is_left_out(each, fields[name])
            }
        for name, field in () if descriptor.columns else descriptor.bounded.items():
            if isinstance(each := data.get(name), int | float) and not field.holds(each):
                data[name] = self._out_of_bounds(field, each)
        return data

    def _out_of_bounds(self, field: FieldDescriptor, number: float) -> Any:
        """Nothing stops a game from giving a dataclass such a number, and its save must still load.

        A tag tells the reader that the game itself held it, as it does for a value of an unexpected type.
        """
        return {f"${type(number).__name__}": number}

    def _stored(self, value: Any, field: AnyField) -> Any:
        if field.shape:
            return column_data(value, field)
        if type(field) is IntField and field.holds_ids and value > 0:
            value = EntityId(value)
        return self._at(f".{field.name}", value, Entity if type(field) is EntityField else Any)

    def entity(self, link: EntityRef) -> Any:
        if link.entity not in self._ids and link.entity in self._living and not link.weak:
            raise Fault(f"it refers to entity {link.entity}, which is not among those being saved")
        return {"$entity": self._ids.get(link.entity)}

    def _asset(self, asset: Any) -> Any:
        kind, key = type(asset), asset_key(asset)
        if key not in self.asset_names:
            self._counts[kind] += 1
            self.asset_names[key] = name = f"{self.type_name(kind)} {self._counts[kind]}"
            self.assets[name] = {f"${self.type_name(kind)}": self._record(asset)}
        return {"$asset": self.asset_names[key]}

    def type_name(self, kind: type) -> str:
        if (fixed := describe(kind).name) is not None:
            return fixed
        if kind not in self._type_names:
            if not is_savable(kind):
                if "__call__" in dir(kind):
                    raise Fault(
                        "it is a function, and a file holds no code. Leave it out with without= or omit="
                    )
                raise Fault(
                    f"{kind.__name__} is not a type that can be saved. Use a dataclass of plain "
                    "values, or give it to register_type(), or leave the component out with omit="
                )
            name = class_name(kind)
            if name in _RESERVED or name in named_types() or name in self.types:
                name = f"{kind.__module__}.{name}"
            if name in self.types:
                raise Fault(f"two classes are called {name}. Rename one")
            self._type_names[kind], self.types[name] = name, kind.__module__
            last_saved[kind.__module__, class_name(kind)] = kind
        return self._type_names[kind]


def asset_key(asset: object) -> object:
    """Equal assets are written once."""
    return asset if isinstance(asset, Hashable) else id(asset)


def _is_left_out(value: Any, field: FieldDescriptor) -> bool:
    """A field that holds something transient is not saved, and loads as its default."""
    held = describe(type(value))
    if held.role != "transient" or not held.is_registered:
        return False
    if field.default is None:
        fault = Fault(f"it holds a transient {held.type.__name__}, so it needs a default to load as")
        raise fault.at(f".{field.name}")
    return True


def _fits(value: Any, choice: Choice) -> bool:
    if type(value) in SCALARS:
        return not choice.arguments or value in choice.arguments
    return type(value) is not tuple or item_hints(choice, len(value)) is not None
