"""Running Vitrail as a user does, in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def missing(reason):
    """Only on Linux does CI install every tool, since most of them are for X11."""
    if sys.platform != "linux" or os.environ.get("CI", "").lower() in ("", "0", "false"):
        pytest.skip(reason)
    pytest.fail(reason)


def environment(**changes):
    """No display unless one is asked for, and bytecode kept, which saves a quarter of a second a process."""
    dropped = ("DISPLAY", "PYTHONDONTWRITEBYTECODE")
    return {name: value for name, value in os.environ.items() if name not in dropped} | changes


def real_play(home):
    """Variables for a process that does not know of pytest, and whose players' folders are in `home`."""
    if sys.platform != "linux":
        pytest.skip("Only Linux names the player's folder in a variable.")
    unset = "VITRAIL_USER_FOLDER", "PYTEST_VERSION", "PYTEST_CURRENT_TEST"
    return dict.fromkeys(unset, "") | {"XDG_DATA_HOME": str(home)}


def python(*arguments, cwd=None, **changes):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=environment(**changes), capture_output=True, text=True, timeout=600
    )


def vitrail(*arguments, **options):
    return python("-m", "vitrail", *arguments, **options)


def output(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
