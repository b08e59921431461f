"""Works out a model's outline from a loaded copy of it, for a save that has none."""

from typing import TYPE_CHECKING

import numpy as np

from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.morph import Morph
from vitrail.components.skin import Skin
from vitrail.components.transform import Transform
from vitrail.framework.ecs.name import Name
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.formats.blueprint import Node
from vitrail.systems.models.outline import ModelOutline, NodeOutline, PartOutline, pose_of
from vitrail.systems.models.refitting import named_nodes

if TYPE_CHECKING:
    from vitrail.systems.models.fitting import Fit


def guess_outline(fit: "Fit", world: World, root: int) -> ModelOutline | None:
    """What this copy shows of the model. None if nothing shows a change."""
    held, named = world.resources[Storage].components, named_nodes(world, root)
    nodes, lost = {node.name: node for node in fit.model.nodes}, list(fit.stand_ins.values())

    def draws(entity: int) -> bool:
        return MeshRenderer in held(entity) and fit.owns(held(entity)[MeshRenderer].mesh)

    def parts(entity: int, name: str) -> dict[int, str]:
        below = {each: held(each).get(Name, Name("")).value for each in world.children(entity) if draws(each)}
        own = {each: text[len(name) + 1 :] for each, text in below.items() if text.startswith(f"{name}/")}
        return {entity: ""} if draws(entity) else own

    def fits(entity: int, node: Node) -> bool:
        skin, rig = held(entity).get(Skin), node.rig
        if skin is None or rig is None:
            return skin is None and rig is None
        joints = [named.get(fit.model.nodes[each].name) for each in rig.joints]
        return joints == skin.joints.tolist() and np.allclose(skin.inverse_binds, rig.inverse_binds)

    if draws(root):
        return ModelOutline([NodeOutline("", parts=[PartOutline("")])]) if lost else None
    drawn = {entity: parts(entity, name) for name, entity in named.items()}
    pieces = {each for entity, own in drawn.items() for each in own if each != entity}
    members, is_stale = set[int](), bool(lost)
    for name, entity in named.items():
        draws_lost = any(held(each)[MeshRenderer].mesh in lost for each in drawn[entity])
        if entity not in pieces and (name in nodes or draws_lost):
            members.add(entity)
            for each in drawn[entity]:
                members.update(held(each)[Skin].joints.tolist() if Skin in held(each) else ())
                is_stale |= name in nodes and not fits(each, nodes[name])
            if name in nodes and Morph in held(entity):
                meshes = (part.mesh.geometry.morphs for part in nodes[name].parts)
                is_stale |= held(entity)[Morph].names not in [each.names for each in meshes if each]
    hierarchy = world.resources[Storage].hierarchy
    members = {each for entity in members for each in (entity, *hierarchy.ancestors(entity))}
    ordered = [each for each in hierarchy.family(root) if each in members and each in drawn]
    places = {entity: number for number, entity in enumerate(ordered)}
    outlines = [
        NodeOutline(
            held(entity)[Name].value,
            places.get(hierarchy.parents[entity]),
            pose_of(held(entity).get(Transform) or Transform()),
            [PartOutline(name) for name in drawn[entity].values()],
            rig=any(Skin in held(each) for each in drawn[entity]),
            morphs=Morph in held(entity),
        )
        for entity in ordered
    ]
    for outline in outlines:  # its copies have no names to be known by, so they are left as they are
        if outline.name in nodes and nodes[outline.name].instances is not None:
            outline.parts = [PartOutline(part.surface.name) for part in nodes[outline.name].parts]
    return ModelOutline(outlines) if is_stale else None
