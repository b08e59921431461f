"""A file may not put a field outside its Range, and yet a player's own save always loads."""

import json
import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import pytest

from vitrail import (
    ArgumentError,
    AssetError,
    Camera,
    Collider,
    Columnar,
    Light,
    Material,
    Particles,
    Range,
    Transform,
    VitrailWarning,
    World,
    load_scene,
    save_scene,
    user_folder,
)
from vitrail.extend import describe


@dataclass
class Shield:
    charge: Annotated[float, Range(0, 1)] = 1.0
    plates: Annotated[int, Range(1, 5)] | None = None


class Fuel(Columnar):
    charge: Annotated[float, Range(0, 1)] = 1.0
    tanks: Annotated[int, Range(2)]


class Battery(NamedTuple):
    charge: Annotated[float, Range(0, 1)] = 1.0


def write(path, name, **fields):
    entities = [{"id": 1}, {"id": 7, "components": {"Transform": {}, name: fields}}]
    path.write_text(json.dumps({"format": "vitrail-scene", "version": 2, "entities": entities}))
    return path


def only(world, kind):
    ((_, (component,)),) = world.query(kind)
    return component


@pytest.mark.parametrize(
    ("name", "field"), [("Shield", "charge"), ("Fuel", "charge"), ("Battery", "charge"), ("Light", "edge")]
)
def test_a_level_out_of_bounds_is_refused_by_entity_field_and_bounds(world, tmp_path, name, field):
    path = write(tmp_path / "level.json", name, **{field: 1.5})

    with pytest.raises(AssetError, match=rf"entity 7's .*{name}\.{field} .*from 0 to 1, not 1\.5"):
        load_scene(world, path)

    assert len(world) == 0


@pytest.mark.parametrize("held", [Shield(-0.5, 9), Shield(2), Shield(math.inf), Battery(3.0)])
def test_what_the_game_itself_held_out_of_bounds_loads_exactly(world, tmp_path, held):
    world.spawn(held)
    save_scene(world, tmp_path / "save.json")

    load_scene(world, tmp_path / "save.json", replace=True)

    assert only(world, type(held)) == held


@pytest.mark.parametrize(("kind", "field"), [(Shield, "charge"), (Fuel, "charge"), (Light, "edge")])
def test_a_players_save_from_before_a_range_was_narrowed_loads_with_a_warning(world, kind, field):
    path = write(user_folder("Bounds") / "slot.json", kind.__name__, **{field: 1.5})

    with pytest.warns(VitrailWarning, match=rf"{kind.__name__}\.{field} was out of bounds"):
        load_scene(world, path)

    assert getattr(only(world, kind), field) == 1


def test_so_does_a_save_of_an_older_version_wherever_it_lies(world, tmp_path):
    with pytest.warns(VitrailWarning, match="plates"):
        load_scene(world, write(tmp_path / "slot.json", "Shield", plates=0), version=1)

    assert only(world, Shield) == Shield(1.0, 1)


@pytest.mark.parametrize("base", [Columnar, object])
def test_a_table_names_the_very_entity_or_is_mended(world, tmp_path, base):
    def tank(bounds):
        kind = type(base)("Tank", (base,), {"__annotations__": {"level": Annotated[float, bounds]}})
        return dataclass(kind) if base is object else kind

    wide, narrow = tank(Range(0, 9)), tank(Range(0, 1))
    entities = [world.spawn(wide(4.0 if number == 57 else 0.5)) for number in range(1, 1201)]
    save_scene(world, path := tmp_path / "many.json")

    with pytest.raises(AssetError, match=r"Tank\.level .*from 0 to 1, not 4\.0 \(see entity 57\)"):
        load_scene(World(), path, types={"Tank": narrow})
    with pytest.warns(VitrailWarning):
        load_scene(other := World(), path, types={"Tank": narrow}, version=1)

    assert [other.get(each, narrow).level for each in entities[55:58]] == [0.5, 1, 0.5]


def test_a_columnar_keeps_to_its_range_however_it_is_written(world):
    fuel = world.get(world.spawn(Transform(), Fuel()), Fuel)

    with pytest.raises(ArgumentError, match=r"Fuel\.charge .*from 0 to 1"):
        fuel.charge = 2
    with pytest.raises(ArgumentError, match=r"Fuel\.tanks .*at least 2"):
        Fuel.many(tanks=[2, 1])

    assert (fuel.charge, fuel.tanks) == (1, 2)


def test_descriptors_give_the_bounds_of_every_kind_of_class():
    bounds = [
        describe(kind).fields[name].range
        for kind, name in [
            (Shield, "plates"),
            (Fuel, "tanks"),
            (Light, "edge"),
            (Camera, "fov"),
            (Material, "roughness"),
            (Collider, "bounce"),
            (Particles, "spread"),
            (Transform, "position"),
        ]
    ]

    assert bounds == [
        *(Range(1, 5), Range(2), Range(0, 1), Range(0.001, 179.9)),
        *(Range(0, 1), Range(0, 1), Range(0, 180), None),
    ]


def test_a_range_that_could_check_nothing_is_refused(world, tmp_path):
    @dataclass
    class Hand:
        cards: list[Annotated[int, Range(1, 13)]]

    world.spawn(Hand([1]))

    with pytest.raises(ArgumentError, match="the lower one first"):
        Range(1, 0)
    with pytest.raises((ArgumentError, AssetError), match=r"Hand\.cards cannot have a Range"):
        save_scene(world, tmp_path / "save.json")
