"""The front that users' passes are given."""

from collections.abc import Iterable, Sequence

from vitrail.components.camera import Camera
from vitrail.components.command_buffer import CommandBuffer
from vitrail.components.layers import layer_set
from vitrail.components.material import Material, override_material
from vitrail.components.render_commands import ALL_QUEUES, RenderCommands, checked_temporary, render_command
from vitrail.framework import checks
from vitrail.framework.engine.world import World
from vitrail.framework.graphics.commands import Command, DrawMesh
from vitrail.framework.graphics.instances import InstanceTable
from vitrail.framework.graphics.requests import Request
from vitrail.framework.graphics.texture import TargetFormat
from vitrail.systems.render.record.pass_context import PassContext


class Visible:
    """The renderers that passed a cull, as they were in that frame."""

    def __init__(self, found: Iterable[DrawMesh], table: InstanceTable) -> None:
        self._draws = [draw.reading(table) for draw in found]

    def draws(self, queues: tuple[int, int] = ALL_QUEUES) -> list[DrawMesh]:
        """Batched and sorted, from the first of `queues` to the last, both included."""
        first, last = queues
        return [draw for draw in self._draws if first <= draw.material.queue <= last]


class RenderContext(RenderCommands):
    """Given to each pass. It has every call of a CommandBuffer, and carries each out at once.

    A pass starts with the camera's own target, view and lights, whatever the pass before it did.
    """

    __slots__ = ("inner",)
    _internal = "inner"

    def __init__(self, inner: PassContext) -> None:
        self.inner = inner

    @property
    def world(self) -> World:
        return self.inner.encoder.state.world

    @property
    def camera(self) -> Camera:
        return self.inner.encoder.live.camera

    @property
    def size(self) -> tuple[int, int]:
        """Of the camera's picture, in pixels: its viewport's, times its `render_scale`."""
        return self.inner.inputs.camera.rect.size

    @checks.keywords
    def cull(self, layers: Iterable[int] | None = None) -> Visible:
        """The renderers in view and in `layers`, by default the camera's. Its `draws()` are for `draw`."""
        encoder, table = self.inner.encoder, self.inner.encoder.state.scene.table
        found = tuple(encoder.cull(None if layers is None else layer_set("layers", layers)))
        return encoder.cache.get((found, table), lambda: Visible(found, table))

    @render_command
    def draw(
        self, draws: Sequence[DrawMesh], material: Material | None = None, keep_shape: bool = False
    ) -> None:
        """Draw into the current target, in the order given, with `material` in place of their own."""
        for each in checks.instance("The draws", draws, Sequence)[:1]:
            checks.instance("Each draw", each, DrawMesh)
        self.inner.draw(draws, override_material(material, keep_shape), keep_shape)

    @render_command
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
        inner, size = self.inner, checked_temporary(name, size, scale, format, mipmaps)["size"]
        owner = inner.inputs.camera.name, inner.history_owner
        inner.targets.keep(name, owner, inner.size_for(size, scale), format, mipmaps)
        return name

    def execute(self, buffer: CommandBuffer) -> None:
        """Run a recorded buffer. The target, viewport and camera that it sets end with it."""
        self.inner.execute(checks.instance("The buffer", buffer, CommandBuffer))

    def where(self, command: str) -> str:
        return self.inner.where(command)

    def _submit(self, request: Request | Command) -> None:
        self.inner.submit(request)
