"""What a map's editor says of one of its objects."""

from dataclasses import dataclass, field
from typing import Any, Literal

from vitrail.framework.reflection.registry import register_type


@register_type(name="MapObject", role="component")
@dataclass
class MapObject:
    """Its entity stands at its middle, or for a polygon or a polyline where `points` are measured from."""

    type: str = ""
    shape: Literal["rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "text", "tile"] = (
        "point"
    )
    size: tuple[float, float] = (0.0, 0.0)
    points: list[tuple[float, float]] = field(default_factory=list)
    properties: dict[str, Any] = field(default_factory=dict)
    id: int | str = 0

    def __post_init__(self) -> None:
        self.size, self.points = (self.size[0], self.size[1]), [(x, y) for x, y in self.points]
