"""What the tests of widgets share."""

from pathlib import Path

from processes import missing

from vitrail import UI, tap


def show(app, root, **options):
    app.world.spawn(ui := UI(root, **options))
    app.step()
    return ui


def chord(app, *keys):
    """All but the last are held while that is tapped."""
    for key in keys[:-1]:
        app.input.press(key)
    tap(app, keys[-1])
    for key in keys[:-1]:
        app.input.release(key)


def noto(name):
    path = next(Path("/usr/share/fonts").glob(f"*/noto/Noto{name}-Regular.tt?"), None)
    return path or missing("Tests of other scripts need Debian's fonts-noto-core and fonts-noto-cjk.")
