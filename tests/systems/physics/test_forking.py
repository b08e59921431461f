import os
import subprocess
import sys

import pytest

FORKED = """
import os, signal
from vitrail import *

with App(backend="none") as app:
    app.world.spawn(place := Transform(), RigidBody(), Collider.box())
    app.step()
    if not os.fork():
        signal.alarm(20)
        app.step(30)
        os._exit(place.y > -1)
    assert os.wait()[1] == 0
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork")
def test_a_forked_process_steps_the_world_that_it_inherits(tmp_path):
    subprocess.run([sys.executable, "-c", FORKED], cwd=tmp_path, check=True, timeout=120)
