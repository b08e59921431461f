"""Brings a model, and its copies in a world, up to date with a new export of its file."""

import copy
from typing import Any

import numpy as np

from vitrail.components.animation.animator import Animator
from vitrail.components.light import Light
from vitrail.components.material import Material
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.models import Origin
from vitrail.components.morph import Morph
from vitrail.components.physics.collider import Collider, geometry_of, options_of
from vitrail.components.skin import Skin
from vitrail.components.transform import Transform, local_matrix
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.name import Name
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import ArgumentError, AssetError
from vitrail.framework.formats.blueprint import Node
from vitrail.framework.graphics.mesh import Mesh
from vitrail.systems.models.model import Model


def renew_model(world: World, model: Model, new: Model) -> list[object]:
    """The game's own Model becomes the new one. If the tree is the same, every entity keeps its id.

    Gives the meshes and shapes that it had, which the game may also have put to other uses.
    """
    old, state = copy.copy(model), vars(new).copy()
    shapes = _new_colliders(world, old, new)  # first, since one may be refused
    vars(model).clear()
    vars(model).update(state)
    swaps = {
        asset: model._parts_.by_name[name]
        for name, asset in old._parts_.by_name.items()
        if name in model._parts_.by_name
    }
    for entity, collider in shapes.items():
        world.add(entity, collider)
    for root in [entity for entity, (origin,) in world.query(Origin) if origin.model is model]:
        if _outline(old) == _outline(model):
            _move_untouched_nodes(world, root, old, model)
        else:
            _rebuild(world, root, old, model)
        _renew_animator(world, root, old, model)
    for entity, (renderer,) in world.query(MeshRenderer):
        renderer.mesh = swaps.get(renderer.mesh, renderer.mesh)
        if world.has(entity, Origin) or world.parent(entity) is not None:
            material = world.resources[Storage].components(entity).get(Material)
            if material in swaps and renderer.mesh in model._parts_.names:
                world.add(entity, swaps[material])
    meshes = [each for each in old._parts_.names if isinstance(each, Mesh)]
    return [*meshes, *map(geometry_of, meshes), *filter(None, [vars(old).get("_geometry")])]


def _new_colliders(world: World, old: Model, new: Model) -> dict[int, Collider]:
    """For each entity whose Collider was made of the model, or of one of its meshes."""
    sources: dict[int, Any] = {
        id(geometry_of(each)): new._parts_.by_name[name]
        for name, each in old._parts_.by_name.items()
        if isinstance(each, Mesh) and name in new._parts_.by_name
    }
    made: dict[int, Collider | None] = {}
    found = {}
    for entity, (collider,) in world.query(Collider):
        if (geometry := geometry_of(collider)) is not None and id(collider) not in made:
            source = sources.get(id(geometry))
            # By value, since a Collider that came from a save has a copy of the triangles.
            if source is None and np.array_equal(geometry.positions, old._geometry.positions):
                source = new
            try:
                made[id(collider)] = source and getattr(Collider, collider.shape)(
                    source, **options_of(collider)
                )
            except ArgumentError as error:
                raise AssetError(str(error)) from None
        if (shape := made.get(id(collider))) is not None:
            found[entity] = shape
    return found


def _outline(model: Model) -> Any:
    """Skins, morphs and instances are copied into entities, so a model with any of those is spawned anew."""
    nodes = model._nodes
    if any(node.rig or node.weights or node.instances is not None for node in nodes):
        return object()
    return model._is_one_mesh, [(node.name, node.parent, len(node.parts), node.light) for node in nodes]


def _own_entities(world: World, root: int, model: Model) -> dict[str, int]:
    found = dict(reversed(list(world.resources[Storage].named(root, fences=(Origin,)))))
    return {node.name: found[node.name] for node in model._nodes if found.get(node.name, root) != root}


def _move_untouched_nodes(world: World, root: int, old: Model, new: Model) -> None:
    entities = _own_entities(world, root, old)
    for before, after in zip(old._nodes, new._nodes, strict=True):
        if _is_untouched(world, entities.get(before.name, 0), before):
            transform, now = world.get(entities[before.name], Transform), Transform(**after.transform)
            transform.position, transform.rotation, transform.scale = now.position, now.rotation, now.scale


def _rebuild(world: World, root: int, old: Model, new: Model) -> None:
    """What the game attached to a node moves to the new node of that name, or else to the root.

    So do the components that it gave one, and its place if the game has moved it.
    """
    storage, nodes = world.resources[Storage], _own_entities(world, root, old)
    family = storage.hierarchy.family(root)
    drawn = [
        each
        for each in family
        if getattr(storage.components(each).get(MeshRenderer), "mesh", None) in old._parts_.names
    ]
    own = {*nodes.values(), *(each for each in drawn if each == root or not world.has(each, Origin))}
    renderer = world.get(drawn[0], MeshRenderer) if drawn else None
    looks = {} if renderer is None else {"color": renderer.color, "layer": renderer.layer}
    material = storage.components(drawn[0]).get(Material) if drawn else None
    has_lights = any(world.has(each, Light) for each in own) or not any(node.light for node in old._nodes)
    guests = [
        (child, world.get(each, Name).value) for each in nodes.values() for child in world.children(each)
    ]
    guests = [(child, name) for child, name in guests if child not in own]
    given = {node.name: _given(world, nodes[node.name], node) for node in old._nodes if node.name in nodes}
    for child, _ in guests:
        world.set_parent(child, root)
    world.despawn_many(sorted(own - {root}))
    if root in own:
        world.remove(root, MeshRenderer)
    new._populate(world, root, looks, None if material in old._parts_.names else material, has_lights, None)
    nodes = _own_entities(world, root, new)
    for child, name in guests:
        world.set_parent(child, nodes.get(name, root))
    for name, entity in nodes.items():
        for component in given.get(name, ()):
            world.add(entity, component)


def _given(world: World, entity: int, node: Node) -> list[object]:
    """The components that the game has added to a node, or changed."""
    own: set[type] = {
        Name,
        *[Light] * bool(node.light),
        *[MeshRenderer, Material, Morph, Skin] * bool(node.parts),
    }
    own |= {Transform} if _is_untouched(world, entity, node) else set()
    held = world.resources[Storage].components(entity).items()
    return [copy.copy(each) if isinstance(each, Columnar) else each for kind, each in held if kind not in own]


def _is_untouched(world: World, entity: int, node: Node) -> bool:
    return world.has(entity, Transform) and np.allclose(
        local_matrix(world.get(entity, Transform)), local_matrix(Transform(**node.transform)), atol=1e-5
    )


def _renew_animator(world: World, root: int, old: Model, new: Model) -> None:
    before: Animator | None = world.resources[Storage].components(root).get(Animator)
    if (() if before is None else before.clips) == old.clips and (new.clips or before):
        after = Animator(new.clips)
        if before is not None and before.clip in [clip.name for clip in new.clips]:
            after.play(str(before.clip), loop=before.loop, speed=before.speed, time=before.time)
            after.playing = before.playing
        world.add(root, after)
