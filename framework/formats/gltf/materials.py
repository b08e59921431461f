"""Materials, and the images that they use."""

import math
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import Any

import numpy as np

from vitrail.framework.asset_store import current_store, pinned_store
from vitrail.framework.errors import AssetError
from vitrail.framework.formats.blueprint import Surface
from vitrail.framework.formats.gltf import schema
from vitrail.framework.formats.gltf.container import Container, embedded, file_name
from vitrail.framework.formats.gltf.layers import (
    MIRROR_IOR,
    NO_MAP,
    layer_options,
    shown_color,
    specular_options,
    within,
)
from vitrail.framework.formats.gltf.schema import item
from vitrail.framework.formats.textures import texture_file
from vitrail.framework.graphics.sampler import Filter, Sampler, Wrap
from vitrail.framework.graphics.texture import Texture, decode_texture

_WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_NEAREST, _LINEAR = 9728, 9729
_ANY_NEAREST = _NEAREST, 9984, 9986


def material_at(document: schema.Document, index: int | None) -> schema.Material:
    return schema.Material() if index is None else item(document.materials, index, "material")


def uv_sets(material: schema.Material) -> list[int]:
    """The two sets of a primitive's UVs that a mesh keeps for this material."""
    used = sorted({_uv_set(use) for use in _uses(material).values()})
    return [0, 1] if set(used) <= {0, 1} else [*used, 0][:2]


def maps_left_out(material: schema.Material) -> list[str]:
    """In words, those that read a third set of UVs."""
    return [
        f"the {name} of the material {(material.name or 'material')[:100]!r}, "
        f"which reads a third UV set (TEXCOORD_{_uv_set(use)})"
        for name, use in _all_uses(material).items()
        if name not in _uses(material)
    ]


def read_surfaces(container: Container, indices: Iterable[int | None]) -> dict[int | None, Surface]:
    document, context = container.document, container.context
    materials = {index: material_at(document, index) for index in indices}
    sources = {_source(document, use) for each in materials.values() for use in _uses(each).values()}
    wanted = sorted(each for each in sources if each is not None)
    textures: dict[int | None, Texture | None] = {None: None}
    # Pillow decodes without the interpreter's lock.
    pool = ThreadPoolExecutor(initializer=pinned_store.set, initargs=(current_store(),))
    try:
        for index, pending in [(each, pool.submit(_image, container, each)) for each in wanted]:
            textures[index] = pending.result()
            context.progress += (1 - context.progress) / (len(wanted) + 3 - len(textures))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return {index: _surface(document, material, textures) for index, material in materials.items()}


def _uses(material: schema.Material) -> dict[str, schema.TextureUse]:
    """The maps that read the first two UV sets to be named, so the colour's is always among them."""
    uses = _all_uses(material)
    kept = list(dict.fromkeys(map(_uv_set, uses.values())))[:2]
    return {name: use for name, use in uses.items() if _uv_set(use) in kept}


def _all_uses(material: schema.Material) -> dict[str, schema.TextureUse]:
    base, glossy = material.pbr_metallic_roughness, material.extensions.glossy
    uses = {"texture": glossy.diffuse_texture if glossy else base.base_color_texture}
    if material.extensions.unlit is None:
        specular = glossy.specular_glossiness_texture if glossy else None
        uses |= {
            "metallic_roughness_map": specular if glossy else base.metallic_roughness_texture,
            "normal_map": material.normal_texture,
            "occlusion_map": material.occlusion_texture,
            "emissive_map": material.emissive_texture,
            "specular_color_map": specular,
        }
        uses |= layer_options(material.extensions)
    return {name: use for name, use in uses.items() if isinstance(use, schema.TextureUse)}


def _uv_set(use: schema.TextureUse) -> int:
    return use.tex_coord if use.extensions.transform.tex_coord is None else use.extensions.transform.tex_coord


def _source(document: schema.Document, use: schema.TextureUse) -> int | None:
    texture = item(document.textures, use.index, "texture")
    plain = texture.source if texture.extensions.webp.source is None else texture.extensions.webp.source
    packed = texture.extensions.basisu.source
    return packed if packed is not None and (plain is None or find_spec("opengl_basisu")) else plain


