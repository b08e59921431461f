"""Finds the textures behind the names that commands use."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from vitrail.framework.errors import ArgumentError, suggest
from vitrail.framework.graphics.commands import Clear, Copy, SetTarget, whole
from vitrail.framework.graphics.requests import BUILT_IN_TARGETS, DRAWN_ON_DEMAND, Target
from vitrail.framework.graphics.state import State
from vitrail.framework.graphics.texture import PLAIN_DEPTH, Face, Format, RenderTexture, Texture
from vitrail.framework.math.color import Color
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.extract.sky import specular_albedo
from vitrail.systems.render.record.encoder import Encoder, RenderTarget
from vitrail.systems.render.record.programs import SHADERS, blit_program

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
    "shadow": "a buffer at a light's event. A camera's buffer can only read it, once a light has drawn one",
}


class Region(NamedTuple):
    texture: RenderTexture
    rect: Rect
    layer: int = 0

    def as_target(self) -> RenderTarget:
        """It alone: a colour texture with no depth, or a depth texture with no colour."""
        if self.texture.format == "depth":
            return RenderTarget(SetTarget((), self.texture, self.rect, self.layer))
        return RenderTarget(SetTarget((self.texture,), None, self.rect, self.layer))


class Declared(NamedTuple):
    reads: set[str]
    writes: set[str]


def whole_name(name: str) -> str:
    """The G-buffer's textures are written together."""
    return "gbuffer" if name in _GBUFFER else name


