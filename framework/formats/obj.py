"""Wavefront OBJ.

The reader is our own, as trimesh misreads negative indices and takes half a second to import.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vitrail.framework.errors import well_formed
from vitrail.framework.formats.blueprint import Blueprint, Node, Part, Surface, unique_names
from vitrail.framework.formats.mtl import PLAIN, MtlEntry, read_mtl
from vitrail.framework.formats.polygons import Indices, Picked, Polygons, unit_colors, welded
from vitrail.framework.formats.text import file_names, not_numbers, possible_names, statements
from vitrail.framework.graphics.geometry import Geometry
from vitrail.framework.loading import LoadContext
from vitrail.framework.math.matrices import Array

_TABLES = {"v": "vertices", "vt": "texture coordinates", "vn": "normals"}
_CORNERS = {"f": 3, "l": 2, "p": 1}
_NO_MATERIAL = "", "None", "(null)", "default"


class _Elements(NamedTuple):
    """Faces, lines or points, as they were written."""

    corners: list[str]
    # For each: its line, its corners, its piece, its smoothing group, and each table's length so far.
    facts: list[tuple[int, ...]]


class _Parsed:
    def __init__(self, context: LoadContext, data: bytes) -> None:
        self.tables: dict[str, list[tuple[int, str]]] = {key: [] for key in _TABLES}
        self.elements = {key: _Elements([], []) for key in _CORNERS}
        self.pieces: dict[tuple[str, str, str], int] = {}  # object, group and material
        self.libraries: list[str] = []
        names, smoothing, groups = {"o": "", "g": "", "usemtl": ""}, 0, {"": 0, "0": 0, "off": 0}
        v, vt, vn = self.tables.values()
        for number, key, rest in statements(data, "it"):
            if key in self.tables:
                self.tables[key].append((number, rest))
            elif key in self.elements:
                corners = rest.partition("#")[0].split()
                if len(corners) < _CORNERS[key]:
                    raise ValueError(
                        f"line {number} needs at least {_CORNERS[key]} corners; it may be cut short"
                    )
                piece = self.pieces.setdefault((names["o"], names["g"], names["usemtl"]), len(self.pieces))
                elements = self.elements[key]
                elements.corners.extend(corners)
                elements.facts.append((number, len(corners), piece, smoothing, len(v), len(vt), len(vn)))
            elif key == "usemtl":
                names[key] = rest  # only the MTL file can tell whether a #word is a part of the name
            elif key in names:
                name = re.split(r"\s+#(?!\d)", rest, maxsplit=1)[0]
                names |= {key: name, "g": ""} if key == "o" else {key: name}
            elif key == "s":
                smoothing = groups.setdefault(rest.partition("#")[0].strip().lower(), len(groups))
            elif key == "mtllib":
                self.libraries += re.split(r"(?<=\.mtl)\"?\s+\"?", file_names(rest), flags=re.IGNORECASE)
            if number % 65536 == 0:
                context.progress += (0.5 - context.progress) / 16


def read_obj(context: LoadContext, data: bytes) -> Blueprint:
    parsed = _Parsed(context, data)
    vertices = _numbers(parsed.tables["v"], 3, (0, 0, 0, np.nan, np.nan, np.nan))
    if not len(vertices):
        raise ValueError("it has no vertices")
    colors = None
    if not np.isnan(vertices[:, 5]).all():
        white = np.nanmax([1, *vertices[:, 5]])
        colors = unit_colors(np.where(np.isnan(vertices[:, 5:]), white, vertices[:, 3:]))
    uvs = np.nan_to_num(_numbers(parsed.tables["vt"], 1, (0, 0))) * (1, -1) + (0, 1)
    tables = vertices[:, :3], uvs, _numbers(parsed.tables["vn"], 3, (0, 0, 0))
    if not parsed.pieces:  # a cloud of points
        parsed.pieces["", "", ""] = 0
        corners = [str(number + 1) for number in range(len(vertices))]
        parsed.elements["p"] = _Elements(corners, [(0, len(vertices), 0, 0, 0, 0, 0)])
    shapes: list[tuple[int, Geometry]] = []
    for key, elements in parsed.elements.items():
        if elements.facts:
            shapes += _geometries(elements, _CORNERS[key], tables, colors)
    context.progress = 0.7
    pieces = list(parsed.pieces)
    surfaces = _surfaces(context, parsed.libraries, {material for _, _, material in pieces})
    groups: dict[tuple[str, str], list[Part]] = {}
    for piece, geometry in sorted(shapes, key=lambda each: each[0]):
        owner, group, material = pieces[piece]
        name = well_formed(group or owner or context.path.stem)
        groups.setdefault((owner, group), []).append(Part.of(geometry, name, surfaces.get(material, PLAIN)))
    names = unique_names(parts[0].mesh.name for parts in groups.values())
    return Blueprint([Node(name, parts=parts) for name, parts in zip(names, groups.values(), strict=True)])


def _surfaces(context: LoadContext, libraries: list[str], used: set[str]) -> dict[str, Surface]:
    entries: dict[str, MtlEntry] = {}
    complete = bool(libraries)
    for name in dict.fromkeys(libraries):
        try:
            entries = read_mtl(context, context.find(name, context.path.parent)) | entries
        except FileNotFoundError as where:
            context.warn(f"the MTL file {name[:200]!r} is missing, so its materials are plain. {where}")
            complete = False
    # A name as it is written comes before one from which a comment was cut, in both files.
    known = {possible_names(name)[-1]: entry for name, entry in entries.items()} | entries
    meant = {name: next(filter(known.__contains__, possible_names(name)), None) for name in sorted(used)}
    defined = [name for name in dict.fromkeys(meant.values()) if name is not None]
    made = {name: known[name].surface(well_formed(name)) for name in defined}
    surfaces = {written: made[name] for written, name in meant.items() if name is not None}
    unknown = sorted(name for name in used - surfaces.keys() if possible_names(name)[-1] not in _NO_MATERIAL)
    if complete and unknown:
        context.warn(f"its MTL file does not define the material {unknown[0]!r}, which is left plain.")
    return surfaces


def _numbers(lines: list[tuple[int, str]], needed: int, defaults: tuple[float, ...]) -> Array:
    rows = []
    for number, text in lines:
        try:
            row = list(map(float, text.partition("#")[0].split()[: len(defaults)]))
        except ValueError:
            row = []
        if len(row) < needed:
            raise not_numbers(f"line {number}", text, f"at least {needed} numbers")
        rows.append((*row, *defaults[len(row) :]))
    return np.array(rows, float).reshape(-1, len(defaults))


def _indices(corners: list[str], lines: Indices, before: Indices, sizes: list[int]) -> Indices:
    """(corners, 3): rows of the three tables, or -1 for none. A negative number counts back from its line."""
    distinct = {text: number for number, text in enumerate(dict.fromkeys(corners))}
    rows = np.zeros((len(distinct), 3), np.intp)
    for text, number in distinct.items():
        try:
            rows[number] = [int(part or 0) for part in (*text.split("/"), "", "")[:3]]
        except (ValueError, OverflowError):
            raise not_numbers(f"line {lines[corners.index(text)]}", text, "indices such as 1/2/3") from None
    written = rows[np.fromiter(map(distinct.__getitem__, corners), np.intp, len(corners))]
    written[:, 1:] *= np.array(sizes[1:]) > 0  # some programs write indices for a table that they left out
    found: Indices = np.where(written < 0, before + written, written - 1)
    wrong = ((found < 0) & ((written != 0) | (True, False, False))) | (found >= sizes)
    for corner, table in np.argwhere(wrong)[:1]:
        raise ValueError(
            f"the index {written[corner, table]} on line {lines[corner]} is out of range: "
            f"there are {sizes[table]} {list(_TABLES.values())[table]}"
        )
    return found


def _geometries(
    elements: _Elements, size: int, tables: tuple[Array, ...], colors: Array | None
) -> Iterator[tuple[int, Geometry]]:
    """Each piece's number and its geometry."""
    positions, uvs, normals = tables
    facts = np.array(elements.facts, np.intp)
    counts, each = facts[:, 1], np.repeat(facts, facts[:, 1], axis=0)
    v, vt, vn = _indices(elements.corners, each[:, 0], each[:, 4:], list(map(len, tables))).T
    picked_normals: Picked | None = None
    if size == 3:
        polygons = Polygons(positions, v, counts)
        faces = polygons.triangles()
        given = np.append(np.isfinite(normals).all(axis=1) & normals.any(axis=1), False)[vn]
        picked_normals = normals, vn
        if not given.all():
            made, rows = polygons.normals(facts[:, 3])
            picked_normals = np.concatenate([normals, made]), np.where(given, vn, len(normals) + rows)
    elif size == 2:
        starts = np.setdiff1d(np.arange(len(v)), np.cumsum(counts) - 1)
        faces = np.column_stack([starts, starts + 1])
    else:
        faces = np.arange(len(v))[:, None]
    pieces = each[faces[:, 0], 2]
    order = np.argsort(pieces, kind="stable")
    numbers, edges = np.unique(pieces[order], return_index=True)
    picked_uvs = np.concatenate([np.zeros((1, 2)), uvs]), vt + 1
    tints = None if colors is None else (colors, v)
    for piece, own in zip(numbers.tolist(), np.split(faces[order], edges[1:]), strict=False):
        own_uvs = picked_uvs if (vt[own] >= 0).any() else None
        geometry = welded(own, positions=(positions, v), normals=picked_normals, uvs=own_uvs, colors=tints)
        yield piece, geometry
