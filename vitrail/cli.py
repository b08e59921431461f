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
)
from vitrail.framework.files import file_stamp
from vitrail.framework.platform.opengl import has_display
from vitrail.launch import parse_count, parse_size, parse_video

BEST_DEMO = "stained_glass"
OFFSCREEN_FRAMES = 30
_OUTPUTS = "screenshot", "capture", "record", "video"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    rest = rest[1:] if rest[:1] == ["--"] else rest
    try:
        if options.command == "doctor":
            from vitrail.doctor import doctor

            parser.parse_args(arguments)
            return 0 if doctor() else 1
        if options.command == "new":
            return _new(parser.parse_args(arguments))
        if options.command == "build":
            return _build(parser.parse_args(arguments))
        if options.command == "explore":
            return _explore(options, rest)
        if options.command == "view":
            return _view(parser.parse_args(arguments))
        return _demo(options, rest) if options.command == "demo" else _run(options, rest)
    except (OpenGLError, ReplayError, _UsageError) as error:  # a game's own errors keep their traceback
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
    commands = parser.add_subparsers(dest="command", required=True)
    demo = commands.add_parser("demo", help="run a sample scene", allow_abbrev=False)
    demo.add_argument("name", nargs="?", default=BEST_DEMO, help="by default, %(default)s")
    demo.add_argument("--list", action="store_true", help="print the demos")
    run = commands.add_parser(
        "run", help="run a game's script; it gets any other arguments", allow_abbrev=False
    )
    run.add_argument("script", metavar="GAME.py")
    view = commands.add_parser("view", help="look at a glTF, FBX, OBJ, PLY or STL model", allow_abbrev=False)
    view.add_argument("model", metavar="MODEL", type=os.path.abspath)
    view.add_argument("--panorama", metavar="FILE", type=os.path.abspath, help="light it with this picture")
    new = commands.add_parser("new", help="write a small game, with its tests", allow_abbrev=False)
    new.add_argument("folder", metavar="FOLDER", type=Path)
    new.add_argument(
        "--kind", choices=("3d", "2d", "multiplayer"), default="3d", help="by default, %(default)s"
    )
    build = commands.add_parser(
        "build", help="freeze a game for players who have no Python", allow_abbrev=False
    )
    build.add_argument(
        "script", metavar="GAME.py", nargs="?", default="main.py", help="by default, %(default)s"
    )
    build.add_argument("--name", help="of the program; by default, that in pyproject.toml or of the folder")
    explore = commands.add_parser(
        "explore", help="play a game's script at random, and report what breaks", allow_abbrev=False
    )
    explore.add_argument("script", metavar="GAME.py", help="or the name of a demo")
    explore.add_argument(
        "--seconds", metavar="N", type=_checked(parse_count), default="60", help="by default, %(default)s"
    )
    explore.add_argument(
        "--jobs", metavar="N", type=_checked(parse_count), help="processes; by default, one for each core"
    )
    explore.add_argument("--seed", metavar="N", type=int, default=0)
    explore.add_argument("--keys", metavar="A,B", help="by default, all that the game reads")
    explore.add_argument(
        "--check", metavar="NAME", help="a function of the world, in the script, to call after each frame"
    )
    explore.add_argument(
        "--deterministic", action="store_true", help="also check that the same input gives the same game"
    )
    explore.add_argument(
        "--record",
        metavar="FILE",
        type=os.path.abspath,
        default="counterexample.jsonl",
        help="by default, %(default)s",
    )
    commands.add_parser("doctor", help="report on OpenGL and on what is missing")
    for command in (demo, run, view):
        command.add_argument(
            "--offscreen", action="store_true", help=f"open no window; {OFFSCREEN_FRAMES} frames by default"
        )
        command.add_argument(
            "--frames", metavar="N", type=_checked(parse_count), help="stop after N frames of 1/60 s"
        )
        command.add_argument("--size", metavar="WxH", type=_checked(parse_size))
        command.add_argument("--screenshot", metavar="FILE", type=os.path.abspath, help="save the last frame")
        command.add_argument(
            "--capture", metavar="FILE", type=os.path.abspath, help="write its steps as an HTML page"
        )
        command.add_argument(
            "--video", metavar="FILE", type=_checked(parse_video), help="film a GIF or a WebP"
        )
        command.add_argument("--watch", action="store_true", help="reload changed code, textures and models")
        command.add_argument(
            "--record", metavar="FILE", type=os.path.abspath, help="store what the player does"
        )
        command.add_argument(
            "--replay",
            metavar="FILE",
            type=os.path.abspath,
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


def _demos() -> dict[str, Path]:
    spec = find_spec("vitrail.demos")  # found by name, since it lies elsewhere in a checkout
    assert spec is not None and spec.origin is not None
    folder = Path(spec.origin).parent
    games = {path.parent.name: path for path in sorted(folder.glob("[a-z]*/__main__.py"))}
    return games | {path.stem: path for path in sorted(folder.glob("[a-z]*.py"))}


def _demo(options: argparse.Namespace, rest: list[str]) -> int:
    demos = _demos()
    if options.list:
        for name, path in demos.items():
            print(f"{name:<16} {(ast.get_docstring(ast.parse(path.read_bytes())) or '').splitlines()[0]}")
        return 0
    if options.name not in demos:
        raise _UsageError(f"There is no demo called {options.name!r}. {suggest(options.name, demos)}")
    if (
        rest
        and demos[options.name].stem != "__main__"
        and b"argparse" not in demos[options.name].read_bytes()
    ):
        raise _UsageError(f"The demo {options.name} does not take {' '.join(rest)}. See vitrail demo --help.")
    _manage_without_a_display(options, options.name)
    return _run_script(demos[options.name], options, rest)


def _explore(options: argparse.Namespace, rest: list[str]) -> int:
    from vitrail.testing.exploring.command import ExploreJob, explore_script

    script = Path(options.script).absolute()
    if not (script := script if script.is_file() else _demos().get(options.script, script)).is_file():
        raise _UsageError(f"There is no script {script}.")
    keys, record = options.keys.split(",") if options.keys else None, Path(options.record)
    job = ExploreJob(
        script,
        rest,
        int(options.seconds),
        abs(options.seed),
        keys,
        options.check,
        options.deterministic,
        record,
    )
    return explore_script(
        job, min(int(options.jobs or os.cpu_count() or 1), 61)
    )  # the most that Windows allows


def _new(options: argparse.Namespace) -> int:
    from vitrail.starting import write_starter

    try:
        write_starter(options.folder, options.kind)
    except AssetError as error:
        raise _UsageError(error) from None
    print(f"Wrote a game in {options.folder.absolute()}")
    print("In that folder, play it with `python main.py` and test it with `pytest`.")
    return 0


def _build(options: argparse.Namespace) -> int:
    if not (script := Path(options.script).resolve()).is_file():
        raise _UsageError(f"There is no script {script}.")
    if not all(map(find_spec, ("PyInstaller", "pathspec"))):
        raise _UsageError('Building needs pip install "vitrail[build]".')
    from vitrail.freezing.building import build_game

    try:
        program = build_game(script, options.name)
    except VitrailError as error:
        raise _UsageError(error) from None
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


def _run(options: argparse.Namespace, rest: list[str]) -> int:
    script = Path(options.script).absolute()
    if not script.is_file():
        raise _UsageError(f"There is no script {script}.")
    sys.path.insert(0, str(script.parent))  # as `python GAME.py` would
    return _run_script(script, options, rest)


def _run_script(script: Path, options: argparse.Namespace, rest: list[str]) -> int:
    sys.argv = [str(script), *rest]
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
        if any(str(error).startswith(str(path)) for path in (*outputs, options.replay) if path):
            raise _UsageError(error) from None
        raise
    for path, before in outputs.items():
        if file_stamp(path) == before:
            raise _UsageError(f"{path} was not written: {file.name} ended without app.run() finishing.")
        print(f"Saved {path}")
    if options.replay and not os.environ.get("VITRAIL_RECORD"):
        print("The replay did not differ from the recording.")
    return 0
