"""What a server's step costs, against the same game's alone. It counts CPU time. Sockets are on loopback."""

import contextlib
import statistics
import subprocess
import sys
import time

import numpy as np
from timing import heading, once, row

from vitrail import App, Camera, Mesh, MeshRenderer, Replicated, Transform, host, join, link

SHARED = [Transform, MeshRenderer]
RANGE, CROWD, IN_RANGE = 50, 20_000, 200
EDGE = RANGE * (np.pi * CROWD / IN_RANGE) ** 0.5 / 2  # of a square in which a range holds that many
RANDOM = np.random.default_rng(0)
SMALL = RANDOM.uniform(-50, 50, (1000, 3))
LARGE, SPOTS = (
    RANDOM.uniform(-EDGE, EDGE, (CROWD, 3)) * (1, 0, 1),
    RANDOM.uniform(-0.85, 0.85, (32, 3)) * (EDGE, 0, EDGE),
)


class Mover:
    pass


def move(world, dt):
    for places, _ in world.columns(Transform, Mover):
        places.position += np.cos(places.position[:, [1, 2, 0]]) * dt
        places.rotate((0, 1, 0), 90 * dt)


def game(points, reach=np.inf, spots=()):
    app = App((640, 360), backend="none")
    app.world.spawn_many(Transform.many(points), MeshRenderer(Mesh.cube()), Mover(), Replicated(range=reach))
    for player, spot in enumerate(spots, 2):
        app.world.spawn(Transform(spot), Replicated(player, reach))
    app.world.spawn(Transform((0, 0, 150)), Camera())
    app.add_system(move)
    return app


@contextlib.contextmanager
def linked(server, count):
    """Gives the session, and what steps the clients."""
    apps = [App(backend="none") for _ in range(count)]
    sessions = [link(server, app, SHARED).server for app in apps]
    yield sessions[0], lambda: [app.step() for app in apps]


@contextlib.contextmanager
def over_quic(server, count):
    session = host(server, SHARED, 0, max_players=count)
    command = [sys.executable, __file__, str(session.port), session.fingerprint, str(count)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other, server:
        yield session, lambda: (print(file=other.stdin, flush=True), other.stdout.readline())


def clients(port, fingerprint, count):
    with contextlib.ExitStack() as closing:
        apps = [closing.enter_context(App(backend="none")) for _ in range(int(count))]
        for app in apps:
            join(app, ("127.0.0.1", int(port)), SHARED, fingerprint=fingerprint)
        for _ in sys.stdin:
            for app in apps:
                app.step()
            print(flush=True)


def compare(words, connect, count, *world):
    """Means, since only one step in three sends an update. Gives the bytes of one update to one client.

    Each game steps just after the clients have, so that both find the processor's caches equally cold.
    """
    server, alone, rounds = game(*world), game(*world), []
    with connect(server, count) as (session, step_clients):
        for _ in range(5):
            before, times = session.bytes_sent, np.zeros(2)
            for frame in range(60):
                step_clients()
                for number, app in [*enumerate((server, alone))][:: (-1) ** frame]:
                    times[number] += once(app.step, time.thread_time) / 60
            rounds.append(times)
        assert len(session.players) == count
        if words:
            row(words, *map(statistics.median, zip(*rounds[1:], strict=True)), 4)
        return (session.bytes_sent - before) / 20 / count


def main():
    heading()
    each = compare("8 clients and 1,000 movers, linked", linked, 8, SMALL) / len(SMALL)
    compare("8 clients and 1,000 movers, over QUIC", over_quic, 8, SMALL)
    large = compare("32 clients and 20,000 movers, linked", linked, 32, LARGE, RANGE, SPOTS)
    compare("32 clients and 20,000 movers, over QUIC", over_quic, 32, LARGE, RANGE, SPOTS)
    nearest = LARGE[np.linalg.norm(LARGE, axis=1).argsort()[:IN_RANGE]]
    small = compare("", linked, 1, nearest, np.inf, [(0, 0, 0)])
    print(f"\nA mover that moves and turns costs {each:.1f} bytes in an update.")
    print(
        f"A client among 20,000 is sent {large / small:.2f} times the bytes of a world of 200 (at most 1.5)."
    )


if __name__ == "__main__":
    clients(*sys.argv[1:]) if sys.argv[1:] else main()
