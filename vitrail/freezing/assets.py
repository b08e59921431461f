"""Which of the files in a game's folder go to its players."""

import contextlib
import os
import posixpath
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from vitrail.framework.assets import load_asset, readers_of
from vitrail.framework.errors import VitrailError
from vitrail.framework.loading import cache
from vitrail.framework.reflection.discovery import import_built_ins
from vitrail.freezing.game_code import GameCode
from vitrail.freezing.settings import BuildSettings

_NOT_THE_GAME = "build", "dist"
# These go only by `include`. A key would let any player pose as the game's server.
_KEYS = re.compile(r"\.(pem|key|pfx|p12)$|(^|/)(id_rsa|id_ed25519|\.env)\b[^/]*$", re.IGNORECASE)
# These go only when the code names that very file.
_PRIVATE = re.compile(
    r"(^|/)(\.|(secrets?|credentials?|tokens?|passwords?)\.(toml|json|ya?ml|ini|cfg|txt|env)$)"
    r"|^(tests/|pyproject\.toml$|pytest\.ini$)|\.(py|spec)$",
    re.IGNORECASE,
)
# These are what assets are made from, so naming their folder does not name them.
_SOURCES = re.compile(
    r"(\.(blend\d*|psd|psb|xcf|kra|ai|afdesign|afphoto|sbs|spp|max|ma|mb|c4d|ztl|aup3?|flp|als|rpp|bak|tmp"
    r"|tiled-session|md|rst|docx?|odt|pdf|xlsx?|ods|pptx?)|~|thumbs\.db|desktop\.ini)$",
    re.IGNORECASE,
)
_DATA = ".json", ".toml", ".yaml", ".yml", ".xml", ".ini", ".cfg", ".csv", ".tsv", ".txt"
_SHADERS = ".glsl", ".vert", ".frag"
_NAMES_NO_FILE = ".wav", ".ogg", ".mp3", ".flac", ".stl"
_QUOTED_OR_BARE = re.compile(r"""["']([^"'\n]{1,260}\.\w{1,12})["']"""), re.compile(r"[^\s\"'<>,;=\[\]]+")


@dataclass
class Assets:
    """Each path is from the game's folder, and has forward slashes."""

    shipped: list[str]
    left_out: list[str]
    outside: list[Path]  # used, but not in the game's folder, so that no build can hold them
    are_opened_by_python: bool


def choose_assets(folder: Path, game: GameCode, settings: BuildSettings) -> Assets:
    """What the code names and what `include` adds, with all that those refer to, less `exclude`."""
    files, outside, are_opened = _files_in(folder), set(), False
    include, exclude = _spec("include", settings.include), _spec("exclude", settings.exclude)
    waiting = [each for each in files if include.match_file(each)]
    for pattern in settings.include:
        if not pattern.startswith("!") and not any(map(_spec("include", [pattern]).match_file, files)):
            raise VitrailError(f"`include` in pyproject.toml has {pattern!r}, which matches no file.")
    for mention in game.mentions:
        if mention.folder.is_relative_to(folder):
            here = mention.folder.relative_to(folder)
            for start in (here, *here.parents):
                named = _named(mention.pattern, start.as_posix(), mention.may_be_folder, files)
                waiting += named
                are_opened |= bool(named) and mention.is_opened and not mention.pattern.startswith("*/")
            way = mention.pattern.removeprefix("*/")
            if way.startswith("../") and os.path.isfile(up := os.path.normpath(mention.folder / way)):  # noqa: PTH113
                outside.add(Path(up))
    shipped: set[str] = set()
    while waiting:
        if (name := waiting.pop()) not in shipped and not exclude.match_file(name):
            shipped.add(name)
            for path in _referred_to(folder, name):
                way = Path(os.path.relpath(path, folder)).as_posix() if path.is_relative_to(folder) else ""
                if way in files and not (_KEYS.search(way) or _PRIVATE.search(way)):
                    waiting.append(way)
                outside |= set() if way else {path}
    left_out = [each for each in files.keys() - shipped if not re.search(r"\.py$|(^|/)\.", each)]
    beyond = [each for each in outside if not each.is_relative_to(folder)]
    return Assets(sorted(shipped), sorted(left_out), sorted(beyond), are_opened)


