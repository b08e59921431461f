import numpy as np
import pytest
from gltf import character, image_bytes
from netgame import COMPONENTS, Bag, Chat, Health

from vitrail import (
    UI,
    Animator,
    ArgumentError,
    Collider,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Morph,
    Name,
    NetworkError,
    PlayerJoined,
    PlayerLeft,
    Quat,
    Replicated,
    RigidBody,
    Session,
    Skin,
    Texture,
    Transform,
    link,
    load_model,
)

BAD = {"latency": 0.15, "loss": 0.1, "jitter": 0.02}


def state(world):
    """By name, and to the last bit."""

    def name(entity):
        return world.get(entity, Name).value if entity and world.has(entity, Name) else None

    found = {}
    for entity, (place, _, _) in world.query(Transform, Name, Replicated):
        own = found[name(entity)] = [name(world.parent(entity)), place.position, place.rotation, place.scale]
        own += [
            (each.points, each.charge, name(each.foe))
            for each in [world.has(entity, Health) and world.get(entity, Health)]
            if each
        ]
        own += [
            (each.items, name(each.giver))
            for each in [world.has(entity, Bag) and world.get(entity, Bag)]
            if each
        ]
    return found


def part(world, name, kind=Transform):
    return world.get(world.find(name), kind)


def test_entities_appear_change_and_go_with_their_parents_assets_and_references(server, joined):
    world, (client, net) = server.world, joined()
    client.world.spawn_many(Transform(), count=7)  # so that the ids differ
    look = (
        MeshRenderer(Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)]), "red"),
        Material.unlit(texture=Texture([[9]])),
    )
    ship = world.spawn(Transform((1, 2, 3)), Name("ship"), *look, Replicated(), Light.point())
    gun = world.spawn(
        Transform(), Name("gun"), Health(foe=ship), Bag(["shell"], ship), Replicated(), parent=ship
    )
    world.spawn(Transform(), Name("secret"))
    net.step(6)
    mirror, bag = net.mirror(ship), part(client.world, "gun", Bag)
    assert (
        state(client.world) == state(world) and not client.world.has(mirror, Light) and len(state(world)) == 3
    )
    assert (
        client.world.get(mirror, MeshRenderer).mesh.triangle_count == 1
        and client.world.get(mirror, Material).texture.read()[0, 0, 0] == 9
    )

    world.set_parent(gun, None)
    world.get(gun, Bag).items.append("fuse")
    world.get(gun, Health).points, world.get(gun, Health).charge = 3, 0.1
    world.add(ship, Health(foe=gun), Material.phong("blue"))
    net.step(12)
    assert (
        state(client.world) == state(world)
        and bag.items == ["shell", "fuse"]
        and client.world.get(mirror, Material) == Material.phong("blue")
    )

    world.remove(gun, Bag)
    world.despawn(ship)
    net.step(6)
    assert mirror not in client.world and not client.world.has(net.mirror(gun), Bag)


@pytest.mark.parametrize("seed", range(6))
def test_on_a_bad_network_every_client_equals_the_server_a_second_after_rest(server, joined, seed):
    world, dice = server.world, np.random.default_rng(seed)
    clients = [joined(seed=seed * 3 + each, **BAD) for each in range(2)]
    net, things = clients[0][1], []
    for frame in range(150):
        if frame == 70:
            clients.append(joined(seed=seed * 3 + 2, **BAD))
        if dice.random() < 0.3:
            parent = dice.choice(things) if things and dice.random() < 0.3 else None
            things.append(world.spawn(Transform(), Name(str(frame)), Health(), Replicated(), parent=parent))
        if len(things) > 3 and dice.random() < 0.08:
            world.despawn(things[dice.integers(len(things))])
        for entity in (things := [each for each in things if each in world])[frame % 2 :: 2]:
            world.get(entity, Transform).rotate((0, 1, 0), 7).position += dice.normal(size=3)
            world.get(entity, Health).charge, world.get(entity, Health).points = dice.random(), frame // 20
        (clients[0][0].input.press if 30 < frame < 120 else clients[0][0].input.release)("right")
        net.step()

    net.step(60)

    assert [state(client.world) for client, _ in clients] == [state(world)] * 3 and part(
        world, "player 2"
    ).x > 5


def test_others_move_smoothly_between_updates_that_are_lost(server, joined):
    client, net = joined(**BAD)
    server.world.spawn(place := Transform(), Name("bird"), Replicated())
    server.add_system(lambda world, dt: setattr(place.rotate((0, 1, 0), 1), "x", place.x + 6 * dt))
    net.step(120)

    places = [(net.step(), part(client.world, "bird").x)[1] for _ in range(240)]

    assert (
        np.percentile(np.abs(np.diff(places) - 0.1), 90) < 0.012
        and np.diff(places).min() >= 0
        and 0.9 < place.x - places[-1] < 2.5
    )
    assert abs(np.dot(part(client.world, "bird").rotation, Quat.euler(y=10 * places[-1]))) > 0.9999


