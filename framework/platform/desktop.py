"""A window on the desktop, kept in step with `world.window` both ways."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from vitrail.framework.graphics.texture import Texture
from vitrail.framework.input.input import Input
from vitrail.framework.input.state import InputState
from vitrail.framework.input.window_state import Clipboard
from vitrail.framework.platform.events import InputEvents
from vitrail.framework.platform.gamepads import Gamepads
from vitrail.framework.platform.native import Native
from vitrail.framework.platform.opengl import Context, start_pyglet

_CURSORS = {"arrow": None, "hidden": None, "move": "size", "forbidden": "no"}  # where pyglet's name differs
_ICON_SIDE = 256  # at most


class DesktopWindow:
    def __init__(self, context: Context, native: Native, input: InputState) -> None:
        self._context, self._native, self._window = context, native, native.window
        self._input, self._state = input, input.window
        self._events, self._gamepads = InputEvents(native, input), Gamepads(Input(input))
        self._windowed_size = self._state.size
        self._is_focused, self._is_shown = True, True
        self._was_fullscreen = self._was_minimized = False
        self._is_dispatching = self.is_closed = False
        self._window.push_handlers(self)
        self._state.clipboard, self._state.is_real = native.clipboard, True
        self._state.changed |= {"title", "vsync"}
        self._events.follow_layout()

    @property
    def size(self) -> tuple[int, int]:
        """In real pixels."""
        width, height = self._window.get_framebuffer_size()
        return width, height

    @property
    def pixel_ratio(self) -> float:
        return float(self._window.scale)

    def apply(self, changed: set[str]) -> None:
        """Give the real window what the game has set."""
        state, native = self._state, self._native
        self._context.make_current()  # pyglet's own resize handler calls OpenGL
        if "size" in changed:
            self._windowed_size = state.size
        if changed & {"size", "resizable", "fullscreen"}:
            # The limits go first, or they would hold the window to its old size.
            native.fix_size(None if state.resizable or state.fullscreen else self._windowed_size)
            if "fullscreen" in changed:
                native.set_fullscreen(state.fullscreen)
            if not state.fullscreen:
                native.set_size(self._windowed_size)
        if changed & {"vsync", "fullscreen"}:
            native.set_vsync(state.vsync)
        if "title" in changed:
            self._window.set_caption(state.title)
        if "icon" in changed:
            self._show_icon(state.icon_texture)
        if "cursor" in changed:
            shape = self._window.get_system_mouse_cursor(_CURSORS.get(state.cursor, state.cursor))
            self._window.set_mouse_cursor(shape)
            self._window.set_mouse_visible(state.cursor != "hidden")
        if "minimized" in changed and state.minimized:
            self._window.minimize()
        elif "minimized" in changed or ("focused" in changed and state.focused):
            native.restore()

    def poll(self, captures_mouse: bool, meanwhile: Callable[[], bool] = lambda: True) -> None:
        """Pass on all that the player has done. `meanwhile` is for `Native.while_held`, and may poll too."""
        self._context.make_current()
        self._events.capture_mouse(captures_mouse)
        self._events.follow_layout()
        if self._is_dispatching:
            self._gamepads.poll(steps_event_loop=False)
        else:
            self._is_dispatching = True
            try:
                with self._native.while_held(meanwhile):
                    self._native.dispatch_events()
                    self._gamepads.poll(steps_event_loop=not self._native.runs_own_event_loop)
            finally:
                self._is_dispatching = False
        if not self.is_closed:
            self._report()

    def close(self) -> None:
        self.is_closed = True
        self._state.clipboard = Clipboard()
        self._gamepads.close()
        self._native.close()

    def on_close(self) -> bool:
        self._input.send("close")
        return True

    def on_activate(self) -> None:
        self._is_focused = True

    def on_deactivate(self) -> None:
        self._is_focused = False
        self._input.lose_focus()

    def on_show(self) -> None:
        self._is_shown = True

    def on_hide(self) -> None:
        self._is_shown = False

    def _report(self) -> None:
        """The desktop takes a few frames to grant a request, so only its changes overrule the game's wish."""
        state, fullscreen = self._state, self._native.is_fullscreen
        minimized = not self._is_shown or self._native.is_hidden or 0 in self.size
        if minimized != self._was_minimized:
            state.minimized = self._was_minimized = minimized
        if fullscreen != self._was_fullscreen:
            if self._was_fullscreen and state.fullscreen:  # the player left it, by the desktop's own means
                self._native.fix_size(None if state.resizable else self._windowed_size)
                self._native.set_size(self._windowed_size)
            state.fullscreen = self._was_fullscreen = fullscreen
        state.focused = self._is_focused
        if 0 not in self.size:
            width, height = (max(round(side / self.pixel_ratio), 1) for side in self.size)
            state.size = width, height
            if state.resizable and not (fullscreen or state.fullscreen):
                self._windowed_size = state.size

    def _show_icon(self, icon: Texture | None) -> None:
        if icon is None:
            self._native.reset_icon()
            return
        pixels = icon.read()
        if pixels.dtype != np.uint8:
            pixels = (pixels.clip(0, 1) * 255).round().astype(np.uint8)
        picture = Image.fromarray(pixels[::-1])  # pyglet has the bottom row first
        picture.thumbnail((_ICON_SIDE, _ICON_SIDE))
        self._window.set_icon(start_pyglet().image.ImageData(*picture.size, "RGBA", picture.tobytes()))
