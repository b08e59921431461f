"""All that a client shows of others happens in the server's order, and at the server's pace."""

import numpy as np
import pytest
from netgame import COMPONENTS, Chat, Health

from vitrail import (
    Animator,
    Clip,
    ClipEvent,
    ClipFinished,
    Lifetime,
    Mesh,
    Morph,
    Name,
    Quat,
    Replicated,
    Track,
    Transform,
    Visibility,
    link,
)

WALK = Clip("walk", [Track("leg", "scale", [0, 0.5], [(1, 1, 1), (2, 2, 2)])], marks={"step": [0.1, 0.4]})
ANIMATED = [*COMPONENTS, Animator, Morph]


def watch(net, client, entity, frames, read=lambda place: place.world_position.x):
    """What the client shows of it in each frame in which it is there."""
    own = ((net.step(), net.mirror(entity))[1] for _ in range(frames))
    return [read(client.world.get(each, Transform)) for each in own if each]


def own_place(app):
    return app.world.get(app.world.find("player 2"), Transform)


@pytest.mark.parametrize("owner", [0, 2])
@pytest.mark.parametrize("wait", [60, 61, 62])
def test_a_sword_that_is_picked_up_stays_where_it_is(app, guest, owner, wait):
    net = link(app, guest, [Transform], latency=0.05)
    hero = app.world.spawn(Transform((100, 0, 0)), Replicated())
    sword = app.world.spawn(place := Transform((101, 0, 0)), Replicated(owner))
    net.step(wait)

    app.world.set_parent(sword, hero)
    place.x = 1

    assert set(watch(net, guest, sword, 30)) == {101}
    assert guest.world.parent(net.mirror(sword)) == net.mirror(hero)


def test_what_hangs_from_an_entity_that_is_not_sent_is_shown_where_it_is_in_the_world(app, guest):
    net = link(app, guest, COMPONENTS)
    ship = app.world.spawn(deck := Transform((100, 0, 0), Quat.euler(y=90), 2))
    crate = app.world.spawn(place := Transform((0, 0, 1)), Replicated(), parent=ship)
    net.step(10)
    deck.y = 5
    net.step(10)

    shown = guest.world.get(net.mirror(crate), Transform)
    assert shown.world_matrix == pytest.approx(place.world_matrix, abs=1e-5)
    assert shown.position == pytest.approx((102, 5, 0), abs=1e-5)


@pytest.mark.parametrize("wait", [30, 31, 32])
def test_a_bullet_flies_all_the_way_at_its_own_speed(app, guest, wait):
    net, seen = link(app, guest, COMPONENTS, latency=0.05), []
    net.step(wait)
    bullet = app.world.spawn(place := Transform(), Replicated())
    for _ in range(12):
        place.x += 1
        seen += watch(net, guest, bullet, 1)
    app.world.despawn(bullet)

    assert seen + watch(net, guest, bullet, 20) == pytest.approx(range(1, 13), abs=1e-3)


@pytest.mark.parametrize("distance", [0.3, 90])
@pytest.mark.parametrize("server_fps", [30, 60, 144])
def test_a_respawn_is_a_jump_at_any_frame_rate(app, guest, distance, server_fps):
    net, seen = link(app, guest, COMPONENTS, latency=0.05), set()
    entity = app.world.spawn(place := Transform(), Replicated())
    for frame in range(server_fps):
        if frame == server_fps // 2:
            place.x, place.rotation, place.scale = distance, Quat.euler(y=180), 3
        app.step(dt=1 / server_fps)
        for _ in range(2):
            guest.step(dt=0.5 / server_fps)
            if own := net.mirror(entity):
                shown = guest.world.get(own, Transform)
                seen.add((round(shown.x, 3), round(shown.forward.z, 2), shown.scale.x))

    assert seen == {(0, -1, 1), (distance, 1, 3)}


def test_uneven_frames_do_not_make_steady_motion_look_broken(app, guest):
    def per_second(frames):
        before = net.server.bytes_sent
        for dt in frames:
            app.step(dt=dt)
            guest.step(dt=dt)
        return (net.server.bytes_sent - before) / sum(frames)

    def fly(kind):
        return lambda world, dt: [
            places.position.__iadd__(9 * dt) for places, _ in world.columns(Transform, kind)
        ]

    class Smooth:
        pass

    net = link(app, guest, COMPONENTS)
    for kind, stage in (Health, "fixed"), (Smooth, "update"):
        app.world.spawn_many(Transform.many(app.world.random.random((30, 3))), kind(), Replicated())
        app.add_system(fly(kind), stage)
    net.step(20)

    assert per_second(app.world.random.uniform(0.004, 0.03, 60).tolist()) < 1.2 * per_second([1 / 60] * 60)


