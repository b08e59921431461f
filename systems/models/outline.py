"""What a save records of a model, so that a later export can be compared with it.

Without it, a part that the game despawned could not be told from one that the artist added.
"""

import zlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from vitrail.components.light import Light
from vitrail.components.transform import Transform
from vitrail.framework.animation.clip import Clip
from vitrail.framework.formats.blueprint import Node, Part
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.reflection.data import field_data, tidy

if TYPE_CHECKING:
    from vitrail.systems.models.model import Model

POSE = "position", "rotation", "scale"


class PartOutline(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: str  # its material's
    sums: dict[str, int] = {}  # of its mesh, its materials and their textures
    mesh: str = ""  # the name that its mesh is saved under, which is another part's if they share it


class NodeOutline(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    parent: int | None = None
    pose: dict[str, list[float]] = {}  # where it differs from a new Transform's
    parts: list[PartOutline] = []
    rig: int = 0  # these five are checksums, or 0 for none
    morphs: int = 0
    instances: int = 0
    properties: int = 0
    light: int = 0
    visible: bool = True
    weights: list[float] = []  # of its morph targets, if any is not 0


class ModelOutline(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    nodes: list[NodeOutline] = []
    clips: dict[str, int] = {}
    properties: int = 0  # the checksum of its root's
    materials: dict[str, str] = {}  # by part, the asset that each is in the file
    shape: int = 0  # the checksum of all its points, if a Collider is made of them


def outline_of(model: "Model") -> ModelOutline:
    sums = {asset: _asset_sum(asset) for asset in model._parts_.names}

    def part_outline(part: Part) -> PartOutline:
        own = {what: sums[asset] for what, asset in model.assets_of(part).items()}
        return PartOutline(part.surface.name, own, model._parts_.names[part.mesh])

    def node_outline(node: Node) -> NodeOutline:
        joints = [model.nodes[each].name for each in node.rig.joints] if node.rig else []
        morphs = [part.mesh.geometry.morphs.names for part in node.parts if part.mesh.geometry.morphs]
        return NodeOutline(
            node.name,
            node.parent,
            pose_of(Transform(**node.transform)),
            list(map(part_outline, node.parts)),
            checksum(joints, node.rig.inverse_binds) if node.rig else 0,
            checksum(morphs) if node.weights else 0,
            checksum(*node.instances.values()) if node.instances is not None else 0,
            properties_sum(node.properties),
            light_sum(Light(**node.light) if node.light else None),
            node.visible,
            list(map(float, node.weights)) if any(node.weights) else [],
        )

    clips = {each.name: sums[each] for each in model.clips}
    return ModelOutline(list(map(node_outline, model.nodes)), clips, properties_sum(model.root_properties))


def properties_sum(values: Mapping[str, Any] | None) -> int:
    return checksum(sorted(values.items())) if values else 0


def light_sum(light: Light | None) -> int:
    return 0 if light is None else checksum(sorted(field_data(light).items()))


def pose_of(transform: Transform) -> dict[str, list[float]]:
    usual = Transform()
    moved = (name for name in POSE if getattr(transform, name) != getattr(usual, name))
    return {name: tidy(np.array(getattr(transform, name), np.float32)) for name in moved}


def pose_part(node: NodeOutline, name: str) -> Any:
    return node.pose.get(name) or getattr(Transform, name).default


def is_near(one: Any, other: Any) -> bool:
    return len(one) == len(other) and bool(np.allclose(one, other, 1e-5, 1e-5))


def checksum(*values: Any) -> int:
    found = 1
    for each in values:
        data = np.asarray(each, "<f4").tobytes() if isinstance(each, np.ndarray) else ascii(each).encode()
        found = zlib.crc32(data, found)
    return found


def _asset_sum(asset: Any) -> int:
    if isinstance(asset, Mesh):
        return checksum(asset.geometry.positions)
    if isinstance(asset, Clip):
        return checksum(*(each for track in asset.tracks for each in (track.times, track.values)))
    return int(asset.content_key)
