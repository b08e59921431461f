"""A server's step with 8 clients and 1,000 movers, against the same game's alone. Sockets are on loopback."""

import contextlib
import itertools
import statistics
import subprocess
import sys
import time

import numpy as np
from timing import heading, once, row

from vitrail import App, Camera, Mesh, MeshRenderer, Replicated, Transform, host, join, link

CLIENTS, MOVERS, SHARED = 8, 1000, [Transform, MeshRenderer]


def game():
    app = App((640, 360), backend="none")
    places = Transform.many(np.random.default_rng(0).uniform(-50, 50, (MOVERS, 3)))
    app.world.spawn_many(places, MeshRenderer(Mesh.cube()), Replicated())
    app.world.spawn(Transform((0, 0, 150)), Camera())

    @app.add_system
    def move(world, dt):
        for places, _ in world.columns(Transform, Replicated):
            places.position += np.cos(places.position[:, [1, 2, 0]]) * dt
            places.rotate((0, 1, 0), 90 * dt)

    return app


def compare(words, server, session, between):
    """Means, since only one step in three sends an update."""
    alone, rounds = game(), []
    for _ in range(6):
        before, times = session.bytes_sent, np.zeros(2)
        for _ in range(120):
            for number, app in enumerate((server, alone)):
                between()
                times[number] += once(app.step, time.thread_time) / 120
        rounds.append(times)
    assert len(session.players) == CLIENTS
    row(f"A server's step, {words}", *map(statistics.median, zip(*rounds[1:], strict=True)), 4)
    return (session.bytes_sent - before) / 40 / CLIENTS / MOVERS


def clients(port, fingerprint):
    apps = [App(backend="none") for _ in range(CLIENTS)]
    for app in apps:
        join(app, ("127.0.0.1", int(port)), SHARED, fingerprint=fingerprint)
    for _ in sys.stdin:
        for app in apps:
            app.step()
        print(flush=True)


def main():
    heading()
    server, apps = game(), [App(backend="none") for _ in range(CLIENTS)]
    for app in apps:
        session = link(server, app, SHARED).server
    turns = itertools.count()
    size = compare("linked", server, session, lambda: [app.step() for app in apps[next(turns) % 2 :: 2]])

    session = host(server := game(), SHARED, 0)
    command = [sys.executable, __file__, str(session.port), session.fingerprint]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other,
        contextlib.closing(server),
    ):

        def step_clients():
            if next(turns) % 2:
                print(file=other.stdin, flush=True)
                other.stdout.readline()

        compare("over QUIC", server, session, step_clients)
    print(f"\nA mover that moves and turns costs {size:.1f} bytes in an update.")


if __name__ == "__main__":
    clients(*sys.argv[1:]) if sys.argv[1:] else main()
