"""What marks the root of a spawned model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Origin:
    """It keeps the Model cached, so that later copies share its meshes."""

    model: object