class Targets:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._pool, self._bindings = encoder, encoder.pool, encoder.bindings
        self.bound, self.temporaries = encoder.bindings.targets, encoder.bindings.temporaries
        self.declared: Declared | None = None  # by the pass that is running
        self.draw_on_demand: Callable[[str], RenderTexture] | None = None

    def open_gbuffer(self, holds_depth: bool = True) -> RenderTarget:
        """The G-buffer, cleared when first asked for. It is as large as the camera's viewport.

        Its depth then stands for the camera's, until lighting carries that over.
        """
        if "gbuffer" not in self.bound:
            size = self.bound["camera"].binding.rect.size
            colors = tuple(self._pool.borrow(name, size, kind) for name, kind in _GBUFFER.items())
            depth = self._pool.borrow("gbuffer_depth", size, self._pool.depth)
            self.bound["gbuffer"] = opened = RenderTarget(SetTarget(colors, depth, whole(depth)), "gbuffer")
            self._clear(opened, Clear(TRANSPARENT, 1.0))
            if holds_depth:
                self.bound["camera_depth"] = opened
        return self.bound["gbuffer"]

    def gbuffer_inputs(self) -> tuple[set[str], dict[str, Any]]:
        """The keywords and values for a shader that lights the G-buffer. Without PBR it is a cheaper one."""
        values = {f"u_{texture.name}": texture for texture in self._built_in("gbuffer").binding.textures}
        if self._bindings.gbuffer_has_pbr:
            return {"VT_WITH_PBR"}, {**values, "u_specular_albedo": specular_albedo()}
        return set(), values

    def get_temporary(self, name: str, size: tuple[int, int], kind: Format, mipmaps: bool = False) -> None:
        self.name(name, self._pool.borrow(name, size, kind, mipmaps=mipmaps))
        self._clear(self.flat_target(name), Clear(None, 1.0) if kind == "depth" else Clear(TRANSPARENT, None))

    def keep(
        self, name: str, owner: Hashable, size: tuple[int, int], kind: Format = "hdr", mipmaps: bool = False
    ) -> None:
        """Give the name a texture that this owner gets again in each frame, as it was left."""
        texture = self._pool.own(("kept", owner), name, size, kind, mipmaps=mipmaps)
        if self.temporaries.get(name) is not texture:
            self.name(name, texture)

    def name(self, name: str, texture: RenderTexture) -> None:
        if name in self.temporaries:
            self.release_temporary(name)
        elif self.declared is not None:
            self.declared.writes.add(name)  # it is the pass's own
        self.temporaries[name] = texture

    def release_temporary(self, name: str) -> None:
        if name in BUILT_IN_TARGETS or (name in DRAWN_ON_DEMAND and name not in self.temporaries):
            raise ArgumentError(f"{name!r} is built in, and only a temporary can be released.")
        texture = self.region(name).texture
        del self.temporaries[name]
        self._bindings.released.add(name)
        for key, entry in self._bindings.globals.items():
            if entry.value is texture:
                self._bindings.globals[key] = entry._replace(released=True)
        self._pool.give_back(texture)
        if (texture, 0) in self._bindings.own_depths:
            self._pool.give_back(self._bindings.own_depths.pop((texture, 0)))
        if self._encoder.target is not None and texture in self._encoder.target.binding.textures:
            self._encoder.target, self._encoder.no_target = None, f"The target, {name!r}, was released."

    def region(self, target: Target, face: Face | None = None) -> Region:
        if isinstance(target, RenderTexture):
            return Region(target, whole(target), target.layer_of(face))
        self._check(target, writing=False)
        if target in self.temporaries:
            return self.region(self.temporaries[target])
        if target in self._bindings.released:
            raise ArgumentError(f"The temporary {target!r} was released. Get it again, or release it later.")
        if target in DRAWN_ON_DEMAND:
            if self.draw_on_demand is None or "shadow" in self.bound:
                raise ArgumentError(f"{target!r} exists only in a camera's own passes, buffers and effects.")
            if target not in (drawn := self._bindings.drawn_on_demand):
                drawn[target] = self.draw_on_demand(target)
            return self.region(drawn[target])
        if target == "shadow_map" and "shadow" not in self.bound and "shadows" in self._bindings.done:
            for texture, layer, _ in self._encoder.live.uniforms.shadow_maps.values():
                return Region(texture, whole(texture), layer)
        bound = self._built_in(target).binding
        if target == "gbuffer":
            raise ArgumentError(f"'gbuffer' is several textures. Name one of: {', '.join(_GBUFFER)}.")
        index = list(_GBUFFER).index(target) if target in _GBUFFER else 0 if target == "camera_color" else -1
        return Region(bound.textures[index], bound.rect, bound.layer)

    def mesh_target(
        self, target: Target | tuple[Target, ...], depth: Target | None = None, face: Face | None = None
    ) -> RenderTarget:
        """Where to draw meshes for a target: with a depth buffer, in the way that the target needs."""
        if target in ("camera_color", "gbuffer", "shadow_map") and depth in (None, "camera_depth"):
            self._check(target, writing=True)
            return self._built_in(str(target))
        several = target if isinstance(target, tuple) else [target]
        flats = [self.flat_target(each, face).binding for each in several]
        first, colors = flats[0], tuple(color for each in flats for color in each.colors)
        if len(flats) == 1 and first.depth is not None:
            return RenderTarget(first)
        if len(set(colors)) < len(flats) or len({(each.size, each.samples) for each in colors}) > 1:
            raise ArgumentError("Several targets must be different colour textures of one size.")
        own_depth = self._depth_for(colors[0], first.layer, depth)
        return RenderTarget(SetTarget(colors, own_depth, first.rect, first.layer))

    def _depth_for(self, texture: RenderTexture, layer: int, depth: Target | None) -> RenderTexture:
        if depth is None:
            if (texture, layer) not in self._bindings.own_depths:
                own = self._pool.borrow("depth", texture.size, self._pool.depth, texture.samples)
                self._bindings.own_depths[texture, layer] = own
                self._clear(self.flat_target(own), Clear(None, 1.0))
            return self._bindings.own_depths[texture, layer]
        if depth == "camera_depth":
            own = self.copy_region(region := self.region(depth))  # which brings the stencil too
            if region.texture.samples > 1:
                self._resolve_depth(region, own, "VT_FARTHEST")
        else:
            own = self.flat_target(depth).binding.textures[0]
        if own.format != "depth":
            raise ArgumentError(f'The depth, {own!r}, must be "camera_depth" or have the format "depth".')
        if (own.size, own.samples) != (texture.size, texture.samples):
            whose = "the camera's depth" if depth == "camera_depth" else f"the depth {own.name!r}"
            raise ArgumentError(
                f"{texture!r} cannot use {whose}, which is {own.size[0]}×{own.size[1]}, with no MSAA."
            )
        return own

    def flat_target(self, target: Target, face: Face | None = None) -> RenderTarget:
        """A target's one texture alone."""
        self._check(target, writing=True)
        if target == "shadow_map":
            self._built_in(target)  # which raises where it can only be read
        return self.region(target, face).as_target()

    def readable(self, source: str | Texture) -> Texture:
        """A plain texture that holds exactly the source: the source itself if it is one."""
        if not isinstance(source, str):
            return source
        region = self.region(source)
        is_ready = _is_plain(region) and region.texture.depth_style is PLAIN_DEPTH
        return region.texture if is_ready else self.plain_copy(region)

    def copy_of(self, source: Target) -> RenderTexture:
        return self.plain_copy(self.region(source))

    def plain_copy(self, region: Region) -> RenderTexture:
        """Depth in the copy runs from 0 at the near plane, as users are promised, however it was stored."""
        texture, rect, _ = region
        if texture.format != "depth" or not (texture.depth_style.is_reversed or texture.samples > 1):
            return self.copy_region(region)
        copy = self._pool.borrow(f"copy of {texture.name}", rect.size, "depth")
        if texture.samples > 1:
            return self._resolve_depth(region, copy)
        stored = texture if _is_plain(region) else self.copy_region(region)
        with self._encoder.scope(target=self.flat_target(copy)):
            self._encoder.draw_screen("depth from near to far", blit_program(stored, None, into_depth=True))
        return copy

    def _resolve_depth(self, region: Region, copy: RenderTexture, *keywords: str) -> RenderTexture:
        texture, rect, _ = region
        values = {
            "u_depths": texture,
            "u_depths_place": (rect.x, rect.y, texture.samples),
            "u_depths_reversed": texture.depth_style.is_reversed,
        }
        with self._encoder.scope(target=self.flat_target(copy)):
            shader, state = SHADERS / "resolve_depth.glsl", State(depth_write=True)
            self._encoder.run_shader(shader, values, keywords, state, "one depth for each pixel")
        return copy

    def copy_region(self, region: Region, name: str = "", mipmaps: bool = False) -> RenderTexture:
        texture, rect, layer = region
        copy = self._pool.borrow(name or f"copy of {texture.name}", rect.size, texture.kind, mipmaps=mipmaps)
        self._encoder.emit(Copy(texture, rect, copy, (0, 0), layer))
        return copy

    def _check(self, target: object, writing: bool) -> None:
        if self.declared is None or not isinstance(target, str):
            return
        allowed = self.declared.writes if writing else self.declared.writes | self.declared.reads
        if allowed.isdisjoint({target, whole_name(target)}):
            where = "writes" if writing else "reads"
            raise ArgumentError(f"The pass does not declare {target!r}. Add it to `{where}`.")

    def _built_in(self, name: Target) -> RenderTarget:
        if name not in BUILT_IN_TARGETS:
            valid = suggest(name, [*self.temporaries, *BUILT_IN_TARGETS, *DRAWN_ON_DEMAND])
            raise ArgumentError(
                f"There is no target {name!r}; a temporary needs get_temporary() first. {valid}"
            )
        family = str(name).partition("_")[0]
        found = self.bound.get(str(name)) or self.bound.get(family)
        if found is None:
            raise ArgumentError(f"{name!r} exists only in {_WHEN[family]}.")
        return found

    def _clear(self, target: RenderTarget, clear: Clear) -> None:
        with self._encoder.scope(target=target):
            self._encoder.clear(clear)


def _is_plain(region: Region) -> bool:
    return region.texture.samples == 1 and not region.texture.layers and region.rect == whole(region.texture)
