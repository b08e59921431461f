"""Fixtures for testing games. pytest loads this in every project, so it imports little until asked."""

import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from vitrail.framework import scratch

if TYPE_CHECKING:
    from vitrail.app import App
    from vitrail.testing.pictures import Snapshot

SIZE = 320, 240


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("vitrail").addoption(
        "--update-snapshots", action="store_true", help="store the pictures given to the snapshot fixture"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Before any of the project's code is imported, so that not even a constant leads to real saves."""
    early_config.add_cleanup(scratch.Scratch().close)


@pytest.fixture(autouse=True)
def _vitrail_forgets_saves() -> Iterator[None]:
    """What a test saves is gone for the next. What an import or a wider fixture saved is there for all."""
    before, kept = scratch.opened(), scratch.contents()
    yield
    for each in scratch.opened():
        if each not in before:  # as of a replay whose App was left open
            each.close()
    if scratch.opened() == before:
        scratch.put_back(kept)


@pytest.fixture(autouse=True)
def _vitrail_forgets_assets() -> Iterator[None]:
    """The same goes for what a test loads. The store is not imported here, since that would import numpy."""
    name = "vitrail.framework.asset_store"
    scope = sys.modules[name].AssetScope(is_app=False) if name in sys.modules else None
    yield
    if scope is not None:
        scope.close()
    elif name in sys.modules:  # this test was the first to use it
        sys.modules[name].forget_all_assets()


@pytest.fixture
def vitrail_without() -> Collection[str]:
    """The built-in features that `app` and `offscreen_app` leave out. Override it to name some."""
    return ()


@pytest.fixture
def app(vitrail_without: Collection[str]) -> "Iterator[App]":
    """A 320×240 App that runs systems and records commands, with no OpenGL."""
    from vitrail.app import App

    with App(size=SIZE, backend="none", without=vitrail_without) as made:
        yield made


@pytest.fixture
def offscreen_app(vitrail_without: Collection[str]) -> "Iterator[App]":
    """A 320×240 App that draws. Without OpenGL the test is skipped, or fails if CI is set."""
    from vitrail.app import App
    from vitrail.framework.errors import OpenGLError

    try:
        made = App(size=SIZE, backend="offscreen", without=vitrail_without)
    except OpenGLError as error:
        if os.environ.get("CI", "").lower() in ("", "0", "false"):
            pytest.skip(str(error))
        pytest.fail(f"Picture tests must not be skipped in CI. {error}", pytrace=False)
    with made:
        yield made


@pytest.fixture
def temporary_user_folder(tmp_path: Path) -> Iterator[None]:
    """During the test, `user_folder` is an empty folder under `tmp_path`, where it is kept afterwards."""
    (folder := tmp_path / "user_folder").mkdir()
    with scratch.Scratch(folder):
        yield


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
