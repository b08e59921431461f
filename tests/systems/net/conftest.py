import contextlib

import netgame
import pytest

from vitrail import App, link


@pytest.fixture
def new_app():
    with contextlib.ExitStack() as closing:
        yield lambda: closing.enter_context(netgame.build(App((64, 64), backend="none")))


@pytest.fixture
def guest(app):
    """A second App with no game in it."""
    with App(backend="none") as other:
        yield other


@pytest.fixture
def server(new_app):
    return new_app()


@pytest.fixture
def joined(server, new_app):
    """Gives another client, and its link."""

    def join(**options):
        client = new_app()
        return client, link(server, client, **netgame.OPTIONS | options)

    return join
