"""A thousand like entities or more are saved as a table, and load as they would one by one."""

import json
from dataclasses import dataclass

import numpy as np
import pytest

from vitrail import (
    AssetError,
    Collider,
    Color,
    Columnar,
    Entity,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Name,
    RigidBody,
    Transform,
    World,
    WorldLabel,
    load_prefab,
    load_scene,
    save_scene,
)
from vitrail.tools.checksums import checksums

COUNT = 1100


class Bee(Columnar):
    hive: Entity
    pollen: float
    tint: Color


@dataclass
class Diary:
    days: list


class Worker:
    pass


@pytest.fixture
def saved(world, tmp_path):
    hive, random = world.spawn(Transform(), Name("hive")), np.random.default_rng(1)
    places = Transform.many(random.normal(size=(COUNT, 3)), random.normal(size=(COUNT, 4)))
    looks = MeshRenderer.many([Mesh.cube(), Mesh.quad()] * (COUNT // 2)), Material.unlit("gold")
    own = Bee.many(hive=np.arange(COUNT) % 3, pollen=np.r_[np.inf, random.random(COUNT - 1)])
    bees = world.spawn_many(places, *looks, own, Diary([1]), Worker(), Name("bee"), parent=hive)
    world.spawn(Name("between"), parent=bees[7])
    world.set_parent(bees[3], hive)
    labels = WorldLabel.many([str(each % 7) for each in range(COUNT)])
    world.spawn_many(Transform(), Light.point(), RigidBody(velocity=(1, 0, 0)), Collider.box(), labels)
    save_scene(world, path := tmp_path / "hive.json")
    return path


def test_everything_comes_back_and_saves_as_the_same_file(world, saved, tmp_path):
    roots = load_scene(other := World(), saved)
    save_scene(other, tmp_path / "again.json")

    assert [len(json.loads(saved.read_text())[key]) for key in ("entities", "tables")] == [2, 2]
    assert checksums(other) == checksums(world)
    assert (len(roots), other.children(1), other.find("bee")) == (COUNT + 1, world.children(1), 2)
    assert other.get(2, Diary) is not other.get(3, Diary)
    assert (tmp_path / "again.json").read_bytes() == saved.read_bytes()


def test_references_follow_new_ids_in_a_prefab_and_under_a_parent(world, saved, tmp_path):
    save_scene(world, tmp_path / "prefab.json", root=1)
    hive = load_prefab(tmp_path / "prefab.json").spawn(world, Transform((5, 0, 0)))
    first, second = world.children(hive)[:2]
    assert (world.get(first, Bee).hive, world.get(second, Bee).hive) == (0, hive)

    roots = load_scene(world, saved, parent=hive)
    assert world.get(roots[-1], Transform).world_position == (5, 0, 0)


def test_a_table_is_migrated_row_by_row_and_its_classes_can_be_dropped(saved):
    @dataclass
    class Wasp:
        hive: Entity | None
        sting: float

    def upgrade(fields, version):
        fields["sting"] = -fields.pop("pollen")
        del fields["tint"]

    load_scene(world := World(), saved, types={"Bee": Wasp, "Diary": None}, migrations={Wasp: upgrade})

    assert (world.get(2, Wasp), world.get(3, Wasp).hive, world.has(2, Diary)) == (
        Wasp(None, -np.inf),
        1,
        False,
    )


def array(dtype, shape, values=()):
    return {"dtype": dtype, "shape": shape, "values": list(values)}


@pytest.mark.parametrize(
    ("way", "value", "message"),
    [
        ("ids", array("int32", [2], [1, 9]), "two entities have the id 1"),
        ("ids", array("int32", [6_000_000]), "limit of 5,000,000"),
        ("ids", array("uint8", [1], [9]), "flat array of int32"),
        ("Bee.fields.wings", {"values": [2]}, "Bee: it has no field 'wings'.*migrations"),
        ("Bee.fields.pollen", {"array": array("float64", [2], [1, 2])}, "as many rows"),
        ("Bee.fields.tint", {"array": array("float32", [1, 4], [9] * 4)}, "from 0 to 1"),
        ("Bee.fields.hive", {"entities": array("int32", [1], [10**6])}, "no entity has the id 1000000"),
        ("Transform.fields.position", {"array": array("float32", [3], [1, 2, 3])}, "axes of position"),
        ("MeshRenderer.fields", {}, "mesh must be a Mesh"),
        ("Name.index", array("int32", [1], [4]), "index must be whole numbers below 1"),
    ],
)
def test_a_damaged_table_is_named_and_changes_nothing(saved, way, value, message):
    tree = json.loads(saved.read_text())
    *steps, last = way.split(".")
    part = tree["tables"][0]["components"] if steps else tree["tables"][0]
    for step in steps:
        part = part[step]
    part[last] = value
    saved.write_text(json.dumps(tree))

    with pytest.raises(AssetError, match=message):
        load_scene(world := World(), saved)
    assert world.spawn() == 1
