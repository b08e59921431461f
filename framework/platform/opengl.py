"""Starts pyglet, which must be told before its first use whether there is a display."""

import contextlib
import ctypes
import functools
import importlib
import os
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any

from vitrail.framework.errors import OpenGLError

_INSTALL = (
    "On Debian or Ubuntu: apt install libegl1 libgl1 libgl1-mesa-dri. "
    "On Fedora: dnf install mesa-libEGL mesa-libGL mesa-dri-drivers. "
    "On Windows or macOS, update the graphics driver. "
    'Systems can be tested without OpenGL: use App(backend="none").'
)


def has_display() -> bool:
    """Whether a window can open. A DISPLAY left over from an old login does not count."""
    if not sys.platform.startswith("linux"):
        return True
    if not os.environ.get("DISPLAY"):
        return False
    try:
        xlib = importlib.import_module("pyglet.libs.x11.xlib")
    except ImportError:
        return False
    connection = xlib.XOpenDisplay(None)
    if connection:
        _connections.append(connection)  # a server resets, and refuses clients, when its last one leaves
    return bool(connection)


_connections: list[Any] = []


@functools.cache
def start_pyglet() -> Any:
    import pyglet

    if "pyglet.gl" not in sys.modules:
        pyglet.options.headless = not has_display()
        # Windows grants a core profile only to a program that has a context already. Without the hidden
        # window that makes one, pyglet quietly settles for a compatibility profile.
        pyglet.options.shadow_window = sys.platform == "win32"
        pyglet.options.debug_gl = os.environ.get("VITRAIL_GL_DEBUG") == "1"  # it doubles the cost of a call
        pyglet.options.dpi_scaling = "scaled"
    return pyglet


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # pyglet's share no base, and some cannot be imported without OpenGL
        cause = f"{type(error).__name__}: {error}"
        raise OpenGLError(f"OpenGL 4.1 is not available ({cause}). {_INSTALL}") from error


@contextlib.contextmanager
def _own_signals() -> Iterator[None]:
    """On macOS, importing pyglet.app makes Ctrl-C end the process with nothing closed or saved."""
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield
    for number, handler in before.items():
        if handler is not None and signal.getsignal(number) is not handler:
            signal.signal(number, handler)


_opener: list[int] = []  # the process that first used the driver
# Threads take turns at OpenGL, since offscreen Apps share a context, and pyglet knows only one as current.
_turn = threading.RLock()
_hidden: list["Context"] = []


def _refuse_if_forked() -> None:
    """A fork copies the driver without its threads, so the first draw would wait for them for ever."""
    if _opener and _opener[0] != os.getpid():
        raise OpenGLError(
            "This process was forked from one that had started OpenGL, so it cannot draw. Start it with "
            'multiprocessing.get_context("spawn"), or fork before the first App that draws. '
            'App(backend="none") works here.'
        )


def _skip_exit_handlers() -> None:
    """In a forked process, those of a Vulkan driver crash on its missing threads. Python's own still run."""
    if hasattr(libc := ctypes.CDLL(None), "on_exit"):
        libc.on_exit(libc["_exit"], None)  # the last to be registered is the first to be called


class Context:
    """A pyglet window for the sake of its OpenGL context. OpenGL is called inside `with context:`."""

    def __init__(self, size: tuple[int, int], title: str, visible: bool) -> None:
        pyglet = start_pyglet()
        if visible and pyglet.options.headless:
            raise OpenGLError(
                'There is no display to open a window on. Use App(backend="offscreen"), '
                "`vitrail run GAME.py --offscreen`, or xvfb-run."
            )
        if not _opener and sys.platform == "linux":
            os.register_at_fork(after_in_child=_skip_exit_handlers)
        self.is_visible, _opener[:] = visible, [os.getpid()]
        with _explained(), _own_signals():
            importlib.import_module("pyglet.app")
            config = pyglet.gl.Config(
                double_buffer=True, major_version=4, minor_version=1, forward_compatible=True
            )
            self.window = pyglet.window.Window(
                *size, caption=title, resizable=True, visible=visible, config=config
            )
            if self.window.context.get_info().get_version() < (4, 1):
                self.window.close()
                raise RuntimeError(f"the driver offers {self.window.context.get_info().get_version_string()}")
        self._gl, self._depth = pyglet.gl, 0
        if not visible:
            _let_go(pyglet, self.window.context)

    def __enter__(self) -> None:
        _refuse_if_forked()
        _turn.acquire()
        self._depth += 1
        self.make_current()

    def __exit__(self, *_: object) -> None:
        try:
            self._depth -= 1
            if not (self._depth or self.is_visible):
                _let_go(start_pyglet(), self.window.context)
        finally:
            _turn.release()

    def make_current(self) -> None:
        """A window's stays current on its thread, so that pyglet can call OpenGL as it handles events."""
        if self._gl.current_context is not self.window.context:
            self.window.switch_to()

    def flip(self) -> None:
        self.window.flip()

    def describe(self) -> dict[str, str]:
        info = self.window.context.get_info()  # which pyglet read when it made the context
        return {
            "version": info.get_version_string(),
            "renderer": info.get_renderer(),
            "vendor": info.get_vendor(),
        }


def _let_go(pyglet: Any, context: Any) -> None:
    """A context is current on one thread at most, and only that thread can give it up. pyglet cannot."""
    if pyglet.options.headless:
        pyglet.gl.headless.egl.eglMakeCurrent(context.display_connection, None, None, None)
    elif sys.platform == "win32":
        pyglet.gl.wgl.wglMakeCurrent(None, None)
    elif sys.platform == "darwin":
        pyglet.gl.glFlush()  # the others do this by themselves
        pyglet.gl.cocoa.NSOpenGLContext.clearCurrentContext()
    else:
        pyglet.gl.glx.glXMakeContextCurrent(context.x_display, 0, 0, None)
    pyglet.gl.current_context = None


def window_context(size: tuple[int, int], title: str) -> Context:
    _refuse_if_forked()
    # Windows needs a current context to make a core one, as in `start_pyglet`.
    with _turn, _hidden[0] if _hidden else contextlib.nullcontext():
        context = Context(size, title, visible=True)
    context.make_current()
    return context


def hidden_context() -> Context:
    """One for the whole process, with the programs that are compiled in it.

    Closing a headless window leaks its surface, and each test would compile its shaders anew. Textures and
    buffers still belong to one App.
    """
    _refuse_if_forked()
    with _turn:
        if not _hidden:
            _hidden.append(Context((16, 16), "Vitrail", visible=False))
            # As Python exits, pyglet would destroy it. In a forked process that waits for ever for the
            # driver's threads, so it is given a reference that is never dropped.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(_hidden[0]))
        return _hidden[0]
