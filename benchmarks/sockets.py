"""A server and a client in two processes on loopback, in real time at 30 frames a second."""

import subprocess
import sys
import threading
import time

import numpy as np
from timing import heading, row

from vitrail import App, Quit, Replicated, Transform, host, join


def serve(count, speed):
    def move(world, dt):
        for places, _ in world.columns(Transform, Replicated):
            places.position += float(speed) * dt
            places.rotate((0, 1, 0), 90 * float(speed) * dt)

    app = App(backend="none", max_fps=30)
    app.world.spawn_many(Transform.many(app.world.random.uniform(-99, 99, (int(count), 3))), Replicated())
    if float(speed):
        app.add_system(move)
    session = host(app, [Transform], 0)
    print(session.port, session.fingerprint, flush=True)
    (waiting := threading.Thread(target=sys.stdin.read, daemon=True)).start()
    app.add_system(lambda world, dt: waiting.is_alive() or world.events.emit(Quit()))
    app.run()


def play(count, speed, seconds):
    """Gives the milliseconds that joining took, and the share of each later update's movers that came."""
    command = [sys.executable, __file__, str(count), str(speed)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        port, fingerprint = server.stdout.readline().split()
        app, joined, rows = App(backend="none", max_fps=30), [], {}
        session, start = (
            join(app, ("127.0.0.1", int(port)), [Transform], fingerprint=fingerprint),
            time.perf_counter(),
        )
        hear = session.side._hear_datagram

        def counted(world, said):
            if joined and hasattr(said, "motions"):
                rows[said.time] = rows.get(said.time, 0) + sum(each.ids.count for each in said.motions)
            hear(world, said)

        @app.add_system
        def watch(world, dt):
            if not joined and len(world) == count:
                joined.append(time.perf_counter())
            if session.status == "closed" or (joined and time.perf_counter() >= joined[0] + seconds):
                world.events.emit(Quit())

        session.side._hear_datagram = counted
        app.run()
    times = sorted(rows)[1:-1]
    due = max(len(times), round((times[-1] - times[0]) * 20)) if times else 1
    return 1000 * (joined[0] - start), sum(map(rows.get, times)) / count / due


def main():
    heading()
    moving, still = np.median([[play(20_000, speed, 0)[0] for speed in (1, 0)] for _ in range(3)], axis=0)
    row("Joining 20,000 movers, against still ones", moving, still, 2)
    print(f"\nOf the updates of 5,000 movers, {play(5000, 1, 5)[1]:.1%} arrived.")


if __name__ == "__main__":
    serve(*sys.argv[1:]) if sys.argv[1:] else main()
