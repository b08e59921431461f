"""Reads values with their identities: ids, objects that are shared, and art that may have changed."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from vitrail.framework import checks
from vitrail.framework.ecs.block import GONE
from vitrail.framework.ecs.columnar import Columnar, bind
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.loading import LoadContext
from vitrail.framework.reflection.fields import FieldDescriptor
from vitrail.framework.reflection.registry import TypeDescriptor, describe
from vitrail.framework.scratch import is_players_file
from vitrail.systems.scenes.arrays import read_array
from vitrail.systems.scenes.art import Art
from vitrail.systems.scenes.classes import is_savable
from vitrail.systems.scenes.document import Document
from vitrail.systems.scenes.hints import SCALARS, TAGGED, Fault, Meanings
from vitrail.systems.scenes.numbering import Numbering
from vitrail.systems.scenes.reader import REFUSALS, Migration, Reader, tag_of

# Past this depth a shared object is filled in later, so that a long chain does not exhaust the stack. A key
# or a `load` looks inside what it is given, so for those it is put off only at the second depth.
_PUT_OFF_AT = 12, 40


class SceneReader(Reader):
    def __init__(
        self,
        context: LoadContext,
        document: Document,
        types: Mapping[str, type | None],
        migrations: Mapping[type, Migration],
    ) -> None:
        super().__init__(context, document, types, migrations)
        self.art = Art(document.models, self._assets, self._asset)
        self.is_from_older_game = False

    def begin_copy(self, numbering: Numbering, component_of: Callable[[int, str], Any]) -> None:
        self.begin(numbering.entities)
        self._numbering, self._component_of = numbering, component_of
        self._objects: dict[str, Any] = {}
        self._unfinished: set[str] = set()
        self._put_off: dict[str, None] = {}
        self._outer_depth = self._looking_inside = 0
        self._keeps_apart = False

    def component(self, name: str, data: Any) -> Any:
        try:
            if tag_of(data) != "$object" or "object" in self._document.types:
                component = super().component(name, data)
            else:
                component = self._at(name, data)
                if not isinstance(component, self.class_named(name)):
                    raise Fault(f"it must be a {name}, not a {type(component).__name__}").at(name)
            self._catch_up()
        except RecursionError:
            raise Fault("it is nested too deeply").at(name) from None
        return component

    def whole(self, data: Any) -> Any:
        """A value that is no part of a component."""
        value = self.value(data)
        self._catch_up()
        return value

    def _catch_up(self) -> None:
        while self._put_off and not self._depth:
            self._fill(next(iter(self._put_off)))

    def _tagged(self, tag: str, data: Any, expected: Meanings) -> Any:
        match None if tag in self._document.types else tag:
            case "entity" if data is not None:
                return EntityId(super()._tagged(tag, data, expected))
            case "entity" if self._keeps_apart:
                return EntityId(self._numbering.unused())
            case "id":
                return EntityId(self._numbering.follow(checks.integer("An id", data)))
            case "ids":
                return self._numbering.follow_all(read_array(data, self.context.spend))
            case "object":
                return self._object(checks.instance("An object's name", data, str))
            case "component":
                entity, name = data
                if entity is not None:
                    return self._component_of(entity, name)
                if not issubclass(kind := self.class_named(name), Columnar):
                    raise Fault(f"a {name} is not Columnar")
                bind(handle := object.__new__(kind), GONE)
                return handle
        return super()._tagged(tag, data, expected)

    def _keys(self, data: list[Any], hint: Any) -> list[Any]:
        with self._looked_into():
            keys = super()._keys(data, hint)
            if len(set(keys)) < len(keys):  # a file may have one null for each despawned entity
                outer, self._keeps_apart = self._keeps_apart, True
                keys = super()._keys(data, hint)
                self._keeps_apart = outer
        return keys

    def _from_custom(self, descriptor: TypeDescriptor, data: Any) -> Any:
        with self._looked_into():
            return super()._from_custom(descriptor, data)

    def out_of_bounds(self, label: str, field: FieldDescriptor, number: float, is_tagged: bool) -> Any:
        """A range may have been narrowed since a player saved. They can mend no file, so theirs loads."""
        if is_tagged or not (self.is_from_older_game or is_players_file(self.context.path)):
            return super().out_of_bounds(label, field, number, is_tagged)
        self.art.report(f"{label} was out of bounds, and is {field.clamp(number):g}")
        return field.clamp(number)

    def _made(self, kind: type, values: dict[str, Any]) -> Any:
        return self.art.make(kind, values, partial(super()._made, kind))

    @contextlib.contextmanager
    def _looked_into(self) -> Iterator[None]:
        self._looking_inside += 1
        try:
            yield
        finally:
            self._looking_inside -= 1

    def _object(self, name: str) -> Any:
        """One that is needed before it is whole, as in a cycle, is given out empty and filled in later."""
        if name not in self._document.objects:
            raise Fault(f"there is no object {name!r}")
        is_new = name not in self._objects and name not in self._unfinished
        if is_new or (name in self._put_off and self._looking_inside):
            is_array = tag_of(self._document.objects[name]) in ("$array", "$ids")
            if is_array or self._outer_depth + self._depth <= _PUT_OFF_AT[self._looking_inside > 0]:
                self._fill(name)
            else:
                self._put_off[name] = None
        if name not in self._objects:
            self._objects[name] = self._empty(self._document.objects[name])
        return self._objects[name]

    def _fill(self, name: str) -> None:
        self._put_off.pop(name, None)
        self._unfinished.add(name)
        outer = self._outer_depth, self._depth
        self._outer_depth, self._depth = outer[0] + outer[1] + 1, 1
        try:
            made = self.value(self._document.objects[name])
            if (given_out := self._objects.setdefault(name, made)) is not made:
                _become(given_out, made)
        except REFUSALS as error:
            raise Fault.of(error).at(f" (the object {name!r})") from error.__cause__
        finally:
            self._outer_depth, self._depth = outer

    def _empty(self, data: Any) -> Any:
        tag = tag_of(data)
        kind, data = (
            (TAGGED.get(tag[1:]) or self.class_named(tag[1:]), data[tag]) if tag else (type(data), data)
        )
        if kind is deque and isinstance(data, dict):
            return deque(maxlen=data["maxlen"])
        if kind in (list, dict, set, deque):
            return kind()
        if not is_savable(kind):
            raise Fault(f"a {kind.__name__} cannot hold itself")
        empty = object.__new__(kind)
        if describe(kind).load is None and isinstance(data, dict):  # its hash may be asked for meanwhile
            fields = self._migrated(kind, data)
            for name in describe(kind).fields.keys() & fields.keys():
                if type(fields[name]) in SCALARS:
                    object.__setattr__(empty, name, fields[name])
        return empty


def _become(empty: Any, whole: Any) -> None:
    if isinstance(empty, list | deque):
        empty.extend(whole)
    elif isinstance(empty, dict | set):
        empty.update(whole)
    if type(empty) not in TAGGED.values():
        for name, value in describe(type(empty)).attributes(whole).items():
            object.__setattr__(empty, name, value)
