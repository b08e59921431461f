"""The `vitrail` command."""

import argparse
import ast
import os
import runpy
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from vitrail.framework.errors import (
    ArgumentError,
    AssetError,
    OpenGLError,
    ReplayError,
    VitrailError,
    suggest,
    well_formed,
)
from vitrail.framework.files import file_stamp
from vitrail.framework.platform.opengl import has_display
from vitrail.launch import parse_count, parse_size, parse_video

BEST_DEMO = "stained_glass"
OFFSCREEN_FRAMES = 30
_OUTPUTS = "screenshot", "capture", "record", "video"
_DEFAULT = "by default, %(default)s"
_FILE: dict[str, Any] = {"metavar": "FILE", "type": os.path.abspath}
_Add = Callable[..., object]  # adds an argument to a command


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    if "rest" in options:  # the command runs a script, which gets the other arguments
        options.rest = rest[1:] if rest[:1] == ["--"] else rest
    else:
        options = parser.parse_args(arguments)
    try:
        return int(options.action(options))
    except options.explained as error:
        print(f"vitrail: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


class _UsageError(VitrailError):
    pass


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="vitrail", description="Start, run and record games, and look at models."
    )
    parser.add_argument("--version", action="version", version=f"vitrail {version('vitrail')}")
    # These are printed as one line. A game's own errors keep their traceback.
    parser.set_defaults(explained=(OpenGLError, ReplayError, _UsageError))
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, action: Callable[[argparse.Namespace], int], help: str, **more: Any) -> _Add:
        (own := commands.add_parser(name, help=help, allow_abbrev=False)).set_defaults(action=action, **more)
        return own.add_argument

    demo = command("demo", _demo, "run a sample scene", rest=[])
    demo("name", nargs="?", default=BEST_DEMO, help=_DEFAULT)
    demo("--list", action="store_true", help="print the demos")
    run = command("run", _run, "run a game's script; it gets any other arguments", rest=[])
    run("script", metavar="GAME.py")
    view = command("view", _view, "look at a glTF, FBX, OBJ, PLY or STL model")
    view("model", metavar="MODEL", type=os.path.abspath)
    view("--panorama", **_FILE, help="light it with this picture")
    new = command("new", _new, "write a small game, with its tests", explained=VitrailError)
    new("folder", metavar="FOLDER", type=Path)
    new("--kind", choices=("3d", "2d", "multiplayer"), default="3d", help=_DEFAULT)
    build = command("build", _build, "freeze a game for players who have no Python", explained=VitrailError)
    build("script", metavar="GAME.py", nargs="?", default="main.py", help=_DEFAULT)
    build("--name", help="of the program; by default, that in pyproject.toml or of the folder")
    count: dict[str, Any] = {"metavar": "N", "type": _checked(parse_count)}
    explore = command("explore", _explore, "play a game's script at random, and report what breaks", rest=[])
    explore("script", metavar="GAME.py", help="or the name of a demo")
    explore("--seconds", **count, default="60", help=_DEFAULT)
    explore("--jobs", **count, help="processes; by default, one for each core")
    explore("--seed", metavar="N", type=int, default=0)
    explore("--keys", metavar="A,B", help="by default, all that the game reads")
    explore(
        "--check", metavar="NAME", help="a function of the world, in the script, to call after each frame"
    )
    explore("--deterministic", action="store_true", help="also check that the same input gives the same game")
    explore("--record", **_FILE, default="counterexample.jsonl", help=_DEFAULT)
    command("doctor", _doctor, "report on OpenGL and on what is missing")
    for add in (demo, run, view):
        add("--offscreen", action="store_true", help=f"open no window; {OFFSCREEN_FRAMES} frames by default")
        add("--frames", **count, help="stop after N frames of 1/60 s")
        add("--size", metavar="WxH", type=_checked(parse_size))
        add("--screenshot", **_FILE, help="save the last frame")
        add("--capture", **_FILE, help="write its steps as an HTML page")
        add("--video", metavar="FILE", type=_checked(parse_video), help="film a GIF or a WebP")
        add("--watch", action="store_true", help="reload changed code, textures and models")
        add("--record", **_FILE, help="store what the player does")
        add(
            "--replay",
            **_FILE,
            help="do that again, and compare; with --record, store it with new checksums instead",
        )
    return parser


def _checked(parse: Callable[[str], Any]) -> Callable[[str], str]:
    def check(text: str) -> str:
        try:
            parse(text)
        except ArgumentError as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        return text

    return check


def _script(path: Path) -> Path:
    if not path.is_file():
        raise _UsageError(f"There is no script {path}.")
    return path


def _doctor(_: argparse.Namespace) -> int:
    from vitrail.doctor import doctor

    return 0 if doctor() else 1


def _demos() -> dict[str, Path]:
    spec = find_spec("vitrail.demos")  # found by name, since it lies elsewhere in a checkout
    assert spec is not None and spec.origin is not None
    folder = Path(spec.origin).parent
    games = {path.parent.name: path for path in sorted(folder.glob("[a-z]*/__main__.py"))}
    return games | {path.stem: path for path in sorted(folder.glob("[a-z]*.py"))}


