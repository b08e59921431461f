"""FBX materials, as Blinn-Phong ones."""

from typing import Any

import numpy as np

from vitrail.framework.formats.blueprint import Surface
from vitrail.framework.formats.fbx.document import Document, Element
from vitrail.framework.formats.fbx.records import text_of
from vitrail.framework.formats.textures import texture_file
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.texture import Texture, decode_texture
from vitrail.framework.loading import LoadContext
from vitrail.framework.math.color import to_srgb

PLAIN = Surface("default", "blinn_phong", {"color": (0.8, 0.8, 0.8), "specular": 0.1})
# By the end of the property's name. Maya's and 3ds Max's own kinds of material have names of their own.
_MAPS = {
    "texture": ("DiffuseColor", "baseColor", "TEX_color_map", "base_color_map"),
    "normal_map": ("NormalMap", "normalCamera", "TEX_normal_map", "norm_map"),
    "emissive_map": ("EmissiveColor", "emissionColor", "TEX_emissive_map", "emit_color_map"),
}


class Materials:
    def __init__(self, context: LoadContext, document: Document) -> None:
        self._context = context
        self._textures: dict[str, Texture | None] = {}
        # A picture that several textures use is embedded in only one of their videos.
        videos = ((_file_name(each), each.record.value(b"Content")) for each in document.elements["Video"])
        self._embedded = {name: content for name, content in videos if isinstance(content, bytes) and content}

    def surface(self, material: Element) -> Surface:
        used = {name.rpartition("|")[2]: each for each, name in material.sources if "Texture" in each.kind}
        options: dict[str, Any] = {"samplers": {}}
        for option, names in _MAPS.items():
            for element in [used[name] for name in names if name in used][:1]:
                element = next(iter(element.parts("Texture")), element)  # the first of a LayeredTexture
                if (texture := self._texture(element)) is not None:
                    options[option], options["samplers"][option] = texture, _sampler(element)
        diffuse = material.vector("DiffuseColor", 0.8) * material.number("DiffuseFactor", 1)
        clear = material.number("TransparencyFactor") * material.vector("TransparentColor").mean()
        opacity = float(np.nan_to_num(material.number("Opacity", 1 - clear if clear < 1 else 1)).clip(0, 1))
        options["color"] = *([1] * 3 if "texture" in options else _shown(diffuse)), opacity
        if "emissive_map" not in options:
            glow = material.vector("EmissiveColor") * material.number("EmissiveFactor", 1)
            options["emissive"] = _shown(glow)
        is_matt = text_of(material.record.value(b"ShadingModel")).lower() == "lambert"
        specular = material.vector("SpecularColor", 0.2).mean() * material.number("SpecularFactor", 1)
        shininess = material.number("ShininessExponent", material.number("Shininess", 20))
        options["specular"] = 0.0 if is_matt else float(np.nan_to_num(specular).clip(0, 1))
        options["shininess"] = float(np.nan_to_num(shininess).clip(1, 1000))
        if "texture" in options and used.keys() & {"TransparentColor", "TransparencyFactor"}:
            options["alpha"] = "clip"  # Mixamo gives one such material to a whole body, which must stay solid
        return Surface(material.name, "blinn_phong", options | ({"alpha": "blend"} if opacity < 1 else {}))

    def _texture(self, element: Element) -> Texture | None:
        context = self._context
        name = _file_name(next(iter(element.parts("Video")), element)) or _file_name(element)
        if name not in self._textures:
            if name in self._embedded:
                label = name.replace("\\", "/").rpartition("/")[2]
                self._textures[name] = decode_texture(context, self._embedded[name], label, True, False)
            else:
                self._textures[name] = texture_file(context, name, context.path.parent) if name else None
        return self._textures[name]


def _file_name(element: Element) -> str:
    names = (text_of(element.record.value(each)) for each in (b"RelativeFilename", b"FileName", b"Filename"))
    return next(filter(None, names), "")


def _shown(linear: Any) -> list[float]:
    return list(to_srgb(np.nan_to_num(linear).clip(0, 1)).clip(0, 1).tolist())


def _sampler(texture: Element) -> Sampler:
    """FBX counts V from the bottom."""
    across, up = texture.vector("Scaling", 1)[:2].tolist()
    right, lift = texture.vector("Translation")[:2].tolist()
    wrap: Any = tuple("clamp" if texture.number(f"WrapMode{axis}") else "repeat" for axis in "UV")
    return Sampler(wrap=wrap, scale=(across, up), offset=(right, 1 - up - lift))
