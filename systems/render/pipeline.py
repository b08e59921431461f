"""A pipeline: named passes that run in order for each camera."""

from collections.abc import Callable, Mapping
from typing import Annotated, TypedDict, Unpack

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Settings, one_of, optional, settings
from vitrail.systems.render.passes.effects import effects, screen_space
from vitrail.systems.render.passes.opaque import gbuffer, lighting, opaque, skybox
from vitrail.systems.render.passes.render_pass import Pass, RenderPass
from vitrail.systems.render.passes.shadows import shadows
from vitrail.systems.render.passes.transparent import transparent
from vitrail.systems.render.record.pass_context import Transparency


@settings
class PipelineOptions(Settings):
    """Each may be changed between frames.

    `peel_layers` is how many transparent surfaces at a pixel "peeled" orders exactly.
    `shadow_resolution` is the side of each light's map, which its cascades or faces share.
    `shadow_distance` ends directional shadows that many metres from the camera; by default none end.
    """

    msaa: Annotated[int, one_of([1, 2, 4, 8, 16, 32])] = 4
    transparency: Annotated[Transparency, one_of(Transparency)] = "sorted"
    peel_layers: Annotated[int, Range(1, 16)] = 4
    shadow_resolution: Annotated[int, one_of([256, 512, 1024, 2048, 4096, 8192])] = 2048
    shadow_distance: Annotated[float | None, optional(checks.positive)] = None


class _Options(TypedDict, total=False):
    peel_layers: int
    shadow_resolution: int
    shadow_distance: float | None


@register_type(role="runtime")
class Pipeline(PipelineOptions):
    """Runs functions of a RenderContext, or RenderPasses, after the camera has cleared as it asks.

    A camera event such as `after_opaque` falls beside the pass of that name.
    """

    __slots__ = ("_passes",)

    def __init__(
        self,
        passes: Mapping[str, Pass],
        msaa: int = 4,
        transparency: Transparency = "sorted",
        **options: Unpack[_Options],
    ) -> None:
        self._passes: dict[str, Pass] = {}
        super().__init__(msaa, transparency, **options)
        for name, function in checks.instance("The passes", passes, Mapping).items():
            self._insert(len(self._passes), name, function)

    @property
    def passes(self) -> dict[str, Pass]:
        """A copy, in order. The built-in functions may be used in any pipeline."""
        return {**self._passes}

    @checks.keywords
    def insert(
        self, name: str, function: Pass, *, before: str | None = None, after: str | None = None
    ) -> None:
        """Add a pass before or after another, or with neither at the end."""
        if before is not None and after is not None:
            raise ArgumentError(f"The pass {name!r} can go before one pass or after one, but not both.")
        neighbour = before or after
        index = len(self._passes) if neighbour is None else self._index(neighbour) + (after is not None)
        self._insert(index, name, function)

    def replace(self, name: str, function: Pass) -> None:
        self._index(name)
        self._passes = self._passes | {name: checks.instance("A pass", function, Callable)}

    def remove(self, name: str) -> None:
        self._index(name)
        self._passes = {other: function for other, function in self._passes.items() if other != name}

    def _index(self, name: str) -> int:
        return list(self._passes).index(checks.option("The name of the pass", name, self._passes))

    def _insert(self, index: int, name: str, function: Pass) -> None:
        if checks.instance("The name of a pass", name, str) in self._passes:
            raise ArgumentError(f"There is a pass called {name!r} already. Use replace(), or another name.")
        entries = list(self._passes.items())
        entries.insert(index, (name, checks.instance("A pass", function, Callable)))
        self._passes = dict(entries)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {', '.join(self._passes)}>"

    def _summary_(self) -> str:
        return repr(
            (list(self._passes), [getattr(self, each) for each in PipelineOptions.__dataclass_fields__])
        )


_CAMERA = "camera_color", "camera_depth"
_SHADOWS = {"shadows": RenderPass(shadows, writes=["shadow_map"])}
_DEFERRED = {
    "gbuffer": RenderPass(gbuffer, writes=["gbuffer"]),
    "lighting": RenderPass(lighting, reads=["gbuffer"], writes=_CAMERA),
}
_FORWARD = {
    "opaque": RenderPass(opaque, writes=_CAMERA),
    "skybox": RenderPass(skybox, reads=["camera_depth"], writes=["camera_color"]),
    "screen_space": RenderPass(screen_space, writes=["camera_color"]),
    "transparent": RenderPass(transparent, reads=["camera_depth"], writes=["camera_color"]),
    "effects": RenderPass(effects, writes=["camera_color"]),
}


@register_type(role="runtime")
class ForwardPipeline(Pipeline):
    """Lights each surface as it is drawn: shadows, opaque, skybox, screen_space, transparent, effects."""

    __slots__ = ()

    def __init__(
        self, msaa: int = 4, transparency: Transparency = "sorted", **options: Unpack[_Options]
    ) -> None:
        super().__init__(_SHADOWS | _FORWARD, msaa, transparency, **options)


@register_type(role="runtime")
class DeferredPipeline(Pipeline):
    """Has gbuffer and lighting before the forward passes, and so lights each opaque pixel once. No MSAA."""

    __slots__ = ()

    def __init__(self, transparency: Transparency = "sorted", **options: Unpack[_Options]) -> None:
        checks.known_keywords("DeferredPipeline()", options, ["transparency", *_Options.__annotations__])
        super().__init__(_SHADOWS | _DEFERRED | _FORWARD, 1, transparency, **options)

    def __post_init__(self) -> None:
        if self.msaa != 1:
            raise ArgumentError("A DeferredPipeline has no MSAA. Give the camera effects=[FXAA()] instead.")
