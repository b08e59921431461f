"""Meshes, textures, materials and the like. What came from a file is saved as the way to that file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from vitrail.components.collider import Collider, Options
from vitrail.components.material import _OPTIONS, Material, Shading
from vitrail.components.particles import Particles
from vitrail.framework import checks
from vitrail.framework.animation.clip import Clip, Track
from vitrail.framework.audio.sound import Sound
from vitrail.framework.files import find_asset
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.geometry import PER_VERTEX, Morphs, make_geometry
from vitrail.framework.graphics.mesh import Mesh, shape_recipe, shared_mesh
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.texture import RenderTexture, Texture, read_texture
from vitrail.framework.loading import cache, load_now
from vitrail.systems.models.loading import load_model
from vitrail.systems.models.model import Model
from vitrail.systems.scenes.kind import Kind, attributes, by_fields, plain

_VERTEX_ARRAYS = *PER_VERTEX, "indices"
_SHAPES = "cube", "quad", "plane", "sphere", "cylinder", "cone", "capsule", "torus"
_COLLIDER_OPTIONS = tuple(Options.__annotations__)


def _in_a_model(asset: object) -> dict[str, Any] | None:
    for model in cache.assets():
        if isinstance(model, Model) and asset in model._names:
            return {"model": model, "part": model._names[asset]}
    return None


def _part(kind: type, model: Any, part: Any) -> Any:
    assets = checks.instance("model", model, Model)._assets
    return assets[checks.option("part", part, [name for name in assets if isinstance(assets[name], kind)])]


def _describe_mesh(mesh: Mesh) -> dict[str, Any]:
    if found := shape_recipe(mesh) or _in_a_model(mesh):
        return found
    geometry = mesh._geometry
    arrays = {name: getattr(geometry, name) for name in _VERTEX_ARRAYS if getattr(geometry, name) is not None}
    if not mesh._own_normals:
        del arrays["normals"]
    if geometry.morphs is not None:
        arrays |= {"morph_names": list(geometry.morphs.names), "morph_offsets": geometry.morphs.offsets}
    return {"name": mesh.name, **arrays, **({"double_sided": True} if geometry.has_inside else {})}


def _mesh(
    shape: Any = None,
    model: Any = None,
    part: Any = None,
    name: str = "mesh",
    morph_names: Any = None,
    morph_offsets: Any = None,
    double_sided: bool = False,
    **given: Any,
) -> Mesh:
    if shape is not None:
        made: Mesh = getattr(Mesh, checks.option("shape", shape, _SHAPES))(**given)
        return made
    if model is not None:
        return _part(Mesh, model, part)  # type: ignore[no-any-return]
    morphs = None
    if morph_names is not None:
        offsets = checks.array("morph_offsets", morph_offsets).astype("float32")
        if (
            offsets.ndim != 4
            or offsets.shape[::3] != (len(morph_names), 3)
            or offsets.shape[1] not in (1, 2, 3)
        ):
            checks.refuse("morph_offsets", "of shape (targets, planes, vertices, 3)", offsets)
        morphs = Morphs(tuple(checks.instance("A morph's name", each, str) for each in morph_names), offsets)
    shape = checks.array("indices", given.get("indices", ())).shape
    corners = checks.integer("The width of indices", shape[1], 1, 3) if len(shape) == 2 else 3
    geometry = make_geometry(**given, morphs=morphs, corners=corners)
    if checks.flag("double_sided", double_sided):
        return shared_mesh(replace(geometry, has_inside=True), name)
    return object.__new__(Mesh)._set(geometry, name, own_normals="normals" in given)


def _describe_texture(texture: Texture) -> dict[str, Any]:
    if not texture._is_edited:
        if (reading := cache.reading_of(texture)) is not None:
            srgb, upright = reading.options
            return {"file": reading.path, "srgb": srgb, "upright": upright}
        if found := _in_a_model(texture):
            return found
    return {"name": texture.name, "srgb": texture._srgb, "array": texture._pixels}


def _texture(
    file: Any = None, upright: bool = True, model: Any = None, part: Any = None, **given: Any
) -> Any:
    if file is not None:
        srgb = checks.flag("srgb", given.get("srgb", True))
        return load_now(find_asset(_file(file)), read_texture, srgb, checks.flag("upright", upright))
    return Texture(**given) if model is None else _part(Texture, model, part)


def _file(value: Any) -> Path:
    if not isinstance(value, Path):
        checks.refuse("file", 'a path such as {"$file": "art/stone.png"}', value)
    return value


def _describe_shader(shader: Shader) -> dict[str, Any]:
    origin = {"file": shader._path} if shader._path else {"name": shader.name, "source": shader._good.text}
    return {**origin, "properties": dict(shader._properties), "reach": shader._reach}


def _shader(file: Any = None, **given: Any) -> Shader:
    return Shader(**given) if file is None else Shader.load(_file(file), **given)


def _describe_material(material: Material) -> dict[str, Any]:
    # Parameters keep their tags, since only a Color is decoded to linear light.
    given = {name: each if name == "params" else plain(each) for name, each in material._given.items()}
    return {"shading": material.shading, **given}


def _material(shading: Any, **options: Any) -> Any:
    return getattr(Material, checks.option("shading", shading, Shading))(**options)


def _describe_collider(collider: Collider) -> dict[str, Any]:
    sizes: dict[str, dict[str, Any]] = {
        "box": {"size": list(collider.size)},
        "sphere": {"radius": collider.size.x / 2},
        "capsule": {"radius": collider.size.x / 2, "height": collider.size.y},
    }
    if (geometry := collider._geometry) is not None:
        sizes["convex"] = {"points": geometry.positions}
        sizes["mesh"] = {"points": geometry.positions, "indices": geometry.indices}
    options = attributes(*_COLLIDER_OPTIONS)(collider)
    if collider.collides_with == Collider.box().collides_with:
        del options["collides_with"]
    return {"shape": collider.shape, **sizes[collider.shape], **options}


def _collider(shape: Any, indices: Any = None, **given: Any) -> Any:
    if checks.option("shape", shape, ("box", "sphere", "capsule", "convex", "mesh")) == "mesh":
        given["mesh"] = Mesh(given.pop("points", None), indices)
    return getattr(Collider, shape)(**given)


def _describe_sound(sound: Sound) -> dict[str, Any]:
    if (reading := cache.reading_of(sound)) is not None:
        return {"file": reading.path, "stream": reading.options[0]}
    return {"name": sound.name, "rate": sound._rate, "samples": sound._samples}


def _sound(file: Any = None, **given: Any) -> Sound:
    return Sound(**given) if file is None else Sound.load(_file(file), **given)


def _clip(model: Any = None, part: Any = None, **given: Any) -> Any:
    return Clip(**given) if model is None else _part(Clip, model, part)


ASSETS = [
    Kind(
        Mesh,
        _describe_mesh,
        _mesh,
        "asset",
        (*_VERTEX_ARRAYS, "size", "radius", "height", "tube", "segments"),
    ),
    Kind(Texture, _describe_texture, _texture, "asset", ("array", "srgb", "name")),
    Kind(
        RenderTexture,
        lambda each: {"size": list(each.size), "hdr": each._format == "hdr", "name": each.name},
        RenderTexture,
        "asset",
    ),
    Kind(Atlas, lambda each: {"texture": each.texture, **plain(each._options)}, Atlas, "asset"),
    Kind(Shader, _describe_shader, _shader, "asset", ("source", "name", "properties", "reach")),
    Kind(
        Material, _describe_material, _material, "asset", tuple(n for each in _OPTIONS.values() for n in each)
    ),
    Kind(
        Collider,
        _describe_collider,
        _collider,
        "asset",
        ("size", "radius", "height", "points", *_COLLIDER_OPTIONS),
    ),
    Kind(Sound, _describe_sound, _sound, "asset", ("samples", "rate", "name", "stream")),
    Kind(Model, lambda model: {"file": model._path}, lambda file: load_model(_file(file)), "asset"),
    Kind(
        Clip,
        lambda clip: _in_a_model(clip) or attributes("name", "tracks")(clip),
        _clip,
        "asset",
        ("name", "tracks"),
    ),
    by_fields(Particles, "asset"),
    by_fields(Sampler, "value"),
    by_fields(Track, "value"),
]
