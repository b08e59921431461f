"""Executes commands with OpenGL 4.1.

Every picture is drawn with its top row first, as textures are stored, so a render texture is an
ordinary texture. That mirrors the picture as OpenGL sees it, which makes front faces clockwise.
"""

import weakref
from collections.abc import Iterable
from typing import Any, Protocol

from numpy.typing import NDArray
from pyglet import gl

from vitrail.framework.errors import ShaderError, VitrailError
from vitrail.framework.graphics.commands import (
    Clear,
    Command,
    Copy,
    DrawMesh,
    DrawScreen,
    SetTarget,
    SetValues,
    whole,
)
from vitrail.framework.graphics.device import Device
from vitrail.framework.graphics.gl.buffers import Buffers
from vitrail.framework.graphics.gl.fixed_state import USUAL, set_rare, set_state
from vitrail.framework.graphics.gl.in_flight import FramesInFlight
from vitrail.framework.graphics.gl.names import Trash, empty_trash, get_int, has_extension
from vitrail.framework.graphics.gl.programs import Programs, SharedValues
from vitrail.framework.graphics.gl.reading import read_pixels
from vitrail.framework.graphics.gl.srgb import clear_unconverted, converts_everywhere, resolving_program
from vitrail.framework.graphics.gl.tables import InstanceBuffers
from vitrail.framework.graphics.gl.textures import Textures
from vitrail.framework.graphics.instances import InstanceTable
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.state import BoundProgram, State
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math.color import linear_color


class Context(Protocol):
    """An OpenGL context, as the platform layer provides it."""

    is_visible: bool

    def __enter__(self) -> None: ...
    def __exit__(self, *_: object) -> None: ...
    def flip(self) -> None: ...
    def describe(self) -> dict[str, str]: ...


_per_context: weakref.WeakKeyDictionary[Context, tuple[Trash, Programs]] = weakref.WeakKeyDictionary()


