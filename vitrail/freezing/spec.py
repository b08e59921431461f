"""What PyInstaller runs, in a process of its own, to freeze a game."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from vitrail.freezing.notices import write_notices

NOTICES = "THIRD-PARTY-NOTICES.txt"
UNLICENSED = "unlicensed.txt"  # names the libraries that the notices lack
# Every desktop has these. The player's graphics driver loads them too, and may need newer ones than ours.
_OF_THE_PLAYERS_SYSTEM = re.compile(r"lib(stdc\+\+|gcc_s|z|expat|uuid|mvec)\.so")


def freeze(
    work: Path, script: str, game: str, picture: str, late_imports: list[str], left_out: list[str]
) -> None:
    """`work` holds start.py and the folder `assets`. `game` is the program's name, and `picture` its icon."""
    from PyInstaller.building.api import COLLECT, EXE, PYZ
    from PyInstaller.building.build_main import Analysis

    hidden, hooks = [*late_imports, "vitrail.crashes"], [str(work / "start.py")]
    found = Analysis([script], hiddenimports=hidden, excludes=left_out, runtime_hooks=hooks)
    binaries = needed_binaries(found.binaries) if sys.platform == "linux" else found.binaries
    binaries = [(name, _stripped(Path(source), work), kind) for name, source, kind in binaries]
    kept = {name for name, _, _ in binaries}
    datas = [
        each for each in found.datas if each[2] != "SYMLINK" or each[1] in kept or sys.platform != "linux"
    ]
    # The assets pass the analysis by, which would take a file that looks like a library for one.
    files = [each for each in (work / "assets").rglob("*") if each.is_file()]
    assets = [(str(each.relative_to(work / "assets")), str(each), "DATA") for each in files]
    icon = None if sys.platform == "linux" else picture  # a program has none there, but its window does
    program = EXE(
        PYZ(found.pure), found.scripts, exclude_binaries=True, name=game, console=False, icon=icon, upx=False
    )
    folder = COLLECT(program, binaries, datas, assets, name=game, upx=False)
    if sys.platform == "darwin":
        from PyInstaller.building.osx import BUNDLE

        BUNDLE(folder, name=f"{game}.app", icon=icon, info_plist={"NSHighResolutionCapable": True})
    shipped = [each for each in found.binaries if each[0] in kept]
    sources = [Path(each[1]) for each in (*found.pure, *shipped, *datas) if each[1] and each[2] != "SYMLINK"]
    libraries = [
        Path(source) for _, source, kind in shipped if kind == "BINARY" and _is_of_the_system(source)
    ]
    unknown = write_notices(work / NOTICES, sources, libraries)
    (work / UNLICENSED).write_text(", ".join(each.name for each in unknown), "utf-8")


def needed_binaries(binaries: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """Of the system's libraries, only those that a module is linked to.

    PyInstaller also takes each that pyglet might open, from X11 to GTK, and those must be the player's own.
    """
    from PyInstaller.depend.bindepend import get_imports

    system = {each[0]: each for each in binaries if _is_of_the_system(each[1])}
    kept = [each for each in binaries if each[0] not in system]
    for _, source, _ in kept:  # which grows
        for name, _ in get_imports(source):
            if name in system and not _OF_THE_PLAYERS_SYSTEM.match(name):
                kept.append(system.pop(name))
    return kept


def _is_of_the_system(source: str) -> bool:
    """Not from a wheel, and no part of Python."""
    path = Path(source)
    is_pythons = path.parent.name in ("lib-dynload", "DLLs") or re.match(r"(lib)?python", path.name, re.I)
    return not (is_pythons or {"site-packages", "dist-packages"} & set(path.parts))


def _stripped(source: Path, work: Path) -> str:
    """Symbols are three quarters of a Python that was built from source, and a third of rapier.

    A file that was patched after it was linked may not survive `strip`. In a wheel, those are the libraries
    in a folder such as `numpy.libs`, and the modules that were pointed there.
    """
    if sys.platform != "linux" or not (source.is_absolute() and shutil.which("strip")):
        return str(source)
    if source.parent.suffix == ".libs" or b"$ORIGIN" in source.read_bytes():
        return str(source)
    copy = Path(tempfile.mkdtemp(dir=work), source.name)
    done = subprocess.run(["strip", "--strip-unneeded", "-o", copy, source], capture_output=True)
    return str(source if done.returncode else copy)
