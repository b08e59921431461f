"""Checks users' values against the uniforms that a shader declares."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, suggest
from vitrail.framework.graphics.glsl import Uniform
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.texture import Sampled, Texture, is_cube
from vitrail.framework.math.color import Color, linear_color, parse_color

_SHAPES: dict[str, tuple[int, ...]] = {
    "float": (),
    "int": (),
    "bool": (),
    **{f"{prefix}vec{size}": (size,) for prefix in ("", "i") for size in (2, 3, 4)},
    **{f"mat{size}": (size, size) for size in (3, 4)},
}


def snapshot(name: str, value: Any) -> Any:
    """A value that later changes to the user's object cannot reach, and that can be hashed."""
    if isinstance(value, str | Color | Texture):
        return value
    array = checks.array(name, value)
    if not np.isfinite(array).all():
        checks.refuse(name, "finite", value)
    return _tuples(array.tolist())


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def checked_params(shader: Shader | None, params: Mapping[str, Any]) -> dict[str, Any]:
    """Snapshots of `params`, each of which fits a uniform of the shader."""
    result = {}
    for name, value in checks.instance("params", params, Mapping).items():
        if shader is None:
            raise ArgumentError(f"The parameter {name!r} needs a shader that declares it. Pass shader=.")
        declared = shader.source.uniforms
        if name not in declared and not shader.is_stand_in:
            raise ArgumentError(
                f"The shader {shader.name} has no parameter {name!r}. {suggest(name, declared)}"
            )
        result[name] = snapshot(f"The parameter {name!r}", value)
        if name in declared:
            for_uniform(name, declared[name], result[name], Sampler())
    return result


def for_uniform(name: str, uniform: Uniform, value: Any, sampler: Sampler) -> Any:
    """A snapshot as the uniform takes it. Colour names and Colors become linear light."""
    label = f"The parameter {name!r}, declared as {uniform},"
    if uniform.type in ("sampler2D", "samplerCube") and not uniform.length:
        if is_cube(checks.instance(label, value, Texture)) != (uniform.type == "samplerCube"):
            wanted = "a flat texture" if is_cube(value) else "a RenderTexture with cube=True"
            checks.refuse(label, wanted, value)
        return Sampled(value, sampler)
    if uniform.type not in _SHAPES:
        raise ArgumentError(
            f"{label} has a type that cannot be set. Valid: sampler2D, samplerCube, {', '.join(_SHAPES)}."
        )
    shape = _SHAPES[uniform.type]
    if isinstance(value, str | Color) and str(uniform) in ("vec3", "vec4"):
        return linear_color(parse_color(label, value))[: shape[0]]
    kinds = "b" if uniform.type == "bool" else "iu" if uniform.type[0] == "i" else "iuf"
    array = np.asarray(value)
    if uniform.length:
        shape = (int(uniform.length) if uniform.length.isdigit() else len(np.atleast_1d(array)), *shape)
    if array.shape != shape or array.dtype.kind not in kinds:
        item = {"b": "True or False", "iu": "a whole number", "iuf": "a number"}[kinds]
        checks.refuse(label, f"of shape {shape}, each item {item}" if shape else item, value)
    return value
