"""Fog, which each surface works out as it is lit, in render/shaders/fog.glsl."""

from typing import Any

from vitrail.components.effects import Fog
from vitrail.framework.math.color import linear_color


def fog(effect: Fog) -> tuple[set[str], dict[str, Any]]:
    return {"VT_FOG"}, {
        "u_fog_color": linear_color(effect.color)[:3],
        "u_fog": (effect.density, effect.start),
    }
