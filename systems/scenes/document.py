"""A scene's file: its outline, with the components and assets still as JSON values."""

import json
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from itertools import filterfalse
from typing import Annotated, Any

import msgspec

from vitrail.framework.formats.stored import check_header, parse_json
from vitrail.systems.scenes.arrays import read_array

FORMAT, VERSION = "vitrail-scene", 2
MAX_TABLE_ROWS = 5_000_000  # in all: compressed, a small file could ask for more than there is memory for


class Entry(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    id: int
    components: dict[str, Any] = {}
    children: list[int] = []


class Column(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """One field, or one component, of each of a table's rows. It has one of the first four."""

    array: Any = None  # of numbers, with a row for each, or one for all
    entities: Any = None  # an array of ids, in which 0 is none
    fields: "dict[str, Column] | None" = None  # of a Columnar
    values: list[Any] | None = None  # one for each, or one for all, or those that `index` chooses from
    index: Any = None


class Table(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Many entities that have the same components."""

    ids: Any
    components: dict[str, Column] = {}
    parents: list[tuple[int, list[int]]] = []  # those that have children, and those children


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
    tables: list[Table] = []


def read_document(data: bytes) -> tuple[Document, list[int], dict[int, list[int]], list[int]]:
    """With its ids in the order of spawning, each parent's children, and its roots. Raises ValueError."""
    tree = parse_json(data)
    check_header(tree, FORMAT, VERSION)
    document = msgspec.convert(tree, Document)
    ids = [entry.id for entry in document.entities]
    children = {entry.id: entry.children for entry in document.entities if entry.children}

    def within_limit(size: int) -> None:
        if len(ids) + size // 4 > MAX_TABLE_ROWS:
            raise ValueError(f"its tables pass the limit of {MAX_TABLE_ROWS:,} entities")

    for table in document.tables:
        table.ids = read_array(table.ids, within_limit)
        if table.ids.ndim != 1 or table.ids.dtype != "int32" or not len(table.ids):
            raise ValueError("the ids of a table must be a flat array of int32, with at least one")
        ids += table.ids.tolist()
        children |= dict(table.parents)
    ids = sorted(ids) if document.tables else ids
    return document, ids, children, _roots(ids, children)


def _roots(ids: list[int], children: dict[int, list[int]]) -> list[int]:
    known, parents = set(ids), dict[int, int]()
    if len(known) < len(ids):
        raise ValueError(f"two entities have the id {Counter(ids).most_common(1)[0][0]}")
    for parent, own in children.items():
        for child in own:
            if child not in known or parent not in known:
                raise ValueError(f"entity {parent} has the child {child}, and no entity has that id")
            if child in parents:
                raise ValueError(f"entity {child} is a child of both {parents[child]} and {parent}")
            parents[child] = parent
    roots = list(filterfalse(parents.__contains__, ids))
    reached = [child for each in children if each not in parents for child in children[each]]
    for each in reached:
        reached += children.get(each, ())
    if len(reached) < len(parents):
        raise ValueError(f"the children around entity {min(parents.keys() - reached)} make a cycle")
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
    if document.tables:
        parts["tables"] = block("[]", (dump(msgspec.to_builtins(each)) for each in document.tables))
    text = ",\n".join(f'  "{name}": {part}' for name, part in parts.items())
    return f"{{\n{text}\n}}\n".encode(errors="backslashreplace")  # which is JSON's own escape
