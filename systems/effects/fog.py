"""Fog, which each surface works out as it is lit, in render/shaders/fog.glsl."""

from typing import Any

from vitrail.components.effects import Fog
from vitrail.framework.math.color import linear_color


def fog(effect: Fog) -> tuple[set[str], dict[str, Any]]:
    values = {
        "u_fog_color": linear_color(effect.color)[:3],
        "u_fog": (effect.density, effect.start, effect.sky),
        "u_fog_height": (effect.height, effect.falloff),
    }
    wanted = {"VT_FOG": True, "VT_FOG_HEIGHT": effect.falloff, "VT_FOG_SKY": effect.sky}
    return {keyword for keyword, is_on in wanted.items() if is_on}, values
