import json
from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
from processes import ROOT
from ui import show

from vitrail import (
    App,
    AssetError,
    Label,
    Row,
    Slider,
    Transform,
    VitrailError,
    VitrailWarning,
    click,
    load_options,
    load_scene,
    options_screen,
    save_scene,
    slots_screen,
    tap,
    user_folder,
)
from vitrail.components.ui.span import plain_text
from vitrail.components.ui.widget import family

STORED = (ROOT / "tests/stored/options-v1.json").read_text("utf-8")


def game():
    app = App((960, 540), backend="none")
    app.input.bind("jump", "space", "up", "pad_a")
    app.input.bind("use_item", "physical_e")
    return app


@pytest.fixture
def app():
    with game() as app:
        yield app


def words(root):
    return " | ".join(
        plain_text(each.text) for each in family(root) if isinstance(each, Label) and each.visible
    )


def test_options_apply_at_once_and_are_there_in_the_next_run(app):
    ui = show(app, options_screen(app, "Test"), modal=True)
    for target in ("Full screen", "960 × 540", "1280 × 720", "Sound"):
        click(app, target)
        app.step()
    click(app, [each for each in family(ui.root) if isinstance(each, Slider)][1])
    for target, key in (("Controls", None), ("Space", "j"), ("A", "pad2_y")):
        click(app, target)
        tap(app, *filter(None, [key]))

    with game() as later:
        load_options(later, "Test")
        for each in (app, later):
            assert (each.world.window.fullscreen, each.world.window.size) == (True, (1280, 720))
            assert (each.world.audio.volume("music"), each.input.actions["jump"]) == (
                0.5,
                ("j", "up", "pad_y"),
            )
    assert json.loads((user_folder("Test") / "options.json").read_bytes()) == json.loads(STORED)


def test_a_conflict_is_shown_and_reset_undoes_it(app):
    ui = show(app, options_screen(app, "Test"), modal=True)
    click(app, "Controls")
    click(app, "Space")
    tap(app, "escape")
    click(app, "Space")

    tap(app, "e")
    assert "One key does two things: E (Jump, Use item)" in words(ui.root)
    click(app, "Reset")
    assert "two things" not in words(ui.root) and app.input.actions["jump"] == ("space", "up", "pad_a")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_stored_options_of_version_1_open_however_an_editor_saved_them(app, encoding):
    (user_folder("Test") / "options.json").write_text(STORED, encoding, newline="\r\n")

    load_options(app, "Test")

    assert (app.input.actions["jump"][0], app.world.audio.volume("music")) == ("j", 0.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (STORED[:40], "line"),
        (STORED.replace('"version": 1', '"version": 0'), "version"),
        ("[" * 100_000, "recursion"),
        (" " * 2_000_000, "limit of 1 MiB"),
    ],
    ids=["cut", "version", "deep", "large"],
)
def test_damaged_options_are_set_aside_with_the_cause_and_change_nothing(app, text, cause):
    (user_folder("Test") / "options.json").write_text(text)

    with pytest.warns(VitrailWarning, match=f"options.json cannot be read.*{cause}"):
        load_options(app, "Test")

    assert (user_folder("Test") / "options.damaged.json").read_text() == text
    assert not app.world.window.fullscreen


def test_the_options_of_a_newer_game_are_left_for_it(app):
    (path := user_folder("Test") / "options.json").write_text(STORED.replace('"version": 1', '"version": 2'))

    with pytest.warns(VitrailWarning, match="from a newer game"):
        load_options(app, "Test")

    assert '"version": 2' in path.read_text() and not app.world.window.fullscreen


@pytest.mark.parametrize(
    ("change", "cause", "jump", "music"),
    [
        ({"keys": {"jump": ["jj", "k"]}}, "no key.*'jj'", "k", 0.5),
        ({"keys": {"jump": ["jj"]}}, "no key.*'jj'", "space", 0.5),
        ({"keys": {"jump": ["use_item"]}}, "an action, and not a key", "space", 0.5),
        ({"keys": {"use_item": 7, "jump": ["k"]}}, "keys", "k", 0.5),
        ({"keys": []}, "keys", "space", 0.5),
        ({"volumes": {"effects": 50, "music": 0.25}}, 'volumes {"effects": 50}', "j", 0.25),
        ({"size": [1, 1]}, "size", "j", 0.5),
    ],
)
def test_a_wrong_entry_of_the_options_costs_only_itself(app, change, cause, jump, music):
    (path := user_folder("Test") / "options.json").write_text(json.dumps(json.loads(STORED) | change))

    with pytest.warns(VitrailWarning, match=f"is left out.*{cause}"):
        load_options(app, "Test")

    assert (app.input.actions["jump"][0], app.world.audio.volume("music")) == (jump, music)
    assert app.world.window.fullscreen and path.exists()


