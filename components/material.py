"""How a surface looks."""

import zlib
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from vitrail.components.material_features import MATERIAL_FEATURES
from vitrail.components.material_features.feature import MaterialFeature
from vitrail.components.material_options import (
    ALPHA_MODES,
    DEFAULTS,
    MAP_FORMS,
    OPTIONS,
    Alpha,
    LitOptions,
    Map,
    Options,
    PbrOptions,
    Shading,
)
from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Shared
from vitrail.framework.errors import ArgumentError, UnknownAttributeError
from vitrail.framework.graphics.params import checked_params
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.state import BlendOp, Cull, Factor
from vitrail.framework.graphics.stencil import Compare, Stencil
from vitrail.framework.graphics.texture import Texture, is_cube
from vitrail.framework.math.color import Color, ColorLike
from vitrail.framework.reflection.data import plain
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import register_type


@register_type(name="Material", role="asset")
class Material(Shared):
    """An immutable component, made by `unlit`, `phong`, `blinn_phong` or `pbr`. Equal ones batch together.

    `alpha` chooses `blend`, `depth_write` and `queue`; give any of those to override it. To change
    an entity's material, `world.add(entity, material.replace(...))`.
    """

    shading: Shading
    color: Color
    texture: Texture | None
    sampler: Sampler
    cull: Cull
    alpha: Alpha
    cutoff: float
    blend: tuple[Factor, Factor] | None
    depth_write: bool
    queue: int
    two_pass: bool
    depth_test: Compare
    stencil: Stencil | None
    color_mask: str
    blend_op: BlendOp
    depth_bias: float
    emissive: Color
    emissive_strength: float
    shader: Shader | None
    params: Mapping[str, Any]
    keywords: frozenset[str]
    specular: float
    shininess: float
    metallic: float
    roughness: float
    samplers: Mapping[Map, Sampler]
    emissive_map: Texture | None
    normal_map: Texture | None
    normal_scale: float
    occlusion_map: Texture | None
    occlusion_strength: float
    metallic_roughness_map: Texture | None
    anisotropy: float
    anisotropy_map: Texture | None
    anisotropy_rotation: float
    attenuation_color: Color
    attenuation_distance: float | None
    clearcoat: float
    clearcoat_map: Texture | None
    clearcoat_normal_map: Texture | None
    clearcoat_normal_scale: float
    clearcoat_roughness: float
    clearcoat_roughness_map: Texture | None
    dispersion: float
    ior: float
    iridescence: float
    iridescence_ior: float
    iridescence_map: Texture | None
    iridescence_thickness: tuple[float, float]
    iridescence_thickness_map: Texture | None
    multiple_scattering: bool
    sheen_color: Color
    sheen_color_map: Texture | None
    sheen_roughness: float
    sheen_roughness_map: Texture | None
    specular_color: Color
    specular_color_map: Texture | None
    specular_color_strength: float
    specular_map: Texture | None
    thickness: float
    thickness_map: Texture | None
    transmission: float
    transmission_map: Texture | None
    _given: dict[str, Any]
    _key: tuple[Any, ...]
    _hash: int
    _internal = "content_key features is_glass maps textures uses_alpha"

    def __init__(self, *_: Any, **__: Any) -> None:
        makers = ", ".join(f"Material.{each}()" for each in OPTIONS)
        raise ArgumentError(f"Make a Material with one of: {makers}.")

    @staticmethod
    def unlit(color: ColorLike = "white", **options: Unpack[Options]) -> "Material":
        """Shows its colour whatever the light."""
        return _make("unlit", {"color": color, **options})

    @staticmethod
    def phong(
        color: ColorLike = "white",
        *,
        specular: float = 0.5,
        shininess: float = 60,
        **options: Unpack[LitOptions],
    ) -> "Material":
        """Diffuse light, and a highlight of `specular * max(V·reflect(-L, N), 0) ** shininess`."""
        return _make("phong", {"color": color, "specular": specular, "shininess": shininess, **options})

    @staticmethod
    def blinn_phong(
        color: ColorLike = "white",
        *,
        specular: float = 0.5,
        shininess: float = 60,
        **options: Unpack[LitOptions],
    ) -> "Material":
        """Diffuse light, and a highlight of `specular * max(N·H, 0) ** shininess`."""
        return _make("blinn_phong", {"color": color, "specular": specular, "shininess": shininess, **options})

    @staticmethod
    def pbr(
        color: ColorLike = "white",
        *,
        metallic: float = 0.0,
        roughness: float = 0.5,
        metallic_roughness_map: Texture | None = None,
        **options: Unpack[PbrOptions],
    ) -> "Material":
        """Physically based, as in glTF. The map's green multiplies `roughness`, and its blue `metallic`."""
        own = {"metallic": metallic, "roughness": roughness, "metallic_roughness_map": metallic_roughness_map}
        return _make("pbr", {"color": color, **own, **options})

    def replace(self, **changes: Any) -> "Material":
        """A copy with some options changed. `params` are merged with its own, unless `shader` changes."""
        if isinstance(changes.get("params"), Mapping) and changes.get("shader", self.shader) is self.shader:
            changes["params"] = {**self.params, **changes["params"]}
        return _make(self.shading, self._given | changes)

    @cached_property
    def maps(self) -> dict[Any, Texture]:
        return {name: self._given[name] for name in MAP_FORMS if self._given.get(name) is not None}

    @cached_property
    def is_glass(self) -> bool:
        return self.shading == "pbr" and self.transmission > 0

    @cached_property
    def uses_alpha(self) -> bool:
        """Whether the alpha of its colour matters."""
        return self.alpha != "opaque" or (self.blend is not None and not self.is_glass)

    @cached_property
    def features(self) -> list[MaterialFeature]:
        """Those that it uses."""
        return [
            each
            for each in MATERIAL_FEATURES
            if self.shading in each.shadings
            and (each.is_used(self) if each.is_used else not self.maps.keys().isdisjoint(each.maps))
        ]

    @cached_property
    def textures(self) -> list[Texture]:
        return [each for each in (*self.maps.values(), *self.params.values()) if isinstance(each, Texture)]

    @cached_property
    def content_key(self) -> int:
        """Breaks ties in draw order by content, so that the order of spawning does not matter."""
        return zlib.crc32(f"{self}{[each.content_key for each in self.textures]}".encode())

    def _save_(self) -> dict[str, Any]:
        # Parameters keep their tags, since only a Color is decoded to linear light.
        given = {name: each if name == "params" else plain(each) for name, each in self._given.items()}
        return {"shading": self.shading, **given}

    @staticmethod
    def _load_(shading: Any, **options: Any) -> Any:
        return getattr(Material, checks.option("shading", shading, Shading))(**options)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Material) and self._key == other._key)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return _make, (self.shading, self._given)

    def __repr__(self) -> str:
        shown = {name: value for name, value in self._given.items() if value != DEFAULTS[self.shading][name]}
        if "keywords" in shown:
            shown["keywords"] = sorted(shown["keywords"])
        return f"Material.{self.shading}({', '.join(f'{name}={shown[name]!r}' for name in sorted(shown))})"

    if not TYPE_CHECKING:
        __getattr__ = checks.Strict.__getattr__

        def __setattr__(self, name, value):
            raise UnknownAttributeError(
                f"A Material cannot be changed. Use world.add(entity, material.replace({name}=...))."
            )


