import os
import shutil
import subprocess
import time

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers
from processes import environment, missing

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# Hypothesis also draws the constants of whichever modules are imported, and has no setting to stop it.
# The examples would then change with the order of the tests, whatever the seed.
providers._get_local_constants = providers.Constants

# Any OpenGL error fails its test, and so does anything newer than the OpenGL that macOS has.
os.environ.setdefault("VITRAIL_GL_DEBUG", "1")
os.environ.setdefault("MESA_GL_VERSION_OVERRIDE", "4.1")
os.environ.setdefault("MESA_GLSL_VERSION_OVERRIDE", "410")
# Real drivers give a deleted object's number to the next one. Mesa does so only when asked.
os.environ.setdefault("force_gl_names_reuse", "true")


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if "offscreen_app" in item.fixturenames and "display" not in item.fixturenames:
            item.add_marker("picture")
        if "display" in item.fixturenames:
            item.add_marker("slow")


@pytest.fixture
def world(app):
    return app.world


@pytest.fixture
def gl(offscreen_app):
    """An App that draws with no MSAA, so that a pixel is wholly one surface."""
    offscreen_app.pipeline.msaa = 1
    return offscreen_app


@pytest.fixture(params=["forward", "deferred"])
def either(gl, request):
    """The same, once with each pipeline."""
    from vitrail import DeferredPipeline

    if request.param == "deferred":
        gl.pipeline = DeferredPipeline()
    return gl


@pytest.fixture
def display(offscreen_app):
    """The environment of a process that has a real X server to itself."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        missing("Window tests need Xvfb and xdotool.")
    read, write = os.pipe()
    command = [
        "Xvfb",
        "-displayfd",
        str(write),
        "-screen",
        "0",
        "1024x768x24",
        "-noreset",
        "-nolisten",
        "tcp",
    ]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        with os.fdopen(read) as number:
            yield {"DISPLAY": f":{number.readline().strip()}"}
        server.terminate()


@pytest.fixture
def desktop(display):
    """The same, with a window manager."""
    if not all(map(shutil.which, ("openbox", "wmctrl", "xclip", "xprop", "setxkbmap"))):
        missing("Tests under a window manager need openbox, wmctrl, xclip, xprop and setxkbmap.")
    quietly = {"env": environment(**display), "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["openbox", "--sm-disable"], **quietly) as manager:
        while subprocess.run(["wmctrl", "-m"], **quietly).returncode:
            assert manager.poll() is None
            time.sleep(0.05)
        yield display
        manager.terminate()
