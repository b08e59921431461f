"""Users' shaders.

A file's modification time is checked when it is drawn, which needs no thread, and keeps tests deterministic.
"""

import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

from vitrail.framework import checks
from vitrail.framework.asset_store import Caller, find_asset
from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.fields import Field
from vitrail.framework.errors import ShaderError, VitrailWarning
from vitrail.framework.files import PathLike, file_stamp
from vitrail.framework.graphics.glsl import Loader, Source
from vitrail.framework.loading import saved_file
from vitrail.framework.reflection.registry import register_type

ShaderKind: TypeAlias = Literal["surface", "effect", "program"]

MAX_PROPERTIES = 4  # the instance table has a vec4 for each


def identifier(what: str, name: Any) -> str:
    """A name that a user gives to something in GLSL."""
    if not isinstance(name, str) or not re.fullmatch(r"(?!gl_|[auv]_|vt_|VT_)[A-Za-z]\w*", name, re.ASCII):
        checks.refuse(what, "a GLSL name that does not start with gl_, a_, u_, v_, vt_ or VT_", name)
    return name


@register_type(name="Shader", role="asset")
class Shader(checks.Guarded):
    """GLSL for a material. What it is depends on the functions that it defines.

    - `void surface(inout Surface s)` and/or `void vertex(inout Vertex v)`: Vitrail does the rest.
    - `vec3 shade(Surface s, LightSample light)`, with or without those: the response to each light.
    - `vec4 effect(vec2 uv)`: an image filter, for blits and camera effects.
    - `void main()`: a whole program, with its stages under `#ifdef VERTEX` and `#ifdef FRAGMENT`.

    `properties` feeds GLSL variables from each entity's columns, as in `{"heat": Ember.heat}`.
    `reach` is how far the shader may move a vertex, in the mesh's units; culling allows for it.
    """

    __slots__ = (
        "__weakref__",
        "_files",
        "_good",
        "_path",
        "_reach",
        "fault",
        "is_stand_in",
        "kind",
        "name",
        "properties",
        "source",
    )
    _internal = """fall_back fault has_file is_stand_in kind margin mark_good of properties reads_lights
        reload_if_changed source"""
    source: Source
    kind: ShaderKind
    properties: dict[str, AnyField]
    is_stand_in: bool
    fault: str | None  # why its file is not the version in use

    @checks.keywords
    def __init__(
        self,
        source: str,
        properties: Mapping[str, Any] | None = None,
        reach: float = 1.0,
        name: str = "shader",
    ) -> None:
        loader, caller = Loader(), Caller.nearest()
        origin = f"(the string at {caller.file}:{caller.line})" if name == "shader" else name
        text = loader.from_text(checks.instance("The source", source, str), origin, caller.file.parent)
        self._begin(text, loader, None, name, properties, reach)

    @staticmethod
    @checks.keywords
    def load(path: PathLike, properties: Mapping[str, Any] | None = None, reach: float = 1.0) -> "Shader":
        """Read a file. It is read again whenever it or one of its includes changes."""
        found, loader, shader = find_asset(path), Loader(), object.__new__(Shader)
        return Shader._begin(shader, loader.from_file(found), loader, found, found.name, properties, reach)

    @staticmethod
    def of(source: Source, name: str, properties: Mapping[str, Any]) -> "Shader":
        """One that Vitrail has put together."""
        return Shader._begin(object.__new__(Shader), source, Loader(), None, name, dict(properties), 0)

    def _begin(
        self, source: Source, loader: Loader, path: Path | None, name: str, properties: Any, reach: float
    ) -> "Shader":
        self.name, self._path, self._files = checks.instance("name", name, str), path, loader.files
        self._set(source=source, kind=self._kind_of(source), is_stand_in=False, fault=None)
        self._good, self._reach = source, checks.number("reach", reach, 0)
        self._set(properties=dict(checks.instance("properties", properties or {}, dict)))
        checks.integer("The number of properties", len(self.properties), 0, MAX_PROPERTIES)
        for key, column in self.properties.items():
            identifier("A property's name", key)
            if not isinstance(column, Field) or column.dtype in (object, "U12"):
                wanted = "a numeric field of a Columnar, such as Ember.heat"
                checks.refuse(f"The property {key!r}", wanted, column)
        return self

    def _kind_of(self, source: Source) -> ShaderKind:
        name = self._path or self.name
        if "main" in source.functions:
            return "program"
        if found := re.search(r"\bvoid\s+(surface|vertex)\s*\((?!\s*inout\b)", source.text):
            raise ShaderError(f"{name}: `{found[1]}` changes nothing unless its parameter is `inout`.")
        if not source.functions:
            raise ShaderError(
                f"{name} defines nothing that Vitrail can call. It needs "
                "`void surface(inout Surface s)`, `void vertex(inout Vertex v)`, "
                "`vec3 shade(Surface s, LightSample light)`, `vec4 effect(vec2 uv)` or `void main()`."
            )
        return "effect" if "effect" in source.functions else "surface"

    @property
    def has_file(self) -> bool:
        return self._path is not None

    @property
    def margin(self) -> float:
        return self._reach if self.source.functions & {"vertex", "main"} else 0.0

    @property
    def reads_lights(self) -> bool:
        return not self.source.libraries.isdisjoint(("lights", "surroundings"))

    def reload_if_changed(self) -> None:
        """Called as it is drawn. That needs no watcher's thread, so it serves tests and built games too."""
        if self._path is None or all(file_stamp(path) == stamp for path, stamp in self._files.items()):
            return
        loader = Loader()
        try:
            source = loader.from_file(self._path)
            if self._kind_of(source) != self.kind:
                raise ShaderError(f"{self._path} is no longer a {self.kind} shader.")
            self._set(source=source, fault=None)
        except ShaderError as error:
            self._keep_good(error)
        self._files = loader.files

    def mark_good(self) -> None:
        """A whole frame has been drawn with this version, so it is the one to fall back to."""
        self._good = self.source

    def fall_back(self, error: ShaderError) -> None:
        """Go back to the last good version, or raise the error if that is the one that failed."""
        if self.source is self._good:
            raise error
        self._keep_good(error)

    def _keep_good(self, error: ShaderError) -> None:
        fault = f"{self.name} keeps its last good version. {error}"
        self._set(source=self._good, fault=fault)
        warnings.warn(fault, VitrailWarning, stacklevel=2)

    def _save_(self) -> dict[str, Any]:
        if self.is_stand_in:  # for a client. A save has what it stands for instead
            return {"missing": self.name}
        origin = {"file": self._path} if self._path else {"name": self.name, "source": self._good.text}
        return {**origin, "properties": dict(self.properties), "reach": self._reach}

    @staticmethod
    def _load_(file: Any = None, missing: str | None = None, **options: Any) -> "Shader":
        if missing is not None:
            return Shader._stand_in_(Path(missing))
        return Shader(**options) if file is None else Shader.load(saved_file(file), **options)

    @staticmethod
    def _stand_in_(path: Path) -> "Shader":
        """For a save whose file cannot be read. It takes any parameters, and changes no picture."""
        shader = Shader("vec4 effect(vec2 uv) { return texture(source, uv); }", name=path.name)
        return Shader._set(shader, is_stand_in=True)

    def __repr__(self) -> str:
        return f"Shader({self.name!r})"
