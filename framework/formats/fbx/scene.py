"""A binary FBX file as a blueprint, in metres and with +Y up."""

import functools
import struct
from collections.abc import Iterator

from vitrail.framework.formats.blueprint import Blueprint, Node, Part, Rig, unique_names
from vitrail.framework.formats.fbx.clips import read_clips
from vitrail.framework.formats.fbx.custom import custom_properties
from vitrail.framework.formats.fbx.document import Document, Element
from vitrail.framework.formats.fbx.materials import PLAIN, Materials
from vitrail.framework.formats.fbx.meshes import MeshData, channels_of, read_shape
from vitrail.framework.formats.fbx.records import read_records
from vitrail.framework.formats.fbx.transforms import geometry_matrix, local_transform, parent_of
from vitrail.framework.loading import LoadContext

_UNREAD = {
    "Audio": "audio",
    "Cache": "vertex caches",
    "Camera": "cameras",
    "Constraint": "constraints",
    "Light": "lights",
    "LodGroup": "groups of levels of detail",
}


def read_fbx(context: LoadContext, data: bytes) -> Blueprint:
    try:
        return _blueprint(context, Document(read_records(data, context.spend)))
    except ValueError:  # an ArgumentError is a TypeError too, and says best what is wrong
        raise
    except (struct.error, LookupError, TypeError, OverflowError) as error:  # any record may hold any values
        raise ValueError(f"it is damaged: a record does not hold what it should ({error})") from None


def _blueprint(context: LoadContext, document: Document) -> Blueprint:
    models = [each for each in document.elements["Model"] if parent_of(each) is None]
    for model in models:  # parents first
        models += [each for each in dict.fromkeys(model.parts("Model")) if parent_of(each) is model]
    if len(models) < len(document.elements["Model"]):
        raise ValueError("a node is its own ancestor")
    numbers = {model: number for number, model in enumerate(models)}
    # Joints keep their names where those clash, since other files' clips look for them.
    named = sorted(models, key=lambda each: each.subkind != "LimbNode")
    titles = unique_names(each.name or f"node {numbers[each]}" for each in named)
    names = dict(zip(named, titles, strict=True))
    surface_of = functools.cache(Materials(context, document).surface)
    nodes, morphs = list[Node](), {}
    shapes: dict[tuple[Element, bytes], MeshData] = {}
    for model in models:
        context.progress = 0.8 * len(nodes) / len(models)
        parent = parent_of(model)
        node = Node(names[model], None if parent is None else numbers[parent])
        node.transform = {name: each[0].tolist() for name, each in local_transform(document, model).items()}
        node.properties, node.visible = custom_properties(model), _is_visible(model)
        nodes.append(node)
        for geometry in model.parts("Geometry", "Mesh")[:1]:
            placing = geometry_matrix(document, model)
            if (key := (geometry, placing.tobytes())) not in shapes:
                shapes[key] = read_shape(document, geometry, placing, node.name)
            shape, own = shapes[key], model.parts("Material")
            node.parts = [
                Part(mesh, surface_of(own[n]) if 0 <= n < len(own) else PLAIN)
                for n, mesh in shape.meshes.items()
            ]
            if node.parts and shape.joints:
                node.rig = Rig(tuple(numbers[each or model] for each in shape.joints), shape.inverse_binds)
            if node.parts and (channels := channels_of(geometry)):
                node.weights = [each.number("DeformPercent") / 100 for each in channels]
                morphs[model] = channels
    clips = read_clips(context, document, [(each, names[each], morphs.get(each, [])) for each in named])
    if left_out := sorted({*document.left_out, *_left_out(document, models)}):
        context.warn(f"it is loaded without what Vitrail does not support: {'; '.join(left_out)[:500]}.")
    return Blueprint(nodes, clips)


def _is_visible(model: Element) -> bool:
    return bool(model.number("Visibility", 1) and model.number("Show", 1))


def _left_out(document: Document, models: list[Element]) -> Iterator[str]:
    found = {each.subkind for kind in ("Geometry", "NodeAttribute") for each in document.elements[kind]}
    found |= {kind for kind, elements in document.elements.items() if elements}
    yield from (name for kind, name in _UNREAD.items() if kind in found)
    yield from {each.subkind for each in document.elements["Geometry"]} - {"Mesh", "Shape"}
    if any(len(each.parts("Geometry")) > 1 for each in document.elements["Deformer"]):
        yield "in-between blend shapes"
    for model in models:
        parent = parent_of(model)
        if parent and not (_is_visible(parent) or model.number("Visibility Inheritance", 1)):
            yield "nodes that show though their parent is hidden"