def _spec(key: str, patterns: list[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(patterns)
    except ValueError as error:
        raise VitrailError(f"`{key}` in pyproject.toml cannot be read: {error}.") from None


def _files_in(folder: Path) -> dict[str, None]:
    """But for builds, virtual environments, caches and hidden folders."""
    found = []
    for own, folders, files in os.walk(folder, followlinks=True):
        here = Path(own)
        above = {each.resolve() for each in (here, *here.parents)}  # a link to one of these has no end
        folders[:] = [
            each
            for each in folders
            if not each.startswith(".")
            and each != "__pycache__"
            and (here / each).resolve() not in above
            and not (each in _NOT_THE_GAME and here == folder)
            and not any((here / each / sign).exists() for sign in ("pyvenv.cfg", "conda-meta"))
        ]
        found += [(here / each).relative_to(folder).as_posix() for each in files if (here / each).is_file()]
    return dict.fromkeys(sorted(found))


def _named(pattern: str, start: str, may_be_folder: bool, files: dict[str, None]) -> list[str]:
    # A start that only the running game knows is nearly always the folder of the module, or one above it.
    way = re.sub(r"^(\*/)+", "", pattern)
    if len(way) > 260 or "\n" in way or not re.search(r"\w", way):
        return []
    path = posixpath.normpath(posixpath.join(start, way))
    if path in files:
        return [] if _KEYS.search(path) else [path]
    has_suffix = re.search(r"\.\w+$", way) is not None
    if not has_suffix and ("*" in way.partition("/")[0] or not may_be_folder):
        return []  # as f"{count}s" would be every folder that ends in s
    stars = {"**/": "(?:[^/]+/)*", "*": "[^/]*"}
    shape = re.compile(
        "".join(stars.get(each) or re.escape(each) for each in re.split(r"(\*\*/|\*)", path)) + "(/.*)?"
    )
    found = [
        each for each in files if shape.fullmatch(each) and not (_KEYS.search(each) or _PRIVATE.search(each))
    ]
    if has_suffix:
        return found
    return [each for each in found if not _SOURCES.search(each)] or [
        each for each in found if each.endswith(".md")
    ]


def _referred_to(folder: Path, name: str) -> Iterator[Path]:
    """Our own readers know what a model or a map needs. In a game's own data, any name of a file counts."""
    path, suffix = folder / name, Path(name).suffix.lower()
    import_built_ins()
    if suffix in _DATA or suffix in _SHADERS:
        text = re.sub(
            r"\\u([0-9a-fA-F]{4})",
            lambda found: chr(int(found[1], 16)),
            path.read_text("utf-8-sig", "replace"),
        )
        words = {re.sub(r"[\\/]+", "/", word) for each in _QUOTED_OR_BARE for word in each.findall(text)}
        for word in filter(re.compile(r"[^/:\0]([^:\0]{0,259})\.[A-Za-z]\w*").fullmatch, words):
            places = (os.path.normpath(start / word) for start in (path.parent, folder))
            yield from map(Path, filter(os.path.isfile, places))
    elif readers_of(suffix) and suffix not in _NAMES_NO_FILE:
        # A file that does not load is the game's to report, if it ever asks for it.
        with warnings.catch_warnings(action="ignore"), contextlib.suppress(VitrailError):
            record = cache.origin(load_asset(path))
            for read, stamp in record.stamps.items() if record else ():
                yield from [_as_reached(read, path)] if stamp else []


def _as_reached(read: Path, first: Path) -> Path:
    """Readers follow links, so the way from the first file is what says where the other is in the game."""
    return Path(os.path.normpath(first.parent / os.path.relpath(read, first.parent.resolve())))
