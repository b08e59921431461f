"""The objects of an FBX file, their properties, and how they are connected."""

import functools
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.formats.fbx.records import Record, text_of


def properties_of(record: Record | None) -> dict[str, list[Any]]:
    listed = None if record is None else record.find(b"Properties70")
    return {} if listed is None else {text_of(each.values[0]): each.values[4:] for each in listed.children}


class Element:
    """An object. `sources` are connected to it and it to `targets`, each with a property's name or ""."""

    def __init__(self, record: Record, usual: dict[str, list[Any]]) -> None:
        self.record, self._usual, self.kind = record, usual, record.label
        self.name, self.subkind = map(text_of, (*record.values, b"", b"")[1:3])
        self.sources: list[tuple[Element, str]] = []
        self.targets: list[tuple[Element, str]] = []

    @functools.cached_property
    def properties(self) -> dict[str, list[Any]]:
        return self._usual | properties_of(self.record)

    def number(self, name: str, default: float = 0.0) -> float:
        return float((self.properties.get(name) or [default])[0])

    def vector(self, name: str, default: float = 0.0) -> NDArray[Any]:
        values = self.properties.get(name, ())
        return np.array(values[:3] if len(values) >= 3 else [default] * 3, float)

    def parts(self, kind: str, subkind: str | None = None) -> list["Element"]:
        return [each for each, _ in self.sources if each.kind == kind and subkind in (None, each.subkind)]


class Document:
    """`axes` turns the file's directions into Vitrail's, and `metres` is the length of its unit."""

    def __init__(self, root: Record) -> None:
        objects, connections, definitions = map(root.find, (b"Objects", b"Connections", b"Definitions"))
        if objects is None or connections is None:
            raise ValueError("it is cut short: it has no objects, or no connections between them")
        usual = {
            each.values[0]: properties_of(each.find(b"PropertyTemplate"))
            for each in (definitions.all(b"ObjectType") if definitions else ())
        }
        by_id = {each.values[0]: Element(each, usual.get(each.name, {})) for each in objects.children}
        self.left_out: list[str] = []  # what the file holds and the model will lack
        self.elements: dict[str, list[Element]] = defaultdict(list)
        for element in by_id.values():
            self.elements[element.kind].append(element)
        for _, source, target, *named in (each.values for each in connections.all(b"C")):
            if source in by_id and target in by_id:
                by_id[target].sources.append((by_id[source], name := text_of(named[0]) if named else ""))
                by_id[source].targets.append((by_id[target], name))

        settings = {
            name: each[0] for name, each in properties_of(root.find(b"GlobalSettings")).items() if each
        }
        self.axes = np.zeros((3, 3))
        for row, name in enumerate(("CoordAxis", "UpAxis", "FrontAxis")):
            self.axes[row, int(settings.get(name, row)) % 3] = -1 if settings.get(f"{name}Sign", 1) < 0 else 1
        self.handedness = round(np.linalg.det(self.axes))
        self.metres = float(settings.get("UnitScaleFactor", 1)) / 100
        if not self.handedness or not 1e-12 < self.metres < 1e12:
            raise ValueError("its axes or its unit make no sense")

    def points(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(values @ self.axes.T * self.metres)

    def matrix(self, values: NDArray[Any]) -> NDArray[Any]:
        """From the 16 numbers of one, which are stored column by column."""
        change = np.eye(4)
        change[:3, :3] = self.axes * self.metres
        return np.asarray(change @ values.reshape(4, 4).T @ np.linalg.inv(change))
