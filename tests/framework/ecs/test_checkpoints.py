"""Checkpoints put everything back, in the same objects, under the same ids."""

import logging
import threading
from dataclasses import dataclass, field
from functools import partial

import esper
import numpy as np
import pytest
from bodies import ball, block, slab, walker
from hypothesis import given
from hypothesis import strategies as st

from vitrail import (
    UI,
    Animator,
    App,
    ArgumentError,
    Button,
    Camera,
    Clip,
    Collider,
    CollisionEnter,
    Emitter,
    Joint,
    Material,
    Mesh,
    MeshRenderer,
    MissingError,
    Name,
    Particles,
    RigidBody,
    Sound,
    Track,
    Transform,
    VitrailError,
    World,
    burst,
    click,
    raycast,
    register_type,
)
from vitrail.extend import blocks
from vitrail.tools.checksums import checksums


@dataclass
class Bag:
    items: list = field(default_factory=list)


def play(app, frames, dt=1 / 60):
    return [app.step(dt=dt) or (checksums(app.world), str(app.frame)) for _ in range(frames)]


def test_entities_come_back_with_their_ids_their_tree_and_the_same_objects(app):
    world = app.world
    hero = world.spawn(place := Transform((1, 2, 3)), bag := Bag(["key"]), Name("hero"))
    sword = world.spawn(Transform(), parent=hero)
    kept = world.checkpoint()
    bag.items.append("gem")
    world.despawn(hero)
    extra = world.spawn(later := Transform())
    app.step()

    for _ in range(2):
        world.restore(kept)
        assert (len(world), world.children(hero), world.find("hero")) == (2, [sword], hero)
        assert (world.get(hero, Transform), world.get(hero, Bag)) == (place, bag)
        assert (place.position, bag.items) == ((1, 2, 3), ["key"])
        assert esper.get_component(Bag) == [(hero, bag)]
        with pytest.raises(MissingError):
            later.x = 1
        assert world.spawn() == extra
        place.x = 9


ACTIONS = st.lists(st.tuples(st.sampled_from("smdarpwbnckkll"), st.integers(0, 30)), max_size=40)


