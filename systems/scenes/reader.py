"""Turns JSON values into components. It imports none of the game's code, and calls only its `load`s."""

import base64
import copy
import enum
import reprlib
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from types import NoneType
from typing import Any, TypeAlias

from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Columnar, handle_with
from vitrail.framework.ecs.fields import Entity, EntityField, QuatField
from vitrail.framework.errors import VitrailError, suggest
from vitrail.framework.loading import LoadContext
from vitrail.framework.math.color import Color
from vitrail.framework.math.quat import Quat
from vitrail.framework.reflection.data import exact_quat
from vitrail.framework.reflection.fields import FieldDescriptor
from vitrail.framework.reflection.registry import TypeDescriptor, describe, known_fields, named_types
from vitrail.systems.scenes.arrays import read_array
from vitrail.systems.scenes.classes import find_class, games_class_names
from vitrail.systems.scenes.document import Document
from vitrail.systems.scenes.hints import (
    MAX_DEPTH,
    SCALARS,
    SEQUENCES,
    TAGGED,
    VECTORS,
    Choice,
    Fault,
    Meanings,
    item_hints,
    meanings,
)
from vitrail.systems.scenes.paths import AssetPaths

Migration: TypeAlias = Callable[[dict[str, Any], int], object]

# What a function may raise when it is given a value of the wrong shape.
REFUSALS = VitrailError, ValueError, TypeError, LookupError, AttributeError, OverflowError
REMEDY = " If the class has changed since it was saved, give load_scene migrations="
_SCALARS = frozenset(SCALARS)


