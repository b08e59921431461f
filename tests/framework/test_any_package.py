"""How a class is treated depends on what it declares, and never on the module that it is in."""

import json
import re
import sys
from dataclasses import dataclass, field
from types import ModuleType
from typing import Annotated

import pytest
from everything import fill
from processes import ROOT

from vitrail import (
    ArgumentError,
    AssetError,
    Columnar,
    Entity,
    Transform,
    World,
    load_scene,
    register_type,
    save_scene,
)
from vitrail.extend import FieldFlags, describe
from vitrail.framework.reflection import registry
from vitrail.tools.checksums import checksums

FEATURE = """
from dataclasses import dataclass
from vitrail import Columnar, register_type

@dataclass
class Coins:
    count: int = 0

class Spin(Columnar):
    speed: float = 0.0

@register_type(name="kites.Kite", role="component")
class Kite:
    def __init__(self, line):
        self.line = line
    def _save_(self):
        return {"metres": self.line / 100}
    @staticmethod
    def _load_(metres):
        return Kite(round(metres * 100))

@register_type(role="runtime")
@dataclass
class Gusts:
    count: int = 0

@register_type(role="runtime")
@dataclass
class Wind:
    speed: float = 0.0
    cache: object = None
    def _digest_(self):
        return [self.speed]
"""


@pytest.fixture
def imported(monkeypatch):
    def run(name):
        monkeypatch.setitem(sys.modules, name, module := ModuleType(name))
        monkeypatch.setitem(registry.named_types(), "kites.Kite", None)
        del registry.named_types()["kites.Kite"]
        exec(FEATURE, vars(module))
        return module

    return run


def test_a_feature_is_saved_and_summed_alike_whatever_its_module_is_called(imported, tmp_path):
    outcomes = []
    for name in ("kites", "vitrail_kites", "vitrail.systems.kites", "vitrail.demos.kites"):
        kites, world, path = imported(name), World(seed=1), tmp_path / "save.json"
        entity = world.spawn(kites.Coins(3), kites.Spin(2.0), kites.Kite(250))
        world.resources.add(kites.Gusts()), world.resources.add(kites.Wind())
        save_scene(world, path)
        load_scene(other := World(), path)
        assert (other.get(entity, kites.Coins).count, other.get(entity, kites.Kite).line) == (3, 250)
        outcomes.append((path.read_text().replace(f'"{name}"', '"?"'), checksums(world)))

    assert all(each == outcomes[0] for each in outcomes)
    assert json.loads(outcomes[0][0])["entities"][0]["components"]["kites.Kite"] == {"metres": 2.5}


def test_a_game_that_names_one_class_may_still_move_its_others(imported, world, tmp_path):
    kites, path = imported("skies.kites"), tmp_path / "save.json"
    exec("@dataclass\nclass Reel:\n    turns: int", vars(kites))
    document = {"format": "vitrail-scene", "version": 2, "types": {"Reel": "skies.gear"}}
    path.write_text(json.dumps(document | {"entities": [{"id": 1, "components": {"Reel": {"turns": 3}}}]}))

    (entity,) = load_scene(world, path)

    assert world.get(entity, kites.Reel).turns == 3


def test_a_strangers_own_resources_are_restored_and_summed_only_by_their_digest(imported, world):
    kites = imported("kites")
    gusts, wind = world.resources.add(kites.Gusts()), world.resources.add(kites.Wind())
    before, start = checksums(world), world.checkpoint()

    gusts.count, wind.cache = 1, "warm"
    assert checksums(world) == before
    wind.speed = 2.0
    assert checksums(world) != before
    world.restore(start)

    assert (gusts.count, wind.speed) == (0, 0)


def test_a_name_belongs_to_one_class():
    registry.named_types()

    with pytest.raises(ArgumentError, match="each name a class 'Transform'"):
        register_type(dataclass(type("Pose", (), {})), name="Transform")
    with pytest.raises(ArgumentError, match="part of the format"):
        register_type(Transform, role="transient")


def test_no_resource_of_a_built_in_feature_passes_for_a_games(app):
    fill(app.world)
    app.step(3)

    ours = [kind for kind in app.world.resources.by_class if kind.__module__ != "everything"]

    assert [kind for kind in ours if describe(kind).role == "value"] == []


def test_a_file_cannot_name_a_class_merely_because_it_exists(world, tmp_path):
    hidden = [dataclass(type("Stowaway", (), {}))]  # which no module or variable holds by that name
    entities = [{"id": 1, "components": {"Stowaway": {}}}]
    path = tmp_path / "level.json"
    path.write_text(json.dumps({"format": "vitrail-scene", "version": 2, "entities": entities}))

    with pytest.raises(AssetError, match="no class 'Stowaway'"):
        load_scene(world, path)

    @dataclass
    class Stowaway:
        pass

    assert world.has(load_scene(world, path)[0], Stowaway) and Stowaway is not hidden[0]


def test_no_source_walks_every_class_or_asks_whether_a_module_is_ours():
    """A build reads a game's import statements, to which the package's name is the very subject."""
    rule = re.compile(r"""__subclasses__|startswith\(\(?["']vitrail[."']|\] *[!=]= ["']vitrail["']""")
    folders = "framework", "components", "systems", "vitrail"
    files = [each for name in folders for each in (ROOT / name).rglob("*.py") if "freezing" not in each.parts]

    assert [each.name for each in files if rule.search(each.read_text("utf-8"))] == []


@dataclass
class Guard:
    post: Annotated[Entity, FieldFlags(summed=False)] = 0
    path: Annotated[list[object], FieldFlags(saved=False)] = field(default_factory=list)


class Sentry(Columnar):
    post: Annotated[Entity, FieldFlags(summed=False)] = 0
    path: Annotated[int, FieldFlags(saved=False)] = 0


@pytest.mark.parametrize("count", [1, 1000])
@pytest.mark.parametrize(("kind", "path"), [(Guard, [print]), (Sentry, 5)])
def test_a_fields_flags_leave_it_out_of_saves_or_checksums(world, tmp_path, kind, path, count):
    post, guards = world.spawn(Transform()), [world.spawn(kind(0, path)) for _ in range(count)]
    guard, before = world.get(guards[0], kind), checksums(world)

    guard.post = int(post)
    assert checksums(world) == before
    save_scene(world, tmp_path / "save.json")
    new_post, new_guard, *_ = load_scene(world, tmp_path / "save.json")

    assert (world.get(new_guard, kind).post, world.get(new_guard, kind).path) == (new_post, kind().path)
