"""The bases of what a camera can do to its picture. The built-in effects are in `systems/effects/`."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar

from vitrail.framework.settings import Settings


class Effect(Settings):
    """The base of every effect. A subclass of your own, such as a dataclass, defines `render`.

    The effects of a camera stack run once, after its last camera that has any. One that reads depth, normals
    or motion sets `per_camera`, so that it runs on its own camera's picture, before the next draws.
    """

    __slots__ = ()
    per_camera: ClassVar[bool] = False

    @property
    def linear_gain(self) -> float | None:
        """If it only multiplies the picture and adds smooth light: by how much it multiplies."""
        return None

    @property
    def dithers_output(self) -> bool:
        """Whether the finished picture is dithered as it is rounded to bytes."""
        return False

    @property
    def stack_kind(self) -> object:
        """Where two cameras of a stack list effects of one kind, only the later one's is applied."""
        return type(self)

    def render(self, context: Any, source: str, target: str) -> None:
        """Fill the target named `target`, given a RenderContext and the name of the HDR picture so far."""

    def jitter(self, frame: int) -> tuple[float, float]:
        """How many pixels right and down the camera should draw this frame. Picking is not moved by it."""
        return 0.0, 0.0


class SceneEffect(Effect):
    """Acts on what its own camera draws, wherever it stands in the list. Only the first of a class is used.

    Its `render`, if it has one, runs after the solid scene and the sky, from the lowest `order`. The target
    is then the picture itself, and the source a copy. With `needs_hdr`, that holds light brighter than white.
    """

    __slots__ = ()
    order: ClassVar[float] = 0
    needs_hdr: ClassVar[bool] = False

    def shader_keywords(self) -> Collection[str]:
        """To be defined in the shader of every mesh that the camera draws."""
        return ()

    def shader_values(self) -> Mapping[str, Any]:
        """Uniforms for those shaders. Both methods are called again when an attribute has changed."""
        return {}
