"""The inspector is worked by simulated input alone, at the places where ImGui put its controls."""

import sys
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import numpy as np
import pytest
from everything import fill
from scenes import BLUE, at, flat_camera, picture, quad
from slimgui import imgui

from vitrail import App, Material, MeshRenderer, Name, Quat, Range, Transform, VitrailWarning, click, tap


@dataclass
class Health:
    points: int = 10


class Driver:
    def __init__(self, app, monkeypatch):
        self.app, self.places, self.texts = app, {}, []
        for name in (
            "button",
            "checkbox",
            "drag_int",
            "slider_int",
            "slider_float",
            "drag_float3",
            "begin_tab_item",
            "input_text_with_hint",
        ):
            monkeypatch.setattr(imgui, name, self._watched(getattr(imgui, name), 0))
        monkeypatch.setattr(imgui, "tree_node", self._watched(imgui.tree_node, 1))
        for name in ("text", "text_wrapped"):
            monkeypatch.setattr(imgui, name, self._heard(getattr(imgui, name)))

    def _watched(self, control, label_at):
        def watched(*arguments, **options):
            result = control(*arguments, **options)
            self.places[arguments[label_at].split("###")[0]] = imgui.get_item_rect_min()
            return result

        return watched

    def _heard(self, show):
        return lambda text: (self.texts.append(text), show(text))

    def open(self):
        tap(self.app, "f12")
        self.app.step()

    def click(self, label, right=30):
        x, y = self.places[label]
        self.click_at((x + right, y + 8))

    def click_at(self, pixel):
        self.app.input.move_mouse(pixel)
        self.app.step()
        click(self.app, pixel)
        self.app.step(2)

    def type_into(self, label, text):
        self.app.input.press("left_ctrl")
        self.click(label)
        self.app.input.release("left_ctrl")
        self.app.step()
        self.app.input.type_text(text)
        self.app.step()
        tap(self.app, "enter")

    def shown(self):
        self.texts.clear()
        self.places.clear()
        self.app.step()
        return [*self.texts, *self.places]


@pytest.fixture
def driver(monkeypatch):
    with App(size=(1000, 800), backend="none") as app:
        flat_camera(app.world)
        yield Driver(app, monkeypatch)


def test_f12_shows_and_hides_it_and_the_games_own_picture_is_untouched(offscreen_app):
    app = offscreen_app
    app.resize(800, 400)
    flat_camera(app.world, background="blue")
    before = picture(app)

    tap(app, "f12")
    opened = picture(app)
    tap(app, "f12")

    assert at(opened, -2, 0) == BLUE and len(np.unique(opened[:, 440:].reshape(-1, 3), axis=0)) > 50
    assert np.array_equal(picture(app), before)


def test_a_click_selects_and_fields_can_be_edited_without_the_game_hearing(driver):
    world, heard = driver.app.world, []
    crate = world.spawn(*quad(x=-1), Name("crate"), Health(), parent=world.spawn(Transform(), Name("stack")))
    driver.open()
    driver.app.add_system(lambda world, dt: heard.extend(set(world.input.pressed_keys) - {"left_ctrl"}))

    driver.click_at((300, 400))
    assert f"{crate}  crate" in driver.shown()
    driver.type_into("position", "2.5")
    driver.type_into("rotation", "30")
    driver.click("visible", right=5)

    transform = world.get(crate, Transform)
    assert transform.position == (2.5, 0, 0) and transform.rotation == pytest.approx(Quat.euler(30), abs=1e-6)
    assert not world.get(crate, MeshRenderer).visible and heard == []


def test_a_games_own_component_is_edited_and_a_refused_value_is_explained(driver):
    world = driver.app.world
    orc = world.spawn(Health(), MeshRenderer(quad()[1].mesh), Material.unlit(), Transform(), Name("orc"))
    driver.open()
    driver.click(f"{orc}  orc", right=60)

    driver.type_into("points", "42")
    driver.type_into("layer", "99")

    assert (world.get(orc, Health).points, world.get(orc, MeshRenderer).layer) == (42, 0)
    assert any("from 0 to 31" in text for text in driver.shown())


