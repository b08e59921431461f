"""Stanford PLY, binary or text.

The reader is our own, as trimesh refuses a binary file that mixes triangles and quads.
"""

import re
import struct
from typing import Any, NamedTuple

import numpy as np

from vitrail.framework.formats.blueprint import Blueprint, Node, Part, Surface, within_limit
from vitrail.framework.formats.mtl import PLAIN
from vitrail.framework.formats.polygons import Indices, Picked, Polygons, unit_colors, welded
from vitrail.framework.formats.text import lines, not_numbers
from vitrail.framework.formats.textures import texture_file
from vitrail.framework.graphics.geometry import Geometry, make_geometry
from vitrail.framework.loading import LoadContext
from vitrail.framework.math.matrices import Array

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


Columns = dict[str, Array]  # a list is its items end to end, with its lengths under "#" and its name


def read_ply(context: LoadContext, data: bytes) -> Blueprint:
    end = re.search(rb"[\r\n]\s*end_header[ \t]*(\r\n|\n|\r)", data[:65536])
    if end is None or not re.match(rb"(?i)(\xef\xbb\xbf)?\s*ply\s", data):
        raise ValueError("it has no PLY header; it may be cut short, or UTF-16 in place of UTF-8")
    order, elements, texture_names = _header(data[: end.start()])
    body = data[end.end() :] if order else _as_doubles(data[end.end() :])
    tables: dict[str, Columns] = {}
    at = 0
    for element in elements:
        tables[element.name], at = _read_element(element, body, at, order)
    context.progress = 0.5
    for name, columns in tables.items():
        if name not in ("face", "tristrips") and columns.keys() & {"#vertex_indices", "#vertex_index"}:
            context.warn(f"it is loaded without its element {name[:100]!r}, which Vitrail does not support.")
    parts = []
    for number, geometry in _geometries(tables):
        surface, image = PLAIN, dict(enumerate(texture_names)).get(number)
        if image and (texture := texture_file(context, image, context.path.parent)):
            surface = Surface(texture.name, PLAIN.shading, PLAIN.options | {"texture": texture})
        parts.append(Part.of(geometry, context.path.stem, surface))
    return Blueprint([Node(context.path.stem, parts=parts)])


def _header(data: bytes) -> tuple[str, list[_Element], list[str]]:
    order, textures = None, []
    elements: list[_Element] = []
    for number, line in lines(data, "its header"):
        words = line.split() or [""]
        match [words[0].lower(), *words[1:]]:
            case ["format", name, _] if name in _ORDERS:
                order = _ORDERS[name]
            case ["element", name, count] if count.isdecimal():
                elements.append(_Element(name, within_limit(int(count), f"of the element {name!r}"), []))
            case ["property", "list", length, kind, name] if elements and {length, kind} <= _CODES.keys():
                elements[-1].properties.append(_Property(name, _CODES[kind], _CODES[length]))
            case ["property", kind, name] if elements and kind in _CODES:
                elements[-1].properties.append(_Property(name, _CODES[kind], None))
            case ["comment", "TextureFile", _, *_]:
                textures.append(line.split(None, 2)[2])
            case ["format" | "element" | "property", *_]:
                raise ValueError(f"line {number} of its header cannot be understood: {line[:70]}")
    if order is None:
        raise ValueError("its header names no format")
    if any(each.name in ("face", "tristrips") and each.rows and not each.properties for each in elements):
        raise ValueError("its faces have no list called vertex_indices")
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
                length = int(written) if 0 <= written <= len(body) else -1
                items.setdefault(f"#{name}", []).append(length)
            layout = f"{stored(code)[0]}{length}{stored(code)[1]}"
            items.setdefault(name, []).extend(struct.unpack_from(layout, body, at))
            at += struct.calcsize(layout)
        return at

    if not element.rows or not element.properties:
        return {}, at
    items: dict[str, list[Any]] = {}
    columns: Columns | None = None
    shortest = sum(struct.calcsize(stored(each.length_code or each.code)) for each in element.properties)
    try:
        if at + element.rows * shortest > len(body):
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


def _table(columns: Columns, *spellings: str) -> Array | None:
    """The first set of properties that is all there, side by side."""
    names = next((each.split() for each in spellings if columns.keys() >= set(each.split())), None)
    return None if names is None else np.column_stack([columns[name] for name in names])


def _colors(columns: Columns) -> Array | None:
    colors = _table(columns, "red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
    return None if colors is None else unit_colors(colors)


def _geometries(tables: dict[str, Columns]) -> list[tuple[int, Geometry]]:
    """Each with the number of its texture."""
    vertex = tables.get("vertex", {})
    positions = _table(vertex, "x y z")
    if positions is None:
        raise ValueError("it has no vertices with x, y and z")
    faces = [tables["face"]] if tables.get("face") else []
    faces += [_strips_as_faces(tables["tristrips"])] if tables.get("tristrips") else []
    if faces:
        return [each for face in faces for each in _surfaces(positions, vertex, face).items()]
    if (edges := _table(tables.get("edge", {}), "vertex1 vertex2")) is not None:
        return [(0, make_geometry(positions, _whole(edges), colors=_colors(vertex), corners=2))]
    return [(0, make_geometry(positions, colors=_colors(vertex), corners=1))]


def _whole(indices: Array) -> Indices:
    return np.asarray(np.nan_to_num(indices.astype(float), nan=-2).clip(-(2**40), 2**40), np.intp)


def _corners(element: Columns, what: str) -> tuple[Indices, Indices]:
    """The vertices of all its rows end to end, and how many each row has."""
    key = next((name for name in ("vertex_indices", "vertex_index") if f"#{name}" in element), None)
    if key is None:
        raise ValueError(f"its {what} have no list called vertex_indices")
    return _whole(element[key]), element[f"#{key}"].astype(np.intp)


def _strips_as_faces(strips: Columns) -> Columns:
    """Any three corners in a row are a triangle, and every other one is wound the opposite way.

    A strip ends with its row, or at an index of -1. A triangle takes its row's colour and texture.
    """
    v, counts = _corners(strips, "triangle strips")
    rows, places = np.repeat(np.arange(len(counts)), counts), np.arange(len(v))
    is_break = (v == -1) | (v == 2**32 - 1)  # the second is -1 in an unsigned list
    row_starts = (np.cumsum(counts) - counts)[rows]
    along = places - np.maximum.accumulate(np.where(is_break, places + 1, row_starts))
    last = np.flatnonzero(along >= 2)
    odd = along[last] % 2
    triangles = v[np.column_stack([last - 2 + odd, last - 1 - odd, last])]
    # A repeated corner only stitches two strips together.
    kept = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    faces = {
        name: values[rows[last[kept]]]
        for name, values in strips.items()
        if name[0] != "#" and f"#{name}" not in strips
    }
    return faces | {"vertex_indices": triangles[kept].ravel(), "#vertex_indices": np.full(kept.sum(), 3)}


def _surfaces(positions: Array, vertex: Columns, face: Columns) -> dict[int, Geometry]:
    """One for each texture's number."""
    (v, counts), colors = _corners(face, "faces"), _colors(vertex)
    kept = np.repeat(counts >= 3, counts)
    v = v[kept]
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
