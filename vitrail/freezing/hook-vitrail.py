"""What PyInstaller cannot see in imports: lazy names, shaders, the font and pyglet's platform modules."""

import sys
from importlib.util import find_spec

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

_NOT_FOR_PLAYERS = [
    *(f"vitrail.{name}" for name in ("__main__", "cli", "doctor", "freezing", "pytest_plugin")),
    *(f"vitrail.{name}" for name in ("starter", "starting", "viewer")),
    *(
        f"vitrail.tools.{name}"
        for name in ("code_reloading", "file_watch", "holding", "inspector", "timeline", "video", "watching")
    ),
]
_OF_SYSTEMS = {"darwin": ("cocoa", "darwin"), "linux": ("linux", "x11", "xlib"), "win32": ("win32",)}
_NOT_OF_PYGLET = [
    *(f"pyglet.{name}" for name in ("experimental", "font", "gui", "media", "model", "text")),
    *(
        f"pyglet.{package}.{name}"
        for package in ("app", "display", "gl", "input", "libs", "window")
        for system, names in _OF_SYSTEMS.items()
        for name in names
        if system != sys.platform
    ),
]


def _all_but(package, names):
    return collect_submodules(
        package, lambda name: not any(f"{name}.".startswith(f"{each}.") for each in names), on_error="ignore"
    )


excludedimports = _NOT_FOR_PLAYERS
hiddenimports = [
    *_all_but("vitrail", [*_NOT_FOR_PLAYERS, "vitrail.demos"]),
    *_all_but("pyglet", _NOT_OF_PYGLET),
    *collect_submodules("fontTools.ttLib.tables"),
    "icu4py.locale",
    "miniaudio",
    "_cffi_backend",
    *filter(find_spec, ("DracoPy", "meshopt", "opengl_basisu", "texture2ddecoder")),
]
datas = [
    *collect_data_files("vitrail", includes=["__init__.pyi"]),
    *collect_data_files("vitrail.framework"),
    *collect_data_files("vitrail.systems"),
    *collect_data_files("font_roboto", includes=["**/Roboto-*.ttf"]),
]
