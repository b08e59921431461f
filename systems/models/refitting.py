"""Brings a copy of a model up to date with its file, after a load or under `--watch`.

A node that still exists keeps its entity. What the game left as the model had it follows the model, and
what the game changed, added or despawned stays so.
"""

import contextlib
import copy
from collections.abc import Mapping
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any

from vitrail.components.animation.animator import Animator
from vitrail.components.light import Light
from vitrail.components.material import Material
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.models import Origin
from vitrail.components.morph import Morph
from vitrail.components.physics.collider import Collider, options_of
from vitrail.components.properties import Properties
from vitrail.components.skin import Skin
from vitrail.components.transform import Transform
from vitrail.components.visibility import Visibility
from vitrail.framework.ecs.name import Name
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.errors import ArgumentError
from vitrail.framework.formats.blueprint import Node, Part
from vitrail.framework.graphics.mesh import Mesh
from vitrail.systems.models.matching import match_nodes, match_parts
from vitrail.systems.models.outline import (
    POSE,
    ModelOutline,
    NodeOutline,
    PartOutline,
    checksum,
    is_near,
    light_sum,
    pose_part,
    properties_sum,
)

if TYPE_CHECKING:
    from vitrail.systems.models.fitting import Fit


class Refit:
    """For one copy. `old` is the outline that was saved, or else a guess at it."""

    def __init__(self, fit: "Fit", world: World, root: int, old: ModelOutline) -> None:
        self._fit, self._world, self._root, self._old = fit, world, root, old
        self._pairs = fit.pairs if fit.old else match_nodes(old.nodes, fit.model.outline.nodes)
        self._model, self._held = fit.model, world.resources[Storage].components
        named = named_nodes(world, root)
        self._entities = [named.get(node.name) for node in old.nodes]
        self._is_merged = len(old.nodes) == 1 and self._entities == [None] and self._draws(root, None)
        if self._is_merged:
            self._entities = [root]
        # For each old node and each of its parts, the entities that draw it.
        self._drawn = [self._drawing(*each) for each in zip(old.nodes, self._entities, strict=True)]
        self._variant = ""
        looks = [
            (copy.copy(world.get(entity, MeshRenderer)), self._games_material(entity, node, number))
            for node, parts in zip(old.nodes, self._drawn, strict=True)
            for number, entities in enumerate(parts)
            for entity in entities[:1]
        ]
        # What `spawn` was told goes to new parts too. It is known by being the same on all of the old.
        self._looks = {
            name: getattr(looks[0][0], name)
            for name in ("color", "layer")
            if len({getattr(renderer, name) for renderer, _ in looks}) == 1
        }
        lit = [each for node, each in zip(old.nodes, self._entities, strict=True) if node.light and each]
        self._has_lights = not lit or any(world.has(each, Light) for each in lit)
        self._material = looks[0][1] if len({material for _, material in looks}) == 1 else None

    def apply(self) -> None:
        world, root, model = self._world, self._root, self._model
        formers = {now: was for was, now in self._pairs.items()}
        if self._is_merged and model.is_one_mesh:
            formers = {0: 0}
        elif self._is_merged:
            formers = {}
            self._strip(root)
        placed: list[int | None] = []
        for number, node in enumerate(model.nodes):
            parent = root if node.parent is None else placed[node.parent]
            if number in formers:
                placed.append(self._move(formers[number], number, parent))
            elif parent is not None and self._is_wanted(number):
                fresh = model.fresh(number, self._has_lights)
                placed.append(world.spawn(Name(node.name), *fresh, parent=parent))
            else:
                placed.append(None)
        for number, entity in enumerate(placed):
            if entity is not None:
                self._redraw(formers.get(number), number, entity, placed)
        for was in reversed(range(len(self._old.nodes))):
            if was not in formers.values() and self._entities[was] not in (None, root):
                self._remove(was)
        self._relabel(root, self._old.properties, model.root_properties)
        if self._old.shape:
            self._reshape(root, self._old.shape, model)
        if model.clips and not self._old.clips and self._fit.old and not world.has(root, Animator):
            world.add(root, Animator(model.clips))
        elif (animator := self._held(root).get(Animator)) is not None:
            names = {self._old.nodes[was].name: model.nodes[now].name for now, was in formers.items()}
            animator.rename_joints(names)

    def _is_wanted(self, number: int) -> bool:
        """With no outline, a node that is not in the save may be one that the game despawned."""
        if self._fit.old is not None or self._is_merged:
            return True
        nodes = self._model.nodes
        needed = {*self._pairs.values(), *(each for node in nodes if node.rig for each in node.rig.joints)}
        for each in reversed(range(number, len(nodes))):
            if each in needed and (parent := nodes[each].parent) is not None:
                needed.add(parent)
        return number in needed

    def _draws(self, entity: int, part: PartOutline | None) -> bool:
        renderer = self._held(entity).get(MeshRenderer)
        if renderer is None or part is None or not part.mesh:
            return renderer is not None and self._fit.owns(renderer.mesh)
        return renderer.mesh is self._fit.part(Mesh, part.mesh)

    def _drawing(self, node: NodeOutline, entity: int | None) -> list[list[int]]:
        if entity is None:
            return [[] for _ in node.parts]
        if len(node.parts) == 1 and not node.instances:
            return [[entity] * self._draws(entity, node.parts[0])]
        children, found = dict.fromkeys(self._world.children(entity)), []
        for part in node.parts:
            name = None if node.instances else Name(f"{node.name}/{part.name}")
            own = [
                each for each in children if self._held(each).get(Name) == name and self._draws(each, part)
            ]
            found.append(own if node.instances else own[:1])
            for each in found[-1]:
                del children[each]
        return found

    def _games_material(self, entity: int, node: NodeOutline, number: int) -> Material | None:
        """None if it has one of the model's own. If that is of a variant, `_variant` becomes its name."""
        material: Material | None = self._held(entity).get(Material)
        if material is None or self._fit.old is None:
            is_lost = material and any(each in self._fit.stand_ins.values() for each in material.textures)
            return None if is_lost or material in self._model._parts_.names else material
        for what in (each for each in node.parts[number].sums if each.endswith("material")):
            if self._fit.materials.get(f"{what} {node.name}/{number}") == material:
                self._variant = what.removesuffix("material").removesuffix(" ") or self._variant
                return None
        return material

    def _move(self, was: int, now: int, parent: int | None) -> int | None:
        world, entity = self._world, self._entities[was]
        if entity is None or entity == self._root:
            return entity
        old, new = self._old.nodes[was], self._model.outline.nodes[now]
        if old.name != new.name:
            world.add(entity, Name(new.name))
            self._fit.report(f"{old.name!r} is now {new.name!r}")
        self._relabel(entity, old.properties, self._model.nodes[now].properties)
        if self._fit.old is not None and new.light != old.light == light_sum(self._held(entity).get(Light)):
            self._take_off(entity, Light)
            fresh = self._model.fresh(now, self._has_lights)
            world.add(entity, *(each for each in fresh if type(each) is Light))
        if new.visible != old.visible == self._held(entity).get(Visibility, Visibility()).visible:
            world.add(entity, Visibility(new.visible))
        former = self._root if old.parent is None else self._entities[old.parent]
        is_rehung = parent is not None and parent != former == world.parent(entity)
        if is_rehung:
            with contextlib.suppress(ArgumentError):  # the game has put its new parent below it
                world.set_parent(entity, parent)
        for name in POSE if world.has(entity, Transform) else ():
            transform, rest = world.get(entity, Transform), pose_part(old, name)
            is_untouched = self._fit.old is not None and is_near(getattr(transform, name), rest)
            if is_rehung or (is_untouched and not is_near(rest, pose_part(new, name))):
                setattr(transform, name, pose_part(new, name))
        return entity

    def _relabel(self, entity: int, saved: int, values: Mapping[str, Any] | None) -> None:
        """Give it the model's Properties, unless the game has given it others."""
        if self._fit.old is not None and properties_sum(self._held(entity).get(Properties)) == saved:
            self._take_off(entity, Properties)
            self._world.add(entity, *[Properties(values)] if values else [])

    def _redraw(self, was: int | None, now: int, entity: int, placed: list[int | None]) -> None:
        node, new = self._model.nodes[now], self._model.outline.nodes[now]
        old, drawn = (NodeOutline(""), []) if was is None else (self._old.nodes[was], self._drawn[was])
        formers = {j: i for i, j in match_parts(old.parts, new.parts).items()}
        self._remorph(entity, old, now)
        # All is read before anything is changed, since one entity may pass from one part to another.
        looks = {}
        for number, part in enumerate(node.parts):
            if number not in formers:
                looks[number] = self._look(part, None, self._material)
            elif own := drawn[formers[number]]:  # or else the game has taken it away
                looks[number] = self._look(part, own[0], self._games_material(own[0], old, formers[number]))
        is_alike = old.instances == new.instances and (len(old.parts) == 1) == (len(new.parts) == 1)
        for number, own in enumerate(drawn):
            if number not in formers.values():
                self._fit.report(f"{old.name!r} has lost its part {old.parts[number].name!r}")
            for each in own if not is_alike or number not in formers.values() else ():
                self._strip(each)
                if each != entity:
                    self._retire(each)
        for number, (renderer, material) in looks.items():
            part, skin = node.parts[number], self._skin(node, placed)
            if is_alike and number in formers:
                name = Name(f"{node.name}/{part.surface.name}")
                for each in drawn[formers[number]]:
                    self._world.get(each, MeshRenderer).mesh = part.mesh
                    self._take_off(each, *[Skin] * bool(old.rig))
                    self._world.add(each, material, *map(copy.copy, skin))
                    self._world.add(each, *[name] * (each != entity and node.instances is None))
                    self._reshape(each, old.parts[formers[number]].sums.get("mesh"), part.mesh)
            else:
                self._model.add_part(self._world, entity, node, part, (renderer, material), skin)

    def _look(
        self, part: Part, former: int | None, material: Material | None
    ) -> tuple[MeshRenderer, Material]:
        if former is None:
            renderer = MeshRenderer(part.mesh, cast_shadows=part.mesh.triangle_count > 0, **self._looks)
        else:
            renderer = copy.copy(self._world.get(former, MeshRenderer))
            renderer.mesh = part.mesh
        return renderer, material or self._model.materials[part.surface_in(self._variant)]

    def _skin(self, node: Node, placed: list[int | None]) -> list[Skin]:
        if node.rig is None:
            return []
        return [Skin([placed[each] or self._root for each in node.rig.joints], node.rig.inverse_binds)]

    def _remorph(self, entity: int, old: NodeOutline, now: int) -> None:
        former = self._held(entity).get(Morph)
        fresh = next((each for each in self._model.fresh(now, False) if type(each) is Morph), None)
        if former is not None and not old.morphs and fresh is None:
            return
        weights = {} if former is None else {name: former[name] for name in former.names}
        for (name, weight), usual in zip(weights.items(), chain(old.weights, repeat(0)), strict=False):
            if fresh is None or name not in fresh.names:
                self._fit.report(f"{old.name!r} has lost its morph target {name!r}")
            elif self._fit.old is None or not is_near([weight], [usual]):
                fresh[name] = weight
        self._take_off(entity, Morph)
        if fresh is not None and (former is not None or not old.morphs):
            self._world.add(entity, fresh)

    def _reshape(self, entity: int, points: int | None, source: Any) -> None:
        """A Collider that was made of the old points is made of the new, or goes if they have."""
        collider = self._held(entity).get(Collider)
        if collider and collider.geometry is not None and checksum(collider.geometry.positions) == points:
            try:
                self._world.add(entity, getattr(Collider, collider.shape)(source, **options_of(collider)))
            except ArgumentError:
                self._world.remove(entity, Collider)
                self._fit.report("a Collider has lost the shape that it was made of")

    def _remove(self, was: int) -> None:
        node, entity = self._old.nodes[was], self._entities[was] or 0
        self._fit.report(f"{node.name!r} is gone")
        for part, own in zip(node.parts, self._drawn[was], strict=True):
            for each in own:
                self._strip(each)
                self._reshape(each, part.sums.get("mesh"), None)
                if each != entity:
                    self._retire(each)
        self._take_off(entity, Light, Morph)
        self._retire(entity)

    def _strip(self, entity: int) -> None:
        self._take_off(entity, MeshRenderer, Material, Skin)

    def _take_off(self, entity: int, *kinds: type) -> None:
        for kind in self._held(entity).keys() & kinds:
            self._world.remove(entity, kind)

    def _retire(self, entity: int) -> None:
        """It stays, with nothing to show, for as long as the game has put anything on it or below it."""
        is_bare = self._held(entity).keys() <= {Transform, Name, Properties, Visibility}
        if is_bare and not self._world.children(entity):
            self._world.despawn(entity)


def named_nodes(world: World, root: int) -> dict[str, int]:
    """The nearest below the root of each name, leaving out other models."""
    found = reversed(list(world.resources[Storage].names.named(root, fences=(Origin,))))
    return {name: entity for name, entity in found if entity != root and not world.has(entity, Origin)}
