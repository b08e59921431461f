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
from vitrail.framework.loading import origin_of
from vitrail.framework.reflection.discovery import import_deferred
from vitrail.freezing.game_code import GameCode
from vitrail.freezing.settings import BuildSettings
from vitrail.systems.maps.tile_map import load_map

_NOT_THE_GAME = "build", "dist"
# These go only if `include` has their own name. A key would let any player pose as the game's server.
_KEYS = re.compile(
    r"\.(pem|key|pfx|p12|p8|ppk|jks|keystore|kdbx|env)$|(^|/)(id_rsa|id_ed25519|\.env)\b[^/]*$", re.IGNORECASE
)
# These go only by their own name, in the code or in `include`.
_SECRETS = re.compile(
    r"(^|/)(secrets?|tokens?|passwords?|[^/]*(credentials?|api.?keys?|client.secret|service.account)[^/]*)"
    r"\.(toml|json|ya?ml|ini|cfg|txt)$",
    re.IGNORECASE,
)
# These do not go with a folder that the code names.
_OF_THE_PROJECT = re.compile(r"(^|/)\.|^(tests/|pyproject\.toml$|pytest\.ini$)|\.(py|spec)$", re.IGNORECASE)
# These are what assets are made from, so naming their folder does not name them.
_SOURCES = re.compile(
    r"(\.(blend\d*|psd|psb|xcf|kra|ai|afdesign|afphoto|sbs|spp|max|ma|mb|c4d|ztl|aup3?|flp|als|rpp|bak|tmp"
    r"|tiled-session|md|rst|docx?|odt|pdf|xlsx?|ods|pptx?)|~|thumbs\.db|desktop\.ini)$",
    re.IGNORECASE,
)
DATA = ".json", ".toml", ".yaml", ".yml", ".xml", ".ini", ".cfg", ".csv", ".tsv", ".txt"
_WITH_PROPERTIES = ".tmx", ".tmj", ".tsx", ".tsj", ".tx", ".tj", ".ldtk", ".ldtkl", ".gltf", ".glb"
_SHADERS = ".glsl", ".vert", ".frag"
_NAMES_NO_FILE = ".wav", ".ogg", ".mp3", ".flac", ".stl"
# Where a name may stand in data: between quotes, as a word, or as a whole field, which may have spaces.
_FIELDS = (
    r'"([^"\n]{1,260}\.\w{1,12})"',
    r"'([^'\n]{1,260}\.\w{1,12})'",
    r"[^\s\"'<>,;=\[\]{}]+",
    r"[^\s\"<>,;=:\[\]-][^\r\n\t\"<>,;=:\[\]]*",
)
_FILE_NAME = re.compile(r"[^/:\0][^:\0]{0,259}\.[A-Za-z]\w*")


@dataclass
class Assets:
    """Each path is from the game's folder, and has forward slashes."""

    shipped: list[str]
    left_out: list[str]
    outside: list[Path]  # used, but not in the game's folder, so that no build can hold them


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
    files, outside = _Files(_files_in(folder)), set()
    include, exclude = _spec("include", settings.include), _spec("exclude", settings.exclude)
    waiting = [each for each in files.names if include.match_file(each) and _is_meant(each, settings.include)]
    for pattern in settings.include:
        if not pattern.startswith("!") and not any(map(_spec("include", [pattern]).match_file, files.names)):
            raise VitrailError(f"`include` in pyproject.toml has {pattern!r}, which matches no file.")
    for mention in game.mentions:
        if mention.folder.is_relative_to(folder):
            here = mention.folder.relative_to(folder)
            for start in (here, *here.parents):
                waiting += _named(mention.pattern, start.as_posix(), mention.may_be_folder, files)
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
                elif (own := files.find(path.relative_to(folder).as_posix())) and _is_for_players(own):
                    waiting.append(own)
    left_out = [each for each in set(files.names) - shipped if not re.search(r"\.py$|(^|/)\.", each)]
    beyond = [each for each in outside if not each.is_relative_to(folder)]
    return Assets(sorted(shipped), sorted(left_out), sorted(beyond))


def _is_private(name: str) -> bool:
    return bool(_KEYS.search(name) or _SECRETS.search(name) or _OF_THE_PROJECT.search(name))


def _is_for_players(name: str) -> bool:
    """Of a file that another one names. Credits may well say which .blend a model was made from."""
    return not _is_private(name) and (name.endswith(".md") or not _SOURCES.search(name))


def _is_meant(name: str, include: list[str]) -> bool:
    """To include a folder is not to include a secret that lies in it."""
    if not (_KEYS.search(name) or _SECRETS.search(name)):
        return True
    ends = [end for each in include if re.search(r"\w", end := re.split(r"[/\\]", each)[-1])]
    return _spec("include", ends).match_file(posixpath.basename(name))


def _spec(key: str, patterns: list[str]) -> GitIgnoreSpec:
    """Git takes neither `./art` nor `art\\old`, but one that excluded nothing would ship those files."""
    slashed = (re.sub(r"\\(?=[\w*.]|$)", "/", each) for each in patterns)
    try:
        return GitIgnoreSpec.from_lines([re.sub(r"^(!?)\./", r"\1/", each) for each in slashed])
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
    has_stem = re.search(r"\w\.\*$", way) or ("/" in pattern and re.match(r"\w{3}", way))
    if not (has_suffix or has_stem) and ("*" in way.partition("/")[0] or not may_be_folder):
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
    """Our own readers know what a model or a map needs. In data and properties, any name of a file counts."""
    path, suffix = folder / name, Path(name).suffix.lower()
    import_deferred()
    if suffix in (*DATA, *_SHADERS, *_WITH_PROPERTIES):
        text = _text_of(path)
        for word in _file_names_in(text):
            places = (os.path.normpath(start / word) for start in (path.parent, folder))
            yield from map(Path, filter(os.path.isfile, places))
        if suffix == ".json" and '"tileheight"' in text:  # a map from Tiled, which does not name its project
            yield from _read_by(load_map, path)
    if readers_of(suffix) and suffix not in (*DATA, *_SHADERS) and suffix not in _NAMES_NO_FILE:
        yield from _read_by(load_asset, path)


def _text_of(path: Path) -> str:
    data = path.read_bytes()
    if data.startswith(b"glTF"):  # whose first chunk is the JSON
        data = data[20 : 20 + int.from_bytes(data[12:16], "little")]
    return data.decode("utf-8-sig", "replace")


def _file_names_in(text: str) -> Iterator[str]:
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)
    words = {word.strip() for each in _FIELDS for word in re.findall(each, text) if "." in word}
    return filter(_FILE_NAME.fullmatch, {re.sub(r"[\\/]+", "/", each) for each in words})


def _read_by(load: Callable[[Path], object], path: Path) -> list[Path]:
    # A file that does not load is the game's to report, if it ever asks for it.
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(VitrailError):
        if record := origin_of(load(path)):
            return [_as_reached(read, path) for read, stamp in record.stamps.items() if stamp]
    return []


def _as_reached(read: Path, first: Path) -> Path:
    """Readers follow links, so the way from the first file is what says where the other is in the game."""
    return Path(os.path.normpath(first.parent / os.path.relpath(read, first.parent.resolve())))
