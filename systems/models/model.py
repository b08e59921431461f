"""A loaded model, and the entities that it becomes."""

import copy
import operator
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, SupportsIndex

import msgspec
import numpy as np

from vitrail.components.animation.animator import Animator
from vitrail.components.camera import Camera
from vitrail.components.light import Light
from vitrail.components.material import Material
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.models import Origin
from vitrail.components.morph import Morph
from vitrail.components.physics.collider import Collider
from vitrail.components.properties import Properties
from vitrail.components.skin import Skin
from vitrail.components.transform import Transform
from vitrail.components.visibility import Visibility
from vitrail.framework import checks
from vitrail.framework.animation.clip import Clip, set_skeleton
from vitrail.framework.animation.skeleton import Skeleton
from vitrail.framework.assets import load_asset
from vitrail.framework.ecs.name import Name
from vitrail.framework.engine.world import World
from vitrail.framework.errors import ArgumentError
from vitrail.framework.formats.blueprint import (
    MAX_ENTITIES,
    Blueprint,
    Node,
    Part,
    Surface,
    rest_skeleton,
    unique_names,
    within_limit,
)
from vitrail.framework.graphics.geometry import Geometry
from vitrail.framework.loading import is_edited, saved_file
from vitrail.framework.math.color import ColorLike
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.framework.reflection.registry import register_type
from vitrail.systems.models.bounds import copies_of, rest_bounds, rest_triangles
from vitrail.systems.models.fitting import Fit
from vitrail.systems.models.outline import ModelOutline, checksum, outline_of


class Parts(NamedTuple):
    """A model's meshes, materials, textures and clips, by names that last when it is exported again."""

    by_name: dict[str, Any]
    names: dict[Any, str]


