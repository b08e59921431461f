"""Which of the files in a game's folder go to its players."""

import contextlib
import os
import posixpath
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from vitrail.framework.assets import load_asset, readers_of
from vitrail.framework.errors import VitrailError
from vitrail.framework.loading import cache
from vitrail.framework.reflection.discovery import import_built_ins
from vitrail.freezing.game_code import GameCode
from vitrail.freezing.settings import BuildSettings
from vitrail.systems.maps.tile_map import load_map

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
# Where a name may stand in data: between quotes, as a word, or as a whole field, which may have spaces.
_FIELDS = (
    r'"([^"\n]{1,260}\.\w{1,12})"',
    r"'([^'\n]{1,260}\.\w{1,12})'",
    r"[^\s\"'<>,;=\[\]]+",
    r"[^\s\"<>,;=:\[\]-][^\r\n\t\"<>,;=:\[\]]*",
)
_FILE_NAME = re.compile(r"[^/:\0][^:\0]{0,259}\.[A-Za-z]\w*")


@dataclass
class Assets:
    """Each path is from the game's folder, and has forward slashes."""

    shipped: list[str]
    left_out: list[str]
    outside: list[Path]  # used, but not in the game's folder, so that no build can hold them
    are_opened_by_python: bool


class _Files:
    """Those of a game. On Windows and macOS a name opens in any case, so code may well spell it otherwise."""

    def __init__(self, names: list[str]) -> None:
        self.names, self._exact = names, set(names)
        self._loose = {_folded(each): each for each in names}

    def find(self, path: str) -> str | None:
        return path if path in self._exact else self._loose.get(_folded(path))


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).lower()


def choose_assets(folder: Path, game: GameCode, settings: BuildSettings) -> Assets:
    """What the code names and what `include` adds, with all that those refer to, less `exclude`."""
    files, outside, are_opened = _Files(_files_in(folder)), set(), False
    include, exclude = _spec("include", settings.include), _spec("exclude", settings.exclude)
    waiting = [each for each in files.names if include.match_file(each)]
    for pattern in settings.include:
        if not pattern.startswith("!") and not any(map(_spec("include", [pattern]).match_file, files.names)):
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
                if not path.is_relative_to(folder):
                    outside.add(path)
                elif (own := files.find(path.relative_to(folder).as_posix())) and not _is_private(own):
                    waiting.append(own)
    left_out = [each for each in set(files.names) - shipped if not re.search(r"\.py$|(^|/)\.", each)]
    beyond = [each for each in outside if not each.is_relative_to(folder)]
    return Assets(sorted(shipped), sorted(left_out), sorted(beyond), are_opened)


def _is_private(name: str) -> bool:
    return bool(_KEYS.search(name) or _PRIVATE.search(name))


def _spec(key: str, patterns: list[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(patterns)
    except ValueError as error:
        raise VitrailError(f"`{key}` in pyproject.toml cannot be read: {error}.") from None


def _files_in(folder: Path) -> list[str]:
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
    return sorted(found)


def _named(pattern: str, start: str, may_be_folder: bool, files: _Files) -> list[str]:
    """The files that a mention fits, from the folder `start`."""
    # A start that only the running game knows is nearly always the folder of the module, or one above it.
    way = re.sub(r"^(\*/)+", "", pattern)
    if len(way) > 260 or "\n" in way or not re.search(r"\w", way):
        return []
    path = posixpath.normpath(posixpath.join(start, way))
    has_suffix = re.search(r"\.\w+$", way) is not None
    # A bare word must be spelt exactly, or the label "Notes" would ship the folder notes.
    is_surely_a_path = has_suffix or "/" in pattern
    if (own := files.find(path)) and (is_surely_a_path or own == path):
        return [] if _KEYS.search(own) else [own]
    if not has_suffix and ("*" in way.partition("/")[0] or not may_be_folder):
        return []  # as f"{count}s" would be every folder that ends in s
    spelt = _folded if is_surely_a_path else str
    stars = {"**/": "(?:[^/]+/)*", "*": "[^/]*"}
    parts = re.split(r"(\*\*/|\*)", spelt(path))
    shape = re.compile("".join(stars.get(each) or re.escape(each) for each in parts) + "(/.*)?")
    found = [each for each in files.names if shape.fullmatch(spelt(each)) and not _is_private(each)]
    if has_suffix:
        return found
    made = [each for each in found if not _SOURCES.search(each)]
    return made or [each for each in found if each.endswith(".md")]  # a folder of texts that the game shows


def _referred_to(folder: Path, name: str) -> Iterator[Path]:
    """Our own readers know what a model or a map needs. In a game's own data, any name of a file counts."""
    path, suffix = folder / name, Path(name).suffix.lower()
    import_built_ins()
    if suffix in _DATA or suffix in _SHADERS:
        text = path.read_text("utf-8-sig", "replace")
        for word in _file_names_in(text):
            places = (os.path.normpath(start / word) for start in (path.parent, folder))
            yield from map(Path, filter(os.path.isfile, places))
        if suffix == ".json" and '"tileheight"' in text:  # a map from Tiled, which does not name its project
            yield from _read_by(load_map, path)
    elif readers_of(suffix) and suffix not in _NAMES_NO_FILE:
        yield from _read_by(load_asset, path)


def _file_names_in(text: str) -> Iterator[str]:
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)
    words = {word.strip() for each in _FIELDS for word in re.findall(each, text) if "." in word}
    return filter(_FILE_NAME.fullmatch, {re.sub(r"[\\/]+", "/", each) for each in words})


def _read_by(load: Callable[[Path], object], path: Path) -> list[Path]:
    # A file that does not load is the game's to report, if it ever asks for it.
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(VitrailError):
        if record := cache.origin(load(path)):
            return [_as_reached(read, path) for read, stamp in record.stamps.items() if stamp]
    return []


def _as_reached(read: Path, first: Path) -> Path:
    """Readers follow links, so the way from the first file is what says where the other is in the game."""
    return Path(os.path.normpath(first.parent / os.path.relpath(read, first.parent.resolve())))
