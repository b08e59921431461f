"""Tiled's custom properties, over the defaults that a project gives to each class."""

import os
from pathlib import Path
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from vitrail.framework.formats.blueprint import within_limit
from vitrail.framework.formats.maps import tiled_files as tiled
from vitrail.framework.formats.maps.blueprint import converted, within_depth
from vitrail.framework.loading import LoadContext

_TYPES: dict[str, type] = {"int": int, "object": int, "float": float, "bool": bool}
_MOST_INHERITED = 1_000_000


class _Member(tiled.Property):
    propertytype: str = field(default="", name="propertyType")


class _Class(Struct):
    name: str
    type: str = "enum"
    members: list[_Member] = []


class _ObjectType(Struct):
    """What a class was before Tiled 1.9."""

    name: str
    properties: list[tiled.Property] = []


class _ObjectTypes(Struct):
    objecttypes: list[_ObjectType] = []


_OBJECT_TYPES: Any = _ObjectTypes | list[_ObjectType]  # as XML, and as JSON


class _Project(Struct):
    folders: list[str] = []
    propertyTypes: list[_Class] = []
    objectTypesFile: str = ""


class Classes:
    """Those of the map's project, which it does not name. That is looked for in its folder and above."""

    def __init__(self, context: LoadContext) -> None:
        self._members = _members_of_classes(context)
        self._defaults: dict[str, tuple[dict[str, Any], int]] = {}  # each with its count of values
        self._inherited = 0
        self.unknown: set[str] = set()  # classes that are a property's type, and are not in the project

    def properties(self, owner: tiled.Described) -> dict[str, Any]:
        return self.over(self.defaults(owner.class_name), owner.properties)

    def defaults(self, name: str, depth: int = 0) -> dict[str, Any]:
        if name not in self._members:
            return {}
        if name not in self._defaults:
            before = self._inherited
            values = self.over({}, list(self._members[name].values()), depth)
            self._defaults[name] = values, len(values) + self._inherited - before
        values, count = self._defaults[name]
        self._inherited = within_limit(
            self._inherited + count, "or more values from classes", _MOST_INHERITED
        )
        return _copied(values)

    def over(self, usual: dict[str, Any], listed: list[tiled.Property], depth: int = 0) -> dict[str, Any]:
        """A property whose type is a class has only the members that differ from the usual one's."""
        values = dict(usual)
        for each in listed:
            values[each.name] = self._value(each, within_depth(depth + 1), values.get(each.name))
        return values

    def _value(self, given: tiled.Property, depth: int, usual: Any = None) -> Any:
        if given.type == "color":
            return tiled.color_of(converted(given.value, str)) if given.value else None
        if given.type == "class" or isinstance(given.value, dict):
            return self._instance(given, depth, usual)
        if given.type == "list":
            items = converted(given.value or [], list[tiled.Property])
            return [self._value(each, within_depth(depth + 1)) for each in items]
        try:
            return converted(given.value, _TYPES[given.type]) if given.type in _TYPES else given.value
        except ValueError:
            raise ValueError(f"the property {given.name[:80]!r} is no {given.type}") from None

    def _instance(self, given: tiled.Property, depth: int, usual: Any) -> dict[str, Any]:
        if given.propertytype and given.propertytype not in self._members:
            self.unknown.add(given.propertytype)
        values = usual if isinstance(usual, dict) else self.defaults(given.propertytype, depth)
        if isinstance(given.value, dict):  # JSON leaves the members' types to the class
            declared = self._members.get(given.propertytype, {})
            kinds = (declared.get(name) or tiled.Property(name, "") for name in given.value)
            members = [replace(each, value=given.value[each.name]) for each in kinds]
        else:
            members = converted(given.value or [], list[tiled.Property])
        return self.over(values, members, depth)


def _copied(values: dict[str, Any]) -> dict[str, Any]:
    return {name: _copied(each) if isinstance(each, dict) else each for name, each in values.items()}


def _members_of_classes(context: LoadContext) -> dict[str, dict[str, tiled.Property]]:
    if (found := _project(context)) is None:
        return {}
    (project, folder), classes = found, {}
    # Tiled itself opens a project whose file of object types is gone.
    if project.objectTypesFile and os.path.isfile(path := folder / project.objectTypesFile):  # noqa: PTH113
        types = tiled.read_file(context, path.resolve(), _OBJECT_TYPES)
        listed = types.objecttypes if isinstance(types, _ObjectTypes) else types
        classes = {each.name: each.properties for each in listed}
    for own in (each for each in project.propertyTypes if each.type == "class"):
        classes[own.name] = list(own.members)
    return {name: {each.name: each for each in members} for name, members in classes.items() if name}


def _project(context: LoadContext) -> tuple[_Project, Path] | None:
    """The nearest that has the map in one of its folders, or else one that lies beside the map."""
    path, beside = context.path.resolve(), None
    for folder in path.parents:
        for file in sorted(folder.glob("*.tiled-project")) if os.access(folder, os.R_OK) else ():
            project = tiled.read_file(context, file, _Project)
            if any(path.is_relative_to(os.path.normpath(folder / each)) for each in project.folders or ["."]):
                return project, folder
            beside = beside or ((project, folder) if folder == path.parent else None)
    return beside