def test_a_range_is_a_slider_that_reaches_its_ends_and_goes_no_further(driver):
    @dataclass
    class Shield:
        charge: Annotated[float, Range(0.01, 1)] = 0.5

    orc = driver.app.world.spawn(shield := Shield(), Name("orc"))
    driver.open()
    driver.click(f"{orc}  orc", right=60)

    driver.click("charge", right=1)
    assert shield.charge == 0.01
    driver.app.step(30)
    driver.type_into("charge", "3")

    assert shield.charge == 0.01 and any("from 0.01 to 1" in text for text in driver.shown())


def test_pause_and_single_step(driver):
    time = driver.app.time
    driver.open()

    driver.click("Pause")
    paused_at = time.frame
    driver.app.step(5)
    assert time.frame == paused_at
    driver.click("Step")
    assert time.frame == paused_at + 1
    driver.click("Resume")
    assert time.frame > paused_at + 1


def test_it_lists_draws_and_the_time_of_each_system_and_pass(driver):
    def gravity(world, dt):
        pass

    driver.app.add_system(gravity)
    for x in range(3):
        driver.app.world.spawn(*quad(x=x))
    driver.open()

    driver.click("Frame")
    driver.app.step(40)

    texts = driver.shown()
    after = dict(pairwise(texts))
    assert (after["Mesh draws"], after["Instances"], after["Triangles"]) == ("1", "3", "6")
    assert after["opaque"].endswith(" ms") and after[next(t for t in texts if "gravity" in t)].endswith(" ms")


@pytest.mark.slow
def test_every_component_resource_and_render_target_can_be_shown(offscreen_app, monkeypatch):
    app = offscreen_app
    app.resize(400, 900)
    app.pipeline.shadow_resolution = 256
    fill(app.world)
    driver = Driver(app, monkeypatch)
    driver.open()
    inspector = app.tools.tools[0].inspector

    for entity in range(1, len(app.world) + 1):
        inspector.tree.reveal(entity)
        assert any(text.startswith(f"{entity}  ") for text in driver.shown())
    driver.click("Resources")
    assert "points" in driver.shown()
    driver.click("Targets")
    pictures = set()
    for inspector._targets.chosen in range(8):
        pictures.add(picture(app)[150:400, 60:].tobytes())
    assert len(pictures) >= 5


def test_the_python_that_it_runs_does_not_grow_with_the_world(driver):
    def calls():
        driver.app.step(2)
        counted = []
        sys.setprofile(lambda *_: counted.append(None))
        driver.app.step()
        sys.setprofile(None)
        return len(counted)

    driver.app.world.spawn_many(Transform(), count=1000)
    driver.open()
    few = calls()
    last = driver.app.world.spawn_many(Transform(), count=99_000)[-1]
    assert calls() < 1.2 * few

    driver.click("##search")
    driver.app.input.type_text(str(last))
    driver.app.step(8)
    assert [text for text in driver.shown() if "Transform" in text] == [f"{last}  Transform"]


def test_a_game_that_binds_f12_keeps_it(driver):
    driver.app.input.bind("photo", "f12")

    driver.open()

    assert driver.shown() == []


def test_without_the_extra_it_says_how_to_get_it(app, monkeypatch):
    monkeypatch.setitem(sys.modules, "slimgui", None)

    with pytest.warns(VitrailWarning, match=r"\[inspector\]"):
        tap(app, "f12")


def test_the_timeline_drags_back_and_replays_the_same_input(driver):
    app = driver.app
    app.world.spawn(place := Transform())
    app.add_system(lambda world, dt: setattr(place, "x", place.x + world.input.held("d")))
    driver.open()
    app.step(40)
    app.input.press("d")
    app.step(30)
    app.input.release("d")
    app.step(10)

    driver.click("", right=20)
    assert place.x == 0 and driver.shown() and place.x == 0
    driver.click("Replay")
    app.step(100)

    assert place.x == 30


def test_nothing_can_be_edited_while_the_game_records(tmp_path, monkeypatch):
    monkeypatch.setenv("VITRAIL_RECORD", str(tmp_path / "play.jsonl"))
    with App(size=(1000, 800), backend="none") as app:
        flat_camera(app.world)
        crate, driver = app.world.spawn(*quad(x=-1)), Driver(app, monkeypatch)
        driver.open()
        driver.click_at((300, 400))

        shown = driver.shown()

        assert any(each.startswith(str(crate)) for each in shown) and not {"visible", "position"} & set(shown)
        assert any("while the game records" in each for each in shown)
