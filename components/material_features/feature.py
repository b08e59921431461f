"""What a material feature is: some options of a Material, and the GLSL that carries them out."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from vitrail.framework.graphics.state import Snippet
from vitrail.framework.graphics.texture import Form, Texture
from vitrail.framework.settings import Rule, a, optional

LIT = "phong", "blinn_phong", "pbr"
MAP_OPTION = None, optional(a(Texture))


class MaterialFeature(NamedTuple):
    """A material that does not use a feature gets none of its code, uniforms or samplers.

    A map called NAME gives the GLSL a keyword VT_NAME, a sampler u_NAME, and u_NAME_uv for `placed_uv`.
    """

    shadings: tuple[str, ...]  # that take its options
    options: Mapping[str, tuple[Any, Rule]]  # each one's default and rule
    maps: Mapping[str, Form]  # those options that are textures, and how each is read
    glsl: Snippet
    uniforms: Callable[[Any], Mapping[str, Any]] = lambda material: {}
    is_used: Callable[[Any], bool] | None = None  # by default, when the material has one of its maps
    # Given the options that the user named, it gives values for others in place of their defaults.
    implied: Callable[[Mapping[str, Any]], Mapping[str, Any]] = lambda given: {}