@register_type(name="Model", role="asset")
class Model(checks.Guarded):
    """What `load_model` gives. It never changes, and all its copies share its meshes and materials."""

    _instead_of_spawning = "Call model.spawn(world, Transform())."
    _internal = """add_part assets_of become fresh geometry is_one_mesh is_stand_in keep_outline materials
        nodes outline path root_properties skeleton"""
    clips: tuple[Clip, ...]
    variants: tuple[str, ...]
    """The names of its other sets of materials, such as the colours that a sofa comes in."""
    path: Path
    nodes: list[Node]
    materials: dict[Surface, Material]
    is_stand_in = False

    def __init__(self, path: Path, blueprint: Blueprint) -> None:
        """Each component is made once here, so that spawning cannot fail half way."""
        self._set(path=path, nodes=blueprint.nodes, clips=blueprint.clips, variants=blueprint.variants)
        self._properties = blueprint.properties or {}
        self._prototypes: list[list[object]] = []
        count = sum(1 + len(node.parts) * copies_of(node) for node in self.nodes)
        within_limit(count, "entities", MAX_ENTITIES)
        surfaces = {each for node in self.nodes for part in node.parts for each in part.surfaces}
        self._set(materials={each: getattr(Material, each.shading)(**each.options) for each in surfaces})
        for node in self.nodes:
            try:
                self._prototypes.append(list(_components(node)))
            except ArgumentError as error:
                raise ValueError(f"in the node {node.name!r}, {error}") from None
        for clip in self.clips:
            set_skeleton(clip.tracks, self.skeleton)

    @property
    def cameras(self) -> tuple[str, ...]:
        """The names of its own cameras."""
        return tuple(node.name for node in self.nodes if node.camera is not None)

    @property
    def triangle_count(self) -> int:
        """Of one copy, as it is drawn."""
        return sum(part.mesh.triangle_count * copies_of(node) for node in self.nodes for part in node.parts)

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and the highest corner, in the rest pose."""
        return frozen(rest_bounds(self.nodes))

    @checks.keywords
    def spawn(
        self,
        world: World,
        *components: object,
        parent: SupportsIndex | None = None,
        color: ColorLike = "white",
        layer: int = 0,
        lights: bool = True,
        camera: bool | str = False,
        variant: str | None = None,
    ) -> int:
        """Spawn a copy as a tree of named entities, and return its root, which gets `components`.

        A Material among them replaces the model's own, and `color` and `layer` go to every MeshRenderer.
        With clips, the root has an Animator. `camera` names a camera of the model, or with True the
        first, to be drawn after all others. `variant` is one of `variants`.
        """
        checks.instance("world", world, World)
        renderer: dict[str, Any] = {
            "color": MeshRenderer.color.parse(color),
            "layer": MeshRenderer.layer.parse(layer),
        }
        lights, eye = checks.flag("lights", lights), self._camera_named(camera)
        self._check_variant(variant)
        material = next((each for each in components if isinstance(each, Material)), None)
        given = set(map(type, components))
        own = (
            Transform(),
            Name(self.path.name),
            Origin(self),
            *([Animator(self.clips)] if self.clips else []),
            *([Properties(self._properties)] if self._properties else []),
        )
        root = world.spawn(*components, *(each for each in own if type(each) not in given), parent=parent)
        is_merged = self._populate(world, root, renderer, material, lights, eye)
        if is_merged and Name not in given:
            world.add(root, Name(self.nodes[0].name))
        if variant is not None:
            self.set_variant(world, root, variant)
        return root

    @checks.keywords
    def set_variant(self, world: World, root: SupportsIndex, variant: str | None) -> None:
        """Give a spawned copy the materials of one of `variants`, or with None its usual ones.

        A part that the game has given a material of its own keeps that.
        """
        self._check_variant(variant)
        swaps = {
            (part.mesh, self.materials[each]): self.materials[part.surface_in(variant)]
            for node in self.nodes
            for part in node.parts
            for each in part.surfaces
        }
        family = [operator.index(root)]
        for entity in family:
            family += [each for each in world.children(entity) if not world.has(each, Origin)]
            if world.has(entity, MeshRenderer) and world.has(entity, Material):
                material = world.get(entity, Material)
                if (new := swaps.get((world.get(entity, MeshRenderer).mesh, material), material)) != material:
                    world.add(entity, new)

    def _check_variant(self, variant: str | None) -> None:
        if variant is not None:
            if not self.variants:
                raise ArgumentError(f"{self.path.name} has no variants.")
            checks.option("variant", variant, self.variants)

    def _populate(
        self,
        world: World,
        root: int,
        renderer: dict[str, Any],
        material: Material | None,
        lights: bool,
        eye: str | None,
    ) -> bool:
        """Spawn the nodes below a root. True if the root itself became the only one."""

        def drawn(part: Part) -> tuple[Any, ...]:
            shape = MeshRenderer(part.mesh, cast_shadows=part.mesh.triangle_count > 0, **renderer)
            return shape, material or self.materials[part.surface]

        if self.is_one_mesh and not world.has(root, MeshRenderer):
            world.add(root, *drawn(self.nodes[0].parts[0]))
            if self.nodes[0].properties:
                world.add(root, Properties(self.root_properties))
            return True
        entities: list[int] = []
        for number, node in enumerate(self.nodes):
            parent = root if node.parent is None else entities[node.parent]
            entities.append(world.spawn(Name(node.name), *self.fresh(number, lights), parent=parent))
        for node, entity in zip(self.nodes, entities, strict=True):
            rig = node.rig
            skin = [Skin([entities[joint] for joint in rig.joints], rig.inverse_binds)] if rig else []
            for part in node.parts:
                self.add_part(world, entity, node, part, drawn(part), skin)
            if node.name == eye and node.camera is not None:
                last = max((each.order for _, (each,) in world.query(Camera)), default=-1)
                world.add(entity, Camera(**node.camera, order=last + 1))
        return False

    def fresh(self, number: int, lights: bool) -> list[Any]:
        """The components of a new copy of a node."""
        return [copy.copy(each) for each in self._prototypes[number] if lights or type(each) is not Light]

    @staticmethod
    def add_part(world: World, entity: int, node: Node, part: Part, look: Any, skin: list[Skin]) -> None:
        """A node's only part is on the node's own entity. Several, or instances, are its children.

        `look` is a MeshRenderer and a Material. `skin` has the node's Skin, if any, which its parts share.
        """
        if node.instances is not None:
            world.spawn_many(Transform.many(**node.instances), *look, *skin, parent=entity)
        elif len(node.parts) == 1:
            world.add(entity, *look, *skin)
        else:
            name = Name(f"{node.name}/{part.surface.name}")
            world.spawn(Transform(), name, *look, *map(copy.copy, skin), parent=entity)

    @cached_property
    def skeleton(self) -> Skeleton:
        return rest_skeleton(self.nodes)

    @cached_property
    def _parts_(self) -> Parts:
        found: list[tuple[str, Any]] = [(f"clip {clip.name}", clip) for clip in self.clips]
        for node in self.nodes:
            for number, part in enumerate(node.parts):
                own = self.assets_of(part).items()
                found += [(f"{what} {node.name}/{number}", asset) for what, asset in own]
        by_name = dict(zip(unique_names(name for name, _ in found), (each for _, each in found), strict=True))
        return Parts(by_name, {asset: name for name, asset in reversed(by_name.items())})

    def assets_of(self, part: Part) -> dict[str, Any]:
        material = self.materials[part.surface]
        own = {"mesh": part.mesh, "material": material, **material.maps}
        for variant, surface in part.variants:
            other = {"material": self.materials[surface], **self.materials[surface].maps}
            own |= {f"{variant} {what}": asset for what, asset in other.items()}
        return own

    @cached_property
    def outline(self) -> ModelOutline:
        return outline_of(self)

    def _outline_(self, world: World, asset_name: Callable[[Any], str | None]) -> Any:
        """What a save keeps of it. `asset_name` gives what an asset is called there, if it is there."""
        parts = self._parts_.by_name.items()
        materials = {k: name for k, v in parts if isinstance(v, Material) and (name := asset_name(v))}
        is_solid = not self.is_stand_in and any(
            origin.model is self and collider.shape in ("mesh", "convex")
            for _, (origin, collider) in world.query(Origin, Collider)
        )
        shape = checksum(self.geometry.positions) if is_solid else self.outline.shape
        return msgspec.to_builtins(msgspec.structs.replace(self.outline, materials=materials, shape=shape))

    def _fit_(self, outline: Any, asset: Callable[[str], Any], report: Callable[[str], None]) -> Fit:
        return Fit(self, outline, asset, report)

    @staticmethod
    def _stand_in_(path: Path) -> "Model":
        """An empty one, for a save whose file cannot be read."""
        return Model._set(Model(path, Blueprint([])), is_stand_in=True)

    def keep_outline(self, saved: ModelOutline) -> None:
        """A stand-in is saved as the model was, until its file is back."""
        self._set(outline=msgspec.structs.replace(saved, materials={}))

    def become(self, other: "Model") -> None:
        """Take the contents of a newer reading of its file."""
        vars(self).clear()
        self._set(**vars(other))

    def _is_edited_(self) -> bool:
        return any(is_edited(each) for material in self.materials.values() for each in material.textures)

    def _save_(self) -> dict[str, Any]:
        return {"file": self.path}

    @staticmethod
    def _load_(file: Any) -> Any:
        return checks.instance("What the file holds", load_asset(saved_file(file)), Model)

    @cached_property
    def geometry(self) -> Geometry:
        """What a Collider is made of."""
        return rest_triangles(self.nodes)

    @cached_property
    def is_one_mesh(self) -> bool:
        """Then one entity is enough, which spares a tree for every rock and tree."""
        if len(self.nodes) != 1 or self.clips:
            return False
        node = self.nodes[0]
        extras = node.camera, node.light, node.rig, node.instances, node.weights or None
        return (
            all(each is None for each in extras)
            and node.visible
            and len(node.parts) == 1
            and np.array_equal(Transform(**node.transform).world_matrix, np.eye(4))
        )

    @property
    def root_properties(self) -> dict[str, Any]:
        return self._properties | ((self.nodes[0].properties or {}) if self.is_one_mesh else {})

    def _camera_named(self, camera: bool | str) -> str | None:
        if not isinstance(camera, str) and not checks.flag("camera", camera):
            return None
        if not self.cameras:
            raise ArgumentError(f"{self.path.name} has no camera. Spawn one of your own.")
        return checks.option("camera", camera, self.cameras) if isinstance(camera, str) else self.cameras[0]

    def __repr__(self) -> str:
        return f"Model({self.path.name!r}, {self.triangle_count} triangles, {len(self.clips)} clips)"


def _components(node: Node) -> Iterator[object]:
    """Those that every copy of a node gets a copy of. The rest are only tried."""
    yield Transform(**node.transform)
    if node.light is not None:
        yield Light(**node.light)
    if node.properties:
        yield Properties(node.properties)
    if not node.visible:
        yield Visibility(visible=False)
    if node.weights:
        mesh = next(part.mesh for part in node.parts if part.mesh.geometry.morphs)
        yield Morph(mesh, dict(zip(Morph(mesh).names, node.weights, strict=True)))
    if node.camera is not None:
        Camera(**node.camera)
    if node.instances is not None:
        Transform.many(**node.instances)
    if node.rig is not None:
        Skin(*node.rig)
        for geometry in (part.mesh.geometry for part in node.parts):
            if geometry.joints is not None and geometry.joints.max() >= len(node.rig.joints):
                raise ArgumentError(
                    f"the joint {geometry.joints.max():.0f} is out of range: "
                    f"its skin has {len(node.rig.joints)}"
                )
