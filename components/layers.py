"""The 32 layers by which cameras, lights and queries choose entities."""

from collections.abc import Iterable
from typing import Any

from vitrail.framework import checks

ALL_LAYERS = frozenset(range(32))


def layer_set(name: str, layers: Any) -> frozenset[int]:
    if not isinstance(layers, Iterable):
        checks.refuse(name, "a set of layers, such as {0, 1}", layers)
    return frozenset(checks.integer(f"Each of {name}", layer, 0, 31) for layer in layers)