def _demo(options: argparse.Namespace) -> int:
    demos = _demos()
    if options.list:
        for name, path in demos.items():
            print(f"{name:<16} {(ast.get_docstring(ast.parse(path.read_bytes())) or '').splitlines()[0]}")
        return 0
    if options.name not in demos:
        raise _UsageError(f"There is no demo called {options.name!r}. {suggest(options.name, demos)}")
    script, rest = demos[options.name], options.rest
    if rest and script.stem != "__main__" and b"argparse" not in script.read_bytes():
        raise _UsageError(f"The demo {options.name} does not take {' '.join(rest)}. See vitrail demo --help.")
    _manage_without_a_display(options, options.name)
    return _run_script(script, options)


def _explore(options: argparse.Namespace) -> int:
    from vitrail.testing.exploring.command import ExploreJob, explore_script

    script = Path(options.script).absolute()
    script = _script(script if script.is_file() else _demos().get(options.script, script))
    keys, record = options.keys.split(",") if options.keys else None, Path(options.record)
    seconds, seed = int(options.seconds), abs(options.seed)
    job = ExploreJob(script, options.rest, seconds, seed, keys, options.check, options.deterministic, record)
    processes = min(int(options.jobs or os.cpu_count() or 1), 61)  # the most that Windows allows
    return explore_script(job, processes)


def _new(options: argparse.Namespace) -> int:
    from vitrail.starting import write_starter

    write_starter(options.folder, options.kind)
    print(well_formed(f"Wrote a game in {options.folder.absolute()}"))
    print("In that folder, play it with `python main.py` and test it with `pytest`.")
    return 0


def _build(options: argparse.Namespace) -> int:
    script = _script(Path(options.script).resolve())
    if not all(map(find_spec, ("PyInstaller", "pathspec"))):
        raise _UsageError('Building needs pip install "vitrail[build]".')
    from vitrail.freezing.building import build_game

    program = build_game(script, options.name)
    print(f"Built {program}, and it starts. Give players the whole of its folder in dist.")
    return 0


def _view(options: argparse.Namespace) -> int:
    from vitrail import viewer
    from vitrail.app import App
    from vitrail.framework.graphics.texture import Texture
    from vitrail.systems.models.loading import load_model

    try:
        model = load_model(options.model)
        panorama = Texture.load(options.panorama) if options.panorama else None
    except AssetError as error:
        raise _UsageError(error) from None

    def show() -> None:
        app = App(title=Path(options.model).name)
        viewer.build(app, model, panorama)
        app.run()

    _manage_without_a_display(options, Path(options.model).stem)
    return _launch(show, Path(options.model), options)


def _manage_without_a_display(options: argparse.Namespace, name: str) -> None:
    if not (options.offscreen or os.environ.get("VITRAIL_BACKEND") or has_display()):
        print("There is no display, so it runs offscreen.")
        options.offscreen = True
        if not (options.video or options.record or options.replay):
            os.environ.setdefault("VITRAIL_FRAMES", "1")  # only the picture is wanted
            options.screenshot = options.screenshot or str(Path(f"vitrail-{name}.png").absolute())


def _run(options: argparse.Namespace) -> int:
    script = _script(Path(options.script).absolute())
    sys.path.insert(0, str(script.parent))  # as `python GAME.py` would
    return _run_script(script, options)


def _run_script(script: Path, options: argparse.Namespace) -> int:
    sys.argv = [str(script), *options.rest]
    return _launch(lambda: runpy.run_path(str(script), run_name="__main__"), script, options)


def _launch(game: Callable[[], object], file: Path, options: argparse.Namespace) -> int:
    if options.offscreen:
        os.environ["VITRAIL_BACKEND"] = "offscreen"
        if not options.replay:
            os.environ.setdefault("VITRAIL_FRAMES", str(OFFSCREEN_FRAMES))
    options.watch = options.watch and str(file.parent)
    options.video = options.video and str(Path(options.video).absolute())
    for option in ("frames", "size", "watch", "replay", *_OUTPUTS):
        if getattr(options, option):
            os.environ[f"VITRAIL_{option.upper()}"] = getattr(options, option)
    outputs = {Path(each): file_stamp(Path(each)) for name in _OUTPUTS if (each := getattr(options, name))}
    try:
        game()
    except AssetError as error:
        if any(str(error).startswith(well_formed(str(path))) for path in (*outputs, options.replay) if path):
            raise _UsageError(error) from None
        raise
    for path, before in outputs.items():
        if file_stamp(path) == before:
            raise _UsageError(f"{path} was not written: {file.name} ended without app.run() finishing.")
        print(well_formed(f"Saved {path}"))
    if options.replay and not os.environ.get("VITRAIL_RECORD"):
        print("The replay did not differ from the recording.")
    return 0
