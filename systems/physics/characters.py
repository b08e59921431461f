"""Moves every Character, and reports what each one touches."""

from dataclasses import dataclass, field
from typing import Any

from vitrail.components.physics.character import Character
from vitrail.components.physics.collider import CollisionEnter, CollisionExit
from vitrail.framework.ecs.world import World
from vitrail.framework.math.matrices import Floats
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.moves import Moves
from vitrail.systems.physics.rapier_world import RapierWorld
from vitrail.systems.physics.shapes import isometry, vec
from vitrail.systems.physics.walking import CharacterState, move_character


@dataclass
class Characters:
    """Its fields are plain data.

    A Character finds what it walks into, and rapier finds the bodies that hit it. A pair is touching
    while either says so, which makes one CollisionEnter and one CollisionExit whoever noticed first.
    """

    walkers: dict[int, CharacterState] = field(default_factory=dict)
    # By the two entities, lower first: the Character, the other entity, and that one's body.
    touching: dict[tuple[int, int], tuple[int, int, int]] = field(default_factory=dict)
    # The impulses of bodies that hit a Character in this step. It is empty between steps.
    _hits: dict[tuple[int, int], float] = field(default_factory=dict)

    def keep(self, physics: RapierWorld, places: dict[int, Floats]) -> None:
        """Have a CharacterState for each of these entities, and for no other."""
        self.walkers = {
            entity: self.walkers.get(entity)
            or CharacterState(vec(_collider_pose(physics, entity, place).translation))
            for entity, place in places.items()
        }

    def is_touching(self, first: int, second: int) -> bool:
        return (min(first, second), max(first, second)) in self.touching

    def note_contact(self, entity: int, other: int, has_started: bool, impulse: float) -> None:
        """rapier says that a body has started or stopped touching a Character."""
        walker = self.walkers[entity]
        walker.struck_by = [each for each in walker.struck_by if each != other] + [other] * has_started
        if has_started:
            self._hits[entity, other] = impulse

    def move(
        self, world: World, physics: RapierWorld, places: dict[int, Floats], moves: Moves, gravity: Vec3
    ) -> None:
        """Each of `places` is a row of poses, and is changed in place."""
        for entity, place in places.items():
            character, pose = world.get(entity, Character), _collider_pose(physics, entity, place)
            went = move_character(
                self.walkers[entity], character, physics.solids[entity], pose, physics, moves, gravity
            )
            if went.length > 1e-6:
                place[:3] += went
                physics.teleport(entity, place)

    def report(self, world: World, physics: RapierWorld) -> None:
        before, self.touching = self.touching, {}
        pairs = [
            (entity, other) for entity, each in self.walkers.items() for other in each.bumped + each.struck_by
        ]
        for entity, other in [*self._hits, *pairs]:
            if other in physics.solids:
                pair = min(entity, other), max(entity, other)
                met = before.get(pair) or (entity, other, physics.solids[other].owner or other)
                self.touching.setdefault(pair, met)
        for pair, (entity, other, body) in before.items():
            if pair not in self.touching:
                world.events.emit(CollisionExit(entity, other, False, _bodies=(entity, body)))
        for pair, (entity, other, body) in self.touching.items():
            if pair not in before:
                impulse = self._hits.get((entity, other), 0.0)
                world.events.emit(CollisionEnter(entity, other, False, impulse, _bodies=(entity, body)))
        self._hits = {}


def _collider_pose(physics: RapierWorld, entity: int, place: Floats) -> Any:
    return isometry(place[:7]) * physics.solids[entity].live.position_wrt_parent
