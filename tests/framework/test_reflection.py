"""One description of a type serves saves, checksums, checkpoints and type checkers."""

import json
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import pytest

from vitrail import (
    ArgumentError,
    AssetError,
    Camera,
    Collider,
    Entity,
    Material,
    Mesh,
    MeshRenderer,
    RigidBody,
    Text,
    Transform,
    World,
    load_asset,
    load_scene,
    preload,
    register_reader,
    register_type,
    save_scene,
)
from vitrail.tools.checksums import checksums


class Ledger:
    def __init__(self, *entries):
        self._entries = list(entries)


@dataclass
class Shop:
    ledger: Ledger
    share: Fraction


register_type(Ledger, save=lambda ledger: ledger._entries, load=lambda entries: Ledger(*entries))
register_type(Fraction, save=str, load=Fraction)


def reloaded(world, path, **options):
    save_scene(world, path)
    load_scene(other := World(), path, **options)
    return other


def test_a_registered_class_is_saved_as_a_component_and_inside_one(world, tmp_path):
    entity = world.spawn(Ledger(1, "two"), Shop(Ledger((3, 4)), Fraction(1, 3)))

    other = reloaded(world, tmp_path / "shop.json")

    assert other.get(entity, Ledger)._entries == [1, "two"]
    assert (other.get(entity, Shop).ledger._entries, other.get(entity, Shop).share) == (
        [(3, 4)],
        Fraction(1, 3),
    )
    assert json.loads((tmp_path / "shop.json").read_text())["entities"][0]["components"]["Ledger"] == [
        1,
        "two",
    ]
    assert checksums(other) == checksums(world)


def test_a_registered_class_is_migrated_and_its_faults_name_it(world, tmp_path):
    world.spawn(Ledger(1), Shop(Ledger(), Fraction(1, 3)))
    other = reloaded(world, path := tmp_path / "a.json", migrations={Ledger: lambda data, _: data.append(2)})
    assert other.get(1, Ledger)._entries == [1, 2]

    with pytest.raises(AssetError, match="must edit those that it is given"):
        load_scene(World(), path, migrations={Shop: lambda fields, _: fields | {"share": None}})
    path.write_text(path.read_text().replace("1/3", "a third"))
    with pytest.raises(AssetError, match=r"entity 1's Shop\.share: .*a third"):
        load_scene(World(), path)


def test_roles_say_what_is_shared_what_is_always_saved_and_what_never_is(world, tmp_path):
    @register_type(role="asset")
    @dataclass
    class Recipe:
        cook: Entity

    @register_type(role="resource")
    @dataclass
    class Weather:
        rain: float = 0.0

    @register_type(role="transient")
    class Socket:
        pass

    @dataclass
    class Radio:
        socket: Socket | None = None

    world.resources.add(Weather(0.5))
    world.spawn(recipe := Recipe(2), Socket())
    world.spawn(recipe, Radio(Socket()))

    other = reloaded(world, tmp_path / "roles.json")

    assert other.get(1, Recipe) is other.get(2, Recipe) and other.get(2, Radio).socket is None
    assert (other.get(1, Recipe).cook, other.resources[Weather].rain, other.has(1, Socket)) == (2, 0.5, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((Transform, str, str), "part of the format"),
        ((Ledger,), "needs save= and load="),
        ((Ledger, str), "load must be"),
    ],
)
def test_a_wrong_registration_is_refused(arguments, message):
    with pytest.raises(ArgumentError, match=message):
        register_type(*arguments)


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (lambda world: setattr(world.get(1, RigidBody), "velocity", (1, 0, 0)), "RigidBody.velocity"),
        (lambda world: world.add(1, Material.unlit("red")), "Material"),
        (lambda world: world.add(1, Collider.box(2)), "Collider"),
        (lambda world: setattr(world.get(1, MeshRenderer), "mesh", Mesh.quad()), "MeshRenderer.mesh"),
        (lambda world: setattr(world.get(1, Camera), "fov", 61), "Camera"),
        (lambda world: setattr(world.get(1, Text), "text", "b"), "Text"),
        (lambda world: world.get(1, Ledger)._entries.append(1), "Ledger"),
        (lambda world: world.tasks.after(1, print), "the resource TaskRunner"),
    ],
)
def test_checksums_name_whatever_changed(app, change, name):
    parts = RigidBody(), Collider.box(), Material.unlit(), MeshRenderer(Mesh.cube()), Camera(), Text("a")
    app.world.spawn(Transform(), *parts, Ledger())
    app.step()
    before = checksums(app.world)

    change(app.world)

    assert [each for each, value in checksums(app.world).items() if value != before[each]] == [name]


def test_a_large_graph_of_objects_has_a_checksum_that_its_addresses_do_not_change():
    class Node:
        def __init__(self, cost):
            self.cost, self.ways, self.near = cost, [], set()

    def of_chain(last_cost):
        nodes = [Node(1) for _ in range(3000)]
        for first, second in pairwise(nodes):
            first.ways += [second, second]
            second.ways.append(first)
        nodes[0].near, nodes[1].near, nodes[-1].cost = set(nodes[1:4]), {nodes[0]}, last_cost
        (world := World()).resources.add(nodes[0])
        return checksums(world)

    assert of_chain(1) == of_chain(1) != of_chain(2)


def test_a_reader_is_cached_preloaded_and_its_faults_name_the_file(tmp_path):
    read = []

    def read_ledger(context):
        read.append(context.path.name)
        return Ledger(*map(int, context.read(context.path).split()))

    register_reader(read_ledger, ".Ledger")
    (path := tmp_path / "june.ledger").write_text("1 2")
    preload(path).wait()

    assert (load_asset(path)._entries, load_asset(path), read) == ([1, 2], load_asset(path), ["june.ledger"])
    path.write_text("1 two")
    with pytest.raises(AssetError, match=r"june\.ledger cannot be loaded: .*two"):
        load_asset(path)
    with pytest.raises(AssetError, match="no reader is registered"):
        load_asset(path.rename(tmp_path / "june.unknown"))
    with pytest.raises(ArgumentError, match="a dot and a word"):
        register_reader(read_ledger, "ledger")
