"""For comparing demos with their stored pictures."""

from vitrail import UI, Text, WorldLabel

# A thousandth of a test's picture. Drivers differ on a few pixels, and nothing in a demo is that small.
PIXELS = 76


def without_words(app):
    """So that rewording a caption does not spoil a picture."""
    for _, (text,) in app.world.query(Text):
        text.color = text.background = "transparent"
    for _, (ui,) in app.world.query(UI):
        ui.visible = False
    for _, (label,) in app.world.query(WorldLabel):
        label.visible = False
    app.step()
    return app
