"""Finds the textures behind the names that commands use."""

from typing import NamedTuple

from vitrail.framework.errors import ArgumentError, suggest
from vitrail.framework.graphics.commands import Clear, Copy, SetTarget, whole
from vitrail.framework.graphics.requests import BUILT_IN_TARGETS, Target
from vitrail.framework.graphics.texture import Format, RenderTexture, Texture
from vitrail.framework.math.color import Color
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.record.encoder import Encoder, RenderTarget

TRANSPARENT = Color("transparent")

# What each holds is in shaders/gbuffer.glsl.
_GBUFFER: dict[str, Format] = {
    "gbuffer_color": "color",
    "gbuffer_normal": "hdr",
    "gbuffer_material": "hdr",
    "gbuffer_emission": "hdr",
}
_WHEN = {
    "camera": "a buffer that a camera or light runs. Outside a frame, draw into a RenderTexture",
    "gbuffer": "a DeferredPipeline's frame, from before_gbuffer on",
    "shadow": "a buffer at a light's event",
}


class Region(NamedTuple):
    texture: RenderTexture
    rect: Rect
    layer: int = 0


class Declared(NamedTuple):
    reads: frozenset[str]
    writes: frozenset[str]


def whole_name(name: str) -> str:
    """The G-buffer's textures are written together."""
    return "gbuffer" if name in _GBUFFER else name


