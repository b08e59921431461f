import sys

import pytest
from processes import output, python

SCRIPT = """
import os, signal, sys, vitrail as v
def play(app):
    app.world.spawn(v.Transform((0, 0, 4)), v.Camera())
    app.world.spawn(v.Transform(), v.MeshRenderer(v.Mesh.cube()))
    app.step()
    return app
def new(backend):
    return play(v.App(size=(32, 32), backend=backend))
first = new("offscreen")
for act in (lambda: new("offscreen"), first.step, first.screenshot, lambda: new("none")):
    if not (child := os.fork()):
        signal.alarm(30)
        try:
            act()
            print("played")
        except v.OpenGLError as error:
            print(str(error)[:23])
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0
first.step()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks by default.")
def test_a_process_forked_after_drawing_says_why_it_cannot_draw_and_can_simulate(offscreen_app):
    assert output(python("-c", SCRIPT)).splitlines() == [*["This process was forked"] * 3, "played"]
