"""`vitrail build`: freezes a game with PyInstaller, and checks that the result starts."""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from vitrail.framework.errors import VitrailError

_NOT_SHIPPED = "__pycache__", "build", "dist", "tests"
_NOT_ASSETS = ".py", ".pyc", ".spec", ".pem", ".key"  # the last two would give a server's key away
_MARK = "built-by-vitrail.txt"
_PATIENCE = 120  # seconds


def assets_in(folder: Path) -> list[Path]:
    """Relative to it. Hidden files and virtual environments are left out."""
    found = []
    for own, folders, files in os.walk(folder, followlinks=True):
        here = Path(own)
        above = {each.resolve() for each in (here, *here.parents)}  # a link to one of these has no end
        folders[:] = [
            each
            for each in folders
            if not each.startswith(".")
            and (here / each).resolve() not in above
            and not (each in _NOT_SHIPPED and here == folder)
            and not any((here / each / sign).exists() for sign in ("pyvenv.cfg", "conda-meta"))
        ]
        found += [here / each for each in files if not each.startswith(".")]
    return sorted(
        each.relative_to(folder)
        for each in found
        if each.suffix.lower() not in _NOT_ASSETS and each.name != "pytest.ini" and each.is_file()
    )


def build_game(script: Path, name: str) -> Path:
    """Gives the program. An earlier build stays until this one has started."""
    if find_spec("PyInstaller") is None:
        raise VitrailError('Building needs pip install "vitrail[build]".')
    target = script.parent / "dist" / name
    if os.path.lexists(target) and not (target / _MARK).exists():
        raise VitrailError(f"{target} was not made by this command. Move it, or give another --name.")
    with tempfile.TemporaryDirectory() as scratch:
        work, assets = Path(scratch), assets_in(script.parent)
        (work / "assets").mkdir()
        for each in assets:
            (work / "assets" / each).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(script.parent / each, work / "assets" / each)
        print(*(f"  {each.as_posix()}" for each in assets), sep="\n", end="\n" * bool(assets))
        print(f"Freezing {script.name} with {len(assets)} assets. It takes a minute.", flush=True)
        options = f"--name={name}", "--log-level=WARN", *["--add-data=assets:."] * bool(assets)
        _run("PyInstaller failed", [sys.executable, "-m", "PyInstaller", *options, str(script)], work)
        program = name + ".exe" * (sys.platform == "win32")
        trial = {"VITRAIL_BACKEND": "offscreen", "VITRAIL_FRAMES": "5"}
        _run("The frozen game does not start", [str(work / "dist" / name / program)], work / "dist", trial)
        (work / "dist" / name / _MARK).write_text("`vitrail build` replaces this whole folder.\n", "utf-8")
        _replace(target, work / "dist" / name)
    return target / program


def _replace(target: Path, built: Path) -> None:
    """The copy from another disk may fail, so the old build goes only once the new one is beside it."""
    try:
        target.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as beside:
            new = Path(shutil.move(built, Path(beside) / "new"))
            if target.exists():
                target.rename(Path(beside) / "old")
            new.rename(target)
    except OSError as error:
        raise VitrailError(f"The build cannot be put in {target}: {error}.") from None


def _run(failure: str, command: list[str], folder: Path, variables: dict[str, str] | None = None) -> None:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | (variables or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=_PATIENCE if variables else None,
        )
    except subprocess.TimeoutExpired:
        raise VitrailError(f"{failure}: it had not drawn five frames after {_PATIENCE} seconds.") from None
    if done.returncode:
        raise VitrailError(f"{failure}:\n{done.stdout[-3000:]}")
