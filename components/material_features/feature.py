"""What a material feature is: some options of a Material, and the GLSL that carries them out."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from vitrail.framework.graphics.state import Snippet
from vitrail.framework.graphics.texture import Form, Texture
from vitrail.framework.reflection.fields import Range
from vitrail.framework.settings import Rule, a, optional

LIT = "phong", "blinn_phong", "pbr"
MAP_OPTION = None, optional(a(Texture))
SHARE_OPTION = 0.0, Range(0, 1)


class MaterialFeature(NamedTuple):
    """A material that does not use a feature gets none of its code, uniforms or samplers.

    A map called NAME gives the GLSL a keyword VT_NAME, and a function NAME(uvs) that reads it, or gives
    white if the material lacks it. The hooks that the GLSL may define are marked `#pragma hook` in the
    renderer's shaders. Any but `apply` needs more than a G-buffer holds, so the material is lit forward.
    """

    shadings: tuple[str, ...]  # that take its options
    glsl: Snippet
    options: Mapping[str, tuple[Any, Rule]] = {}  # each one's default and rule
    maps: Mapping[str, Form] = {}  # its further options that are textures, and how each is read
    uniforms: Callable[[Any], Mapping[str, Any]] = lambda material: {}
    is_used: Callable[[Any], bool] | None = None  # by default, when the material has one of its maps
    # Given the options that the user named, it gives values for others in place of their defaults.
    implied: Callable[[Mapping[str, Any]], Mapping[str, Any]] = lambda given: {}
    keywords: Callable[[Any], Collection[str]] = lambda material: ()
    needs_tangents: bool = False

    @property
    def snippet(self) -> Snippet:
        readers = "".join(_READER.format(name=name, keyword=name.upper()) for name in self.maps)
        return self.glsl._replace(text=readers + self.glsl.text)


_READER = """
uniform sampler2D u_{name};
uniform vec4 u_{name}_uv[3];

vec4 {name}(vec4 uvs) {{
#ifdef VT_{keyword}
    return texture(u_{name}, placed_uv(uvs, u_{name}_uv));
#else
    return vec4(1.0);
#endif
}}
"""
