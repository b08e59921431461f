"""Stanford PLY, binary or text."""

import re
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.formats.blueprint import Blueprint, Node, Part, Surface, within_limit
from vitrail.framework.formats.mtl import PLAIN
from vitrail.framework.formats.polygons import Picked, Polygons, unit_colors, welded
from vitrail.framework.formats.text import not_numbers, statements
from vitrail.framework.formats.textures import texture_file
from vitrail.framework.graphics.geometry import Geometry, make_geometry
from vitrail.framework.graphics.mesh import shared_mesh
from vitrail.framework.loading import Reading

_CODES = dict(zip("char uchar short ushort int uint float double".split(), "bBhHiIfd", strict=True))  # noqa: SIM905
_CODES |= {np.dtype(code).name: code for code in _CODES.values()}
_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_CREASE = 40  # degrees


class _Property(NamedTuple):
    name: str
    code: str
    length_code: str | None  # for a list


class _Element(NamedTuple):
    name: str
    rows: int
    properties: list[_Property]


Columns = dict[str, NDArray[Any]]  # a list is its items end to end, with its lengths under "#" and its name


def read_ply(reading: Reading, data: bytes) -> Blueprint:
    end = re.search(rb"[\r\n]\s*end_header[ \t]*(\r\n|\n|\r)", data[:65536])
    if end is None or not re.match(rb"(?i)(\xef\xbb\xbf)?\s*ply\s", data):
        raise ValueError("it has no PLY header; it may be cut short, or UTF-16 in place of UTF-8")
    order, elements, texture_names = _header(data[: end.start()])
    body = data[end.end() :] if order else _as_doubles(data[end.end() :])
    tables: dict[str, Columns] = {}
    at = 0
    for element in elements:
        tables[element.name], at = _read_element(element, body, at, order)
    reading.progress = 0.5
    parts = []
    for number, geometry in _geometries(tables.get("vertex", {}), tables.get("face", {})).items():
        surface, name = PLAIN, dict(enumerate(texture_names)).get(number)
        if name and (texture := texture_file(reading, name, reading.path.parent)):
            surface = Surface(texture.name, PLAIN.shading, PLAIN.options | {"texture": texture})
        parts.append(
            Part(
                shared_mesh(geometry, reading.path.stem),
                surface if geometry.triangle_count else surface.unlit(),
            )
        )
    return Blueprint([Node(reading.path.stem, parts=parts)])


def _header(data: bytes) -> tuple[str, list[_Element], list[str]]:
    order, textures = None, []
    elements: list[_Element] = []
    for number, key, rest in statements(data, "its header"):
        match [key, *rest.split()]:
            case ["format", name, _] if name in _ORDERS:
                order = _ORDERS[name]
            case ["element", name, count] if count.isdecimal():
                elements.append(_Element(name, within_limit(int(count), f"of the element {name!r}"), []))
            case ["property", "list", length, kind, name] if elements and {length, kind} <= _CODES.keys():
                elements[-1].properties.append(_Property(name, _CODES[kind], _CODES[length]))
            case ["property", kind, name] if elements and kind in _CODES:
                elements[-1].properties.append(_Property(name, _CODES[kind], None))
            case ["comment", "TextureFile", _, *_]:
                textures.append(rest.split(None, 1)[1])
            case ["format" | "element" | "property", *_]:
                raise ValueError(f"line {number} of its header cannot be understood: {key} {rest[:60]}")
    if order is None:
        raise ValueError("its header names no format")
    return order, elements, textures


def _as_doubles(text: bytes) -> bytes:
    """Text is read as a binary file in which every number is a double."""
    numbers = []
    for word in text.rstrip(b"\0\x1a").split():
        try:
            numbers.append(float(word))
        except ValueError:
            raise not_numbers("its body", word.decode(errors="replace"), "numbers") from None
    return np.array(numbers, "<f8").tobytes()


