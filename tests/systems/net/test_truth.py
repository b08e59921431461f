"""Over random games and bad networks, a client shows only what the server had, and hears each event once."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from vitrail import (
    Animator,
    App,
    Clip,
    ClipEvent,
    ClipFinished,
    Name,
    Quat,
    Replicated,
    Track,
    Transform,
    link,
)

# A client goes straight between updates unless a step differs from the last by 2 cm, and these games' steps
# differ by more or not at all. That leaves the rounding of datagrams.
ROUNDING = 0.003
CLIPS = [
    Clip(
        name,
        [Track("hand", "position", [0, 0.1, end], [(0, 0, 0), (0, 1, 0), (0, 0, 0)])],
        marks={"tap": [0.05]},
    )
    for name, end in (("wave", 0.2), ("bow", 0.3))
]


class Game:
    """It notes where each entity was in each frame, and whether it got there by a teleport."""

    def __init__(self, world, seed, spins):
        self.world, self.random = world, np.random.default_rng(seed)
        self.has_spins, self.spins, self.arcs = spins, {}, defaultdict(float)  # degrees a frame; metres
        self.speeds, self.hands, self.paths = {}, {}, defaultdict(list)
        self.jumped, self.is_on, self.ballast = set(), True, []

    def fill_the_line(self):
        """With more distant movers than a thin line can carry."""
        places = Transform.many(self.random.uniform(100, 200, (300, 3)))
        self.ballast = self.world.spawn_many(places, Replicated())

    def play(self, world, dt):
        self.jumped = set()
        self.speeds = {entity: each for entity, each in self.speeds.items() if entity in world}
        if self.is_on:
            world.scatter(
                self.ballast, Transform.position, world.gather(self.ballast, Transform.position) + dt
            )
            for entity, speed in self.speeds.items():
                (place := world.get(entity, Transform)).position += speed
                if self.spins.get(entity):
                    place.rotation *= Quat.euler(y=self.spins[entity])
            for action, odds in (self.spawn, 0.2), (self.turn, 0.3), (self.teleport, 0.1), (self.adopt, 0.1):
                if self.random.random() < odds and (self.speeds or action == self.spawn):
                    action()
            if len(self.speeds) > 4 and self.random.random() < 0.1:
                world.despawn(self.any())
        for entity in filter(world.__contains__, self.hands):
            animator = world.get(entity, Animator)
            if not self.is_on:
                animator.loop = False
            elif not animator.playing and self.random.random() < 0.2:
                animator.play(self.random.choice(["wave", "bow"]), loop=self.random.random() < 0.2)

    def any(self):
        return int(self.random.choice(list(self.speeds)))

    def velocity(self):
        return self.random.integers(-2, 3, 3) * self.random.choice([0, 0.05, 0.5])

    def spawn(self):
        parent = self.any() if self.speeds and self.random.random() < 0.3 else None
        entity = self.world.spawn(Transform(self.random.uniform(-50, 50, 3)), Replicated(), parent=parent)
        self.speeds[entity] = self.velocity()
        if self.random.random() < 0.3:
            self.world.add(entity, Animator(CLIPS))
            self.hands[entity] = self.world.spawn(Transform(), Name("hand"), Replicated(), parent=entity)

    def turn(self):
        self.speeds[entity := self.any()] = self.velocity()
        self.spins[entity] = self.random.choice([0, 0, 0.5, -1, 1]) if self.has_spins else 0

    def teleport(self):
        self.world.get(entity := self.any(), Transform).position += self.random.choice([-90, -3, 3, 90], 3)
        self.jumped.add(entity)

    def adopt(self):
        child, parent = self.any(), self.any() if self.random.random() < 0.7 else None
        if child not in self.line(parent):
            place = self.world.get(child, Transform)
            stays, teleports = place.world_position, not self.jumped.isdisjoint(self.line(child))
            self.world.set_parent(child, parent)
            above = self.world.get(parent, Transform).world_matrix if parent else np.eye(4)
            place.position = np.linalg.solve(above, [*stays, 1])[:3]
            self.jumped |= {child} if teleports else set()

    def line(self, entity):
        return [entity, *self.line(self.world.parent(entity))] if entity else []

    def note(self, world, dt):
        for entity, (place, _) in world.query(Transform, Replicated):
            if entity in self.ballast:
                continue
            # Within one frame, what a parent swings round goes along an arc, and not along its chord.
            line = self.line(entity)
            angle = np.radians(sum(abs(self.spins.get(each, 0)) for each in line[1:]))
            radius = sum(world.get(each, Transform).position.length for each in line[:-1])
            speed = sum(np.linalg.norm(self.speeds.get(each, 0.2)) for each in line[:-1])
            self.arcs[entity] = max(self.arcs[entity], radius * angle**2 / 8 + speed * angle / 4)
            self.paths[entity].append((place.world_position, not self.jumped.isdisjoint(self.line(entity))))


def distance(path, point):
    """From the nearest place on it."""
    ends, jumps = (np.array(each) for each in zip(*path, strict=True))
    starts = np.where(jumps[:, None], ends, np.vstack([ends[:1], ends[:-1]]))
    steps = ends - starts
    shares = (((point - starts) * steps).sum(axis=1) / np.maximum((steps**2).sum(axis=1), 1e-20)).clip(0, 1)
    return np.linalg.norm(starts + steps * shares[:, None] - point, axis=1).min()


def check(seed, latency, jitter, loss, client_frames, spins=False, bandwidth=None):
    with App((8, 8), backend="none") as server, App((8, 8), backend="none") as client:
        game, sent, heard, ours = Game(server.world, seed, spins), [], [], {}
        net = link(server, client, [Transform, Name, Animator], latency, loss, seed, jitter=jitter)
        if bandwidth:
            game.fill_the_line()
            net.step(3)
            net.set(bandwidth=bandwidth)
        server.add_system(game.play)
        server.add_system(game.note, "late")
        for app, events in (server, sent), (client, heard):
            app.add_system(lambda world, dt, events=events: events.extend(world.events.read(object)), "late")

        for frame in range(220):
            game.is_on = frame < 100
            server.step()
            for _ in range(client_frames):
                client.step(dt=1 / 60 / client_frames)
                shown = {entity: own for entity in game.paths if (own := net.mirror(entity))}
                ours |= {own: entity for entity, own in shown.items()}
                for entity, own in shown.items() if frame < 150 else ():
                    place = client.world.get(own, Transform).world_position
                    off = distance(game.paths[entity], np.array(place))
                    assert off < ROUNDING + game.arcs[entity], (frame, entity, place)

        for entity, own in shown.items():
            assert client.world.get(own, Transform).position == server.world.get(entity, Transform).position
        assert len(shown) + len(game.ballast) == len(server.world)
        sent, heard = (
            [each for each in all if type(each) in (ClipEvent, ClipFinished)] for all in (sent, heard)
        )
        assert [vars(each) | {"entity": ours[each.entity]} for each in heard] == list(map(vars, sent))


NETWORKS = {
    "seed": st.integers(0, 2**20),
    "latency": st.sampled_from([0, 0.05, 0.15]),
    "jitter": st.sampled_from([0, 0.03, 0.1]),
    "loss": st.sampled_from([0, 0.05, 0.2]),
    "client_frames": st.sampled_from([1, 2]),
    "spins": st.booleans(),
    "bandwidth": st.sampled_from([None, None, 20_000]),
}


def test_a_game_in_which_a_moving_parents_child_jumps_twice():
    check(18, 0, 0, 0.2, 1)


@pytest.mark.parametrize("bandwidth", [None, 20_000])
def test_a_game_in_which_parents_turn(bandwidth):
    check(1, 0, 0.1, 0, 2, spins=True, bandwidth=bandwidth)


@pytest.mark.slow
@settings(max_examples=10, phases=[Phase.generate])  # a smaller seed is no simpler a game
@given(**NETWORKS)
def test_a_client_shows_only_what_the_server_had_and_hears_each_event_once(**network):
    check(**network)
