"""What executes command buffers."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from numpy.typing import NDArray

from vitrail.framework.errors import VitrailError
from vitrail.framework.graphics.commands import Command
from vitrail.framework.graphics.texture import RenderTexture

_NO_CONTEXT = nullcontext()


class Device:
    """The device of `backend="none"`, which draws nothing. The GL device overrides every method."""

    can_reverse_depth = False  # whether a depth buffer may have a DepthStyle that is reversed

    def held(self) -> AbstractContextManager[None]:
        """Keeps other threads from drawing. Each call holds it anyway, but taking it again costs a flush."""
        return _NO_CONTEXT

    def samples(self, wanted: int) -> int:
        """How many MSAA samples a target gets if it asks for `wanted`."""
        return wanted

    def execute(self, commands: Iterable[Command]) -> None:
        """Run one buffer. No target or value carries over from the buffer before."""

    def flush(self) -> None:
        """Send what was given so far on its way, as one job for the GPU."""

    def finish(self) -> None:
        """Wait until everything given so far has been drawn."""

    def read(self, texture: RenderTexture, layer: int = 0, linear: bool = False) -> NDArray[Any]:
        """sRGB bytes or else floats, with the top row first. Depth reads as grey."""
        raise VitrailError('The backend "none" draws no pixels. Use App(backend="offscreen") for pictures.')

    def end_frame(self, screen: RenderTexture | None) -> None:
        """Show the frame, if there is a window, and free what is no longer needed."""

    def close(self) -> None:
        """Free everything."""
