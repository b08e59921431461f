"""Custom properties, which glTF calls extras."""

from itertools import chain
from typing import Any

from vitrail.framework.formats.blueprint import within_limit
from vitrail.framework.formats.gltf import schema
from vitrail.framework.formats.gltf.schema import item

MAX_DEPTH, MAX_VALUES = 16, 2_000_000


class Extras:
    """Those of a mesh count again for each node that shows it, since each gets a copy."""

    def __init__(self, document: schema.Document) -> None:
        self._document, self._count = document, 0
        self._of_meshes: dict[int, dict[str, Any]] = {}

    def of_scene(self) -> dict[str, Any]:
        scenes, chosen = self._document.scenes, self._document.scene
        return self._checked(_merged([scenes[chosen]] if chosen < len(scenes) else []))

    def of_node(self, node: schema.Node) -> dict[str, Any]:
        """In Blender they may be on an object, on its data or on a material. The object's win."""
        document = self._document
        holders: list[Any] = []
        if node.camera is not None:
            holders.append(item(document.cameras, node.camera, "camera"))
        if node.extensions.light is not None:
            holders.append(item(document.extensions.lights.lights, node.extensions.light.light, "light"))
        inherited = {} if node.mesh is None else self._of_mesh(node.mesh)
        return self._checked(inherited | _merged([*holders, node]))

    def _of_mesh(self, index: int) -> dict[str, Any]:
        if index not in self._of_meshes:
            mesh = item(self._document.meshes, index, "mesh")
            used = dict.fromkeys(each.material for each in mesh.primitives if each.material is not None)
            found = _merged([*(item(self._document.materials, each, "material") for each in used), mesh])
            found.pop("targetNames", None)  # of its morphs
            self._of_meshes[index] = found
        return self._of_meshes[index]

    def _checked(self, properties: dict[str, Any]) -> dict[str, Any]:
        level: list[Any] = [properties]
        depth = 0
        while level:
            within_limit(depth, "or more levels in a custom property", MAX_DEPTH)
            count = self._count + sum(map(len, level))
            self._count = within_limit(count, "or more values in custom properties", MAX_VALUES)
            values = chain.from_iterable(each.values() if isinstance(each, dict) else each for each in level)
            level, depth = [each for each in values if isinstance(each, (dict, list))], depth + 1
        return properties


def _merged(holders: list[Any]) -> dict[str, Any]:
    """The format allows any value, and only advises an object."""
    found: dict[str, Any] = {}
    for extras in (each.extras for each in holders if each.extras is not None):
        found |= extras if isinstance(extras, dict) else {"extras": extras}
    return found
