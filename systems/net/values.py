"""Components and messages as JSON, as a saved scene has them, but with no way to a file or a class."""

import contextlib
import functools
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from vitrail.framework.asset_store import only_files
from vitrail.framework.errors import well_formed
from vitrail.framework.files import file_stamp
from vitrail.framework.formats.stored import encode_json
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.loading import LoadContext, living_assets
from vitrail.framework.reflection.data import EntityRef
from vitrail.framework.reflection.fields import FieldDescriptor
from vitrail.framework.reflection.registry import describe, known_fields, named_types
from vitrail.framework.text.font_files import MissingFont
from vitrail.systems.net.transport.connection import Violation
from vitrail.systems.scenes.classes import class_name
from vitrail.systems.scenes.document import Document
from vitrail.systems.scenes.hints import TAGGED, Fault, Meanings
from vitrail.systems.scenes.reader import Reader
from vitrail.systems.scenes.writer import Writer

MAX_UNPACKED = 256 << 20  # bytes of arrays, in one moment of a server's
_PLAIN_TAGS = {"entity", *TAGGED} - {"float"}  # which would let a NaN in


@functools.lru_cache(1024)
def _label(path: Path, stamp: object) -> str:
    return f"{well_formed(path.name)} {zlib.crc32(path.read_bytes()):08x}"


def file_label(path: Path) -> str:
    """Its name and a checksum. The other side looks for that among the files that it has chosen to load."""
    return _label(path, file_stamp(path))


class ValueWriter(Writer):
    """It writes messages, which hold no assets. `translate` gives an entity's id on the wire."""

    has_assets, purpose = False, "sent"

    def __init__(self, types: Mapping[str, type], translate: Callable[[int], int]) -> None:
        super().__init__(Path(), {}, ())
        self._known, self._translate = types, translate

    def component_json(self, component: object) -> bytes:
        return encode_json(self.component(component)[1])

    def value_json(self, value: object) -> bytes:
        return encode_json(self.value(value))

    def entity(self, link: EntityRef) -> Any:
        return {"$entity": int(self._translate(link.entity)) or None}

    def _special(self, value: Any) -> Any:
        if isinstance(value, MissingFont) and self.has_assets:
            return {"$missing_font": None}
        found = {"$file": file_label(value)} if isinstance(value, Path) else super()._special(value)
        if found is not None and not self.has_assets and next(iter(found))[1:] not in self._known:
            raise Fault(f"a message cannot hold {value!r:.60}")
        return found

    def _asset(self, asset: Any) -> Any:
        raise Fault(f"a message cannot hold {asset!r:.60}")

    def _out_of_bounds(self, field: FieldDescriptor, number: float) -> Any:
        """A message is refused. A server's game goes on, and its clients see the nearest number that fits."""
        return field.clamp(number) if self.has_assets else field.check(field.name, number)

    def type_name(self, kind: type) -> str:
        if self._known.get(name := class_name(kind)) is not kind and describe(kind).name is None:
            raise Fault(
                f"it holds a {name}, which no field's annotation names, so the other side would refuse it"
            )
        return name


def _refuse_huge_numbers(tree: Any) -> None:
    """A game's own sums on one would overflow."""
    for each in (waiting := [tree]):
        if isinstance(each, dict | list):
            waiting += each.values() if isinstance(each, dict) else each
        elif isinstance(each, int | float) and abs(each) >= 2**63:
            raise Fault("it holds a number past the limit of 2⁶³")


class _Budget(LoadContext):
    left = MAX_UNPACKED

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise Violation(f"its arrays pass the limit of {MAX_UNPACKED >> 20} MiB")


class ValueReader(Reader):
    """With no `files` it reads messages, which hold plain values alone, each of its field's own type."""

    def __init__(
        self, types: Mapping[str, type], translate: Callable[[int], int], files: list[Path] | None
    ) -> None:
        super().__init__(_Budget(Path()), Document(), {}, {})
        self._known, self._translate, self._files = types, translate, files
        self._found: set[Path] = set()

    def read(self, data: bytes, kind: type | None = None) -> Any:
        """A component or a message; or with no class, one value."""
        self.begin({})
        with self.guarding_files():
            tree = msgspec.json.decode(data)
            if self._files is None:
                _refuse_huge_numbers(tree)
            return self.value(tree) if kind is None else self.component(class_name(kind), tree)

    @contextlib.contextmanager
    def guarding_files(self) -> Iterator[None]:
        """Meanwhile a string that a field takes for a path, as a font's does, opens nothing."""
        token = only_files.set(self._found)
        try:
            yield
        finally:
            only_files.reset(token)

    def begin_moment(self) -> None:
        self.context = _Budget(Path())

    def class_named(self, name: str) -> Any:
        kind = self._known.get(name) or (None if self._files is None else named_types().get(name))
        if kind is None:
            raise Fault(f"it names the class {name[:80]!r}, which is not among those that are sent")
        return kind

    def _tagged(self, tag: str, data: Any, expected: Meanings) -> Any:
        if self._files is None:
            kind, is_free = TAGGED.get(tag) or self._known.get(tag), len(expected.by_type) > 6
            if (tag not in _PLAIN_TAGS and tag not in self._known) or not (
                is_free or kind in expected.by_type or (tag == "entity" and expected.is_entity)
            ):
                raise Fault(f"it must be {expected}")
        if tag == "entity" and type(data) is int and 0 <= data < 2**31:
            self.entities = {data: local} if (local := self._translate(data)) else {}
            data = data if local else None
        if tag == "missing_font":
            return MissingFont("missing.ttf")
        if tag == "path":
            raise Fault("it names a file")
        return self._file(data) if tag == "file" else super()._tagged(tag, data, expected)

    def _from_keywords(self, kind: type, data: dict[str, Any]) -> Any:
        if kind is Shader and re.search(r'include\s*"', str(data.get("source"))):
            raise Fault("it names a file")
        if describe(kind).role == "resource":
            raise Fault("it is a resource")
        return super()._from_keywords(kind, data)

    def _record(self, kind: Any, data: dict[str, Any]) -> Any:
        known_fields(data, describe(kind).kept["sent"])  # one that is not sent is not the peer's to set
        return super()._record(kind, data)

    def out_of_bounds(self, label: str, field: FieldDescriptor, number: float, is_tagged: bool) -> Any:
        return field.check(label, number)

    def _file(self, label: Any) -> Path:
        name, loaded = str(label).rpartition(" ")[0], (each.path for _, each in living_assets())
        for path in (*(self._files or ()), *loaded):
            if well_formed(path.name) == name and path.is_file() and file_label(path) == label:
                self._found.add(path)
                return path
        raise Fault(
            f"this game has not loaded the same {name[:100]!r} as the server has. Name it in join(files=)"
        )
