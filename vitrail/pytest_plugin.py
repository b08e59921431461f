"""Fixtures for testing games. pytest loads this in every project, so it imports nothing until asked."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from vitrail.app import App
    from vitrail.testing.pictures import Snapshot

SIZE = 320, 240


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("vitrail").addoption(
        "--update-snapshots", action="store_true", help="store the pictures given to the snapshot fixture"
    )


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


@pytest.fixture
def temporary_user_folder(tmp_path: Path) -> Iterator[None]:
    """During the test, `user_folder` is an empty temporary folder, so the player's real saves are safe."""
    from vitrail.framework.files import scratch_folder

    (folder := tmp_path / "user_folder").mkdir()
    token = scratch_folder.set(folder)
    yield
    scratch_folder.reset(token)


@pytest.fixture
def snapshot(request: pytest.FixtureRequest) -> "Snapshot":
    """Call it with an App, to compare the last frame with a PNG in `snapshots/` beside the test."""
    from vitrail.testing.pictures import Snapshot

    file, root = request.path, request.config.rootpath
    below = file.relative_to(root).with_suffix("") if file.is_relative_to(root) else file.stem
    test = request.node.nodeid.partition("::")[2].replace("::", ".")
    is_updating = request.config.getoption("--update-snapshots")
    return Snapshot(
        file.parent / "snapshots" / file.stem, root / "snapshot_failures" / below, test, is_updating
    )