def _image(container: Container, index: int) -> Texture | None:
    image, context = item(container.document.images, index, "image"), container.context
    if image.buffer_view is not None:
        data = container.view(image.buffer_view)
    elif image.uri is None:
        raise ValueError(f"image {index} has neither a URI nor a buffer view")
    elif (found := embedded(image.uri)) is not None:
        data = found
    else:
        try:
            return texture_file(context, file_name(image.uri), context.path.parent)
        except AssetError as error:
            raise ValueError(error) from None
    return decode_texture(context, bytes(data), image.name or f"image {index}", srgb=True, upright=False)


def _sampler(document: schema.Document, use: schema.TextureUse, sets: list[int]) -> Sampler:
    index, transform = document.textures[use.index].sampler, use.extensions.transform
    own = schema.Sampler() if index is None else item(document.samplers, index, "sampler")
    near: Filter = "nearest" if own.mag_filter == _NEAREST else "linear"
    far: Filter = "nearest" if own.min_filter in _ANY_NEAREST else "linear"
    return Sampler(
        (near, far),
        (_WRAPS[own.wrap_s], _WRAPS[own.wrap_t]),
        mipmaps=own.min_filter not in (_NEAREST, _LINEAR),
        scale=transform.scale,
        rotation=math.degrees(transform.rotation),
        offset=transform.offset,
        uv_set=int(_uv_set(use) == sets[1]),
    )


def _surface(
    document: schema.Document, material: schema.Material, textures: dict[int | None, Texture | None]
) -> Surface:
    base, glossy = material.pbr_metallic_roughness, material.extensions.glossy
    color = glossy.diffuse_factor if glossy else base.base_color_factor
    options: dict[str, Any] = {"color": shown_color(color), "samplers": {}}
    for name, use in _uses(material).items():
        if (texture := textures[_source(document, use)]) is not None:
            options[name], options["samplers"][name] = texture, _sampler(document, use, uv_sets(material))
    if material.double_sided:
        options |= {"cull": "off", "two_pass": material.alpha_mode == "BLEND"}
    if material.alpha_mode == "BLEND":
        options["alpha"] = "blend"
    elif material.alpha_mode == "MASK":
        options |= {"alpha": "clip", "cutoff": within(material.alpha_cutoff)}
        options["color"][3] *= material.alpha_cutoff <= 1  # no alpha reaches a higher one
    if material.extensions.unlit is not None:
        return Surface(material.name or "material", "unlit", options)
    # With its map missing, the whole surface would glow.
    glows = material.emissive_texture is None or "emissive_map" in options
    peak = max(1, *material.emissive_factor)
    options |= {
        "metallic": within(base.metallic_factor),
        "roughness": within(base.roughness_factor),
        "emissive": shown_color(part / peak * glows for part in material.emissive_factor),
        "emissive_strength": max(material.extensions.strength.emissive_strength, 0) * peak,
        "normal_scale": (material.normal_texture or NO_MAP).scale,
        "occlusion_strength": within((material.occlusion_texture or NO_MAP).strength),
    }
    layers = layer_options(material.extensions)
    options |= {name: value for name, value in layers.items() if not isinstance(value, schema.TextureUse)}
    if material.double_sided and "transmission" in options:  # which a solid of glass ignores
        options |= {"cull": "back", "two_pass": False} if "thickness" in options else {"two_pass": True}
    if glossy:
        options |= _from_glossiness(glossy, options.get("metallic_roughness_map"))
    return Surface(material.name or "material", "pbr", options)


def _from_glossiness(glossy: schema.SpecularGlossiness, texture: Texture | None) -> dict[str, Any]:
    """The old model is exactly a surface of no metal whose specular colour is all that it mirrors."""
    options = specular_options(glossy.specular_factor) | {"metallic": 0, "ior": MIRROR_IOR}
    factor = within(glossy.glossiness_factor)
    if texture is None:
        return options | {"roughness": 1 - factor}
    alpha = texture.pixels[..., 3] / np.float32(255 if texture.pixels.dtype == np.uint8 else 1)
    rough = Texture((1 - factor * alpha).clip(0, 1), name=f"roughness of {texture.name}")
    return options | {"roughness": 1, "metallic_roughness_map": rough}