# An option's bounds are declared with its feature. One that differs between shadings has no single range.
for _name in Material.__annotations__:
    _rules = {each[_name][1] for each in OPTIONS.values() if _name in each}
    if len(_rules) == 1 and isinstance(_rule := _rules.pop(), Range):
        Material.__annotations__[_name] = Annotated[float, _rule]


def _make(shading: Shading, options: Mapping[str, Any]) -> Material:
    valid = OPTIONS[shading]
    checks.known_keywords(f"Material.{shading}()", options, valid)
    given = {name: valid[name][1](name, value) for name, value in options.items()}
    values = DEFAULTS[shading] | given
    for feature in MATERIAL_FEATURES:
        if not given.keys().isdisjoint((*feature.options, *feature.maps)):
            implied = feature.implied(given)
            values |= {name: value for name, value in implied.items() if given.get(name) is None}
    shader = values["shader"]
    params = {}
    if "params" in given:
        params = given["params"] = checked_params(shader, given["params"])
    if values["keywords"] and shader is None:
        raise ArgumentError(
            "keywords choose a variant of a shader, and this material has none. Pass shader=."
        )
    if shader is not None and shader.is_stand_in:  # it is drawn with none, and saved with what it was given
        shader = None
    if values["two_pass"] and shader is not None and shader.kind != "surface":
        raise ArgumentError(
            f"two_pass needs a surface shader, and {shader.name} is not one. Use mesh.double_sided()."
        )
    blend, queue = ALPHA_MODES[values["alpha"]]
    values["blend"] = values["blend"] or blend
    if values["blend_op"] != "add" and values["blend"] is None:
        raise ArgumentError(
            f'blend_op={values["blend_op"]!r} needs blending. Give alpha="add", or blend=("one", "one").'
        )
    if shading == "unlit" and shader is not None and "shade" in shader.source.functions:
        raise ArgumentError(
            f"{shader.name} has a `shade` function, which nothing unlit calls. Use Material.phong()."
        )
    for name in given:
        if is_cube(given[name]):
            raise ArgumentError(f"{name} cannot be a cube. Give that to a shader's samplerCube, in params.")
    if values["queue"] is None:
        values["queue"] = queue if blend or not values["blend"] else ALPHA_MODES["blend"][1]
    if values["depth_write"] is None:
        values["depth_write"] = values["blend"] is None
    samplers = MappingProxyType(values["samplers"])
    # A Color equals the tuple of its parts, but only the Color is decoded to linear light.
    values["params"] = tuple((name, params[name], isinstance(params[name], Color)) for name in sorted(params))
    values["samplers"] = tuple(samplers.items())
    key = (shading, *values.values())
    material = object.__new__(Material)
    vars(material).update(values, params=MappingProxyType(params), samplers=samplers, shading=shading)
    vars(material).update(shader=shader, keywords=values["keywords"] if shader else frozenset())
    vars(material).update(_given=given, _key=key, _hash=hash(key))
    return material


def mesh_material(material: Material) -> Material:
    shader = checks.instance("The material", material, Material).shader
    if shader is not None and shader.kind == "effect":
        raise ArgumentError(
            f"{shader.name} is an effect, for blits and cameras. A mesh needs a `surface` function."
        )
    return material


def override_material(material: Material | None, keep_shape: bool = False) -> Material | None:
    if checks.flag("keep_shape", keep_shape) and material is None:
        raise ArgumentError("keep_shape is for a material that stands in for others. Pass material=.")
    shader = None if material is None else mesh_material(material).shader
    if keep_shape and shader is not None and shader.kind == "program":
        raise ArgumentError(f"keep_shape needs a `surface` function, and {shader.name} is a whole program.")
    if shader is not None and shader.properties:
        raise ArgumentError("A material that stands in for others cannot have per-instance properties.")
    return material