def test_with_a_folder_that_cannot_be_made_options_apply_and_the_screens_say_why(app, tmp_path, monkeypatch):
    (tmp_path / "a file").touch()  # which stops even an administrator
    monkeypatch.setenv("VITRAIL_USER_FOLDER", str(tmp_path / "a file"))
    load_options(app, "Test")
    slots = slots_screen("Test", on_save=lambda path: save_scene(app.world, path, entities=False), count=1)
    ui = show(app, Row(options_screen(app, "Test"), slots), modal=True)
    app.resize(1280, 720)

    click(app, "Save")
    click(app, "Full screen")

    assert app.world.window.fullscreen
    assert "last only until you quit" in words(ui.root) and "slot1.json cannot be written" in words(ui.root)


def test_damaged_options_in_a_read_only_folder_do_not_end_the_game(app, monkeypatch):
    (user_folder("Test") / "options.json").write_text("{")
    monkeypatch.setattr("pathlib.Path.replace", Mock(side_effect=PermissionError))

    with pytest.warns(VitrailWarning, match="cannot be read: "):
        load_options(app, "Test")


@pytest.mark.parametrize("header", [{}, {"chapter": 3}])
def test_a_slot_in_a_newer_format_says_so(app, header):
    newer = {"format": "vitrail-scene", "version": 99, "header": header}
    (user_folder("Test") / "slot1.json").write_text(json.dumps(newer))

    said = words(show(app, slots_screen("Test", on_load=print, count=1), modal=True).root)

    assert "From a newer game" in said and "Update the game" in said and "Damaged" not in said


def test_a_slot_that_the_game_refuses_as_newer_says_so(app):
    save_scene(app.world, user_folder("Test") / "slot1.json", version=3)
    load = partial(load_scene, app.world, version=2)
    ui = show(app, slots_screen("Test", on_load=load, count=1), modal=True)

    click(app, "Load")

    assert "slot1.json cannot be loaded: a newer game saved it" in words(ui.root)


def test_chosen_keys_reach_an_action_that_is_bound_afterwards():
    (user_folder("Test") / "options.json").write_text(STORED)
    with App(backend="none") as app:
        for _ in range(2):
            load_options(app, "Test")
        app.step()
        app.input.bind("jump", "space")
        app.step()

        assert app.input.actions["jump"] == ("j", "up", "pad_y")


def test_an_unknown_action_is_refused(app):
    with pytest.raises(VitrailError, match="no action 'jmp'"):
        options_screen(app, "Test", actions={"jmp": "Jump"})


def test_slots_save_ask_before_replacing_and_load(app):
    hero, loaded = app.world.spawn(Transform()), []

    def save(path):
        save_scene(
            app.world,
            path,
            root=hero,
            name=f"<b>At {app.world.get(hero, Transform).x:g}",
            picture=np.zeros((9, 16, 3), "u1"),
        )

    ui = show(
        app,
        slots_screen(
            "Test", on_save=save, on_load=lambda path: loaded.extend(load_scene(app.world, path)), count=1
        ),
        modal=True,
    )
    with pytest.raises(VitrailError, match="disabled"):
        click(app, "Load")
    click(app, "Save")
    app.world.get(hero, Transform).x = 5
    click(app, "Save")
    assert "<b>At 0" in words(ui.root)
    tap(app, "right")
    assert "Replace?" not in words(ui.root)
    click(app, "Save")
    click(app, "Replace?")
    click(app, "Load")

    assert "<b>At 5" in words(ui.root) and app.world.get(loaded[0], Transform).x == 5


def test_a_damaged_slot_and_a_failed_save_are_shown(app):
    def save(path):
        raise AssetError("The disk is full.")

    (user_folder("Test") / "slot1.json").write_text("{")
    ui = show(app, slots_screen("Test", on_save=save, count=1), modal=True)

    tap(app, "enter", "enter")

    assert "Damaged" in words(ui.root) and "The disk is full." in words(ui.root)


def test_a_tiny_window_offers_only_a_size_that_can_be_read_back(app):
    app.resize(64, 200)
    show(app, options_screen(app, "Game"), modal=True)
    app.resize(960, 540)  # so that the list is within the mouse's reach

    for target in ("160 × 200", "960 × 540", "960 × 540", "160 × 200"):
        click(app, target)
        app.step()

    load_options(app, "Game")
    assert json.loads((user_folder("Game") / "options.json").read_text())["size"] == [160, 200]
