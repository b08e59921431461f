import pytest

from vitrail import App, tap


@pytest.fixture
def start():
    """Gives an App with no picture, in which that game has just been started from its title screen."""
    with App(size=(960, 540), backend="none") as app:

        def started(game):
            game.build(app, high_quality=False)
            app.step()
            tap(app, "enter")
            return app

        yield started
