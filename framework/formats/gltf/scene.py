"""A document's scene as a blueprint."""

import math
from typing import Any

import numpy as np

from vitrail.framework.formats.blueprint import (
    MAX_ENTITIES,
    Blueprint,
    Node,
    Part,
    Rig,
    Surface,
    unique_names,
    within_limit,
)
from vitrail.framework.formats.gltf import schema
from vitrail.framework.formats.gltf.animations import read_clips
from vitrail.framework.formats.gltf.container import Container
from vitrail.framework.formats.gltf.extras import Extras
from vitrail.framework.formats.gltf.lights import read_lights
from vitrail.framework.formats.gltf.materials import maps_left_out, material_at, read_surfaces, uv_sets
from vitrail.framework.formats.gltf.meshes import read_geometry
from vitrail.framework.formats.gltf.schema import item
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.loading import LoadContext
from vitrail.framework.math.matrices import Floats, decompose
from vitrail.framework.math.quat import from_axes

_INSTANCE_FIELDS = {
    "TRANSLATION": ("position", "VEC3"),
    "ROTATION": ("rotation", "VEC4"),
    "SCALE": ("scale", "VEC3"),
}


def read_gltf(context: LoadContext, data: bytes) -> Blueprint:
    container = Container(context, data)
    document = container.document
    # A file may be a library of meshes, with no nodes.
    sources = document.nodes or tuple(
        schema.Node(name=each.name, mesh=n) for n, each in enumerate(document.meshes)
    )
    parents = _scene_nodes(document, sources)
    places = {index: place for place, index in enumerate(parents)}
    # Blender lets a bone and a mesh share a name. Clips and attachments mean the bone, so it keeps it.
    joints = {joint for skin in document.skins for joint in skin.joints}
    claiming = sorted(parents, key=lambda index: index not in joints)
    names = unique_names(sources[each].name or f"node {each}" for each in claiming)
    named = dict(zip(claiming, names, strict=True))
    lights, extras = read_lights(document), Extras(document)
    nodes: dict[int, Node] = {}
    for index, parent in parents.items():
        source = sources[index]
        node = nodes[index] = Node(named[index], None if parent is None else places[parent])
        _fill(node, container, source, places)
        node.properties = extras.of_node(source)
        if source.extensions.light is not None:
            node.light = item(lights, source.extensions.light.light, "light")

    shown = {index: mesh for index in nodes if (mesh := sources[index].mesh) is not None}
    wanted = sorted(set(shown.values()))
    meshes = {}
    for number, index in enumerate(wanted):
        context.progress = 0.1 + 0.3 * number / len(wanted)
        meshes[index] = _primitives(container, index)
    for index, mesh in shown.items():
        morphs = next(filter(None, (each.geometry.morphs for each, _ in meshes[mesh])), None)
        given = sources[index].weights or document.meshes[mesh].weights
        nodes[index].weights = [*given, *[0.0] * len(morphs.names)][: len(morphs.names)] if morphs else ()
    clips = read_clips(container, nodes)

    # Images take longest, so they come last, when all else is known to be sound.
    primitives = [primitive for each in meshes.values() for _, primitive in each]
    others = {choice.material for each in primitives for choice in each.extensions.variants.mappings}
    surfaces = read_surfaces(container, {each.material for each in primitives} | others)
    listed = document.extensions.variants.variants
    variants = tuple(unique_names(each.name or f"variant {n}" for n, each in enumerate(listed)))
    parts = {index: [_part(*each, surfaces, variants) for each in own] for index, own in meshes.items()}
    for index, mesh in shown.items():
        nodes[index].parts = parts[mesh]
    if left_out := list(dict.fromkeys(container.left_out)):
        context.warn(f"it is loaded without what Vitrail does not support: {'; '.join(left_out)}.")
    return Blueprint(list(nodes.values()), clips, variants, extras.of_scene())


def _part(
    mesh: Mesh, source: schema.Primitive, surfaces: dict[int | None, Surface], variants: tuple[str, ...]
) -> Part:
    def surface(index: int | None) -> Surface:
        is_lit = source.mode >= 4 or "NORMAL" in source.attributes
        return surfaces[index] if is_lit else surfaces[index].unlit()

    choices = [
        (item(variants, number, "variant"), surface(each.material))
        for each in source.extensions.variants.mappings
        for number in each.variants
    ]
    return Part(mesh, surface(source.material), tuple(choices))


