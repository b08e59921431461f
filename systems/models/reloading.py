"""Brings a model, and its copies in a world, up to date with a new export of its file.

The copies are refitted as those of a save are. So this first does what reading a save would have done, which
is to put the new meshes and clips in the places of the old.
"""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from vitrail.components.animation.animator import Animator
from vitrail.components.material import Material
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.models import Origin
from vitrail.components.physics.collider import Collider, geometry_of, options_of
from vitrail.framework.animation.clip import Clip
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.errors import ArgumentError, AssetError
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.reflection.data import SaveHooks
from vitrail.systems.models.fitting import Fit
from vitrail.systems.models.model import Model


def renew_model(world: World, model: Model, new: Model, report: Callable[[str], None]) -> list[object]:
    """The game's own Model becomes the new one. `report` is told what was renamed or lost.

    Gives the meshes and shapes that it had, which the game may also have put to other uses.
    """
    old, storage = copy.copy(model), world.resources[Storage]
    names = old._parts_.names
    fit = Fit(new, old._outline_(world, names.get), old._parts_.by_name.get, report, is_changed=True)
    fit.read_materials()
    swaps = {each: part for each, name in names.items() if (part := fit.part(type(each), name)) is not None}
    colliders = _new_colliders(world, old, new, swaps)  # first, since one may be refused
    model.become(new)
    fit.model = model
    fit.stand_ins.update({name: each for each, name in names.items() if each not in swaps})

    roots = [entity for entity, (origin,) in world.query(Origin) if origin.model is model]
    in_copies = {each for root in roots for each in storage.hierarchy.family(root)}
    changed = dict.fromkeys(roots)
    for entity, collider in colliders.items():
        world.add(entity, collider)
    for entity, (renderer,) in world.query(MeshRenderer):
        if renderer.mesh in swaps:
            renderer.mesh, changed[entity] = swaps[renderer.mesh], None
            material = storage.components(entity).get(Material)
            if entity not in in_copies and material in swaps:
                world.add(entity, swaps[material])
    _renew_animators(world, fit, old.clips, swaps)
    fit.refit(world, {entity: list(storage.components(entity).values()) for entity in changed})
    meshes = [each for each in names if isinstance(each, Mesh)]
    return [*meshes, *map(geometry_of, meshes), *filter(None, [vars(old).get("geometry")])]


def _new_colliders(world: World, old: Model, new: Model, swaps: dict[Any, Any]) -> dict[int, Collider]:
    """For each entity, in a copy or not, whose Collider was made of the model or of one of its meshes."""
    sources = {id(geometry_of(was)): now for was, now in swaps.items() if isinstance(was, Mesh)}
    made: dict[int, Collider | None] = {}
    found = {}
    for entity, (collider,) in world.query(Collider):
        if (geometry := collider.geometry) is not None and id(collider) not in made:
            source = sources.get(id(geometry))
            # By value, since a Collider that came from a save has a copy of the triangles.
            if source is None and np.array_equal(geometry.positions, old.geometry.positions):
                source = new
            make = getattr(Collider, collider.shape)
            try:
                made[id(collider)] = source and make(source, **options_of(collider))
            except ArgumentError as error:
                raise AssetError(str(error)) from None
        if (shape := made.get(id(collider))) is not None:
            found[entity] = shape
    return found


def _renew_animators(world: World, fit: Fit, clips: tuple[Clip, ...], swaps: dict[Any, Any]) -> None:
    """Each that plays one of the old `clips` is made again from what a save would hold of it."""
    as_saved, renewed = world.resources[SaveHooks].get(Animator), {}
    for entity, (animator,) in world.query(Animator):
        if any(each in clips for each in animator.clips):
            values = (as_saved(world, entity, animator) if as_saved else animator)._save_()
            values["clips"] = [swaps.get(each, each) for each in values["clips"]]
            renewed[entity] = Animator._load_(**fit.animator(values))
    for entity, animator in renewed.items():
        world.add(entity, animator)
