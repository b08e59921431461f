"""What PyInstaller cannot see in imports: lazy names, shaders, the font and pyglet's platform modules."""

from importlib.util import find_spec

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

_NOT_FOR_PLAYERS = "cli", "demos", "freezing", "pytest_plugin", "starter", "starting", "__main__"

hiddenimports = [
    *collect_submodules(
        "vitrail", lambda name: name.partition(".")[2].partition(".")[0] not in _NOT_FOR_PLAYERS
    ),
    *collect_submodules("pyglet", on_error="ignore"),
    "miniaudio",
    "_cffi_backend",
    *filter(find_spec, ("DracoPy", "meshopt")),
]
datas = [
    *collect_data_files("vitrail", includes=["__init__.pyi"]),
    *collect_data_files("vitrail.systems"),
    *collect_data_files(
        "font_roboto", includes=["**/Roboto-Medium*.ttf", "**/Roboto-Black*.ttf", "**/LICENSE*"]
    ),
]
