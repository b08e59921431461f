"""Finds the textures behind the names that commands use."""

from typing import NamedTuple

from vitrail.framework.errors import ArgumentError, suggest
from vitrail.framework.graphics.commands import Clear, Copy, SetTarget, whole
from vitrail.framework.graphics.requests import BUILT_IN_TARGETS, Target
from vitrail.framework.graphics.texture import Format, RenderTexture, Texture
from vitrail.framework.math.color import Color
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.encoder import Canvas, Encoder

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


class Targets:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._pool = encoder, encoder.state.pool
        self.camera: Canvas | None = None
        self.gbuffer: Canvas | None = None
        self.gbuffer_is_lit = False
        self.shadow_map: Canvas | None = None
        self.temporaries: dict[str, RenderTexture] = {}
        self._released: set[str] = set()
        self._own_depths: dict[RenderTexture, RenderTexture] = {}

    def open_gbuffer(self) -> Canvas:
        """The G-buffer, cleared when first asked for. It is as large as the camera's viewport."""
        if self.gbuffer is None:
            size = self.region("camera_color").rect.size
            colors = tuple(self._pool.borrow(name, size, kind) for name, kind in _GBUFFER.items())
            depth = self._pool.borrow("gbuffer_depth", size, "depth")
            self.gbuffer = Canvas(SetTarget(colors, depth, whole(depth)), "gbuffer")
            self._clear(self.gbuffer, Clear(TRANSPARENT, 1.0))
        return self.gbuffer

    def gbuffer_inputs(self) -> dict[str, RenderTexture]:
        return {f"u_{texture.name}": texture for texture in self.open_gbuffer().target.textures}

    def get_temporary(self, name: str, size: tuple[int, int], kind: Format) -> None:
        if name in self.temporaries:
            self.release_temporary(name)
        self.temporaries[name] = self._pool.borrow(name, size, kind)
        self._clear(self.flat_canvas(name), Clear(None, 1.0) if kind == "depth" else Clear(TRANSPARENT, None))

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
        if self._encoder.canvas is not None and texture in self._encoder.canvas.target.textures:
            self._encoder.canvas, self._encoder.no_canvas = None, f"The target, {name!r}, was released."

    def region(self, target: Target) -> Region:
        if isinstance(target, RenderTexture):
            return Region(target, whole(target))
        if target in self.temporaries:
            return self.region(self.temporaries[target])
        if target in self._released:
            raise ArgumentError(f"The temporary {target!r} was released. Get it again, or release it later.")
        bound = self._built_in(target).target
        if target == "gbuffer":
            raise ArgumentError(f"'gbuffer' is several textures. Name one of: {', '.join(_GBUFFER)}.")
        index = list(_GBUFFER).index(target) if target in _GBUFFER else 0 if target == "camera_color" else -1
        return Region(bound.textures[index], bound.rect, bound.layer)

    def canvas(self, target: Target, depth: Target | None = None) -> Canvas:
        """Where to draw meshes for a target: with a depth buffer, in the way that the target needs."""
        if target in ("camera_color", "gbuffer", "shadow_map"):
            return self._built_in(target)
        flat = self.flat_canvas(target)
        if flat.target.depth is not None:
            return flat
        (texture,) = flat.target.colors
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
            self._clear(Canvas(SetTarget((), own, whole(own))), Clear(None, 1.0))
        return Canvas(SetTarget((texture,), own, flat.target.rect))

    def flat_canvas(self, target: Target) -> Canvas:
        """A target's one texture alone."""
        texture, rect, layer = self.region(target)
        is_depth = texture._format == "depth"
        return Canvas(SetTarget(() if is_depth else (texture,), texture if is_depth else None, rect, layer))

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

    def _built_in(self, name: Target) -> Canvas:
        if name not in BUILT_IN_TARGETS:
            valid = suggest(name, [*self.temporaries, *BUILT_IN_TARGETS])
            raise ArgumentError(
                f"There is no target {name!r}; a temporary needs get_temporary() first. {valid}"
            )
        family = str(name).partition("_")[0]
        canvas = {"camera": self.camera, "gbuffer": self.gbuffer, "shadow": self.shadow_map}[family]
        if name == "camera_depth" and self.gbuffer is not None and not self.gbuffer_is_lit:
            return self.gbuffer  # lighting is what carries depth over to the camera's own buffer
        if canvas is None:
            raise ArgumentError(f"{name!r} exists only in {_WHEN[family]}.")
        return canvas

    def _clear(self, canvas: Canvas, clear: Clear) -> None:
        with self._encoder.scope(canvas=canvas):
            self._encoder.clear(clear)