def test_a_crowd_moves_smoothly_though_every_update_lacks_some_of_its_datagrams(app, guest):
    things = app.world.spawn_many(Transform.many(app.world.random.random((2000, 3))), Replicated())
    app.add_system(lambda world, dt: [each.position.__iadd__(0.1) for (each,) in world.columns(Transform)])
    (net := link(app, guest, [Transform], latency=0.05, loss=0.1)).step(90)
    own = [net.mirror(each) for each in things]

    steps = np.diff(
        [(net.step(), guest.world.gather(own, Transform.position)[:, 0])[1] for _ in range(60)], axis=0
    )

    assert (np.abs(steps - 0.1) < 0.012).mean() > 0.98 and steps.min() >= 0


def test_hiding_and_moving_in_one_frame_never_shows_it_in_its_new_place(app, guest):
    net = link(app, guest, [*COMPONENTS, Visibility], latency=0.05, jitter=0.03)
    ghost = app.world.spawn(place := Transform(), shown := Visibility(), Replicated())
    net.step(31)

    shown.visible, place.x = False, 0.25

    seen = watch(
        net, guest, ghost, 30, lambda each: (each.x, guest.world.get(net.mirror(ghost), Visibility).visible)
    )
    assert set(seen) == {(0, True), (0.25, False)}


def test_a_message_and_a_value_arrive_when_the_client_shows_their_moment(server, joined):
    (client, net), seen = joined(latency=0.1, jitter=0.03), []
    runner = server.world.spawn(place := Transform(), health := Health(), Replicated())
    server.add_system(lambda world, dt: setattr(place, "x", place.x + 0.1))
    net.step(60)

    @client.add_system
    def listen(world, dt):
        for _, chat in net.client.read(Chat):
            seen.append((world.get(chat.about, Transform).x, world.get(chat.about, Health).points))

    health.points, hit_at = 3, place.x
    net.server.send(Chat("ouch", runner))
    net.step(30)

    assert seen == [(pytest.approx(hit_at + 0.25, abs=0.16), 3)]  # within the three frames of an update


@pytest.mark.parametrize("network", [{}, {"latency": 0.1, "jitter": 0.08, "loss": 0.2}])
def test_each_mark_and_each_end_of_a_clip_is_heard_once(app, guest, network):
    net, heard = link(app, guest, ANIMATED, **network), []
    leg = app.world.spawn(Transform(), Name("leg"), Replicated(), animator := Animator([WALK]))
    guest.add_system(
        lambda world, dt: heard.extend([*world.events.read(ClipEvent), *world.events.read(ClipFinished)])
    )

    for _ in range(4):
        animator.play("walk", loop=False)
        net.step(31)
    net.step(50)

    own = net.mirror(leg)
    assert heard.count(ClipEvent(own, "walk", "step")) == 8 and heard.count(ClipFinished(own, "walk")) == 4
    assert len(heard) == 12


def test_an_animator_poses_what_the_client_puts_below_it_and_stops_with_the_host(app, guest):
    net = link(app, guest, ANIMATED)
    hero = app.world.spawn(Transform(), Replicated(), animator := Animator([WALK]))
    app.world.spawn(true := Transform(), Name("leg"), parent=hero)
    leg = Transform()
    guest.add_system(
        lambda world, dt: [world.spawn(leg, Name("leg"), parent=each) for each in world.added(Animator)]
    )
    net.step(9)

    animator.play("walk")
    sizes = [(net.step(), leg.scale.x)[1] for _ in range(24)]
    app.time.paused = True
    net.step(20)

    assert np.diff(sizes[-12:]) == pytest.approx(1 / 30, abs=1e-4) and leg.scale == pytest.approx(true.scale)


def test_only_the_server_says_when_a_lifetime_is_over(app, guest):
    net, spark = link(app, guest, [Lifetime]), app.world.spawn(Lifetime(0.5), Replicated())
    net.step(15)

    app.time.paused = True
    net.step(60)
    assert guest.world.get(net.mirror(spark), Lifetime).seconds == pytest.approx(0.25)

    app.time.paused = False
    net.step(30)
    assert len(guest.world) == 0


def test_layers_and_morph_weights_travel(app, guest):
    net = link(app, guest, ANIMATED)
    mesh = Mesh(np.eye(3), morphs={"smile": np.eye(3)})
    face = app.world.spawn(Transform(), Name("leg"), Replicated(), Animator([WALK]), Morph(mesh))
    app.world.get(face, Animator).layer("arms")
    net.step(10)
    animator, morph = (guest.world.get(net.mirror(face), each) for each in (Animator, Morph))

    app.world.get(face, Morph)["smile"] = 0.5
    app.world.get(face, Animator).layer("arms").play("walk")
    net.step(10)
    app.world.get(face, Animator).layer("arms", weight=0.25)
    net.step(10)

    assert (morph["smile"], animator.layer("arms").clip, animator.layer("arms").weight) == (0.5, "walk", 0.25)


