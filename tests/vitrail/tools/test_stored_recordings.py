"""Stored recordings of a game that keeps ids in every way, and that looks for saves."""

from dataclasses import dataclass

import numpy as np
from processes import ROOT

from vitrail import Columnar, Name, Transform, replay, user_folder


@dataclass
class Pack:
    leader: int
    members: np.ndarray
    others: list


class Follower(Columnar):
    target: int


def build(app):
    world = app.world
    leader = world.spawn(Name(f"leader with {len(list(user_folder('Wolves').iterdir()))} saves"))

    @app.add_system
    def grow(world, dt):
        members = world.spawn_many(Transform(), Follower(leader), count=2)
        world.spawn(Pack(leader, members, [members[0], members.tolist(), {leader: {leader, members[1]}}]))


def test_ids_have_the_checksums_of_ordinary_numbers():
    with replay(ROOT / "tests/stored/recording-v2-ids.jsonl", build) as app:
        assert len(app.world) == 10


def test_an_explored_game_replays_with_no_saves():
    (user_folder("Wolves") / "slot1.json").touch()

    with replay(ROOT / "tests/stored/recording-v2-explored.jsonl", build) as app:
        assert app.world.find("leader with 0 saves") == 1 and len(app.world) == 10
