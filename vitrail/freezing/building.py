"""`vitrail build`: freezes a game with PyInstaller, and checks that the result starts."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from vitrail.framework.errors import VitrailError
from vitrail.freezing.assets import Assets, choose_assets
from vitrail.freezing.game_code import GameCode, read_game
from vitrail.freezing.icon import write_icon
from vitrail.freezing.needs import left_out_modules, left_out_names
from vitrail.freezing.settings import BuildSettings, read_settings
from vitrail.freezing.spec import NOTICES, UNLICENSED
from vitrail.launch import BUILT_ICON

_MARK = "built-by-vitrail.txt"
_TRIAL = {"VITRAIL_BACKEND": "offscreen", "VITRAIL_FRAMES": "5"}
_PATIENCE = 120  # seconds
_LISTED = 10  # of the files that are left out of one folder
_PATH_VARIABLES = "VITRAIL_CAPTURE", "VITRAIL_RECORD", "VITRAIL_SCREENSHOT", "VITRAIL_USER_FOLDER"
_SPEC = "import pathlib, vitrail.freezing.spec\nvitrail.freezing.spec.freeze(pathlib.Path(SPECPATH), *{!a})\n"


def build_game(script: Path, name: str | None = None) -> Path:
    """Gives the program. An earlier build stays until this one has started."""
    settings = read_settings(script.parent, name)
    target = script.parent / "dist" / settings.name
    if os.path.lexists(target) and not (target / _MARK).exists():
        raise VitrailError(f"{target} was not made by this command. Move it, or give another --name.")
    game = read_game(script)
    assets = choose_assets(script.parent, game, settings)
    with tempfile.TemporaryDirectory() as scratch:
        _prepare(work := Path(scratch), script, settings, game, assets)
        doing = f"Freezing {script.name} with {len(assets.shipped)} assets. It takes a minute."
        print(*report(assets), doing, sep="\n", flush=True)
        command = [sys.executable, "-m", "PyInstaller", "--log-level=WARN", "game.spec"]
        _run("PyInstaller failed", command, work)
        built, program = gather(work / "dist", settings.name, sys.platform)
        trial = _TRIAL | {"VITRAIL_USER_FOLDER": str(work / "player")}
        _run("The frozen game does not start", [str(built / program)], work / "dist", trial)
        shutil.copyfile(work / NOTICES, built / NOTICES)
        if unknown := (work / UNLICENSED).read_text("utf-8"):
            print(f"No licence was found for {unknown}. Add theirs to {NOTICES}.")
        (built / _MARK).write_text("`vitrail build` replaces this whole folder.\n", "utf-8")
        _replace(target, built)
    return target / program


def report(assets: Assets) -> list[str]:
    lines = ["It takes:", *(f"  {each}" for each in assets.shipped)] if assets.shipped else []
    if assets.left_out:
        lines.append("It leaves these out. If the game needs one, add it to `include` in pyproject.toml:")
        counts = Counter(each.rpartition("/")[0] for each in assets.left_out)
        listed = (
            f"{folder}/ ({counts[folder]} files)" if folder and counts[folder] > _LISTED else each
            for each in assets.left_out
            for folder in [each.rpartition("/")[0]]
        )
        lines += [f"  {each}" for each in dict.fromkeys(listed)]
    if assets.outside:
        lines.append("These are outside the game's folder, so players will not have them. Move them into it:")
        lines += [f"  {each}" for each in assets.outside]
    return lines


def gather(dist: Path, name: str, platform: str) -> tuple[Path, Path]:
    """The folder to give to players, and the way from it to the program."""
    if platform != "darwin":
        return dist / name, Path(name + ".exe" * (platform == "win32"))
    shutil.rmtree(dist / name)  # the application holds a copy of it
    (dist / name).mkdir()
    (dist / f"{name}.app").rename(dist / name / f"{name}.app")
    return dist / name, Path(f"{name}.app", "Contents", "MacOS", name)


def _prepare(work: Path, script: Path, settings: BuildSettings, game: GameCode, assets: Assets) -> None:
    folder, icon = script.parent, work / "assets" / BUILT_ICON
    copy_assets(game, assets, work / "assets")
    write_icon(folder / settings.icon if settings.icon else None, icon)
    left_out = left_out_modules(game, [folder / each for each in assets.shipped])
    arguments = str(script), settings.name, str(icon), sorted(game.late_imports), left_out
    (work / "game.spec").write_text(_SPEC.format(arguments), "utf-8")
    (work / "start.py").write_text(start_script(settings, game, left_out), "utf-8")


def copy_assets(game: GameCode, assets: Assets, target: Path) -> None:
    """Modules go into an archive, but a path such as `package/../art` still needs their folder to exist."""
    target.mkdir()
    for each in assets.shipped:
        (target / each).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(game.folder / each, target / each)
    own = {each.parent.relative_to(game.folder) for each in game.modules if each.is_relative_to(game.folder)}
    for package in sorted(own, reverse=True):
        if not (target / package).exists():
            (target / package).mkdir(parents=True)
            (target / package / ".keep").touch()  # PyInstaller takes no empty folder


def start_script(settings: BuildSettings, game: GameCode, left_out: list[str]) -> str:
    """What the built program runs before the game's own script.

    Its maker ran it in its folder, where `open("a.txt")` works. A player starts it from anywhere.
    """
    saves = next(iter(game.user_folders)) if len(game.user_folders) == 1 else settings.name
    paths = f"filter(os.environ.get, {_PATH_VARIABLES!a})"
    lines = [
        "import os, sys, vitrail.crashes",
        f"os.environ.update({{each: os.path.abspath(os.environ[each]) for each in {paths}}})",
        f"vitrail.crashes.report_crashes({settings.name!a}, {saves!a})",
        f"vitrail.__all__ = sorted({{*vitrail.__all__}}.difference({left_out_names(left_out)!a}))",
        "os.chdir(sys._MEIPASS)",
    ]
    return "\n".join(lines)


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
        raise VitrailError(f"{failure}. It ended with the code {done.returncode}.\n{done.stdout[-3000:]}")
