"""GLSL text: includes, what it declares, and where each line came from."""

import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vitrail.framework.errors import ShaderError, suggest
from vitrail.framework.files import file_stamp

MAX_LINES = 50_000
MAX_INCLUDE_DEPTH = 32

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]+)"\s*$')
LIBRARY = re.compile(r"\s*#\s*include\s*<\s*([^>\s]*)\s*>\s*$")
# What each gives. Vitrail's own names have a prefix, so a shader that does not ask may have these for itself.
LIBRARIES = {
    "lights": ("LightSample", "sun_count", "light_count", "get_light"),
    "depth": ("world_position",),
    "surroundings": ("surrounding_light",),
    "samples": ("sample_count", "source_sample"),
    "gbuffer": (
        *("gbuffer_color", "gbuffer_normal", "gbuffer_material", "gbuffer_position", "gbuffer_ambient"),
        *("eye_position", "eye_to_uv", "fog_clarity"),
    ),
}
_SHADE = re.compile(r"\bvec3\s+shade\s*\([^(),]*\bSurface\b[^(),]*,[^(),]*\bLightSample\b[^(),]*\)")
_NAME_IN_USE = re.compile(r"\bstruct\s+\w+\s*\{[^}]*\}|\.\w+|(\w+)")
_UNIFORM = re.compile(r"\buniform\s+(?:(?:low|medium|high)p\s+)?(\w+)\s+([^;{]+);")
_FUNCTION = re.compile(r"\b(?:(?:low|medium|high)p[ \t]+)?\w+[ \t]+(\w+)\s*\([^(){};#]*\)\s*\{")
_BRACE = re.compile("[{}]")
_WORD = re.compile(r"\w+")
_BRACKETED = re.compile(r"\([^()]*\)")
# Those of GLSL 4.10 that compare neighbouring pixels, and the one of Vitrail's that a `shade` may call.
_DERIVATIVE = re.compile(
    r"\b(dFd[xy]|fwidth|texture(Proj)?(Offset)?|textureQueryLod|material_color|get_light)\s*\("
)
_OPEN_LOOP = re.compile(r"\bwhile\b|\bfor\s*\([^;]*;\s*(true\s*)?;")
_DECLARATOR = re.compile(r"(?:^|,)\s*(\w+)\s*(?:\[\s*(\w+)\s*\])?")


class SourceLine(NamedTuple):
    text: str
    origin: str
    number: int


class Uniform(NamedTuple):
    type: str
    length: str  # as written between the brackets; empty if it is no array

    def __str__(self) -> str:
        return f"{self.type}[{self.length}]" if self.length else self.type


@dataclass(frozen=True, eq=False)
class Source:
    """Text with its includes in place and its comments gone."""

    lines: tuple[SourceLine, ...]

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @cached_property
    def uniforms(self) -> dict[str, Uniform]:
        found = {}
        for kind, declarators in _UNIFORM.findall(self.text):
            # The commas in an initialiser part no names.
            for name, length in _DECLARATOR.findall(_without_brackets(declarators)):
                found[name] = Uniform(kind, length)
        return found

    @cached_property
    def functions(self) -> frozenset[str]:
        """Which of the functions that Vitrail calls are defined."""
        found = re.findall(r"\b(?:void|vec4)\s+(surface|vertex|effect|main)\s*\(", self.text)
        # A function of that name is the user's own affair unless it takes Vitrail's LightSample.
        shades = _SHADE.search(self.text) and not re.search(r"\bstruct\s+LightSample\b", self.text)
        return frozenset(found + ["shade"] * bool(shades))

    @cached_property
    def shade_takes_derivatives(self) -> bool:
        """Whether `shade`, or what it calls, needs its neighbouring pixels to be running it too."""
        return "shade" in self.functions and bool(_DERIVATIVE.search(self._reached_from({"shade"})))

    @cached_property
    def can_defer_discard(self) -> bool:
        """Whether it discards, and would come to an end if `discard` did not stop it."""
        discards = re.search(r"\bdiscard\b", self.text) is not None
        return discards and "main" not in self.functions and not _OPEN_LOOP.search(self.text)

    @cached_property
    def libraries(self) -> frozenset[str]:
        """The names in its `#include <name>` lines."""
        return frozenset(found[1] for line in self.lines if (found := LIBRARY.match(line.text)))

    @cached_property
    def names(self) -> set[str]:
        """Of its functions, structs, macros, uniforms and other global variables."""
        outside = self._keeping(set())
        found = {*re.findall(r"(?:#\s*define|\bstruct)\s+(\w+)", outside), *self.bodies}
        outside = _without_brackets(re.sub(r"#.*|\{[^}]*\}|\[[^]]*\]", "", outside))
        return found.union(re.findall(r"(\w+)\s*[,;]", re.sub(r"=[^,;]*", "", outside)))

    @cached_property
    def definitions(self) -> list[tuple[str, int, int]]:
        """Each function's name, and where in `text` it starts and ends."""
        found, end = [], 0
        while head := _FUNCTION.search(self.text, end):
            depth, end = 1, len(self.text)
            for brace in _BRACE.finditer(self.text, head.end()):
                depth += 1 if brace[0] == "{" else -1
                if depth == 0:
                    end = brace.end()
                    found.append((head[1], head.start(), end))
                    break
        return found

    @cached_property
    def bodies(self) -> dict[str, str]:
        """The text of each function, with that of its overloads."""
        found: dict[str, str] = {}
        for name, start, end in self.definitions:
            found[name] = found.get(name, "") + self.text[start:end]
        return found

    def for_stage(self, stage: str) -> tuple[SourceLine, ...]:
        """The lines with the functions blanked that only the other stage uses, which may not compile here."""
        roots = {"vertex", "main"} if stage == "VERTEX" else self.bodies.keys() - self._needed_by({"vertex"})
        return self._with_text(self._reached_from(roots))

    def uniforms_read(self) -> dict[str, Uniform]:
        """Those that `main`, a function that it calls, or a macro names."""
        words = set(_WORD.findall(_UNIFORM.sub("", self._reached_from({"main"}))))
        return {name: uniform for name, uniform in self.uniforms.items() if name in words}

    def _reached_from(self, roots: set[str]) -> str:
        return self._keeping(self._needed_by(roots))

    def _needed_by(self, roots: set[str]) -> set[str]:
        unread = [*roots, *_WORD.findall(self._keeping(set()))]  # a macro may call a function too
        needed = set()
        for name in unread:
            if name in self.bodies and name not in needed:
                needed.add(name)
                unread += _WORD.findall(self.bodies[name])
        return needed

    def renamed(self, names: set[str], prefix: str) -> "Source":
        """The members of structs keep their names."""

        def rename(found: re.Match[str]) -> str:
            return prefix * (found[1] in names) + found[0] if found[1] else found[0]

        if structs := names.intersection(re.findall(r"\bstruct\s+(\w+)", self.text)):
            text = re.sub(rf"\b({'|'.join(structs)})\b", rename, self.text)
            return Source(self._with_text(text)).renamed(names - structs, prefix)
        return Source(self._with_text(_NAME_IN_USE.sub(rename, self.text)))

    def _keeping(self, functions: set[str]) -> str:
        text = self.text
        for name, start, end in reversed(self.definitions):
            if name not in functions:
                text = text[:start] + _blank(text[start:end]) + text[end:]
        return text

    def _with_text(self, text: str) -> tuple[SourceLine, ...]:
        return tuple(line._replace(text=new) for line, new in zip(self.lines, text.split("\n"), strict=True))


