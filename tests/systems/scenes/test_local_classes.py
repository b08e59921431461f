"""A game whose classes are all inside `build` opens its save after `build` has returned."""

import json
from dataclasses import dataclass

import esper

from vitrail import load_scene


def build(app):
    @dataclass
    class Mana:
        points: int = 0

    class Cursed:
        pass

    def recover(world):
        for _, (mana,) in world.query(Mana):
            mana.points += 1

    app.add_system(lambda world, dt: recover(world))
    app.add_state("crypt", enter=lambda world: world.spawn(Cursed()))
    app.add_state("never", enter=lambda world: unset)
    if not app:  # so that its cell stays empty
        unset = None


def test_a_class_that_only_a_system_or_a_state_names_is_found(app, tmp_path):
    save = {"format": "vitrail-scene", "version": 2, "types": {"Mana": __name__, "Cursed": __name__}}
    save["entities"] = [{"id": 1, "components": {"Mana": {"points": 4}, "Cursed": {}}}]
    (tmp_path / "save.json").write_text(json.dumps(save))
    build(app)

    (hero,) = load_scene(app.world, tmp_path / "save.json")
    app.step()

    cursed, mana = sorted(esper.components_for_entity(hero), key=lambda each: type(each).__name__)
    assert type(cursed).__name__ == "Cursed" and mana.points == 5