def _read_element(element: _Element, body: bytes, at: int, order: str) -> tuple[Columns, int]:
    def stored(code: str) -> str:
        return order + code if order else "<d"

    def read_row(at: int, items: dict[str, list[Any]]) -> int:
        for name, code, length_code in element.properties:
            length = 1
            if length_code is not None:
                (written,) = struct.unpack_from(stored(length_code), body, at)
                at += struct.calcsize(stored(length_code))
                items.setdefault(f"#{name}", []).append(
                    length := int(written) if 0 <= written <= len(body) else -1
                )
            layout = f"{stored(code)[0]}{length}{stored(code)[1]}"
            items.setdefault(name, []).extend(struct.unpack_from(layout, body, at))
            at += struct.calcsize(layout)
        return at

    if not element.rows or not element.properties:
        return {}, at
    items: dict[str, list[Any]] = {}
    columns: Columns | None = None
    try:
        if at + element.rows * sum(
            struct.calcsize(stored(each.length_code or each.code)) for each in element.properties
        ) > len(body):
            raise struct.error
        # Usually every row is laid out like the first, and then they are all read at once.
        size, fields = read_row(at, items) - at, []
        for name, code, length_code in element.properties:
            fields += [] if length_code is None else [(f"#{name}", stored(length_code), (1,))]
            fields += [(name, stored(code), (len(items[name]),))]
        if at + size * element.rows <= len(body):
            rows = np.frombuffer(body, np.dtype(fields), element.rows, at)
            if all((rows[name] == items[name][0]).all() for name in items if name[0] == "#"):
                columns, at = {name: rows[name].ravel() for name in items}, at + size * element.rows
        if columns is None:
            items = {}
            for _ in range(element.rows):
                at = read_row(at, items)
            columns = {name: np.array(values) for name, values in items.items()}
    except struct.error:
        raise ValueError(
            f"it is cut short or damaged, within its {element.rows:,} of {element.name!r}"
        ) from None
    for name, code, _ in element.properties:
        if name.rpartition("_")[2] in ("red", "green", "blue", "alpha") and code not in "fd":
            columns[name] = columns[name] / (65535 if code == "H" else 255)
    return columns, at


def _table(columns: Columns, *spellings: str) -> NDArray[Any] | None:
    """The first set of properties that is all there, side by side."""
    names = next((each.split() for each in spellings if columns.keys() >= set(each.split())), None)
    return None if names is None else np.column_stack([columns[name] for name in names])


def _colors(columns: Columns) -> NDArray[Any] | None:
    colors = _table(columns, "red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
    return None if colors is None else unit_colors(colors)


def _geometries(vertex: Columns, face: Columns) -> dict[int, Geometry]:
    """One for each texture's number."""
    positions, colors = _table(vertex, "x y z"), _colors(vertex)
    if positions is None:
        raise ValueError("it has no vertices with x, y and z")
    key = next((name for name in ("vertex_indices", "vertex_index") if f"#{name}" in face), None)
    if key is None and face:
        raise ValueError("its faces have no list called vertex_indices")
    if key is None:
        return {0: make_geometry(positions, colors=colors, corners=1)}
    counts = face[f"#{key}"].astype(np.intp)
    kept = np.repeat(counts >= 3, counts)
    v = np.nan_to_num(face[key][kept].astype(float), nan=-1).clip(-(2**40), 2**40).astype(np.intp)
    polygons = Polygons(positions, v, counts[counts >= 3])
    normals, uvs = _table(vertex, "nx ny nz"), _table(vertex, "s t", "u v", "texture_u texture_v")
    picked: dict[str, Picked | None] = {"positions": (positions, v)}
    usable = normals is not None and np.isfinite(normals).all() and normals[v].any(axis=1).all()
    picked["normals"] = (normals, v) if usable and normals is not None else polygons.creased_normals(_CREASE)
    picked["uvs"] = None if uvs is None else (uvs * (1, -1) + (0, 1), v)
    if "#texcoord" in face and (face["#texcoord"] == 2 * counts).all():
        picked["uvs"] = face["texcoord"].reshape(-1, 2)[kept] * (1, -1) + (0, 1), np.arange(len(v))
    if colors is not None:
        picked["colors"] = colors, v
    elif (colors := _colors(face)) is not None:
        picked["colors"] = colors[counts >= 3], polygons.faces
    triangles = polygons.triangles()
    numbers = np.resize(face.get("texnumber", 0), len(counts)).clip(-1, 255).astype(np.intp)
    numbers = numbers[counts >= 3][polygons.faces[triangles[:, 0]]]
    return {each: welded(triangles[numbers == each], **picked) for each in np.unique(numbers).tolist()}