def test_when_the_host_pauses_a_player_stops_even_in_the_air_and_goes_on_from_there(server, joined):
    client, net = joined(latency=0.05)
    net.step(30)
    client.input.press("right")
    net.step(30)
    client.input.press("jump")
    net.step(12)

    server.time.paused = True
    during = [(net.step(), own_place(client).position)[1] for _ in range(90)]
    stopped = own_place(server).position
    server.time.paused = False
    after = [(net.step(), own_place(client).x)[1] for _ in range(60)]

    assert stopped.y > 0.3 and during[-1] == pytest.approx(stopped, abs=1e-4)
    assert max(each.x for each in during) < stopped.x + 4 * (0.1 + 2 / 60)  # a round trip ahead of the news
    assert 0 <= np.diff(after).min() <= np.diff(after).max() < 0.1 and after[-1] > stopped.x + 3.5


def test_a_player_keeps_to_the_hosts_slow_motion(server, joined):
    client, net = joined(latency=0.05)
    server.time.scale = 0.25
    net.step(60)

    client.input.press("right")
    places = [(net.step(), own_place(client).x)[1] for _ in range(120)]

    assert places[-1] == pytest.approx(2, abs=0.1) and np.diff(places).min() > -0.02


def test_a_player_does_not_walk_on_for_long_when_the_server_stalls(joined):
    client, net = joined()
    net.step(30)

    client.input.press("right")
    client.step(120)

    assert own_place(client).x == pytest.approx(4 * 0.6, abs=0.2)


def test_messages_arrive_though_every_datagram_is_lost(joined):
    (client, net), heard = joined(loss=1), []
    client.add_system(lambda world, dt: heard.extend(net.client.read(Chat)))
    net.step(10)

    net.server.send(Chat("still here"))

    assert net.step_until(lambda: heard, 90) == [(1, Chat("still here"))]


@pytest.mark.parametrize("wait", range(3))
def test_a_slow_client_still_has_the_entity_of_an_event_or_a_message_as_it_reads_that(app, guest, wait):
    net, seen = link(app, guest, ANIMATED, messages=[Chat]), []
    cart = app.world.spawn(Transform((10, 0, 0)), Replicated())
    leg = app.world.spawn(Transform((1, 0, 0)), Name("leg"), Replicated(), Animator([WALK]), parent=cart)
    coin = app.world.spawn(Transform((5, 0, 0)), Replicated())
    net.step(9)

    @app.add_system
    def tidy(world, dt):
        for _ in world.events.read(ClipFinished):
            world.despawn(cart)
            net.server.send(Chat("look", coin))
            world.add(coin, Lifetime(0.06))

    @guest.add_system
    def listen(world, dt):
        named = [each.entity for each in world.events.read(ClipFinished)]
        named += [chat.about for _, chat in net.client.read(Chat) if chat.about]
        seen.extend(world.get(each, Transform).world_position.x for each in named)

    app.step(wait)
    app.world.get(leg, Animator).play("walk", loop=False)
    for _ in range(8):
        app.step(12)
        guest.step(dt=0.2)

    assert seen == [11, 5] and len(guest.world) == 0


@pytest.mark.parametrize("stage", ["fixed", "update"])
@pytest.mark.parametrize("network", [{}, {"latency": 0.1, "jitter": 0.05, "loss": 0.2}])
def test_a_players_own_respawn_is_a_jump_beyond_four_metres(app, guest, stage, network):
    net, wishes = link(app, guest, [Transform], **network), []
    hero = app.world.spawn(place := Transform(), Replicated(owner=2))
    app.add_system(lambda world, dt: wishes and setattr(place, "x", wishes.pop()), stage)
    net.step(60)
    for before, after in ((0, 5), (5, 90), (90, 85)):  # one in each frame of an update
        wishes.append(after)
        seen = watch(net, guest, hero, 46)
        assert set(seen) <= {before, after} and seen[-1] == after


@pytest.mark.parametrize("frames", [12, 30])
def test_a_slow_client_is_not_kept_behind_by_its_own_long_frames(app, guest, frames):
    net = link(app, guest, [Transform], latency=0.05)
    runner = app.world.spawn(place := Transform(), Replicated())
    app.add_system(lambda world, dt: setattr(place, "x", place.x + dt))
    net.step(30)
    for _ in range(12):
        app.step(frames)
        guest.step(dt=frames / 60)
    assert place.x - guest.world.get(net.mirror(runner), Transform).x < 0.15