def test_a_press_moves_ones_own_character_in_the_next_frame_and_it_is_never_jerked(server, joined):
    client, net = joined(**BAD)
    net.step(90)
    own = part(client.world, "player 2")

    client.input.press("right")
    client.input.press("jump")
    places = [own.position, *((net.step(), own.position)[1] for _ in range(200))]

    steps = np.diff(places, axis=0)
    assert (
        steps[0, 0] == pytest.approx(4 / 60, abs=1e-4)
        and steps[0, 1] > 0.05
        and 0.02 < steps[:, 0].min() <= steps[:, 0].max() < 0.12
    )


def test_what_only_the_server_knows_corrects_the_client_smoothly(server, joined):
    client, net = joined(latency=0.05)
    net.step(60)

    part(server.world, "player 2").x += 2
    places = [(net.step(), part(client.world, "player 2").x)[1] for _ in range(60)]

    assert places[-1] == 2 and 0 < np.diff(places).max() <= 0.51


def test_a_client_cannot_move_what_it_does_not_own_or_outrun_the_server(server, joined):
    (first, net), (second, _) = joined(), joined()
    net.step(30)

    part(first.world, "player 3").x, part(first.world, "player 3", Replicated).owner = 9, 0
    second.input.press("right")
    for _ in range(30):
        second.step()
        net.step()
    second.input.release("right")
    net.step(60)

    assert part(server.world, "player 3").x < 4 * 37 / 60 and state(first.world) == state(
        second.world
    ) == state(server.world)


def test_still_entities_cost_no_bytes_and_a_mover_at_most_16(server, joined):
    def per_update():
        net.step(30)
        before = net.server.bytes_sent
        net.step(60)
        return (net.server.bytes_sent - before) / 20

    def move(world, dt):
        for places, _ in world.columns(Transform, Health):
            places.position += 0.01
            places.rotate((1, 2, 3), 2)

    net, world = joined()[1], server.world
    idle = per_update()
    world.spawn_many(Transform.many(world.random.uniform(-500, 500, (1000, 3))), Health(), Replicated())
    assert per_update() == pytest.approx(idle, abs=1.5)

    server.add_system(move)
    assert (per_update() - idle) / 1000 <= 16


def test_messages_arrive_once_in_order_with_their_entities(server, joined):
    (client, net), heard = joined(latency=0.05, loss=0.3), []
    client.add_system(lambda world, dt: heard.extend(world.resources[Session].read(Chat)))
    own = net.step_until(lambda: [each for each, _ in client.world.query(Replicated)])[0]

    for number in range(20):
        net.client.send(Chat(f"<b>{number}", own, where=part(client.world, "player 2").position))
    net.step(200)

    assert [(sender, chat.text, chat.about) for sender, chat in heard] == [
        (1, f"2: <B>{n}", own) for n in range(20)
    ]


def test_a_player_drops_out_and_comes_back_as_the_same_one(server, joined):
    (client, net), heard = joined(latency=0.05), []
    server.add_system(
        lambda world, dt: heard.extend([*world.events.read(PlayerJoined), *world.events.read(PlayerLeft)])
    )
    client.input.press("right")
    net.step(60)

    net.cut()
    net.step(30)
    assert (net.client.status, net.server.players) == ("closed", ())
    client.input.release("right")
    net.client.reconnect()
    net.step(60)

    assert heard[-2:] == [PlayerLeft(2, "nothing was heard for too long"), PlayerJoined(2, is_back=True)]
    assert state(client.world) == state(server.world) and len(client.world) == 2
    net.server.kick(2, "be nice")
    net.step(9)
    assert (net.client.status, net.client.reason) == ("closed", "be nice")


def test_bodies_models_and_files_that_both_have_loaded(server, joined, tmp_path):
    client, net = joined(components=[*COMPONENTS, RigidBody, Animator, Morph, Skin])
    character().save(tmp_path / "hero.glb")
    (tmp_path / "a.png").write_bytes(image_bytes([[1]]))
    world, texture, model = server.world, Texture.load(tmp_path / "a.png"), load_model(tmp_path / "hero.glb")
    ball = world.spawn(
        Transform((9, 2, 0)),
        Name("ball"),
        Collider.box(),
        RigidBody(),
        Material.unlit(texture=texture),
        Replicated(),
    )
    hero = model.spawn(world)
    for each in (family := [hero]):
        world.add(each, Replicated())
        family += world.children(each)
    net.step(200)
    assert client.world.get(net.mirror(ball), Material).texture is texture and state(client.world) == state(
        world
    )

    world.get(hero, Animator).play("swell")
    net.step(9)
    assert client.world.get(net.mirror(hero), Animator).clip == "swell"


def test_mistakes_are_named(server, joined, new_app):
    _, net = joined()

    with pytest.raises(NetworkError, match="only the server has the component Bag"):
        joined(components=COMPONENTS[:-1])
    with pytest.raises(ArgumentError, match="UI cannot be replicated"):
        link(new_app(), new_app(), [UI])
    with pytest.raises(ArgumentError, match="List its class in messages="):
        net.client.send(Bag())
    with pytest.raises(ArgumentError, match="limit is 16,384"):
        net.client.send(Chat("x" * 20_000))
    with pytest.raises(ArgumentError, match="must be text"):
        net.client.send(Chat(5))
