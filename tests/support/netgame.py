"""A small multiplayer game. As a script, it serves on a free local port until its input closes."""

import sys
import threading
from dataclasses import dataclass, field

import vitrail as v


class Health(v.Columnar):
    points: int = 10
    charge: float = 0.0
    foe: v.Entity = 0


@dataclass
class Bag:
    items: list[str] = field(default_factory=list)
    giver: v.Entity | None = None


@dataclass
class Chat:
    text: str
    about: v.Entity | None = None
    where: v.Vec3 = v.Vec3()  # noqa: RUF009


COMPONENTS = [v.Transform, v.Name, v.MeshRenderer, v.Material, v.Character, v.Collider, Health, Bag]
OPTIONS = {"components": COMPONENTS, "messages": [Chat]}


def build(app):
    """Each player gets a Character, and the server shouts every Chat back to all."""
    app.input.bind_axis("x", "left", "right")
    app.input.bind("jump", "space")
    app.world.spawn(v.Transform((0, -1.5, 0)), v.Collider.box((200, 1, 200)))

    def steer(world, dt):
        for entity, keys in world.resources[v.Session].controlled():
            (walker := world.get(entity, v.Character)).walk((4 * keys.axis("x"), 0, 0))
            if keys.just_pressed("jump") and walker.grounded:
                walker.jump(4)

    def serve(world, dt):
        if (session := world.resources[v.Session]).is_server:
            for event in (each for each in world.events.read(v.PlayerJoined) if not each.is_back):
                parts = v.Transform((0, 0.01, 2 * event.player)), v.Character(), v.Collider.capsule()
                world.spawn(*parts, v.Name(f"player {event.player}"), v.Replicated(owner=event.player))
            for sender, chat in session.read(Chat):
                session.send(Chat(f"{sender}: {chat.text.upper()}", chat.about, chat.where))

    app.add_system(steer, "fixed", needs=v.Session)
    app.add_system(serve, needs=v.Session)
    return app


if __name__ == "__main__":
    with build(v.App(backend="none")) as server:
        files = dict(zip(("certificate", "key"), sys.argv[1:], strict=False))
        session = v.host(server, port=0, password="sesame", version="1.0", **OPTIONS, **files)
        server.world.spawn_many(v.Transform.many(server.world.random.random((500, 3))), v.Replicated())
        print(session.port, session.fingerprint, flush=True)
        (waiting := threading.Thread(target=sys.stdin.read, daemon=True)).start()
        server.add_system(lambda world, dt: waiting.is_alive() or world.events.emit(v.Quit()))
        server.run()
