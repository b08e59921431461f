"""The materials that effects blit through."""

import functools
from pathlib import Path
from typing import Any

from vitrail.components.material import Material
from vitrail.framework.graphics.shader import Shader


@functools.cache
def _shader(name: str) -> Shader:
    """Made from text, since one that was loaded would look at its file in every frame."""
    return Shader((Path(__file__).parent / name).read_text(encoding="utf-8"), name=name)


@functools.lru_cache(128)
def material(
    shader: str, *keywords: str, blend: Any = None, color_mask: str = "rgba", **params: Any
) -> Material:
    """These are kept, since an effect that cannot be reused asks for the same ones in every frame."""
    return Material.unlit(
        shader=_shader(shader), params=params, keywords=keywords, blend=blend, color_mask=color_mask
    )
