"""The front that users' passes are given."""

from collections.abc import Iterable, Sequence

from vitrail.components.camera import Camera
from vitrail.components.command_buffer import CommandBuffer
from vitrail.components.layers import layer_set
from vitrail.components.material import Material, override_material
from vitrail.components.recorder import ALL_QUEUES, Recorder, temporary_request
from vitrail.framework import checks
from vitrail.framework.engine.world import World
from vitrail.framework.graphics.commands import DrawMesh
from vitrail.framework.graphics.instances import InstanceTable
from vitrail.framework.graphics.requests import Request
from vitrail.framework.graphics.texture import TargetFormat
from vitrail.systems.render.queue.draw_list import DrawList
from vitrail.systems.render.record.pass_context import PassContext


class Visible:
    """The renderers that passed a cull, as they were in that frame."""

    def __init__(self, found: DrawList, table: InstanceTable) -> None:
        self._draws = [draw.reading(table) for draw in found.draws]

    def draws(self, queues: tuple[int, int] = ALL_QUEUES) -> list[DrawMesh]:
        """Batched and sorted, from the first of `queues` to the last, both included."""
        first, last = queues
        return [draw for draw in self._draws if first <= draw.material.queue <= last]


class RenderContext(Recorder):
    """Given to each pass. It has every call of a CommandBuffer, and carries each out at once.

    A pass starts with the camera's own target, view and lights, whatever the pass before it did.
    """

    __slots__ = ("_inner",)

    def __init__(self, inner: PassContext) -> None:
        self._inner = inner

    @property
    def world(self) -> World:
        return self._inner.world

    @property
    def camera(self) -> Camera:
        return self._inner.view.camera

    @property
    def size(self) -> tuple[int, int]:
        """Of the camera's picture, in pixels: its viewport's, times its `render_scale`."""
        return self._inner.view.rect.size

    @checks.keywords
    def cull(self, layers: Iterable[int] | None = None) -> Visible:
        """The renderers in view and in `layers`, by default the camera's. Its `draws()` are for `draw`."""
        found, state = (
            self._inner.cull(None if layers is None else layer_set("layers", layers)),
            self._inner.state,
        )
        return state.cache.get(found, lambda: Visible(found, state.scene.table))

    @checks.keywords
    def draw(
        self, draws: Sequence[DrawMesh], material: Material | None = None, keep_shape: bool = False
    ) -> None:
        """Draw into the current target, in the order given, with `material` in place of their own."""
        with self._naming("draw"):
            for each in checks.instance("The draws", draws, Sequence)[:1]:
                checks.instance("Each draw", each, DrawMesh)
            self._inner.draw(draws, override_material(material, keep_shape), keep_shape)

    @checks.keywords
    def get_history(
        self,
        name: str,
        size: tuple[int, int] | None = None,
        scale: float = 1.0,
        format: TargetFormat = "hdr",
        mipmaps: bool = False,
    ) -> str:
        """Like `get_temporary`, but the texture is as this camera left it in its last frame.

        It is transparent at first, after its size changes, and after a frame that did not ask for it.
        """
        inner = self._inner
        with self._naming("get_history"):
            request = temporary_request(name, size, scale, format, mipmaps)
            inner.targets.keep(
                name, (inner.view.name, inner.history_owner), inner.size_for(request), format, mipmaps
            )
        return name

    def execute(self, buffer: CommandBuffer) -> None:
        """Run a recorded buffer. The target, viewport and camera that it sets end with it."""
        self._inner.execute(checks.instance("The buffer", buffer, CommandBuffer))

    def _where(self, command: str) -> str:
        return self._inner.where(command)

    def _submit(self, request: Request) -> None:
        self._inner.submit(request)
