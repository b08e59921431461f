"""Features, and the order of systems."""

from dataclasses import dataclass

import esper
import pytest
from bodies import ball
from hypothesis import given
from hypothesis import strategies as st

from vitrail import App, ArgumentError, Transform


@dataclass
class Enemy:
    health: int = 3


def noting(ran, name):
    def system(world, dt):
        ran.append(name)

    system.__qualname__ = name
    return system


def test_a_feature_is_installed_once_and_may_install_another(app):
    calls = []

    def wheels(app):
        calls.append("wheels")
        app.install(car)

    def car(app):
        calls.append("car")
        app.install(wheels)

    for feature in (car, wheels, car):
        app.install(feature)

    assert calls == ["car", "wheels"]
    with pytest.raises(ArgumentError, match=r"A feature must be a function that takes \(app\)"):
        app.install(lambda: None)


def test_stages_run_in_order_and_a_system_that_asks_is_the_one_that_moves(app):
    ran = []
    a, b, c, d = (noting(ran, name) for name in "abcd")
    for stage in ("last", "late", "fixed", "first"):
        app.add_system(noting(ran, stage), stage)
    app.add_system(a, after=c)
    app.add_system(b)
    app.add_system(c)
    app.add_system(d, before="b")
    app.add_system(noting(ran, "e"))

    app.step()

    assert ran == ["first", "fixed", "d", "b", "c", "a", "e", "late", "last"]


@given(st.permutations(range(6)), st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.booleans())))
def test_every_possible_order_is_kept(added, wishes):
    ran, wishes = [], [(min(a, b), max(a, b), way) for a, b, way in wishes if a != b]
    systems = [noting(ran, str(number)) for number in range(6)]
    with App(backend="none") as app:
        for number in added:
            before = [systems[b] for a, b, way in wishes if a == number and way]
            after = [systems[a] for a, b, way in wishes if b == number and not way]
            app.add_system(systems[number], before=before, after=after)
        app.step()

    assert sorted(ran) == list("012345")
    assert all(ran.index(str(a)) < ran.index(str(b)) for a, b, _ in wishes)


def test_a_system_stands_on_either_side_of_physics(app):
    _, place, _ = ball(app.world, (0, 0, 0), velocity=(6, 0, 0))
    seen = []
    app.add_system(lambda world, dt: seen.append(("after", round(place.x, 3))), "fixed", after="physics")
    app.add_system(lambda world, dt: seen.append(("before", round(place.x, 3))), "fixed", before="physics")

    app.step()

    assert seen == [("before", 0), ("after", 0.1)]


def test_the_schedule_prints_each_stage_in_the_order_that_it_runs(app):
    app.add_state("play")
    app.add_system(noting([], "aim"), after="animation", state="play", needs=Enemy)
    app.add_system(noting([], "think"))
    lines = [line.strip() for line in str(app.schedule).splitlines()]
    names = [line.split()[0] for line in lines]

    wanted = ["first:", "ui", "fixed:", "physics", "update:", "think", "animation", "aim", "late:", "audio"]
    assert sorted(wanted, key=names.index) == wanted
    assert "aim in play (needs Enemy)" in lines


def test_an_impossible_order_is_an_error_that_names_it_and_changes_nothing(app):
    a, b, c = (noting([], name) for name in ("alpha", "beta", "gamma"))
    app.add_system(a, after=c)
    app.add_system(b, after=a)
    before = app.schedule

    with pytest.raises(ArgumentError, match="cycle: alpha before beta before gamma before alpha"):
        app.add_system(c, after=b)
    with pytest.raises(ArgumentError, match=r"cycle: .*game"):
        app.add_system(c, "fixed", before="game", after="physics")
    with pytest.raises(ArgumentError, match=r"'phisics'.*Did you mean 'physics'"):
        app.add_system(c, before="phisics")
    with pytest.raises(ArgumentError, match=r"gamma cannot run before physics.*stage='fixed'"):
        app.add_system(c, before="physics")
    with pytest.raises(ArgumentError, match="Did you mean 'needs'"):
        app.add_system(c, need=Enemy)
    with pytest.raises(ArgumentError, match="alpha is ordered by the system gamma, which was never added"):
        app.step()
    assert app.schedule == before


def test_removing_a_system_frees_those_that_were_ordered_by_it(app):
    ran = []

    class Counting(esper.Processor):
        def process(self, dt):
            ran.append("processor")

    app.add_system(noting(ran, "a"), after=(processor := Counting()))
    app.add_system(processor)
    app.step()
    app.remove_system(processor)
    app.step()

    assert ran == ["processor", "a", "a"]


def test_a_system_sleeps_while_nothing_has_what_it_needs_and_hoards_no_events(app):
    heard = []
    app.add_system(lambda world, dt: heard.append(world.events.read(int)), needs=Enemy)
    app.world.spawn(Transform())
    app.world.events.emit(1)
    app.step()
    orc = app.world.spawn(Enemy())
    app.world.events.emit(2)
    app.step()
    app.world.despawn(orc)
    app.step()
    app.world.resources.add(Enemy())
    app.step()

    assert heard == [[2], []]


def test_each_stage_sees_a_press_once(app):
    seen = []
    for stage in ("first", "fixed", "update", "late", "last"):
        app.add_system(lambda world, dt: seen.append(world.input.just_pressed("a")), stage)
    app.input.press("a")

    app.step(2)

    assert seen == [True] * 5 + [False] * 5
