"""`--watch` hears of a save from the operating system, however the file was saved."""

import importlib
import os
import shutil
import sys
import threading
import time

import pytest
from PIL import Image

from vitrail import App, Texture
from vitrail.tools import watching

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="It needs links, and names of any bytes.")


@pytest.fixture
def game(tmp_path, monkeypatch):
    (tmp_path / "game").mkdir()
    monkeypatch.setenv("VITRAIL_WATCH", str(tmp_path / "game"))
    with App(backend="none") as app:
        yield app


def play_until(app, condition):
    end = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < end
        app.step()
        time.sleep(0.01)


@pytest.fixture
def settle(game, monkeypatch):
    """Plays until the watcher has stopped looking at files, so that only news of a save can wake it."""
    looks, stamp = [], watching.LoadRecord.is_stale
    monkeypatch.setattr(
        watching.LoadRecord, "is_stale", lambda record: looks.append(time.monotonic()) or stamp(record)
    )

    def settled():
        looks.clear()
        play_until(game, lambda: looks and time.monotonic() > looks[-1] + 0.3)

    return settled


def paint(path, width):
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", (width, 1)).save(path, "png")
    return path


def by_renaming(path):
    paint(path.with_name("draft"), 2).replace(path)


def with_a_backup(path):
    path.rename(path.with_name("backup"))
    paint(path, 2)


def in_a_new_folder(path):
    shutil.rmtree(path.parent)
    paint(path, 2)


@pytest.mark.parametrize("save", [by_renaming, with_a_backup, in_a_new_folder])
def test_art_outside_the_games_folder_reloads_at_each_save(game, settle, tmp_path, save):
    texture = Texture.load(path := paint(tmp_path / "art/wall.png", 1))
    settle()

    save(path)
    play_until(game, lambda: texture.size[0] == 2)
    paint(path, 300)
    play_until(game, lambda: texture.size[0] == 300)


@linux_only
@pytest.mark.parametrize("name", ["wall.png", os.fsdecode(b"w\xe4ll.png") if sys.platform == "linux" else ""])
def test_a_link_reloads_with_what_it_leads_to(game, settle, tmp_path, name):
    (link := tmp_path / "game/wall.png").symlink_to(path := paint(tmp_path / "art" / name, 1))
    texture = Texture.load(link)
    settle()

    paint(path, 300)

    play_until(game, lambda: texture.size[0] == 300)


def test_a_module_that_is_imported_during_play_reloads(game, tmp_path, monkeypatch):
    game.step()
    (path := tmp_path / "game/late_rules.py").write_text("SPEED = 1")
    monkeypatch.syspath_prepend(path.parent)
    rules = importlib.import_module("late_rules")
    game.step()

    path.write_text("SPEED = 20")

    play_until(game, lambda: rules.SPEED == 20)
    del sys.modules["late_rules"]


def test_closing_the_app_ends_its_thread(game):
    game.step()
    game.close()

    assert "vitrail-watch" not in [each.name for each in threading.enumerate()]
