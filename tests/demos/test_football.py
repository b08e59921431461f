import os
import subprocess
import sys
import time

from vitrail import App, PlayerLeft, Replicated, Text, Transform, link
from vitrail.demos import football


def test_the_guest_takes_over_from_the_computer_scores_and_both_see_it(app):
    football.build(app)
    with App(backend="none") as guest:
        football.build_pitch(guest)
        net = link(app, guest, football.SHARED, latency=0.1, loss=0.1)
        for _, (place, own) in app.world.query(Transform, football.Footballer):
            place.z = 4 * (own.side < 0)  # the host steps aside
        net.step(30)

        guest.input.press("left")
        net.step_until(lambda: "0 : 1" in [each.text for _, (each,) in guest.world.query(Text)])

        assert "0 : 1" in [each.text for _, (each,) in app.world.query(Text)]
        net.client.close()
        net.step(30)
    assert [each.owner for _, (each, _) in app.world.query(Replicated, football.Footballer)] == [1, 0]


def test_a_fresh_process_joins_by_the_command_line(app):
    session, heard = football.build(app, port=0), []
    app.add_system(lambda world, dt: heard.extend(each.reason for each in world.events.read(PlayerLeft)))
    joining = "--join", f"127.0.0.1:{session.port}", session.fingerprint
    command, own = (
        [sys.executable, "-m", "vitrail", "demo", "football", *joining],
        {"VITRAIL_BACKEND": "none"},
    )

    with subprocess.Popen(command, env=os.environ | own) as guest:
        try:
            end, together = time.monotonic() + 60, 0
            while together < 100 and not heard and guest.poll() is None and time.monotonic() < end:
                app.step()
                time.sleep(0.01)
                together += len(session.players)
        finally:
            guest.kill()

    assert (together, heard) == (100, [])
