"""The materials of sprites and tiles that mix with the picture behind them, as an editor's layers do."""

import functools
from importlib.resources import files
from typing import Any

from vitrail.components.material import Material
from vitrail.framework.graphics.atlas import BLEND_MODES, BlendMode
from vitrail.framework.graphics.shader import Shader

_MARK = "BLEND_MODE"
_LIGHTENING, _DARKENING = ("plus", "screen", "lighten", "color_dodge"), ("multiply", "darken", "color_burn")


def blend_mode_options(mode: BlendMode) -> dict[str, Any]:
    alpha = "add" if mode in _LIGHTENING else "multiply" if mode in _DARKENING else "blend"
    return {
        "alpha": alpha,
        "shader": _shader(),
        "keywords": {_MARK},
        "params": {"mode": BLEND_MODES.index(mode)},
    }


def has_blend_mode(material: Material) -> bool:
    return _MARK in material.keywords and material.shader is _shader()


@functools.cache
def _shader() -> Shader:
    path = files("vitrail.systems.render").joinpath("shaders", "blend_modes.glsl")
    return Shader(path.read_text("utf-8"), name="blend modes")