def library_hints(source: Source) -> list[str]:
    """For a shader that does not compile: the names that it uses, and has neither defined nor included."""
    unknown = set(_WORD.findall(source.text)) - source.names
    if "shade" in source.functions:
        unknown.discard("LightSample")
    hints = [
        f"`{name}` needs the line `#include <{library}>`."
        for library, names in LIBRARIES.items()
        for name in names
        if name in unknown and library not in source.libraries
    ]
    if "LightSample" in unknown and "shade" in source.names:
        hints.append("Vitrail calls only `vec3 shade(Surface s, LightSample light)`.")
    return hints


def _without_brackets(text: str) -> str:
    while _BRACKETED.search(text):
        text = _BRACKETED.sub("", text)
    return text


def _blank(text: str) -> str:
    return " " + "\n" * text.count("\n")


class Loader:
    """Reads one shader, and remembers the state of every file that it looked at."""

    def __init__(self) -> None:
        self.files: dict[Path, tuple[int, int] | None] = {}
        self._lines: list[SourceLine] = []
        self._open: list[Path] = []

    def from_text(self, text: str, origin: str, folder: Path) -> Source:
        self._add_text(text, origin, folder)
        return Source(tuple(self._lines))

    def from_file(self, path: Path) -> Source:
        self._add_file(path, "")
        return Source(tuple(self._lines))

    def _add_file(self, path: Path, where: str) -> None:
        self.files[path] = file_stamp(path)
        try:
            text = path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise ShaderError(f"{where}{path} cannot be read: {error.strerror}.") from None
        self._open.append(path)
        self._add_text(text, str(path), path.parent)
        self._open.pop()

    def _add_text(self, text: str, origin: str, folder: Path) -> None:
        if "\0" in text:
            raise ShaderError(f"{origin} is not UTF-8 text; it may be UTF-16. Save it as UTF-8.")
        if len(self._lines) + text.count("\n") > MAX_LINES or len(self._open) > MAX_INCLUDE_DEPTH:
            raise ShaderError(
                f"{origin} passes the limit of {MAX_LINES} lines or {MAX_INCLUDE_DEPTH} nested includes."
            )
        for number, line in enumerate(_COMMENT.sub(lambda found: _blank(found[0]), text).split("\n"), 1):
            if (library := LIBRARY.match(line)) and library[1] not in LIBRARIES:
                raise ShaderError(
                    f"{origin}:{number}: there is no <{library[1]}>. {suggest(library[1], LIBRARIES)}"
                )
            if (include := _INCLUDE.match(line)) is None:
                # Vitrail writes the version line itself.
                kept = "" if line.lstrip().startswith("#version") else line
                self._lines.append(SourceLine(kept, origin, number))
            elif (path := (folder / include[1].replace("\\", "/")).resolve()) not in self._open:
                # A guard, since only the preprocessor knows whether an earlier include was in a live branch.
                guard = f"VT_INCLUDED_{zlib.crc32(bytes(path))}"
                directives = f"#ifndef {guard}", f"#define {guard}"
                self._lines += [SourceLine(each, origin, number) for each in directives]
                self._add_file(path, f"{origin}:{number}: ")
                self._lines.append(SourceLine("#endif", origin, number))
