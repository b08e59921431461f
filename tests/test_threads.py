"""Apps in different threads give what each gives alone."""

import gc
import importlib
import sys
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import esper
import pytest
from bodies import ball, slab
from processes import ROOT, output, python
from scenes import RED, centre, flat_camera, picture, quad

from vitrail import UI, App, Camera, Label, Light, Mesh, MeshRenderer, Transform, World
from vitrail.framework.ecs.memory import collector_paused
from vitrail.tools.checksums import checksums


@dataclass
class Age:
    frames: int = 0


def at_once(*jobs):
    """Runs each on a thread of its own, which Python leaves for another as often as it can."""
    start, interval = threading.Barrier(len(jobs)), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(len(jobs)) as pool:
            return list(pool.map(lambda job: (start.wait(), job())[1], jobs))
    finally:
        sys.setswitchinterval(interval)


def game(backend, seed):
    """It has physics, shadows and text, and spawns and despawns both through the World and through esper."""
    app = App((96, 64), backend=backend, seed=seed)
    world = app.world
    world.spawn(Transform((0, 2, 9)), Camera())
    world.spawn(Transform().look_at((-1, -2, -1)), Light.directional(shadows=True))
    slab(world), ball(world, (0, 1 + seed, 0))
    world.spawn(UI(label := Label("")))

    @app.add_system
    def churn(world, dt):
        label.text = f"{chr(0x410 + world.time.frame + 20 * seed)} {len(world)}"
        for spawn in (world.spawn, esper.create_entity) * 5:
            spawn(Transform(world.random.uniform(-3, 3, 3)), MeshRenderer(Mesh.cube(), "red"), Age())
        for entity, age in esper.get_component(Age):
            age.frames += 1
            if age.frames > 2 + seed:
                (esper.delete_entity if entity % 2 else world.despawn)(entity)

    return app


def frames(app, backend, count):
    with app:
        for _ in range(count):
            app.step()
            yield checksums(app.world), backend != "none" and zlib.crc32(app.screenshot())


def play(make, backend, count=8):
    return list(frames(make(), backend, count))


@pytest.fixture(params=["none", "offscreen"])
def backend(request):
    if request.param == "offscreen":
        request.getfixturevalue("offscreen_app")  # which skips without OpenGL, and starts it on this thread
    return request.param


def test_apps_that_are_made_and_stepped_in_threads_play_as_they_do_alone(backend):
    jobs = [partial(play, partial(game, backend, seed), backend) for seed in range(3)]

    together = at_once(*jobs)

    assert together == [job() for job in jobs]
    assert together[0] != together[1]


def test_apps_that_have_run_on_one_thread_go_on_in_others(backend):
    alone = [play(partial(game, backend, seed), backend, 5) for seed in range(2)]
    games = [frames(game(backend, seed), backend, 5) for seed in range(2)]
    firsts = [next(each) for each in games]

    rests = at_once(*(partial(list, each) for each in games))

    assert [[first, *rest] for first, rest in zip(firsts, rests, strict=True)] == alone


def test_an_app_draws_on_after_another_thread_has_drawn(offscreen_app):
    flat_camera(offscreen_app.world)
    offscreen_app.world.spawn(*quad("red"))
    offscreen_app.step()

    at_once(partial(play, partial(game, "offscreen", 0), "offscreen", 1))

    assert centre(picture(offscreen_app)) == RED


def test_bare_calls_act_on_the_systems_own_world_while_another_system_runs():
    both_inside = threading.Barrier(2, timeout=30)

    def run(number):
        heard, names = [], set()

        def hear(what):
            heard.append(what)

        class Spawner(esper.Processor):
            def process(self, dt):
                both_inside.wait()
                esper.dispatch_event("spawned", number)
                esper.create_entity(Age(number))
                names.add(esper.current_world)
                both_inside.wait()

        with App(backend="none") as app:
            both_inside.wait()
            esper.add_processor(Spawner())
            esper.set_handler("spawned", hear)
            app.step(2)
            return [age.frames for _, (age,) in app.world.query(Age)], heard, *names

    first, second = at_once(partial(run, 1), partial(run, 2))

    assert (first[:2], second[:2]) == (([1, 1], [1, 1]), ([2, 2], [2, 2]))
    assert first[2] != second[2]


def test_a_thread_with_no_app_of_its_own_reaches_the_last_one():
    world = World()

    (entity,) = at_once(partial(esper.create_entity, Age(7)))

    assert world.get(entity, Age) == Age(7)


def test_threads_that_ask_for_one_shape_get_one_mesh():
    def ask():
        return [Mesh.sphere(segments=10 + n) for n in range(20)]

    first, second = at_once(ask, ask)

    assert all(a is b for a, b in zip(first, second, strict=True))


def test_pauses_that_overlap_leave_the_collector_on(monkeypatch):
    first, is_on = collector_paused(), gc.isenabled
    first.__enter__()
    # The first pause ends just after the second has looked, as it may on another thread.
    monkeypatch.setattr(gc, "isenabled", lambda: (is_on(), first.__exit__(None, None, None))[0])

    with collector_paused():
        pass

    assert is_on()


def demo(name, backend):
    app = App((96, 64), backend=backend)
    importlib.import_module(f"vitrail.demos.{name}").build(app)
    return app


@pytest.mark.slow
def test_threads_may_be_the_first_to_import_and_to_fill_every_cache(backend):
    """Each demo runs twice at once, in a new process."""
    script = f"""
import sys, vitrail
sys.path += {[str(ROOT / "tests"), str(ROOT / "tests/support")]!r}
from test_threads import at_once, demo, partial, play
for name in ("interface", "platformer", "navigation", "football"):
    job = partial(play, partial(demo, name, {backend!r}), {backend!r}, 3)
    print(at_once(job, job) == [job()] * 2)
"""
    assert output(python("-c", script)).split() == ["True"] * 4
