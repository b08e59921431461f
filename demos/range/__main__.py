"""A game: break every pane and topple every crate, in first person."""

from vitrail.demos._arcade.menus import main
from vitrail.demos.range import build

main("Range", build)
