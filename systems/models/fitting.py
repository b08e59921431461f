"""How a model, as a save or a running game knew it, fits the model as its file is today."""

from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import msgspec

from vitrail.components.material import Material
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.models import Origin
from vitrail.components.skin import Skin
from vitrail.framework.animation.clip import Clip
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.flow.states import StateStack
from vitrail.framework.graphics.mesh import Mesh, joints_named
from vitrail.systems.models.guessing import guess_outline
from vitrail.systems.models.matching import Pairs, match_nodes, match_parts, pair_by
from vitrail.systems.models.outline import POSE, ModelOutline, is_near, pose_part
from vitrail.systems.models.refitting import Refit

if TYPE_CHECKING:
    from vitrail.systems.models.model import Model


class Fit:
    """`saved` is the model's outline in the save, if that has one. `asset` reads another of its assets.

    With `is_changed`, copies are refitted even if the outline is the same, so that they hold the new parts.
    """

    def __init__(
        self,
        model: "Model",
        saved: Any,
        asset: Callable[[str], Any],
        report: Callable[[str], None],
        is_changed: bool = False,
    ) -> None:
        self.model, self._asset, self._report = model, asset, report
        self.old = old = None if saved is None else msgspec.convert(saved, ModelOutline)
        for number, node in enumerate(old.nodes if old else ()):
            if node.parent is not None and not 0 <= node.parent < number:
                raise ValueError(f"the parent of {node.name!r} must be an earlier node")
        if model.is_stand_in and old is not None:
            model.keep_outline(old)
        compared = attrgetter("nodes", "clips", "properties")
        self.is_changed = is_changed or (old is not None and compared(old) != compared(model.outline))
        self.stand_ins: dict[str, Any] = {}
        self.materials: dict[str, Material] = {}  # as they were saved, by part
        self.pairs: Pairs = {}
        self._parts: dict[str, Any] = model._parts_.by_name
        if old is not None and self.is_changed:
            self.pairs = match_nodes(old.nodes, model.outline.nodes)
            self._parts = self._matched_parts(old) | self._matched_clips(old)

    def report(self, message: str) -> None:
        if not self.model.is_stand_in:  # that its file is missing says it all
            self._report(f"in {self.model.path.name}, {message}")

    def part(self, kind: type, name: str) -> Any:
        """The mesh, texture or clip that was saved under this name, or None if it is gone."""
        found = self._parts.get(name) or self.stand_ins.get(name)
        return found if isinstance(found, kind) else None

    def note_stand_in(self, stand_in: Any, name: str) -> None:
        self.stand_ins[name] = stand_in
        self.report(f"the {name} is gone")

    def read_materials(self) -> None:
        if self.old is not None and self.is_changed:
            self.materials = {part: self._asset(name) for part, name in self.old.materials.items()}

    def refit(self, world: World, loaded: Mapping[int, Iterable[Any]]) -> None:
        """Bring its copies among these entities up to date."""
        is_deformed = any(node.rig or node.weights for node in self.model.nodes)
        may_differ = self.old is None and (self.stand_ins or is_deformed)
        if self.model.is_stand_in or not (self.is_changed or may_differ):
            return
        origin, first_new = Origin(self.model), world.resources[Storage].database.next_id
        for root, components in loaded.items():
            is_copy = any(type(each) is Origin and each == origin for each in components)
            if is_copy and (old := self.old or guess_outline(self, world, root)):
                Refit(self, world, root, old).apply()
        _give_to_parents_states(world, first_new)

        for entity in loaded:  # a Skin that the game made for one of the model's meshes
            mesh = world.get(entity, MeshRenderer).mesh if world.has(entity, Skin, MeshRenderer) else None
            if mesh is not None and joints_named(mesh) > len(world.get(entity, Skin).joints):
                world.remove(entity, Skin)
                self.report("a mesh has more joints than the Skin that it was given")

    def _matched_parts(self, old: ModelOutline) -> dict[str, Any]:
        nodes, by_name, found = self.model.outline.nodes, self.model._parts_.by_name, {}
        by_sum = {
            (what == "mesh", total): by_name.get(f"{what} {node.name}/{number}")
            for node in nodes
            for number, part in enumerate(node.parts)
            for what, total in part.sums.items()
        }
        for was, node in enumerate(old.nodes):
            now = nodes[self.pairs[was]] if was in self.pairs else None
            numbers = match_parts(node.parts, now.parts) if now else {}
            for number, part in enumerate(node.parts):
                for what, total in part.sums.items():
                    same = now and number in numbers and by_name.get(f"{what} {now.name}/{numbers[number]}")
                    found[f"{what} {node.name}/{number}"] = same or by_sum.get((what == "mesh", total))
        return found

    def _matched_clips(self, old: ModelOutline) -> dict[str, Any]:
        pairs: Pairs = {}
        olds, news = list(old.clips.items()), list(self.model.outline.clips.items())
        pair_by(pairs, olds, news, lambda clip: clip[0])
        pair_by(pairs, olds, news, lambda clip: clip[1])
        by_name, found = self.model._parts_.by_name, {}
        for was, now in ((olds[each][0], news[pairs[each]][0]) for each in pairs):
            found[f"clip {was}"] = by_name[f"clip {now}"]
            if was != now:
                self.report(f"the clip {was!r} is now {now!r}")
        return found

    def animator(self, values: dict[str, Any]) -> dict[str, Any]:
        """An Animator's saved values, with the clips and joints that there are today."""
        own = {k[5:]: v for k, v in (self._parts | self.stand_ins).items() if isinstance(v, Clip)}
        clips = values.get("clips")
        if not isinstance(clips, list) or not any(each in own.values() for each in clips):
            return values
        if not self.model.is_stand_in:
            is_whole = self.old is not None and all(own.get(each) in clips for each in self.old.clips)
            clips = [each for each in clips if each not in self.stand_ins.values()]
            names = {each.name for each in clips}
            clips += [each for each in self.model.clips if is_whole and each.name not in names]
        known = {each.name for each in clips}
        nodes = {self.old.nodes[k].name: (k, v) for k, v in self.pairs.items()} if self.old else {}

        def joint(name: str) -> str:
            return self.model.nodes[nodes[name][1]].name if name in nodes else name

        def playhead(saved: dict[str, Any]) -> dict[str, Any]:
            saved = dict(saved)
            for key in saved.keys() & {"clip", "former"}:
                names = {each: own[each].name if each in own else each for each in saved[key] or ()}
                left = {was: now for was, now in names.items() if now in known or was not in own}
                if isinstance(saved[key], dict):
                    saved[key] = {now: saved[key][was] for was, now in left.items()} or None
                else:
                    saved[key] = list(left.values())
                if names and not left and key == "clip":
                    saved["playing"] = False
            return saved

        def rest(field: str, name: str, pose: Any) -> list[Any]:
            if self.old and name in nodes and field in POSE:
                was, now = self.old.nodes[nodes[name][0]], self.model.outline.nodes[nodes[name][1]]
                pose = pose_part(now, field) if is_near(pose, pose_part(was, field)) else pose
            return [field, name, pose]

        values = playhead(values) | {"clips": clips, "layers": list(map(playhead, values.get("layers", ())))}
        values["rest"] = [rest(*each) for each in values.get("rest", ())]
        if root := values.pop("root_motion", None):
            if any((t.target, t.field) == (joint(root), "position") for each in clips for t in each.tracks):
                values["root_motion"] = joint(root)
            else:
                self.report(f"no clip moves {root!r}, which gave root motion")
        return values

    def owns(self, mesh: Mesh) -> bool:
        return mesh in self.model._parts_.names or mesh in self.stand_ins.values()


def _give_to_parents_states(world: World, first_new: int) -> None:
    """The parts that copies have gained would otherwise end with the state on top, such as a pause menu."""
    storage, states = world.resources[Storage], world.resources[StateStack]
    for part in range(first_new, storage.database.next_id):
        depth = states.depths([storage.hierarchy.parents[part]])[0]
        states.adopt([part], [None, *states.entered][depth])
