"""A scene's file: its outline, with the components and assets still as JSON values."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any

import msgspec

from vitrail.framework.formats.stored import check_header, parse_json

FORMAT, VERSION = "vitrail-scene", 2


class Entry(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    id: int
    components: dict[str, Any] = {}
    children: list[int] = []


class Header(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What a menu of saves shows."""

    version: Annotated[int, msgspec.Meta(ge=0)] = 0  # the game's own
    name: str = ""
    date: Annotated[datetime, msgspec.Meta(tz=True)] | None = None
    picture: bytes | None = None  # a PNG file


class Document(msgspec.Struct, forbid_unknown_fields=True):
    format: str = FORMAT
    version: int = VERSION
    header: Header = msgspec.field(default_factory=Header)
    types: dict[str, str] = {}  # the module of each of the game's own classes
    assets: dict[str, Any] = {}
    resources: dict[str, Any] = {}
    entities: list[Entry] = []


def read_document(data: bytes) -> tuple[Document, list[int]]:
    """With the ids of its roots. Raises ValueError."""
    tree = parse_json(data)
    check_header(tree, FORMAT, VERSION)
    document = msgspec.convert(tree, Document)
    return document, _roots(document.entities)


def _roots(entries: list[Entry]) -> list[int]:
    children: dict[int, list[int]] = {}
    for entry in entries:
        if children.setdefault(entry.id, entry.children) is not entry.children:
            raise ValueError(f"two entities have the id {entry.id}")
    parents: dict[int, int] = {}
    for entry in entries:
        for child in entry.children:
            if child not in children:
                raise ValueError(f"entity {entry.id} has the child {child}, and no entity has that id")
            if child in parents:
                raise ValueError(f"entity {child} is a child of both {parents[child]} and {entry.id}")
            parents[child] = entry.id
    roots = [each for each in children if each not in parents]
    reached = list(roots)
    for each in reached:
        reached += children[each]
    if len(reached) < len(children):
        raise ValueError(f"the children around entity {min(children.keys() - reached)} make a cycle")
    return roots


def write_document(document: Document) -> bytes:
    """An asset or an entity to a line, so that a change is a short diff."""
    dump = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode

    def block(brackets: str, lines: Iterable[str]) -> str:
        body = ",\n    ".join(lines)
        return f"{brackets[0]}\n    {body}\n  {brackets[1]}" if body else brackets

    def entity(entry: Entry) -> str:
        children = {"children": entry.children} if entry.children else {}
        return dump({"id": entry.id, **children, "components": entry.components})

    parts = {"format": dump(document.format), "version": dump(document.version)}
    if header := msgspec.to_builtins(document.header):
        parts["header"] = dump(header)
    for name in ("types", "assets", "resources"):
        parts[name] = block("{}", (f"{dump(k)}: {dump(v)}" for k, v in getattr(document, name).items()))
    parts["entities"] = block("[]", map(entity, document.entities))
    text = ",\n".join(f'  "{name}": {part}' for name, part in parts.items())
    return f"{{\n{text}\n}}\n".encode(errors="backslashreplace")  # which is JSON's own escape
