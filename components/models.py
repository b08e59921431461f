"""What marks the root of a spawned model."""

from dataclasses import dataclass

from vitrail.framework import checks
from vitrail.framework.reflection.registry import register_type


@register_type(name="Origin", role="component", sent=False)
@dataclass(frozen=True)
class Origin:
    """It keeps the Model cached, so that later copies share its meshes."""

    model: object

    def __post_init__(self) -> None:
        if not hasattr(type(self.model), "_parts_"):
            checks.refuse("model", "a Model", self.model)