class GLDevice(Device):
    def __init__(self, context: Context) -> None:
        self._context: Context | None = context
        with context:
            if context not in _per_context:
                trash: Trash = []
                _per_context[context] = trash, Programs(trash)
            self._trash, self._programs = _per_context[context]
            self._frames, self._converts_srgb = FramesInFlight(), converts_everywhere()
            self._textures, self._buffers = Textures(self._trash), Buffers(self._trash)
            self._tables = InstanceBuffers(self._trash, self._frames)
            self.can_reverse_depth = has_extension("GL_ARB_clip_control")
            gl.glEnable(gl.GL_TEXTURE_CUBE_MAP_SEAMLESS)
        self._is_llvmpipe = "llvmpipe" in context.describe()["renderer"]
        self._sample_counts = {1: 1}
        self._shaders_used: set[Shader] = set()
        self._target: SetTarget | None = None
        self._shared = SharedValues()
        self._scene_table: InstanceTable | None = None
        self._bound_table: InstanceTable | None = None
        self._program: BoundProgram | None = None
        self._state: State | None = None
        self._mirrored: bool | None = None
        self._rare: object = USUAL
        self._is_reversed = self._is_clipping = False  # between buffers these three are as OpenGL starts
        self._flips = False  # whether the view is a mirror image
        self._repeat = 1  # how often the program in use draws each instance

    def held(self) -> Context:
        if self._context is None:
            raise VitrailError("The App that drew this is closed. Read pixels before closing it.")
        return self._context

    def samples(self, wanted: int) -> int:
        if wanted not in self._sample_counts:
            with self.held():
                self._forget()
                limits = gl.GL_MAX_COLOR_TEXTURE_SAMPLES, gl.GL_MAX_DEPTH_TEXTURE_SAMPLES, gl.GL_MAX_SAMPLES
                count = min(wanted, *(get_int(gl.glGetIntegerv, limit) for limit in limits))
                probe = RenderTexture.attachment("probe", (1, 1), "color", count)
                self._sample_counts[wanted] = self._textures.samples_of(probe) if count > 1 else 1
        return self._sample_counts[wanted]

    def execute(self, commands: Iterable[Command]) -> None:
        with self.held():
            self._forget()
            try:
                self._execute(commands)
            finally:
                self._put_back_rare_state()
                self._reverse_depth(False)
                self._clip(False)

    def _execute(self, commands: Iterable[Command]) -> None:
        for command in commands:
            if type(command) is DrawMesh:  # there may be thousands, and `match` is slow
                self._draw_mesh(command)
                continue
            match command:
                case SetValues():
                    self._shared.update(command.values)
                    self._flips = self._shared.values.get("vt_flips", False)
                    self._scene_table, self._program = command.table or self._scene_table, None
                case SetTarget():
                    self._set_target(command)
                case Clear():
                    self._clear(command)
                case DrawScreen():
                    self._use(command.program)
                    self._clip(False)
                    self._buffers.draw_screen(command.tiles)
                case Copy():
                    self._copy(command)

    def flush(self) -> None:
        with self.held():
            gl.glFlush()

    def finish(self) -> None:
        with self.held():
            gl.glFinish()

    def read(self, texture: RenderTexture, layer: int = 0, linear: bool = False) -> NDArray[Any]:
        with self.held():
            if texture.samples > 1:
                source, texture = texture, RenderTexture.attachment("resolved", texture.size, texture.kind)
                self._copy(Copy(source, whole(source), texture, (0, 0)))
            self._catch_up()
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._textures.framebuffer((texture,), layer))
            gl.glDisable(gl.GL_FRAMEBUFFER_SRGB)
            pixels = read_pixels(texture, linear)
            self._rebind()
        return pixels

    def end_frame(self, screen: RenderTexture | None) -> None:
        with (context := self.held()):
            self._frames.end_frame()
            if screen is not None and context.is_visible:
                width, height = screen.size
                upside_down = 0, 0, width, height, 0, height, width, 0
                _blit(self._textures.framebuffer((screen,), 0), 0, upside_down, gl.GL_COLOR_BUFFER_BIT, False)
                context.flip()
            else:
                self.finish()  # nothing else would stop frames from queueing up
            for shader in self._shaders_used:
                shader.mark_good()
            self._shaders_used.clear()
            self._forget()
            self._buffers.end_frame()
            self._tables.end_frame()
            self._textures.drop_orphaned_framebuffers()
            empty_trash(self._trash)

    def close(self) -> None:
        if self._context is not None:
            with self._context:
                if self._context.is_visible:
                    del _per_context[self._context]
                self._forget()
                self._frames.close()
                del self._textures, self._buffers, self._tables, self._programs
                self._context = None
                empty_trash(self._trash)

    def _catch_up(self) -> None:
        """llvmpipe 22.3 copies on the CPU without waiting for draws to a target that is no longer bound."""
        if self._is_llvmpipe:
            self.finish()

    def _forget(self) -> None:
        """Assume nothing: pyglet, or another App's device, may use the context between two buffers."""
        self._target = self._program = self._state = self._mirrored = None
        self._scene_table = self._bound_table = None
        self._shared, self._flips = SharedValues(), False

    def _set_target(self, target: SetTarget) -> None:
        self._target, self._program = target, None
        for texture in target.textures:
            self._mark_drawn(texture)
        if len(target.colors) > 1:  # with which the blending of glass is an error, even while it is off
            gl.glBlendFunc(gl.GL_ONE, gl.GL_ZERO)
            self._state = None
        self._reverse_depth(target.depth is not None and target.depth.depth_style.is_reversed)
        values = {"u_viewport": tuple(target.rect), "u_samples": target.textures[0].samples}
        self._shared.update(values | {"u_depth_reversed": self._is_reversed})
        self._rebind()

    def _rebind(self) -> None:
        if (target := self._target) is not None:
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._textures.framebuffer(target.textures, target.layer))
            gl.glEnable(gl.GL_FRAMEBUFFER_SRGB)
            gl.glEnable(gl.GL_SCISSOR_TEST)
            gl.glViewport(*target.rect)
            gl.glScissor(*target.rect)

    def _mark_drawn(self, texture: RenderTexture) -> None:
        self._textures.get(texture).has_mipmaps = False
        texture.drawn_by(self)

    def _clear(self, command: Clear) -> None:
        self._put_back_rare_state()
        mask = 0
        if command.color is not None and not self._converts_srgb:
            assert self._target is not None
            clear_unconverted(self._target.colors, command.color)
        elif command.color is not None:
            gl.glClearColor(*linear_color(command.color))
            mask |= gl.GL_COLOR_BUFFER_BIT
        if command.depth is not None:
            gl.glDepthMask(True)
            gl.glClearDepth(1 - command.depth if self._is_reversed else command.depth)
            mask |= gl.GL_DEPTH_BUFFER_BIT | gl.GL_STENCIL_BUFFER_BIT
            self._state = self._program = None
        gl.glClear(mask)

    def _put_back_rare_state(self) -> None:
        """Its masks would hold back a clear, and other devices count on finding it as usual."""
        if self._rare != USUAL:
            set_rare(State())
            self._rare, self._state, self._program = USUAL, None, None

    def _reverse_depth(self, is_reversed: bool) -> None:
        if is_reversed != self._is_reversed:
            self._is_reversed, self._state = is_reversed, None
            depths = gl.GL_ZERO_TO_ONE if is_reversed else gl.GL_NEGATIVE_ONE_TO_ONE
            gl.glClipControl(gl.GL_LOWER_LEFT, depths)

    def _clip(self, is_clipping: bool) -> None:
        if is_clipping != self._is_clipping:
            self._is_clipping = is_clipping
            (gl.glEnable if is_clipping else gl.glDisable)(gl.GL_CLIP_DISTANCE0)

    def _resolve(self, command: Copy, framebuffer: int) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, framebuffer)
        gl.glEnable(gl.GL_FRAMEBUFFER_SRGB)
        gl.glDisable(gl.GL_SCISSOR_TEST)
        gl.glViewport(*command.to, *command.rect.size)
        self._state = self._shared.in_use = None  # a texture may be read between buffers
        self._use(resolving_program(command))
        self._clip(False)
        self._buffers.draw_screen(0)
        self._rebind()

    def _copy(self, command: Copy) -> None:
        """The two textures have one format."""
        averages_srgb = command.source.samples > command.target.samples and command.source.format == "color"
        target = self._textures.framebuffer((command.target,), command.to_layer)
        self._mark_drawn(command.target)
        if averages_srgb and not self._converts_srgb:
            self._resolve(command, target)
            return
        self._catch_up()
        source = self._textures.framebuffer((command.source,), command.layer)
        mask = gl.GL_DEPTH_BUFFER_BIT if command.source.format == "depth" else gl.GL_COLOR_BUFFER_BIT
        mask |= gl.GL_STENCIL_BUFFER_BIT * command.source.depth_style.has_stencil
        (x, y, width, height), (left, top) = command.rect, command.to
        corners = x, y, x + width, y + height, left, top, left + width, top + height
        _blit(source, target, corners, mask, averages_srgb)
        self._program = None
        self._rebind()

    def _draw_mesh(self, draw: DrawMesh) -> None:
        instances = draw.instances
        if (table := instances.table or self._scene_table) is not self._bound_table:
            assert table is not None
            self._tables.bind(table)
            self._bound_table, self._program, self._shared.in_use = table, None, None
        if draw.program is not self._program:
            assert draw.program is not None
            try:
                self._use(draw.program)
            except ShaderError as error:
                raise ShaderError(f"{error}\nIt was to draw {draw.mesh.name} with {draw.material}.") from None
            self._clip("VT_CLIP_PLANE" in draw.program.keywords)
        if (mirrored := draw.mirrored != self._flips) is not self._mirrored:
            self._mirrored = mirrored
            gl.glFrontFace(gl.GL_CCW if mirrored else gl.GL_CW)
        self._buffers.draw(draw.mesh.geometry, instances, self._repeat)

    def _use(self, program: BoundProgram) -> None:
        self._programs.use(program, self._shared, self._textures)
        self._program, self._repeat = program, 2 if "VT_TWO_PASS" in program.keywords else 1
        if program.shader is not None:
            self._shaders_used.add(program.shader)
        if program.state != self._state:
            self._state = program.state
            self._rare = set_state(program.state, self._is_reversed, self._rare)


def _blit(source: int, target: int, corners: tuple[int, ...], mask: int, converts_srgb: bool) -> None:
    gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source)
    gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, target)
    gl.glDisable(gl.GL_SCISSOR_TEST)
    (gl.glEnable if converts_srgb else gl.glDisable)(gl.GL_FRAMEBUFFER_SRGB)
    gl.glBlitFramebuffer(*corners, mask, gl.GL_NEAREST)
