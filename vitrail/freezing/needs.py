"""Which packages and modules a game needs. All the rest that is installed stays out of its build."""

import re
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from vitrail.freezing.assets import DATA
from vitrail.freezing.game_code import GameCode


class _Signs(NamedTuple):
    """A game needs a package if its code has one of our `names`, or such a file has the `mark`."""

    names: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    mark: bytes = b""


_MODELS, _WEB_FONTS = (".gltf", ".glb"), (".woff", ".woff2")
_MAPS, _TEXTURES = (".tmx", ".tmj", ".json"), (".ktx2", *_MODELS)
_TEXT = *DATA, *_MAPS, ".ldtk", ".py", ".po", ".mo", ".ftl"
_KTX2 = rb"KTX 20|KHR_texture_basisu"
# Thai, Lao, Burmese and Khmer, in UTF-8 or escaped.
_UNSPACED = rb"\xe0[\xb8-\xbb]|\xe1[\x80-\x82\x9e\x9f]|\\u(0[eE]|10[0-9]|17[89a-fA-F])"
_SOMETIMES = {
    "aioquic": _Signs(("host", "join")),
    "backports-zstd": _Signs(suffixes=(*_MAPS, *_TEXTURES), mark=_KTX2 + b"|zstd"),
    "brotli": _Signs(suffixes=_WEB_FONTS),
    "dracopy": _Signs(suffixes=_MODELS, mark=b"KHR_draco_mesh_compression"),
    "fonttools": _Signs(suffixes=_WEB_FONTS),
    "icu4py": _Signs(suffixes=_TEXT, mark=_UNSPACED),
    "meshopt": _Signs(suffixes=_MODELS, mark=b"_meshopt_compression"),
    "opengl-basisu": _Signs(suffixes=_TEXTURES, mark=_KTX2),
    "shapely": _Signs(("NavMesh",)),
    "texture2ddecoder": _Signs(suffixes=_TEXTURES, mark=_KTX2),
    "tqdm": _Signs(("explore",)),
    "watchfiles": _Signs(),  # a built game has no --watch
}
_FOR_DEVELOPERS = "build", "docs", "inspector", "lint", "peers", "test"  # extras
_TESTING = {"Counterexample", "Snapshot", "click", "drag", "explore", "replay", "step_until", "tap"}
_OUR_TOOLS = {"vitrail.testing": _TESTING, "vitrail.systems.render.debugger": {"capture_frame"}}
_NEVER = (
    # The first two are under the GPL.
    *("readline", "_gdbm", "_dbm"),
    # Pillow's text, its colour profiles and its bridges to other toolkits.
    *("PIL._imagingft", "PIL._imagingcms", "PIL._imagingtk", "PIL.ImageTk", "PIL.ImageQt"),
)
# Parts of Python that nothing of ours uses, though some import names them.
_UNUSED = "tkinter", "curses", "sqlite3", "ssl", "_ssl", "_hashlib", "unittest", "pydoc", "doctest", "pdb"
_SECURE = {"asyncio", "ftplib", "hashlib", "hmac", "http", "imaplib", "smtplib", "ssl", "urllib", "xmlrpc"}
_FONTS = r"FiraGO_\w+|NotoSans(Math|Symbols2?)_Regular"  # which framework/text/fonts.py falls back on


def left_out_modules(game: GameCode, assets: list[Path]) -> list[str]:
    """For PyInstaller's `excludes`. It would follow every optional import of every package."""
    owners = {
        top: set(map(canonicalize_name, names)) for top, names in metadata.packages_distributions().items()
    }
    tops = {name.partition(".")[0] for name in game.imports}
    theirs = _with_requirements(each for top in tops - {"vitrail"} for each in owners.get(top, ()))
    words = game.vitrail_names | game.words & {"capture_frame"}
    files = [*game.modules, *assets]
    unused = {name for name, signs in _SOMETIMES.items() if not _is_used(signs, words, files)}
    needed = _with_requirements(_our_requirements() - unused) | theirs | {"vitrail"}
    own = {path.parent.name if path.stem == "__init__" else path.stem for path in game.modules}
    modules = {top for top, names in owners.items() if not names & needed and top.isidentifier()}
    modules -= own | tops | sys.stdlib_module_names
    modules |= {name for name, signs in _OUR_TOOLS.items() if not signs & words}
    modules |= {*_NEVER, *_unused_fonts()}
    if "PIL" in tops:
        modules -= {each for each in _NEVER if each.startswith("PIL.")}
    elif not any(each.suffix.lower() == ".avif" for each in assets):
        modules.add("PIL._avif")
    if theirs <= _with_requirements(_our_requirements() - {"aioquic"}):  # a stranger's may need anything
        is_secure = tops & _SECURE or "aioquic" in needed
        modules |= set(_UNUSED) - tops - ({"ssl", "_ssl", "_hashlib"} if is_secure else set())
    return sorted(modules)


def left_out_names(modules: list[str]) -> list[str]:
    """Ours that go with those modules. `from vitrail import *` must not ask for them."""
    return sorted(name for tool, names in _OUR_TOOLS.items() if tool in modules for name in names)


def _is_used(signs: _Signs, words: set[str], files: list[Path]) -> bool:
    return not words.isdisjoint(signs.names) or any(
        re.search(signs.mark, each.read_bytes()) for each in files if each.suffix.lower() in signs.suffixes
    )


def _our_requirements() -> set[str]:
    extras = set(metadata.metadata("vitrail").get_all("Provides-Extra") or ()) - set(_FOR_DEVELOPERS)
    return {name for name, _ in _requirements("vitrail", extras)}


def _requirements(name: str, extras: set[str]) -> list[tuple[str, set[str]]]:
    try:
        listed = map(Requirement, metadata.requires(name) or ())
    except metadata.PackageNotFoundError:
        return []
    return [
        (canonicalize_name(each.name), each.extras)
        for each in listed
        if each.marker is None or any(each.marker.evaluate({"extra": extra}) for extra in ("", *extras))
    ]


def _with_requirements(names: Iterable[str]) -> set[str]:
    found: set[tuple[str, frozenset[str]]] = set()
    waiting = [(name, set[str]()) for name in names]
    while waiting:
        name, extras = waiting.pop()
        if (name, frozenset(extras)) not in found:
            found.add((name, frozenset(extras)))
            waiting += _requirements(name, extras) if name != "vitrail" else []
    return {name for name, _ in found}


def _unused_fonts() -> list[str]:
    modules = (each.stem for each in metadata.files("pymupdf-fonts") or () if each.suffix == ".py")
    return [f"pymupdf_fonts.{each}" for each in modules if not re.fullmatch(f"__init__|{_FONTS}", each)]
