"""Moves every Character, and reports what each one touches."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from vitrail.components.physics.character import Character
from vitrail.framework.engine.world import World
from vitrail.framework.math.matrices import Floats
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.collisions import Collisions
from vitrail.systems.physics.distance import moved, nearby_origin
from vitrail.systems.physics.moves import Moves
from vitrail.systems.physics.rapier_world import ColliderRecord, RapierWorld
from vitrail.systems.physics.shapes import isometry, vec
from vitrail.systems.physics.walking import CharacterState, move_character, share_momentum, stance_of


@dataclass
class Characters:
    """A Character finds what it walks into, and rapier finds the bodies that hit it. A pair is touching
    while either says so, which makes one CollisionEnter and one CollisionExit whoever noticed first.
    """

    walkers: dict[int, CharacterState] = field(default_factory=dict)
    # By the two entities, lower first: the Character's collider, and the other.
    touching: dict[tuple[int, int], tuple[ColliderRecord, ColliderRecord]] = field(default_factory=dict)
    # The impulses of bodies that hit a Character in this step. It is empty between steps.
    _hits: dict[tuple[int, int], float] = field(default_factory=dict)

    def keep(self, physics: RapierWorld, places: dict[int, Floats], collisions: Collisions) -> None:
        """Have a CharacterState for each of these entities, and for no other."""
        self.walkers = {
            entity: self.walkers.get(entity)
            or CharacterState(
                vec(_collider_pose(physics, entity, place, Vec3()).translation),
                bumped=[each.other for each in collisions.loaded.get(entity, ())],
            )
            for entity, place in places.items()
        }

    def forget(self, replaced: Collection[int]) -> None:
        self.walkers = {entity: each for entity, each in self.walkers.items() if entity not in replaced}
        self.touching = {
            pair: each for pair, each in self.touching.items() if not all(map(replaced.__contains__, pair))
        }

    def brace(self, world: World, physics: RapierWorld) -> None:
        """Tell the contact hooks how each will meet bodies in the coming step."""
        physics.hooks.stances = {
            entity: stance_of(each, world.get(entity, Character), physics)
            for entity, each in self.walkers.items()
        }

    def touched_by(self, entity: int) -> list[int]:
        return [sum(pair) - entity for pair in self.touching if entity in pair]

    def is_touching(self, first: int, second: int) -> bool:
        return (min(first, second), max(first, second)) in self.touching

    def note_contact(self, entity: int, other: int, has_started: bool, impulse: float) -> None:
        """rapier says that a body has started or stopped touching a Character."""
        walker = self.walkers[entity]
        walker.struck_by = [each for each in walker.struck_by if each != other] + [other] * has_started
        if has_started:
            self._hits[entity, other] = impulse

    def move(
        self,
        world: World,
        physics: RapierWorld,
        places: dict[int, Floats],
        remainders: dict[int, Floats],
        moves: Moves,
        gravity: Vec3,
    ) -> None:
        """Each of `places` is a row of poses, and is changed in place, as each of `remainders` is."""
        for entity, place in places.items():
            character, origin = world.get(entity, Character), nearby_origin(place[:3])
            shoves = [each for each in physics.hooks.shoves if each.character == entity]
            for each in shoves:
                impulse = share_momentum(character, physics.hooks.stances[entity], each, physics)
                self._hits[entity, each.collider] = max(impulse, self._hits.get((entity, each.collider), 0))
            pose = _collider_pose(physics, entity, place, -origin + remainders[entity].tolist())
            went = move_character(
                self.walkers[entity],
                character,
                physics.solids[entity],
                origin,
                pose,
                physics,
                moves,
                gravity,
                shoves,
            )
            if went.length > 1e-6:
                place[:3], remainders[entity][:] = moved(place[:3], remainders[entity], went)
                physics.teleport(entity, place)

    def report(self, world: World, physics: RapierWorld, collisions: Collisions) -> None:
        before, self.touching = self.touching, {}
        pairs = [
            (entity, other) for entity, each in self.walkers.items() for other in each.bumped + each.struck_by
        ]
        for entity, other in [*self._hits, *pairs]:
            if other in physics.solids:
                pair = min(entity, other), max(entity, other)
                met = before.get(pair) or (physics.solids[entity], physics.solids[other])
                self.touching.setdefault(pair, met)
        for pair, met in before.items():
            if pair not in self.touching:
                collisions.exit(world, *met, is_trigger=False)
        for pair, met in self.touching.items():
            if pair not in before:
                collisions.enter(world, *met, False, self._hits.get((met[0].entity, met[1].entity), 0.0))
        self._hits = {}


def _collider_pose(physics: RapierWorld, entity: int, place: Floats, shift: Vec3) -> Any:
    return (
        isometry((*(shift + place[:3].tolist()), *place[3:7]))
        * physics.solids[entity].live.position_wrt_parent
    )
