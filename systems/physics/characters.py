"""Moves every Character, and reports what each one touches."""

from collections.abc import Callable, Collection

from vitrail.components.physics.backend import Backend, Shove, Solid, Stance
from vitrail.components.physics.character import Character
from vitrail.framework.engine.world import World
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.collisions import Collisions
from vitrail.systems.physics.distance import moved, nearby_origin
from vitrail.systems.physics.moves import Moves
from vitrail.systems.physics.placement import Placement
from vitrail.systems.physics.walking import CharacterState, move_character, share_momentum, stance_of


class Characters:
    """A Character finds what it walks into, and the backend finds the bodies that hit it. A pair is touching
    while either says so, which makes one CollisionEnter and one CollisionExit whoever noticed first.
    """

    def __init__(self, physics: Backend) -> None:
        self._physics, self._solids = physics, physics.colliders.solids
        self.walkers: dict[int, CharacterState] = {}
        self.stances: dict[int, Stance] = {}  # how each meets bodies in this step
        # By the two entities, lower first: the Character's collider, and the other.
        self.touching: dict[tuple[int, int], tuple[Solid, Solid]] = {}
        # The impulses of bodies that hit a Character in this step. It is empty between steps.
        self._hits: dict[tuple[int, int], float] = {}

    def prepare(
        self, world: World, placement: Placement, collisions: Collisions, warn: Callable[[str], None]
    ) -> None:
        """Have a CharacterState and a Stance for each that can move, oldest first, and for no other."""
        table, before, self.walkers, self.stances = placement.table, self.walkers, {}, {}
        rows = table.characters
        for entity, row in sorted(zip(table.entities[rows].tolist(), rows.tolist(), strict=True)):
            if entity not in self._solids:
                warn(f"The Character of entity {entity} has no Collider to move. Add Collider.capsule().")
                continue
            walker = self.walkers[entity] = before.get(entity) or CharacterState(
                self._physics.colliders.position_at(entity, placement.current[row, :7]),
                bumped=[each.other for each in collisions.loaded.get(entity, ())],
            )
            walker.row = row
            if table.has_dynamic_bodies:
                self.stances[entity] = stance_of(walker, world.get(entity, Character), self._solids)

    def forget(self, replaced: Collection[int]) -> None:
        self.walkers = {entity: each for entity, each in self.walkers.items() if entity not in replaced}
        self.stances = {}
        self.touching = {
            pair: each for pair, each in self.touching.items() if not all(map(replaced.__contains__, pair))
        }

    def touched_by(self, entity: int) -> list[int]:
        return [sum(pair) - entity for pair in self.touching if entity in pair]

    def is_touching(self, first: int, second: int) -> bool:
        return (min(first, second), max(first, second)) in self.touching

    def note_contact(self, entity: int, other: int, has_started: bool, impulse: float) -> None:
        """The backend says that a body has started or stopped touching a Character."""
        walker = self.walkers[entity]
        walker.struck_by = [each for each in walker.struck_by if each != other] + [other] * has_started
        if has_started:
            self._hits[entity, other] = impulse

    def move(
        self, world: World, placement: Placement, moves: Moves, gravity: Vec3, shoves: list[Shove]
    ) -> None:
        for entity, walker in self.walkers.items():
            place, remainder = placement.current[walker.row], placement.remainders[walker.row]
            character, origin = world.get(entity, Character), nearby_origin(place[:3])
            own = [each for each in shoves if each.character == entity] if shoves else []
            for each in own:
                impulse = share_momentum(character, self.stances[entity], each, self._physics.bodies)
                self._hits[entity, each.collider] = max(impulse, self._hits.get((entity, each.collider), 0))
            pose = *(-origin + remainder.tolist() + place[:3].tolist()), *place[3:7].tolist()
            went = move_character(walker, character, entity, origin, pose, self._physics, moves, gravity, own)
            if went.length > 1e-6:
                place[:3], remainder[:] = moved(place[:3], remainder, went)
                self._physics.bodies.teleport(entity, place[:7])

    def report(self, world: World, collisions: Collisions) -> None:
        before, self.touching = self.touching, {}
        pairs = [
            (entity, other) for entity, each in self.walkers.items() for other in each.bumped + each.struck_by
        ]
        for entity, other in [*self._hits, *pairs]:
            if other in self._solids:
                pair = min(entity, other), max(entity, other)
                met = before.get(pair) or (self._solids[entity], self._solids[other])
                self.touching.setdefault(pair, met)
        for pair, met in before.items():
            if pair not in self.touching:
                collisions.exit(world, *met, is_trigger=False)
        for pair, met in self.touching.items():
            if pair not in before:
                collisions.enter(world, *met, False, self._hits.get((met[0].entity, met[1].entity), 0.0))
        self._hits = {}
