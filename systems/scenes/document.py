"""A scene's file: its outline, with the components and assets still as JSON values.

msgspec checks only the outline, since a game's components are checked against their own annotations.
"""

import json
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from itertools import chain, filterfalse, pairwise
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
import numpy as np

from vitrail.framework.flow.easing import Ease
from vitrail.framework.formats.stored import check_header, parse_json
from vitrail.systems.scenes.arrays import read_array

# An optional key needs no new version: old files stay valid, and an older Vitrail refuses the key by name.
FORMAT, VERSION = "vitrail-scene", 2
MAX_TABLE_ROWS = 5_000_000  # in all: compressed, a small file could ask for more than there is memory for

Id: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=2**53)]
Runs: TypeAlias = list[tuple[Id, Id]]  # the first and the last of each run of ids
Seconds: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1e300)]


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


class SavedWorld(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What the entities were in the world that saved them, and what that `save_scene` call left out."""

    ids: Runs = []  # of the file's entities 1, 2, 3 and so on
    next_id: Id = 1
    gone: list[Id] = []  # despawned entities that something still names
    root: Id | None = None
    entities: bool = True
    without: list[str] = []
    omit: list[str] = []
    states: dict[str, Runs] | None = None  # each that was entered, with the file's ids of its entities
    kept: list[Id] = []  # the file's ids of those given to `states.keep`


class SavedTween(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    target: Any
    attribute: str
    start: Any
    end: Any
    seconds: Seconds
    elapsed: Seconds
    ease: Ease | Annotated[list[float], msgspec.Meta(min_length=2)]
    pace: Literal["steps", "frames"]
    real_time: bool = False
    state: str | None = None
    layer: str | None = None  # of the Animator that is the target


class Document(msgspec.Struct, forbid_unknown_fields=True):
    format: str = FORMAT
    version: int = VERSION
    header: Header = msgspec.field(default_factory=Header)
    types: dict[str, str] = {}  # the module of each of the game's own classes
    assets: dict[str, Any] = {}
    resources: dict[str, Any] = {}
    entities: list[Entry] = []
    tables: list[Table] = []
    objects: dict[str, Any] = {}  # those that are held in several places
    tweens: list[SavedTween] = []
    models: dict[str, Any] = {}  # the outline of each Model among the assets
    world: SavedWorld | None = None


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
    if document.world is not None:
        for runs in (document.world.ids, *(document.world.states or {}).values()):
            _check_runs(runs)
    ids = sorted(ids) if document.tables else ids
    return document, ids, children, _roots(ids, children)


def to_runs(ids: Any) -> Runs:
    """Of ids that rise."""
    ids = np.asarray(ids, np.int64)
    firsts, lasts = np.diff(ids, prepend=-1) != 1, np.diff(ids, append=-1) != 1
    return list(zip(ids[firsts].tolist(), ids[lasts].tolist(), strict=True))


def from_runs(runs: Runs) -> list[int]:
    return list(chain.from_iterable(range(first, last + 1) for first, last in runs))


def _check_runs(runs: Runs) -> None:
    if any(first > last for first, last in runs) or any(a[1] >= b[0] for a, b in pairwise(runs)):
        raise ValueError('the runs of ids in "world" must rise')
    if sum(last + 1 - first for first, last in runs) > MAX_TABLE_ROWS:
        raise ValueError(f'the ids in "world" pass the limit of {MAX_TABLE_ROWS:,} entities')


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
    if document.world is not None:
        parts["world"] = dump(msgspec.to_builtins(document.world))
    for name in ("types", "assets", "models", "objects", "resources"):
        if (members := getattr(document, name)) or name not in ("models", "objects"):
            parts[name] = block("{}", (f"{dump(key)}: {dump(each)}" for key, each in members.items()))
    parts["entities"] = block("[]", map(entity, document.entities))
    for name in ("tables", "tweens"):
        if items := getattr(document, name):
            parts[name] = block("[]", (dump(msgspec.to_builtins(each)) for each in items))
    text = ",\n".join(f'  "{name}": {part}' for name, part in parts.items())
    return f"{{\n{text}\n}}\n".encode(errors="backslashreplace")  # which is JSON's own escape
