"""A binary FBX file as a blueprint, in metres and with +Y up."""

import struct
from typing import Any

from vitrail.framework.formats.blueprint import Blueprint, Node, Part, Rig, unique_names
from vitrail.framework.formats.fbx.clips import read_clips
from vitrail.framework.formats.fbx.document import Document, Element
from vitrail.framework.formats.fbx.materials import PLAIN, Materials
from vitrail.framework.formats.fbx.meshes import Shape, channels_of, read_shape
from vitrail.framework.formats.fbx.records import read_records
from vitrail.framework.formats.fbx.transforms import geometry_matrix, local_transform, parent_of
from vitrail.framework.graphics.mesh import Mesh, shared_mesh
from vitrail.framework.loading import LoadContext


def read_fbx(context: LoadContext, data: bytes) -> Blueprint:
    try:
        return _blueprint(context, Document(read_records(data, context.spend)))
    except ValueError:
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
    names = dict(
        zip(named, unique_names(each.name or f"node {numbers[each]}" for each in named), strict=True)
    )
    materials, nodes, morphs = Materials(context, document), list[Node](), {}
    shapes: dict[tuple[Element, bytes], tuple[Shape, dict[int, Mesh]]] = {}
    for model in models:
        context.progress = 0.8 * len(nodes) / len(models)
        place: dict[str, Any] = {
            name: each[0].tolist() for name, each in local_transform(document, model).items()
        }
        nodes.append(
            node := Node(
                names[model], None if (parent := parent_of(model)) is None else numbers[parent], place
            )
        )
        for geometry in model.parts("Geometry", "Mesh")[:1]:
            placing = geometry_matrix(document, model)
            if (key := (geometry, placing.tobytes())) not in shapes:
                shape = read_shape(document, geometry, placing)
                shapes[key] = (
                    shape,
                    {number: shared_mesh(each, node.name) for number, each in shape.pieces.items()},
                )
            (shape, meshes), own = shapes[key], model.parts("Material")
            node.parts = [
                Part(mesh, materials.surface(own[n]) if 0 <= n < len(own) else PLAIN)
                for n, mesh in meshes.items()
            ]
            if node.parts and shape.joints:
                node.rig = Rig(tuple(numbers[each or model] for each in shape.joints), shape.inverse_binds)
            if node.parts and (channels := channels_of(geometry)):
                node.weights, morphs[model] = (
                    [each.number("DeformPercent") / 100 for each in channels],
                    channels,
                )
    if others := sorted({each.subkind for each in document.elements["Geometry"]} - {"Mesh", "Shape"}):
        context.warn(f"only its meshes are read, and not its {', '.join(others)[:200]}.")
    return Blueprint(nodes, read_clips(context, document, names, morphs))
