"""Joins Dear ImGui to Vitrail: input signals go in, and ordinary draw commands come out."""

import ctypes
import itertools
import string
from pathlib import Path
from typing import Any

import font_roboto
import numpy as np
from slimgui import imgui

from vitrail.components.environment import Screen
from vitrail.framework.graphics.commands import DrawMesh, SetTarget, whole
from vitrail.framework.graphics.geometry import Geometry
from vitrail.framework.graphics.instances import own_instances
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.state import BlendState, BoundProgram, State
from vitrail.framework.graphics.texture import RenderTexture, Texture
from vitrail.framework.input.keys import MEANINGS, WAYS
from vitrail.framework.input.state import Signal
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.record.programs import SHADERS

_BUTTONS = {"mouse_left": 0, "mouse_right": 1, "mouse_middle": 2}
_EDITING = "tab", "home", "end", "delete", "backspace", "space", "enter", "escape", "keypad_enter"
_MODIFIERS = "ctrl", "shift", "alt", "super"
_KEYS = {
    **{name: imgui.Key[f"KEY_{name.upper()}"] for name in (*string.ascii_lowercase, *_EDITING)},
    **{way: imgui.Key[f"KEY_{way.upper()}_ARROW"] for way in WAYS},
    **{side: imgui.Key[f"MOD_{name.upper()}"] for name in _MODIFIERS for side in MEANINGS[name]},
}
_VERTEX = np.dtype([("position", "f4", 2), ("uv", "f4", 2), ("color", "u1", 4)])
_ONCE = own_instances(np.zeros((1, 3, 4), np.float32), np.ones((1, 4), np.float32))
_STATE = State(blend=BlendState("src_alpha", "one_minus_src_alpha"))


class ImGuiBackend:
    """ImGui works in nominal pixels."""

    def __init__(self) -> None:
        self._context = imgui.create_context()
        imgui.set_current_context(self._context)
        self.io = imgui.get_io()
        self.io.ini_filename = None
        self.io.backend_flags |= imgui.BackendFlags.RENDERER_HAS_TEXTURES
        self._font = Path(font_roboto.font_files["RobotoMedium"]).read_bytes()
        self.io.fonts.add_font_from_memory_ttf(self._font, 15)
        imgui.get_style().frame_rounding = 3
        self.textures: dict[int, Texture] = {}  # by the number that ImGui knows
        self._numbers, self._ratio = itertools.count(100), 1.0

    def give(self, signal: Signal) -> None:
        imgui.set_current_context(self._context)
        match signal:
            case (("mouse" | "enter"), x, y):
                self.io.add_mouse_pos_event(x / self._ratio, y / self._ratio)
            case "scroll", notches:
                self.io.add_mouse_wheel_event(0, notches)
            case "text", text:
                self.io.add_input_characters_utf8(text)
            case "key", key, strength if key in _BUTTONS:
                self.io.add_mouse_button_event(_BUTTONS[key], strength > 0)
            case "key", key, strength if key in _KEYS:
                self.io.add_key_event(_KEYS[key], strength > 0)

    def begin(self, screen: Screen, dt: float) -> None:
        imgui.set_current_context(self._context)
        self._ratio = ratio = screen.pixel_ratio
        self.io.display_size = screen.size[0] / ratio, screen.size[1] / ratio
        self.io.display_framebuffer_scale, self.io.delta_time = (ratio, ratio), max(dt, 1e-4)
        imgui.new_frame()  # type: ignore[no-untyped-call]

    def end(self, encoder: Encoder, screen: RenderTexture) -> None:
        imgui.render()
        data = imgui.get_draw_data()
        for texture in data.textures or ():
            self._update(texture)
        for drawn in data.commands_lists:
            vertices = _array(drawn.vtx_buffer_data, drawn.vtx_buffer_size, _VERTEX)
            indices = _array(drawn.idx_buffer_data, drawn.idx_buffer_size, np.dtype(f"u{imgui.INDEX_SIZE}"))
            for command in drawn.commands:
                left, top, right, bottom = (round(edge * self._ratio) for edge in command.clip_rect)
                clip = Rect(left, top, right - left, bottom - top).within(whole(screen))
                if command.elem_count and min(clip.size) > 0:
                    own = indices[command.idx_offset :][: command.elem_count]
                    values = {"source": self.textures[command.tex_ref.get_tex_id()]}
                    program = BoundProgram(SHADERS / "flat.glsl", values=values, state=_STATE)
                    mesh = Mesh.of(self._geometry(vertices, own), "inspector", is_shared=True)
                    encoder.replay(
                        [SetTarget((screen,), None, clip), DrawMesh(mesh, None, _ONCE, program=program)]
                    )

    def close(self) -> None:
        imgui.destroy_context(self._context)

    def _geometry(self, vertices: Any, indices: Any) -> Geometry:
        first, own = indices.min(), vertices[indices.min() : int(indices.max()) + 1]
        positions, triangles = own["position"] * np.float32(self._ratio), (indices - first).astype(np.uint32)
        return Geometry(
            positions, triangles.reshape(-1, 3), positions, own["uv"], own["color"] / np.float32(255)
        )

    def _update(self, texture: Any) -> None:
        if texture.status in (imgui.TextureStatus.WANT_CREATE, imgui.TextureStatus.WANT_UPDATES):
            texture.set_tex_id(texture.get_tex_id() or next(self._numbers))
            pixels = np.asarray(texture.get_pixels(), np.uint8).reshape(texture.height, texture.width, 4)
            self.textures[texture.get_tex_id()] = Texture(pixels, name="inspector font")
            texture.set_status(imgui.TextureStatus.OK)
        elif texture.status == imgui.TextureStatus.WANT_DESTROY and texture.unused_frames > 0:
            self.textures.pop(texture.get_tex_id(), None)
            texture.set_tex_id(0)
            texture.set_status(imgui.TextureStatus.DESTROYED)


def _array(address: int, count: int, dtype: np.dtype[Any]) -> Any:
    return np.frombuffer(ctypes.string_at(address, count * dtype.itemsize) if count else b"", dtype)
