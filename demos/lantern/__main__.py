"""A game: carry coloured sunlight through a ruined abbey, and light its lamps."""

import argparse

from vitrail import App, load_options
from vitrail.demos.lantern import build
from vitrail.demos.lantern.quality import find_quality
from vitrail.demos.lantern.story import NAME

parser = argparse.ArgumentParser(prog="vitrail demo lantern")
parser.add_argument("--quality", choices=["high", "low"], help="by default, high if low runs smoothly")
quality = parser.parse_args().quality
app = App(size=(960, 540), title=NAME)
build(app, quality == "high")
if quality is None:
    find_quality(app)
load_options(app, NAME)
app.run()
