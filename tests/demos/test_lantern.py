import itertools

import numpy as np
import pytest
from lamplighter import Lamplighter
from stills import PIXELS

from vitrail import (
    UI,
    App,
    Camera,
    NavMesh,
    Transform,
    Vec3,
    click,
    explore,
    save_scene,
    step_until,
    tap,
    user_folder,
)
from vitrail.demos import lantern
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.components import Moth, Offer, Quality, Sky
from vitrail.demos.lantern.journey import BITS, EMBERS, HOURS, Journey, through
from vitrail.demos.lantern.quality import find_quality
from vitrail.demos.lantern.scenery.ground import on_ground
from vitrail.demos.lantern.systems.hero import feet
from vitrail.demos.lantern.systems.puzzles import light_at, pool_of
from vitrail.tools.checksums import checksums

SUNNY = dict(zip(plan.WINDOWS, ("noon", "morning", "evening", "morning", "noon", "evening"), strict=True))


@pytest.fixture(scope="module")
def built():
    with App(size=(960, 540), backend="none") as app:
        lantern.build(app, high_quality=False)
        app.step()
        yield app, app.world.checkpoint()


@pytest.fixture
def app(built):
    """At the title. Building the valley takes seconds, and going back to it does not."""
    built[0].world.restore(built[1])
    return built[0]


def begin(app, spot=plan.START, **facts):
    journey = Journey(on_ground(spot, 0.05), **facts)
    app.world.states.switch("play", journey=journey)
    app.step(2)
    return journey


def glazed(**panes):
    return {name: list(panes.get(name.split()[0], ())) for name in plan.WINDOWS}


@pytest.mark.slow
def test_it_is_won_with_the_keys_and_the_mouse(app):
    click(app, "New game")
    player = Lamplighter(app)

    step_until(app, lambda: player(app) or app.world.states.current == "ending", limit=12_000, dt=1 / 15)

    journey = app.world.resources[Journey]
    assert (sorted(journey.pages), sorted(journey.panes)) == (
        sorted(plan.PAGE_SPOTS),
        ["cyan", "gold", "rose"],
    )
    app.step(40, dt=0.25)
    click(app, "The end")
    assert app.world.states.current == "title"


def test_glass_only_takes_light_away():
    mixes = [through(list(each)) for each in itertools.combinations(("gold", "cyan", "rose"), 2)]
    assert mixes == ["green", "red", "blue"]
    assert through([]) is None and through(["gold", "cyan", "rose"]) is None


@pytest.mark.parametrize("hour", HOURS)
def test_each_window_has_the_sun_at_its_own_hour(app, hour):
    begin(
        app,
        hour=HOURS.index(hour),
        windows={name: [each.leaded or "gold"] for name, each in plan.WINDOWS.items()},
    )

    lit = [
        name for name, each in plan.WINDOWS.items() if light_at(app.world, pool_of(app.world, each.opening))
    ]

    into_the_garden = {"cloister window"} if hour == "evening" else set()
    assert set(lit) == {name for name in plan.WINDOWS if SUNNY[name] == hour} | into_the_garden


@pytest.mark.parametrize(
    ("door", "behind"),
    [
        ("gate", plan.PANE_SPOTS["cyan"]),
        ("library door", (-20, -7)),
        ("belfry door", plan.PANE_SPOTS["rose"]),
        ("nave door", (0, -25)),
    ],
)
def test_there_is_no_way_round_a_door(app, door, behind):
    def way():
        return app.world.resources[NavMesh].path(on_ground(plan.START), on_ground(behind), reach=1)

    begin(app, opened=[each for each in plan.DOORS if each != door])
    assert way() is None
    begin(app, opened=list(plan.DOORS))
    assert way() is not None


@pytest.mark.parametrize(("hour", "west", "east"), [("evening", 15.5, 24), ("morning", -24, -15.5)])
def test_no_sun_gets_through_the_roof_to_a_window_and_out_again(app, hour, west, east):
    begin(app, hour=HOURS.index(hour))

    spots = itertools.product(np.arange(west, east, 0.25), np.arange(-27.5, -24, 0.5))
    assert not any(light_at(app.world, on_ground(each, 0.1)) for each in spots)


def test_a_rooms_window_is_out_of_reach_from_outside(app):
    begin(app, (16, -25))
    assert app.world.resources[Offer].words == ""


def test_the_last_lamp_ends_the_game_whatever_else_is_pressed_or_left_undone(app):
    begin(app, (0, -26.6), light="green", lit=["red", "blue"])

    app.input.press("escape")
    tap(app, "e")

    assert app.world.states.current == "ending"


@pytest.mark.parametrize(
    "facts",
    [
        {"hour": 3},
        {"light": "pink"},
        {"bag": ["rose", "rose"]},
        {"windows": {}},
        {"pages": ["x"]},
        {"place": Vec3(0, -50, 0)},
    ],
    ids=str,
)
def test_a_save_that_no_game_could_have_made_is_refused(app, facts):
    own = app.world.resources[Journey]
    app.world.resources.add(Journey(**facts))
    save_scene(app.world, user_folder("Lantern") / "slot1.json", entities=False, resources=Journey)
    app.world.resources.add(own)

    click(app, "Load")
    tap(app, "enter")

    assert app.world.states.current == "slots" and app.world.resources[Journey] is own


def test_the_wrong_light_opens_nothing_and_is_kept(app):
    journey = begin(app, (0, 10), light="cyan")

    tap(app, "e")

    assert (app.world.resources[Offer].words, journey.opened, journey.light) == (
        "Open the gold seal",
        [],
        "cyan",
    )