def _scene_nodes(document: schema.Document, nodes: tuple[schema.Node, ...]) -> dict[int, int | None]:
    """The parent of each node of the scene, with parents before their children."""
    parents: dict[int, int] = {}
    for index, node in enumerate(nodes[: within_limit(len(nodes), "nodes", MAX_ENTITIES)]):
        for child in node.children:
            item(nodes, child, "node")
            if parents.setdefault(child, index) != index:
                raise ValueError(f"node {child} has two parents, so its nodes form a cycle and not a tree")
    order = [index for index in range(len(nodes)) if index not in parents]
    tops = {index: index for index in order}
    for index in order:
        order += (children := list(dict.fromkeys(nodes[index].children)))
        tops |= dict.fromkeys(children, tops[index])
    if len(order) < len(nodes):
        raise ValueError(f"node {min(parents.keys() - tops.keys())} lies in or below a cycle of nodes")

    def top(index: int) -> int:
        item(nodes, index, "node")
        return tops[index]

    has_scene = document.scenes and document.nodes
    chosen = set(map(top, item(document.scenes, document.scene, "scene").nodes if has_scene else order))
    # Some programs leave the skeleton out of the scene.
    skins = {skin for index in order if tops[index] in chosen and (skin := nodes[index].skin) is not None}
    chosen |= {top(joint) for skin in skins for joint in item(document.skins, skin, "skin").joints}
    return {index: parents.get(index) for index in order if tops[index] in chosen}


def _primitives(container: Container, index: int) -> list[tuple[Mesh, schema.Primitive]]:
    mesh, found = item(container.document.meshes, index, "mesh"), []
    for primitive in mesh.primitives:
        try:
            material = material_at(container.document, primitive.material)
            geometry = read_geometry(container, mesh, primitive, uv_sets(material))
        except ValueError as error:
            raise ValueError(f"in mesh {index}, {error}") from None
        if geometry is not None and len(geometry.indices):
            container.left_out += maps_left_out(material)
            found.append((Mesh.of(geometry, mesh.name or f"mesh {index}", is_shared=True), primitive))
    return found


def _fill(node: Node, container: Container, source: schema.Node, places: dict[int, int]) -> None:
    document = container.document
    node.transform = {"position": source.translation, "rotation": source.rotation, "scale": source.scale}
    if source.matrix is not None:
        position, turn, scale = decompose(np.reshape(source.matrix, (4, 4)).T)
        node.transform = {"position": position, "rotation": from_axes(*turn.T), "scale": scale}
    if source.skin is not None and source.mesh is not None:
        skin = item(document.skins, source.skin, "skin")
        if all(joint in places for joint in skin.joints):
            node.rig = Rig(tuple(places[joint] for joint in skin.joints), _inverse_binds(container, skin))
    if source.camera is not None:
        node.camera = _camera(item(document.cameras, source.camera, "camera"))
    node.visible = source.extensions.shown.visible
    if source.extensions.instancing is not None:
        node.instances = _instances(container, source.extensions.instancing.attributes)


def _inverse_binds(container: Container, skin: schema.Skin) -> Floats:
    if skin.inverse_bind_matrices is None:
        return np.tile(np.eye(4, dtype=np.float32), (len(skin.joints), 1, 1))
    matrices = container.read(skin.inverse_bind_matrices, "inverse bind matrices", "MAT4")
    return matrices[: len(skin.joints)].astype(np.float32).reshape(-1, 4, 4).swapaxes(1, 2)


def _instances(container: Container, attributes: dict[str, int]) -> dict[str, Floats] | None:
    fields, count = {}, None
    for key, (name, kind) in _INSTANCE_FIELDS.items():
        if key in attributes:
            accessor = container.accessor(attributes[key], f"each instance's {name}", kind, count=count)
            count = within_limit(accessor.count, "instances", MAX_ENTITIES)
            fields[name] = container.read(attributes[key], name, kind).astype(np.float32)
    return fields or None


def _camera(camera: schema.Camera) -> dict[str, Any]:
    """Its aspect ratio is left to the viewport."""
    lens, key = getattr(camera, camera.type), "yfov" if camera.type == "perspective" else "ymag"
    if lens is None or (size := getattr(lens, key)) is None:
        raise ValueError(f"a camera is {camera.type}, but gives no {key}")
    depths = {"near": lens.znear, "far": lens.zfar or 1e6 * max(lens.znear, 1)}
    if camera.type == "orthographic":
        return depths | {"height": 2 * abs(size)}
    return depths | {"fov": min(math.degrees(size), 179.9)}
