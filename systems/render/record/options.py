"""The settings that every pipeline has."""

from typing import Annotated, Literal, TypeAlias

from vitrail.framework import checks
from vitrail.framework.settings import Settings, one_of, optional, settings, whole

Transparency: TypeAlias = Literal["sorted", "weighted", "peeled"]


@settings
class PipelineOptions(Settings):
    """Each may be changed between frames.

    `peel_layers` is how many transparent surfaces at a pixel "peeled" orders exactly.
    `shadow_resolution` is the side of each light's map, which its cascades or faces share.
    `shadow_distance` ends directional shadows that many metres from the camera; by default none end.
    """

    msaa: Annotated[int, one_of([1, 2, 4, 8, 16, 32])] = 4
    transparency: Annotated[Transparency, one_of(Transparency)] = "sorted"
    peel_layers: Annotated[int, whole(1, 16)] = 4
    shadow_resolution: Annotated[int, one_of([256, 512, 1024, 2048, 4096, 8192])] = 2048
    shadow_distance: Annotated[float | None, optional(checks.positive)] = None
