"""All that a file holds, read into objects that are in no world yet."""

from typing import Any

import numpy as np

from vitrail.systems.scenes.document import Document
from vitrail.systems.scenes.hints import Fault
from vitrail.systems.scenes.numbering import Numbering
from vitrail.systems.scenes.reader import REFUSALS
from vitrail.systems.scenes.scene_reader import SceneReader
from vitrail.systems.scenes.tables import read_column
from vitrail.systems.scenes.tweens import read_tweens


class Contents:
    """One copy. Making it raises Fault."""

    def __init__(self, reader: SceneReader, document: Document, numbering: Numbering) -> None:
        self._reader, self._document = reader, document
        self._entries = {entry.id: entry.components for entry in document.entities}
        # One component may hold another, so each is read when it is first needed.
        self._components: dict[tuple[int, str], Any] = {}
        self._columns: dict[tuple[int, str], Any] = {}
        self.components: dict[int, Any] = dict.fromkeys(numbering.entities, ())  # by the file's ids
        self.tables: list[list[Any]] = []
        reader.begin_copy(numbering, self._component)
        owner = "the resource "
        try:
            self.resources = {
                k: reader.component(k, document.resources[k]) for k in self._kept(document.resources)
            }
            for entity, named in self._entries.items():
                owner = f"entity {entity}'s "
                self.components[entity] = [self._component(entity, name) for name in self._kept(named)]
                if "Skin" in named:
                    reader.art.check_skin(self.components[entity])
            for number, table in enumerate(document.tables):
                owner = f"the table of entity {table.ids[0]}'s "
                self.tables.append([self._column(number, name) for name in self._kept(table.components)])
                rows = zip(*(each[1] for each in self.tables[-1]), strict=True)
                self.components.update(zip(table.ids.tolist(), rows, strict=False))
            owner = "the outline of a model: "
            self.fits = reader.art.fits()
            for fit in self.fits:
                fit.read_materials()
        except REFUSALS as error:
            raise Fault(f"in {owner}{error}") from error.__cause__
        self.tweens = list(read_tweens(reader, document, self.resources))

    def _kept(self, named: dict[str, Any]) -> list[str]:
        return [name for name in named if not self._reader.is_dropped(name)]

    def _component(self, entity: int, name: str) -> Any:
        if name in self._entries.get(entity, ()):
            if (entity, name) not in self._components:
                self._components[entity, name] = self._reader.component(name, self._entries[entity][name])
            return self._components[entity, name]
        for number, table in enumerate(self._document.tables):
            for row in np.flatnonzero(table.ids == entity) if name in table.components else ():
                return self._column(number, name)[1][row]
        raise Fault(f"entity {entity!r} has no {name}")

    def _column(self, number: int, name: str) -> Any:
        if (number, name) not in self._columns:
            table = self._document.tables[number]
            self._columns[number, name] = read_column(self._reader, name, table.components[name], table.ids)
        return self._columns[number, name]
