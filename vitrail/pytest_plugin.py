"""Fixtures for testing games. pytest loads this in every project, so it imports nothing until asked."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from vitrail.app import App

SIZE = 320, 240


@pytest.fixture
def app() -> "Iterator[App]":
    """A 320×240 App that runs systems and records commands, with no OpenGL."""
    from vitrail.app import App

    with App(size=SIZE, backend="none") as made:
        yield made


@pytest.fixture
def offscreen_app() -> "Iterator[App]":
    """A 320×240 App that draws. Without OpenGL the test is skipped, or fails if CI is set."""
    from vitrail.app import App
    from vitrail.framework.errors import OpenGLError

    try:
        made = App(size=SIZE, backend="offscreen")
    except OpenGLError as error:
        if os.environ.get("CI", "").lower() in ("", "0", "false"):
            pytest.skip(str(error))
        pytest.fail(f"Picture tests must not be skipped in CI. {error}", pytrace=False)
    with made:
        yield made
