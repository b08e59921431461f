"""A player's saves outlive the game's folder, and its older versions."""

import json
import os
import shutil
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from processes import ROOT, output, python, real_play

import vitrail as v
from vitrail import App, AssetError, load_prefab, load_scene, read_save_info, save_scene, user_folder

GAME = """
import sys, vitrail as v
world = v.App(backend="none").world
if sys.argv[1] == "save":
    v.load_model(sys.argv[3]).spawn(world)
    v.save_scene(world, sys.argv[2])
else:
    v.load_scene(world, sys.argv[2])
    print(*(drawn.mesh.triangle_count for _, (drawn,) in world.query(v.MeshRenderer)))
"""


def rock(path, triangles=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\n" + "f 1 2 3\n" * triangles)


@pytest.mark.parametrize("script", ["main.py", "src/main.py"])
def test_a_save_opens_wherever_it_and_the_game_have_moved(tmp_path, script):
    game, save = tmp_path / "downloads/game", tmp_path / "home/slot.json"
    rock(game / "art/rock.obj")
    rock(game / "rock.obj", 3)
    (game / script).parent.mkdir(exist_ok=True)
    (game / script).write_text(GAME)
    output(python(game / script, "save", save, "../" * script.count("/") + "art/rock.obj"))

    copy = shutil.copytree(game, tmp_path / "newer")
    rock(copy / "art/rock.obj", 2)
    assert output(python(copy / script, "load", save)) == "2\n"  # and not the old copy's

    shutil.rmtree(game)
    assert output(python(copy / script, "load", shutil.move(save, tmp_path))) == "2\n"


def test_a_save_of_version_1_finds_its_assets_in_the_moved_game(world, tmp_path, monkeypatch):
    old = (ROOT / "tests/stored/save-v1.json").read_text("utf-8")
    (tmp_path / "slot.json").write_text(old.replace('"$file": "', '"$file": "../_MEI42/art/'), "utf-8")
    (tmp_path / "game/art").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "game")
    with pytest.warns(v.VitrailWarning, match=r"shard\.obj"):
        load_scene(world, tmp_path / "slot.json")
    for name in ("shard.obj", "tile.png"):
        shutil.copy(ROOT / "tests/stored" / name, tmp_path / "game/art")
    (tmp_path / "game/shard.obj").write_text("f not the one")

    assert len(load_scene(world, tmp_path / "slot.json")) == len(
        load_scene(world, ROOT / "tests/stored/save-v1.json")
    )


@dataclass
class Item:
    name: str = ""


@dataclass
class OldHero:
    mana: int = 0
    hp: int = 0
    bag: list[Item] = field(default_factory=list)


@dataclass
class Hero:
    health: float = 1.0
    bag: list[Item] = field(default_factory=list)


class Cursed(v.Columnar):
    turns: int


def upgrade_hero(fields, version):
    if version < 2:
        del fields["mana"]
        fields["health"] = fields.pop("hp") / 100


@pytest.fixture
def old_save(tmp_path):
    with App(backend="none") as old:
        hero = old.world.spawn(OldHero(5, 40, [Item("key")]), Cursed(3))
        save_scene(old.world, tmp_path / "old.json", root=hero, version=1)
    return tmp_path / "old.json"


def test_migrations_bring_each_copy_of_an_old_save_up_to_date(world, old_save):
    options = {
        "types": {"OldHero": Hero, "Cursed": None},
        "migrations": {Hero: upgrade_hero, Item: lambda fields, _: fields.update(name=fields["name"] + "!")},
    }
    prefab = load_prefab(old_save, **options)

    for hero in (
        *load_scene(world, old_save, **options, version=2),
        prefab.spawn(world),
        prefab.spawn(world),
    ):
        assert (world.get(hero, Hero), world.has(hero, Cursed)) == (Hero(0.4, [Item("key!")]), False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"types": {"OldHero": Hero}}, "no field 'mana'.*migrations="),
        ({"migrations": {Cursed: upgrade_hero}}, r"Cursed: its migration raised KeyError\('mana'\)"),
        ({"version": 0}, r"a newer game saved it \(version 1, and this is 0\)"),
        ({"migrations": {v.Transform: upgrade_hero}}, "the game's own classes"),
        ({"migrations": {Hero: lambda fields: None}}, r"takes \(fields, version\)"),
    ],
)
def test_a_save_that_cannot_be_migrated_says_why_and_changes_nothing(world, old_save, options, message):
    with pytest.raises(v.VitrailError, match=message):
        load_scene(world, old_save, **options)
    assert len(world) == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_header_reads_without_the_saves_classes(world, tmp_path, encoding):
    path = tmp_path / "slot.json"
    world.spawn(Hero())
    save_scene(world, path, version=3, name='Abbaye "été"', picture=np.full((720, 1280, 4), 200, np.uint8))
    tree = json.loads(path.read_text("utf-8").replace("Hero", "Unknown"))
    path.write_text(json.dumps(tree, indent=1, sort_keys=True), encoding)
    os.utime(path, (0, 0))

    info = read_save_info(path)

    assert (info.name, info.version, info.picture.size) == ('Abbaye "été"', 3, (320, 180))
    assert (info.picture.read() == (200, 200, 200, 255)).all()
    assert abs(datetime.now(UTC) - info.date) < timedelta(minutes=5)


def test_a_file_with_no_header_is_dated_by_the_disk(tmp_path):
    path = shutil.copy(ROOT / "tests/stored/save-v1.json", tmp_path)
    os.utime(path, (1e9, 1e9))

    assert read_save_info(path) == v.SaveInfo("", datetime.fromtimestamp(1e9, UTC), 0, None)


@pytest.mark.parametrize(
    "text",
    ["", "[]", '{"format": "vitrail-scene", "version": 2, "hea', '{"format": "x"}', '{"a":' * 100_000]
    + [
        f'{{"format": "vitrail-scene", "version": 2, "header": {{{inside}}}}}'
        for inside in ('"picture": "AAAA"', '"date": "soon"', '"version": -1')
    ],
    ids=lambda text: text[-20:],
)
def test_a_damaged_header_names_its_file(tmp_path, text):
    (tmp_path / "slot.json").write_text(text)
    with pytest.raises(AssetError, match=r"slot\.json cannot be loaded"):
        read_save_info(tmp_path / "slot.json")


def test_the_players_folder_is_made_where_the_system_keeps_such(tmp_path, monkeypatch):
    for name, value in real_play(tmp_path / "data").items():
        monkeypatch.setenv(name, value)

    assert user_folder("My Gäme") == tmp_path / "data/My Gäme" and (tmp_path / "data/My Gäme").is_dir()
    for name in ("", "..", "a/b", "a\\b", "Quest: II", "end.", 3):
        with pytest.raises(v.ArgumentError, match="The name"):
            user_folder(name)