def test_a_moth_takes_the_colour_and_then_the_embers_and_the_glazier_helps(app):
    journey, seen = begin(app, plan.WOOD_MOTHS[0], light="green", bag=["gold"]), []

    def is_back_at_the_fire():
        seen.extend({(journey.light, journey.embers)} - set(seen[-1:]))
        return (feet(app.world) - on_ground(plan.GLAZIER)).length < 4

    step_until(app, is_back_at_the_fire, dt=0.1)

    assert seen[-4:] == [(None, EMBERS), (None, 2), (None, 1), (None, EMBERS)] and journey.bag == ["gold"]


def test_a_swing_drives_off_only_the_moths_in_reach(app):
    begin(app, np.add(plan.WOOD_MOTHS[0], (2, 0)))

    tap(app, "space")

    assert sum(moth.fright > 0 for _, (moth,) in app.world.query(Moth)) == 1


def test_a_pane_put_in_a_full_window_sends_the_other_back_to_the_satchel(app):
    journey = begin(app, (10, 38.2), bag=["cyan"], windows=glazed(wayside=["gold"]))

    tap(app, "e")
    click(app, "Put in the cyan pane")

    assert (journey.bag, journey.windows["wayside arch"]) == (["gold"], ["cyan"])


def test_a_saved_game_is_loaded_from_the_title(app):
    facts = {"hour": 2, "light": "red", "opened": ["gate"], "lit": ["red"], "pages": ["The last entry"]}
    saved = begin(app, (3, 20), bag=["rose"], windows=glazed(double=["gold", "cyan"]), **facts)
    count = len(app.world)
    tap(app, "escape")
    click(app, "Save or load")
    tap(app, "enter", "escape")
    click(app, "Title screen")

    click(app, "Load")
    tap(app, "enter")

    loaded = app.world.resources[Journey]
    assert loaded is not saved and vars(loaded) | {"seconds": 0} == vars(saved) | {"seconds": 0}
    assert (feet(app.world) - saved.place).length < 0.1 and len(app.world) == count
    assert (user_folder("Lantern") / "slot1.json").exists()


@pytest.mark.parametrize(
    ("key", "state"), [("i", "bag"), ("m", "map"), ("escape", "pause"), ("pad_y", "bag")]
)
def test_a_screens_key_opens_and_closes_it(app, key, state):
    begin(app)
    tap(app, key)
    assert app.world.states.current == state
    assert [ui.modal for _, (ui,) in app.world.query(UI) if ui.visible] == [True]
    tap(app, key)
    assert app.world.states.current == "play" and app.input.mouse_captured


@pytest.mark.slow
def test_restored_is_uninterrupted(app):
    def play():
        app.input.press("w")
        for frame in range(60):
            (app.input.press if frame % 9 == 0 else app.input.release)("space")
            app.step(dt=1 / 23)
            yield checksums(app.world)

    begin(app, (-9, 25), yaw=110.0, light="green")
    kept, first = app.world.checkpoint(), list(play())
    app.world.restore(kept)

    assert list(play()) == first


@pytest.mark.slow
@pytest.mark.parametrize(("dt", "is_high"), [(1 / 60, True), (0.2, False)])
def test_quality_is_raised_only_where_low_runs_smoothly(dt, is_high):
    with App(backend="none") as app:
        lantern.build(app, high_quality=False)
        find_quality(app)
        app.step(42, dt=dt)
        assert app.world.resources[Quality].high == is_high == (app.pipeline.msaa > 1)

        click(app, "High quality")
        app.world.resources.add(Quality(is_high))
        find_quality(app)
        app.step(42, dt=dt)
        assert app.world.resources[Quality].high != is_high, "the player's own choice is kept"


@pytest.mark.slow
def test_random_play_loses_no_pane():
    def build(app):
        lantern.build(app, high_quality=False)
        app.world.states.switch("play", journey=Journey(on_ground((10, 38.2), 0.05), bag=["gold", "cyan"]))

    def check(world):
        journey = world.resources[Journey]
        assert journey.place is None or sorted(journey.panes) == ["cyan", "gold"]

    explore(build, check, runs=8)


@pytest.mark.slow
def test_each_pool_is_drawn_in_the_colour_that_the_rules_give(offscreen_app, snapshot):
    def hide_hud():
        world.despawn_many([entity for entity, _ in world.query(UI)])
        app.step()

    def middle():
        return np.median(app.screenshot()[100:140, 140:180, :3], axis=(0, 1)) ** 2.2

    app, world = offscreen_app, offscreen_app.world
    lantern.build(app, high_quality=False)
    panes = glazed(
        wayside=["gold"], cloister=["cyan"], double=["rose"], east=["rose"], south=["cyan"], west=["gold"]
    )
    begin(app, (10, 31), yaw=160.0, windows=panes)
    hide_hud()
    snapshot(app, pixels=PIXELS)

    for name, frame in plan.WINDOWS.items():
        begin(app, hour=HOURS.index(SUNNY[name]), windows=panes)
        pool = pool_of(world, frame.opening)
        above = Transform(pool + Vec3(0, 1.2, 0.01)).look_at(pool)
        world.spawn(above, Camera(25, order=1, layers={plan.SOLID}))
        hide_hud()
        lit = middle()
        world.resources[Sky].light.intensity = 0
        app.step()
        gain = lit - middle()
        assert int((gain > gain.max() / 3) @ (4, 2, 1)) == BITS[light_at(world, pool)], (name, gain)
