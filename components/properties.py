"""What an artist wrote on a node of a model."""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

from vitrail.framework import checks
from vitrail.framework.reflection.registry import register_type


@register_type(name="Properties", role="component")
class Properties(Mapping[str, Any]):
    """A node's custom properties, which are read as from a dictionary: `properties["opens_with"]`.

    They never change. To keep something that does, copy it into a component of your own.
    """

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = copy.deepcopy(dict(checks.instance("values", values, Mapping)))

    def __getitem__(self, key: str) -> Any:
        return copy.deepcopy(self._values[key])  # every copy of the model shares them

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Properties({self._values!r})"

    def _save_(self) -> dict[str, Any]:
        return {"values": self._values}
