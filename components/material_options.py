"""The options of materials: their types, their defaults, and the rules that check them."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any, Literal, TypeAlias, TypedDict

from vitrail.components.material_features import MATERIAL_FEATURES
from vitrail.components.material_features.feature import MAP_OPTION
from vitrail.framework import checks
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.shader import Shader, identifier
from vitrail.framework.graphics.state import BlendOp, Cull, Factor
from vitrail.framework.graphics.stencil import Compare, Stencil
from vitrail.framework.graphics.texture import Form, Texture
from vitrail.framework.math.color import Color, ColorLike, parse_color
from vitrail.framework.reflection.fields import Range
from vitrail.framework.settings import Rule, a, one_of, optional

Shading: TypeAlias = Literal["unlit", "phong", "blinn_phong", "pbr"]
Map: TypeAlias = Literal[
    "texture",
    "emissive_map",
    "normal_map",
    "occlusion_map",
    "metallic_roughness_map",
    "specular_map",
    "specular_color_map",
    "iridescence_map",
    "iridescence_thickness_map",
    "anisotropy_map",
    "transmission_map",
    "thickness_map",
    "sheen_color_map",
    "sheen_roughness_map",
    "clearcoat_map",
    "clearcoat_roughness_map",
    "clearcoat_normal_map",
]
Alpha: TypeAlias = Literal["opaque", "clip", "blend", "premultiplied", "add", "multiply"]

LAST_OPAQUE_QUEUE = 2500  # the sky is drawn after this one
MAP_FORMS: dict[str, Form] = {"texture": "plain"}
MAP_FORMS |= {name: form for each in MATERIAL_FEATURES for name, form in each.maps.items()}

# The blend factors and the queue that each `alpha` stands for.
ALPHA_MODES: dict[Alpha, tuple[tuple[Factor, Factor] | None, int]] = {
    "opaque": (None, 2000),
    "clip": (None, 2450),
    "blend": (("src_alpha", "one_minus_src_alpha"), 3000),
    "premultiplied": (("one", "one_minus_src_alpha"), 3000),
    "add": (("src_alpha", "one"), 3000),
    "multiply": (("dst_color", "one_minus_src_alpha"), 3000),
}


class Options(TypedDict, total=False):
    """What every material takes, besides its colour."""

    texture: Texture | None
    sampler: Sampler
    samplers: Mapping[Map, Sampler]
    cull: Cull
    alpha: Alpha
    cutoff: float
    blend: tuple[Factor, Factor] | None
    depth_write: bool | None
    queue: int | None
    two_pass: bool
    depth_test: Compare
    stencil: Stencil | None
    color_mask: str
    blend_op: BlendOp
    depth_bias: float
    emissive: ColorLike
    emissive_strength: float
    emissive_map: Texture | None
    shader: Shader | None
    params: Mapping[str, Any]
    keywords: Collection[str]


class LitOptions(Options, total=False):
    normal_map: Texture | None
    normal_scale: float
    occlusion_map: Texture | None
    occlusion_strength: float


class PbrOptions(LitOptions, total=False):
    anisotropy: float
    anisotropy_map: Texture | None
    anisotropy_rotation: float
    attenuation_color: ColorLike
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
    iridescence_thickness: float | tuple[float, float]
    iridescence_thickness_map: Texture | None
    multiple_scattering: bool
    sheen_color: ColorLike
    sheen_color_map: Texture | None
    sheen_roughness: float
    sheen_roughness_map: Texture | None
    specular: float
    specular_color: ColorLike
    specular_color_map: Texture | None
    specular_color_strength: float
    specular_map: Texture | None
    thickness: float
    thickness_map: Texture | None
    transmission: float
    transmission_map: Texture | None


def _samplers(name: str, value: Any) -> dict[Map, Sampler]:
    keys = sorted(checks.instance(name, value, Mapping), key=str)
    for key in keys:
        checks.option(f"A key of {name}", key, MAP_FORMS)
    return {key: checks.instance(f"Each of {name}", value[key], Sampler) for key in keys}


def _factors(name: str, value: Any) -> tuple[Factor, ...]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        checks.refuse(name, 'a source and a target factor, such as ("src_alpha", "one")', value)
    return tuple(checks.option("A blend factor", factor, Factor) for factor in value)


def _channels(name: str, value: Any) -> str:
    if not isinstance(value, str) or not set(value) <= set("rgba"):
        checks.refuse(name, 'some letters of "rgba", or "" for none', value)
    return "".join(letter for letter in "rgba" if letter in value)


def _keywords(name: str, value: Any) -> frozenset[str]:
    if isinstance(value, str) or not isinstance(value, Collection):
        checks.refuse(name, 'a set of names, such as {"STRIPED"}', value)
    return frozenset(identifier("A keyword", each) for each in value)


_COMMON: dict[str, tuple[Any, Rule]] = {  # each option's default and rule
    "color": (Color("white"), parse_color),
    "texture": MAP_OPTION,
    "sampler": (Sampler(), a(Sampler)),
    "samplers": ({}, _samplers),
    "cull": ("back", one_of(Cull)),
    "alpha": ("opaque", one_of(Alpha)),
    "cutoff": (0.5, Range(0, 1)),
    "blend": (None, optional(_factors)),
    "depth_write": (None, optional(checks.flag)),
    "queue": (None, optional(partial(checks.integer, low=-(2**31), high=2**31))),
    "two_pass": (False, checks.flag),
    "depth_test": ("less_equal", one_of(Compare)),
    "stencil": (None, optional(a(Stencil))),
    "color_mask": ("rgba", _channels),
    "blend_op": ("add", one_of(BlendOp)),
    "depth_bias": (0.0, Range(-1e4, 1e4)),
    "shader": (None, optional(a(Shader))),
    "params": ((), lambda _, value: value),  # checked against the shader, below
    "keywords": (frozenset(), _keywords),
}
_GLOSSY: dict[str, tuple[Any, Rule]] = {"specular": (0.5, Range(0)), "shininess": (60.0, Range(1e-3, 60_000))}
_BY_SHADING: dict[Shading, dict[str, tuple[Any, Rule]]] = {
    "unlit": {},
    "phong": _GLOSSY,
    "blinn_phong": _GLOSSY,
    "pbr": {"metallic": (0.0, Range(0, 1)), "roughness": (0.5, Range(0, 1))},
}
OPTIONS = {shading: _COMMON | own for shading, own in _BY_SHADING.items()}
for _feature in MATERIAL_FEATURES:
    for _shading in OPTIONS.keys() & _feature.shadings:
        OPTIONS[_shading] |= {**_feature.options, **dict.fromkeys(_feature.maps, MAP_OPTION)}
DEFAULTS = {
    shading: {name: each[0] for name, each in options.items()} for shading, options in OPTIONS.items()
}