class Targets:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._pool = encoder, encoder.state.pool
        # By name or, for the several textures of one, by family. A pass may bind a name to another target.
        self.bound: dict[str, RenderTarget] = {}
        self.written: set[str] = set()  # all that the passes so far declare
        self.declared: Declared | None = None  # by the user's pass that is running
        self.temporaries: dict[str, RenderTexture] = {}
        self._released: set[str] = set()
        self._own_depths: dict[RenderTexture, RenderTexture] = {}

    def open_gbuffer(self, holds_depth: bool = True) -> RenderTarget:
        """The G-buffer, cleared when first asked for. It is as large as the camera's viewport.

        Its depth then stands for the camera's, until lighting carries that over.
        """
        if "gbuffer" not in self.bound:
            size = self.bound["camera"].binding.rect.size
            colors = tuple(self._pool.borrow(name, size, kind) for name, kind in _GBUFFER.items())
            depth = self._pool.borrow("gbuffer_depth", size, "depth")
            self.bound["gbuffer"] = opened = RenderTarget(SetTarget(colors, depth, whole(depth)), "gbuffer")
            self._clear(opened, Clear(TRANSPARENT, 1.0))
            if holds_depth:
                self.bound["camera_depth"] = opened
        return self.bound["gbuffer"]

    def gbuffer_inputs(self) -> dict[str, RenderTexture]:
        return {f"u_{texture.name}": texture for texture in self.open_gbuffer().binding.textures}

    def get_temporary(self, name: str, size: tuple[int, int], kind: Format) -> None:
        if name in self.temporaries:
            self.release_temporary(name)
        elif self.declared is not None and name not in self.declared.writes:
            self.declared = self.declared._replace(
                writes=self.declared.writes | {name}
            )  # it is the pass's own
        self.temporaries[name] = self._pool.borrow(name, size, kind)
        self._clear(self.flat_target(name), Clear(None, 1.0) if kind == "depth" else Clear(TRANSPARENT, None))

    def keep(self, name: str, camera: int) -> None:
        """Give the name a texture that this camera gets again in each frame, as it was left."""
        self.temporaries[name] = self._pool.own(
            ("kept", camera), name, self.bound["camera"].binding.rect.size, "hdr"
        )

    def release_temporary(self, name: str) -> None:
        if name in BUILT_IN_TARGETS:
            raise ArgumentError(f"{name!r} is built in, and only a temporary can be released.")
        texture = self.region(name).texture
        del self.temporaries[name]
        self._released.add(name)
        self._encoder.globals.release(texture)
        self._pool.give_back(texture)
        if texture in self._own_depths:
            self._pool.give_back(self._own_depths.pop(texture))
        if self._encoder.target is not None and texture in self._encoder.target.binding.textures:
            self._encoder.target, self._encoder.no_target = None, f"The target, {name!r}, was released."

    def region(self, target: Target) -> Region:
        if isinstance(target, RenderTexture):
            return Region(target, whole(target))
        self._check(target, writing=False)
        if target in self.temporaries:
            return self.region(self.temporaries[target])
        if target in self._released:
            raise ArgumentError(f"The temporary {target!r} was released. Get it again, or release it later.")
        bound = self._built_in(target).binding
        if target == "gbuffer":
            raise ArgumentError(f"'gbuffer' is several textures. Name one of: {', '.join(_GBUFFER)}.")
        index = list(_GBUFFER).index(target) if target in _GBUFFER else 0 if target == "camera_color" else -1
        return Region(bound.textures[index], bound.rect, bound.layer)

    def mesh_target(self, target: Target, depth: Target | None = None) -> RenderTarget:
        """Where to draw meshes for a target: with a depth buffer, in the way that the target needs."""
        self._check(target, writing=True)
        if target in ("camera_color", "gbuffer", "shadow_map"):
            return self._built_in(target)
        flat = self.flat_target(target)
        if flat.binding.depth is not None:
            return flat
        (texture,) = flat.binding.colors
        if depth is not None:
            own = self.copy_of(depth)
            if own.size != texture.size:
                raise ArgumentError(
                    f"{texture!r} cannot use the camera's depth, which is {own.size[0]}×{own.size[1]}."
                )
        elif texture in self._own_depths:
            own = self._own_depths[texture]
        else:
            own = self._own_depths[texture] = self._pool.borrow("depth", texture.size, "depth")
            self._clear(RenderTarget(SetTarget((), own, whole(own))), Clear(None, 1.0))
        return RenderTarget(SetTarget((texture,), own, flat.binding.rect))

    def flat_target(self, target: Target) -> RenderTarget:
        """A target's one texture alone."""
        self._check(target, writing=True)
        texture, rect, layer = self.region(target)
        is_depth = texture._format == "depth"
        return RenderTarget(
            SetTarget(() if is_depth else (texture,), texture if is_depth else None, rect, layer)
        )

    def readable(self, source: str | Texture) -> Texture:
        """A plain texture that holds exactly the source: the source itself if it is one."""
        if not isinstance(source, str):
            return source
        texture, rect, _ = self.region(source)
        is_plain = texture._samples == 1 and not texture._layers and rect == whole(texture)
        return texture if is_plain else self.copy_of(source)

    def copy_of(self, source: Target) -> RenderTexture:
        return self.copy_region(self.region(source))

    def copy_region(self, region: Region) -> RenderTexture:
        texture, rect, layer = region
        copy = self._pool.borrow(f"copy of {texture.name}", rect.size, texture._format)
        self._encoder.emit(Copy(texture, rect, copy, (0, 0), layer))
        return copy

    def _check(self, target: Target, writing: bool) -> None:
        declared = self.declared
        if (
            declared is None
            or not isinstance(target, str)
            or not declared.writes.isdisjoint({target, whole_name(target)})
        ):
            return
        if writing or declared.reads.isdisjoint({target, whole_name(target)}):
            raise ArgumentError(
                f"The pass does not declare {target!r}. Add it to `{'writes' if writing else 'reads'}`."
            )

    def _built_in(self, name: Target) -> RenderTarget:
        if name not in BUILT_IN_TARGETS:
            valid = suggest(name, [*self.temporaries, *BUILT_IN_TARGETS])
            raise ArgumentError(
                f"There is no target {name!r}; a temporary needs get_temporary() first. {valid}"
            )
        family = str(name).partition("_")[0]
        found = self.bound.get(str(name)) or self.bound.get(family)
        if found is None:
            raise ArgumentError(f"{name!r} exists only in {_WHEN[family]}.")
        return found

    def _clear(self, found: RenderTarget, clear: Clear) -> None:
        with self._encoder.scope(target=found):
            self._encoder.clear(clear)