class Reader:
    """Reads one file any number of times. The copies share its assets."""

    def __init__(
        self,
        context: LoadContext,
        document: Document,
        types: Mapping[str, type | None],
        migrations: Mapping[type, Migration],
    ) -> None:
        self.context, self._document, self._types = context, document, dict(types)
        self._paths, self.migrations = AssetPaths(context.path.parent), migrations
        self._assets: dict[str, Any] = {}
        self.begin({})

    def begin(self, entities: Mapping[int, int]) -> None:
        """Start a copy, in which the file's ids stand for these entities."""
        self.entities, self._depth = entities, 0
        self._parts: dict[str, Any] = {}

    def is_dropped(self, name: str) -> bool:
        return self._types.get(name, ...) is None

    def component(self, name: str, data: Any) -> Any:
        try:
            kind = self.class_named(name)
            is_shared = tag_of(data) == "$asset" and describe(kind).role in ("asset", "part")
            component = self.value(data) if is_shared else self._build(Choice(kind), data)
            return checks.instance("It", component, kind)
        except REFUSALS as error:
            raise Fault.of(error).at(name) from error.__cause__

    def value(self, data: Any, hint: Any = Any) -> Any:
        if hint is Any and type(data) in SCALARS:
            return data
        if hint is Any and type(data) is list and _SCALARS.issuperset(map(type, data)):  # as each vector is
            return data.copy()
        if self._depth > MAX_DEPTH + 1:
            raise Fault(f"it holds itself, or is nested deeper than the limit of {MAX_DEPTH}")
        self._depth += 1
        try:
            expected = meanings(hint)
            if (tag := tag_of(data)) is not None:
                return self._tagged(tag[1:], data[tag], expected)
            choice = expected.bare.get(type(data))
            if choice is None:
                raise Fault(f"it must be {expected}, not {reprlib.repr(data)}")
            if choice.kind in SCALARS:
                return checks.option("it", data, choice.arguments) if choice.arguments else data
            return self._build(choice, data)
        finally:
            self._depth -= 1

    def _at(self, step: str, data: Any, hint: Any = Any) -> Any:
        try:
            return self.value(data, hint)
        except REFUSALS as error:
            raise Fault.of(error).at(step) from error.__cause__

    def _tagged(self, tag: str, data: Any, expected: Meanings) -> Any:
        match None if tag in self._document.types else tag:
            case "entity":
                if data is not None and (type(data) is not int or data not in self.entities):
                    raise Fault(f"no entity has the id {data!r}")
                if data is None:
                    return None if expected.is_entity and NoneType in expected.by_type else 0
                return self.entities[data]
            case "asset":
                return self._asset(checks.instance("An asset's name", data, str))
            case "file":
                return self._paths.find(data)
            case "path":
                return Path(checks.instance("A path", data, str).replace("\\", "/"))
            case "array":
                return read_array(data, self.context.spend)
            case "field":
                fields = describe(self.class_named(data[0])).columns
                return fields[checks.option("The field", data[1], fields)]
            case "float" if isinstance(data, str):
                return float(checks.option("$float", data, ("inf", "-inf", "nan")))
        kind = TAGGED.get(tag) or self.class_named(tag)
        if kind in SCALARS:
            return self.value(data, kind)
        choice = expected.by_type.get(kind, Choice(kind))
        return self._build(
            choice if kind is not tuple or item_hints(choice, len(data)) else Choice(kind), data
        )

    def _asset(self, name: str) -> Any:
        if name in self._assets or name in self._parts:
            return self._assets[name] if name in self._assets else self._parts[name]
        if name not in self._document.assets:
            raise Fault(f"there is no asset {name!r}. {suggest(name, list(self._document.assets)[:50])}")
        asset = self._at(f" (the asset {name!r})", self._document.assets[name])
        descriptor = describe(type(asset))
        if not descriptor.is_registered or descriptor.role in ("component", "resource"):
            raise Fault(f'the asset {name!r} must be something like {{"$Mesh": {{...}}}}')
        (self._parts if descriptor.role == "part" else self._assets)[name] = asset
        return asset

    def class_named(self, name: str) -> Any:
        if name not in self._types:
            module = self._document.types.get(name)
            if module is None and (kind := named_types().get(name)):  # no new built-in takes a game's name
                return kind
            try:
                self._types[name] = find_class(name.removeprefix(f"{module}."), module)
            except ValueError as error:
                nearest = suggest(name, {*named_types(), *games_class_names()} - {name}).partition("Valid")[0]
                raise Fault(f"{error}. {nearest}".strip()) from None
        if self._types[name] is None:
            raise Fault(f"it is a {name}, which types= drops. Remove or replace it in a migration")
        return self._types[name]

    def _build(self, choice: Choice, data: Any) -> Any:
        kind, descriptor = choice.kind, describe(choice.kind)
        if descriptor.form == "keywords":
            return self._from_keywords(kind, checks.instance("It", data, dict))
        if descriptor.load is not None:
            return self._from_custom(descriptor, data)
        if kind in VECTORS:
            numbers = checks.numbers(f"A {kind.__name__}", data, *{Quat: (4,), Color: (3, 4)}.get(kind, (3,)))
            return exact_quat(numbers) if kind is Quat else kind(*numbers)
        if kind is bytes:
            return base64.b64decode(data, validate=True)
        if kind is deque and isinstance(data, dict):
            return deque(self._build(choice._replace(kind=list), data["items"]), data["maxlen"])
        if kind in SEQUENCES:
            hints = item_hints(choice, len(checks.instance("It", data, list)))
            if hints is None:
                raise Fault(f"it must have {len(choice.arguments)} items, not {len(data)}")
            if kind is list and not choice.arguments and _SCALARS.issuperset(map(type, data)):
                return list(data)
            if kind in (set, frozenset):
                return kind(self._keys(data, hints[0] if hints else Any))
            return kind(self._at(f"[{n}]", each, hints[n]) for n, each in enumerate(data))
        if kind is dict:
            keys, values = choice.arguments if len(choice.arguments) == 2 else (Any, Any)
            pairs = data.items() if isinstance(data, dict) else data
            items = [self._at(f".{key}", each, values) for key, each in pairs]
            return dict(zip(self._keys([key for key, _ in pairs], keys), items, strict=True))
        if issubclass(kind, enum.Flag):
            return kind(checks.integer("It", data))
        if issubclass(kind, enum.Enum):
            return kind[checks.option("it", data, list(kind.__members__))]
        return self._record(kind, checks.instance("It", data, dict))

    def _keys(self, data: list[Any], hint: Any) -> list[Any]:
        """Those of a dictionary, or the members of a set."""
        return [self._at(" (a key)", each, hint) for each in data]

    def _from_custom(self, descriptor: TypeDescriptor, data: Any) -> Any:
        return descriptor.from_data(self.value(self._migrated(descriptor.type, data)))

    def _from_keywords(self, kind: type, data: dict[str, Any]) -> Any:
        return self._made(kind, self._fields(describe(kind), data, {}))

    def _made(self, kind: type, values: dict[str, Any]) -> Any:
        made = (descriptor := describe(kind)).from_data(values)
        for name, field in descriptor.columns.items():
            if type(field) is QuatField and name in values:
                field.__set__(made, exact_quat(values[name], in_column=True))
        return made

    def _migrated(self, kind: type, data: dict[str, Any]) -> dict[str, Any]:
        if kind not in self.migrations:
            return data
        fields = copy.deepcopy(data)  # a prefab is read again for each copy
        try:
            result = self.migrations[kind](fields, self._document.header.version)
        except REFUSALS as error:
            raise Fault(f"its migration raised {error!r}") from error
        if isinstance(result, dict) and result != fields == data:
            raise Fault("its migration returned new fields. It must edit those that it is given")
        return fields

    def _record(self, kind: Any, data: dict[str, Any]) -> Any:
        descriptor, data = describe(kind), self._migrated(kind, data)
        columns, fields, hints = descriptor.columns, descriptor.fields, descriptor.hints
        known_fields(data, fields, REMEDY)
        if issubclass(kind, Columnar):
            links = {name: Entity for name, each in columns.items() if type(each) is EntityField}
            values = self._fields(descriptor, data, links)
            for name in (each for each in values if type(columns[each]) is QuatField):
                values[name] = exact_quat(values[name], in_column=True)
            return handle_with(kind, {name: columns[name].parse(each) for name, each in values.items()})
        values = self._fields(descriptor, data, hints)
        is_tuple = issubclass(kind, tuple)
        for name in fields.keys() - values.keys():
            if (default := fields[name].default) is not None:
                values[name] = default()
            elif is_tuple or kind.__dataclass_fields__[name].init:
                raise Fault(f"it lacks the field {name!r}, which has no default")
        if is_tuple:
            return tuple.__new__(kind, map(values.get, fields))
        record = object.__new__(kind)
        for name in filter(values.__contains__, fields):
            object.__setattr__(record, name, values[name])
        return record

    def _fields(self, descriptor: TypeDescriptor, data: dict[str, Any], hints: dict[str, Any]) -> Any:
        """The values of an instance's fields, each within its range."""
        values = {name: self._at(f".{name}", each, hints.get(name, Any)) for name, each in data.items()}
        for name in filter(values.__contains__, descriptor.bounded):
            field, value = descriptor.bounded[name], values[name]
            if isinstance(value, int | float) and not field.holds(value):
                label, is_tagged = f"{descriptor.type.__name__}.{name}", type(data[name]) is dict
                values[name] = self.out_of_bounds(label, field, value, is_tagged)
        return values

    def out_of_bounds(self, label: str, field: FieldDescriptor, number: float, is_tagged: bool) -> Any:
        """What to load in its place. It `is_tagged` if the game that wrote it really held it."""
        return number if is_tagged else field.check(label, number)


def tag_of(data: Any) -> str | None:
    if type(data) is dict and len(data) == 1 and (key := next(iter(data))).startswith("$"):
        return str(key)
    return None
