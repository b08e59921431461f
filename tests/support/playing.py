"""Working a game as a player does."""

from vitrail import UI, Button


def tap(app, *keys):
    for key in keys:
        app.input.press(key)
        app.step()
        app.input.release(key)
    app.step()


def click(app, where):
    """A point, a widget, or the text of a button."""
    if isinstance(where, str):
        widgets = [each for _, (ui,) in app.world.query(UI) for each in ui.root._shown()]
        (where,) = [each for each in widgets if isinstance(each, Button) and each.text == where]
    app.input.move_mouse(where if isinstance(where, tuple) else where.rect.center)
    tap(app, "mouse_left")
