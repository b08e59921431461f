"""Custom properties, which glTF calls extras."""

from typing import Any

from vitrail.framework.formats.blueprint import within_limit
from vitrail.framework.formats.gltf import schema
from vitrail.framework.formats.gltf.schema import item

MAX_DEPTH = 16


def node_properties(document: schema.Document, node: schema.Node) -> dict[str, Any]:
    """In Blender they may be on an object, on its data or on a material. The object's win."""
    holders: list[Any] = []
    if node.mesh is not None:
        mesh = item(document.meshes, node.mesh, "mesh")
        used = dict.fromkeys(each.material for each in mesh.primitives if each.material is not None)
        holders += [*(item(document.materials, each, "material") for each in used), mesh]
    if node.camera is not None:
        holders.append(item(document.cameras, node.camera, "camera"))
    if node.extensions.light is not None:
        holders.append(item(document.extensions.lights.lights, node.extensions.light.light, "light"))
    found = {key: value for each in holders for key, value in properties_in(each.extras).items()}
    found.pop("targetNames", None)  # of a mesh's morphs
    return found | properties_in(node.extras)


def properties_in(extras: Any) -> dict[str, Any]:
    """The format allows any value, and only advises an object."""
    found = extras if isinstance(extras, dict) else {} if extras is None else {"extras": extras}
    level, depth = list(found.values()), 0
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth = within_limit(depth + 1, "or more levels in a custom property", MAX_DEPTH)
        level = [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)]
    return found