@given(ACTIONS)
def test_any_checkpoint_is_restored_exactly_from_anywhere(actions):
    with App(backend="none") as app:
        world, kept = app.world, []
        world.spawn(Transform((0, 0, 50)), Camera())

        def state():
            held = {
                entity: set(map(id, esper.components_for_entity(entity))) for entity in esper.get_entities()
            }
            rows = [each.entities.tolist() for (each,) in world.columns(Transform, read_only=Transform)]
            return checksums(world), list(held.items()), rows, [world.children(each) for each in held]

        for action, number in actions:
            alive = list(esper.get_entities())[1:] or [world.spawn()]
            entity, other = alive[number % len(alive)], alive[number // 3 % len(alive)]
            if action == "s":
                world.spawn(Transform((number, 0, 0)), MeshRenderer(Mesh.cube()), *[Bag()] * (number % 2))
            elif action == "m":
                world.spawn_many(Transform(), Name(str(number)), Material.unlit(), count=number)
            elif action == "d":
                world.despawn(entity)
            elif action in "ab":
                world.add(entity, Transform((0, number, 0)) if action == "a" else Bag([number]))
            elif action == "p" and other < entity:
                world.set_parent(entity, other)
            elif action == "r" and world.has(entity, Transform):
                world.remove(entity, Transform)
            elif action == "w":
                for _, (place, bag) in world.query(Transform, Bag):
                    place.z += 1
                    bag.items.append(world.random.random())
            elif action == "n":
                app.step()
            elif action in "ck":
                kept.append((world.checkpoint(), state()))
            elif action == "l" and kept:
                checkpoint, then = kept[number % len(kept)]
                world.restore(checkpoint)
                assert state() == then


@pytest.mark.parametrize("dt", [1 / 60, 1 / 47])
@pytest.mark.parametrize("start", [0, 1, 35])
def test_a_pile_of_boxes_falls_the_same_bit_for_bit(app, dt, start):
    world = app.world
    world.spawn_many(Transform.many([(x, -0.5, 0) for x in (-4, 0, 4)]), block("convex", (4, 1, 20)))
    boxes = [ball(world, (0.3 * (n % 3), 1 + 1.1 * n, 0.2 * (n % 2)), Collider.box())[0] for n in range(12)]
    world.add(boxes[3], Joint.hinge(boxes[2]))
    walker(world, (-4, 0.05, 0))[2].walk((3, 0, 0))
    world.tasks.after(1, lambda: (world.despawn(boxes[0]), ball(world, (0, 9, 0), velocity=(0, -9, 0))))
    hits = world.resources.add(Bag())
    app.add_system(lambda world, dt: hits.items.extend(world.events.read(CollisionEnter)))
    app.step(start, dt)

    kept, first = world.checkpoint(), play(app, 90, dt)
    late, rest = world.checkpoint(), play(app, 10, dt)

    for _ in range(2):
        world.restore(kept)
        assert play(app, 90, dt) == first
    world.restore(kept)
    world.restore(late)
    assert play(app, 10, dt) == rest
    assert len(hits.items) > 12


def test_queries_and_velocities_see_the_restored_bodies_at_once(app):
    slab(app.world)
    entity, place, body = ball(app.world, (0, 5, 0), velocity=(4, 0, 0))
    app.step(5)
    kept, velocity = app.world.checkpoint(), body.velocity
    app.step(60)
    app.world.remove(entity, RigidBody)

    app.world.restore(kept)

    assert body.velocity == velocity
    assert raycast(app.world, (place.x, 9, 0), (0, -1, 0)).entity == entity


def test_states_events_tasks_animation_particles_and_dice_repeat(app):
    world, log = app.world, app.world.resources.add(Bag())
    clips = [
        Clip(name, [Track("arm", "position", [0, 1], [(0, 0, 0), (x, 2, 0)])]) for x, name in enumerate("ab")
    ]
    world.spawn(Transform((0, 0, 9)), Camera())
    world.spawn(Transform(), Name("arm"), animator := Animator(clips).play("a"), Emitter(Particles(), 100))
    world.spawn(door := Transform())
    app.add_state(
        "play", enter=lambda world: world.tasks.every(0.07, lambda: world.events.emit(world.random.random()))
    )
    app.add_state("shop", enter=lambda world: world.spawn(Name("stall")))
    app.add_system(lambda world, dt: log.items.extend(world.events.read(float)), "fixed")
    world.tasks.tween(door, "y", 3, 1)
    world.tasks.after(
        0.3, lambda: (animator.play("b", "a", fade=0.2), burst(world, Particles(speed=2), (0, 0, 0), 5))
    )
    world.tasks.after(0.5, lambda: world.states.push("shop"))
    world.states.switch("play")
    app.step(9, 1 / 45)

    kept, first = world.checkpoint(), play(app, 40, 1 / 45)
    world.restore(kept)

    assert (world.states.current, app.time.frame, animator.clip) == ("play", 9, "a")
    assert play(app, 40, 1 / 45) == first
    assert (world.states.current, len(log.items)) == ("shop", 7)


def test_widgets_and_held_keys_come_back(app):
    button = Button("Buy", lambda: setattr(button, "text", "Sold"))
    app.world.spawn(UI(button))
    app.input.press("w")
    kept = app.world.checkpoint()
    click(app, "Buy")
    app.input.release("w")

    app.world.restore(kept)

    assert app.input.held("w")
    click(app, "Buy")
    assert button.text == "Sold"


def test_a_system_can_keep_and_restore_one_without_bringing_back_its_key(app):
    app.world.spawn(place := Transform())
    kept = []

    @app.add_system(stage="fixed")
    def quick_save(world, dt):
        if world.input.just_pressed("f5"):
            kept.append(world.checkpoint())
        if world.input.just_pressed("f9"):
            world.restore(kept[0])
        place.x += 1

    app.input.press("f5")
    app.step(5)
    app.input.release("f5")
    app.input.press("f9")
    app.step(3)

    assert (len(kept), place.x, app.time.tick, app.input.held("f5")) == (1, 3, 3, False)


@pytest.mark.parametrize("stage", ["first", "fixed", "update", "last"])
def test_a_retry_keeps_held_keys_though_its_checkpoint_was_taken_between_frames(app, stage):
    start = app.world.checkpoint()
    app.add_system(lambda world, dt: world.input.just_pressed("r") and world.restore(start), stage)
    app.input.press("d")
    app.input.move_mouse((30, 40))
    app.step(3)

    app.input.press("r")
    app.step(2)

    assert app.input.held("d") and tuple(app.input.mouse_position) == (30, 40) and app.time.frame < 5


def test_a_retry_in_a_games_own_loop_keeps_held_keys_when_it_is_recorded_or_replayed(tmp_path, monkeypatch):
    for variable in ("VITRAIL_RECORD", "VITRAIL_REPLAY"):
        with monkeypatch.context() as patch:
            patch.setenv(variable, str(tmp_path / "play.jsonl"))
            with App(backend="none") as app:
                start = app.world.checkpoint()
                app.input.press("d")
                app.step()
                app.world.restore(start)
                app.step()
                assert app.input.held("d")


def test_a_coroutine_may_not_restore_and_is_told_how_to_ask_for_it(app):
    world, start = app.world, app.world.checkpoint()

    def retry():
        world.spawn()
        yield 0.05
        with pytest.raises(VitrailError, match=r"inside a coroutine.*tasks\.after"):
            world.restore(start)
        assert len(world) == 1
        world.tasks.after(0, lambda: world.restore(start))

    world.tasks.start(retry())
    app.step(6)

    assert len(world) == 0


def test_sounds_that_began_since_stop_and_a_loop_that_ended_begins_again(app):
    audio, steady = app.world.audio, Sound(np.full(44100, 0.25))
    audio.record()
    engine = audio.play(steady, loop=True)
    app.step()
    kept = app.world.checkpoint()
    engine.stop()
    horn = audio.play(steady, volume=2)
    app.step(2)

    app.world.restore(kept)
    app.step(2)

    assert (engine.playing, horn.playing) == (True, False)
    assert audio.read()[-1] == pytest.approx(0.25)


def test_a_running_coroutine_forbids_a_checkpoint_and_a_restore_cancels_it(app):
    def patrol():
        yield 10

    kept = app.world.checkpoint()
    task = app.world.tasks.start(patrol())
    with pytest.raises(VitrailError, match=r"coroutine .*patrol is running"):
        app.world.checkpoint()

    app.world.restore(kept)

    assert task.done
    app.world.checkpoint()


def test_what_cannot_be_copied_is_named_and_can_be_registered(world):
    class Connection:
        def __init__(self, sent=0):
            self.lock, self.sent = threading.Lock(), sent

    connection = world.resources.add(Connection())
    with pytest.raises(VitrailError, match=r"a Connection holds a lock.*register_type"):
        world.checkpoint()

    for options, after in (
        ({"save": lambda each: each.sent, "load": Connection}, 0),
        ({"role": "transient"}, 5),
    ):
        register_type(Connection, **options)
        kept = world.checkpoint()
        connection.sent = 5
        world.restore(kept)
        assert (world.resources[Connection], connection.sent) == (connection, after)


def test_misuse_is_refused(world):
    world.spawn(Transform())
    with pytest.raises(ArgumentError, match="another world"):
        world.restore(World().checkpoint())
    with pytest.raises(ArgumentError, match="must be a Checkpoint"):
        world.restore("slot1.json")
    with pytest.raises(VitrailError, match=r"inside a loop over world\.columns"):
        [world.checkpoint() for _ in world.columns(Transform)]


def test_a_button_can_restore_a_checkpoint_that_had_no_ui(app):
    kept = app.world.checkpoint()
    app.world.spawn(UI(Button("Retry", lambda: app.world.restore(kept)), modal=True))
    app.world.debug.box((0, 0, 0), seconds=9)
    app.step()

    click(app, "Retry")
    app.world.spawn(Transform((0, 0, 5)), Camera())
    app.step()

    assert (len(app.world), app.frame.buffers[0].draws) == (1, [])


def test_it_reaches_through_methods_and_partials_but_not_into_loggers(app):
    class Spawner:
        count = 0

        def tick(self):
            self.count += 1

    spawner, bag, logger = Spawner(), Bag(), logging.getLogger("vitrail-test")
    app.world.tasks.every(0.1, spawner.tick)
    app.world.tasks.every(0.1, partial(list.append, bag.items, 1))
    app.world.spawn(Bag([logger, grid := np.arange(4)]))
    kept = app.world.checkpoint()
    app.step(15)
    logger.setLevel(logging.DEBUG)
    grid.resize((2, 2), refcheck=False)
    grid.flags.writeable = False

    app.world.restore(kept)

    assert (spawner.count, bag.items, logger.level, grid.tolist()) == (0, [], logging.DEBUG, [0, 1, 2, 3])


def test_registering_a_class_for_saves_loses_nothing_from_checkpoints(world):
    class Planner:
        def __init__(self):
            self.cache, self.state = 3, self.__init__

    register_type(Planner, save=lambda _: {}, load=lambda _: Planner())
    planner = world.resources.add(Planner())
    planner.cache = 4

    world.restore(world.checkpoint())

    assert (planner.cache, planner.state.__self__) == (4, planner)


@pytest.mark.parametrize("name", [Transform, Transform.position])
def test_what_a_feature_caches_in_a_block_is_never_taken_for_its_rows(world, name):
    entity = world.spawn(Transform((1, 2, 3)))
    (rows,) = blocks(world, Transform)
    rows.cached(name, rows.changed_at(name), lambda: np.zeros((1, 3)))

    checkpoint = world.checkpoint()
    world.despawn(entity)
    world.restore(checkpoint)

    assert world.get(entity, Transform).position == (1, 2, 3)
