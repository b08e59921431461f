"""A game: hold off 20,000 shades until dawn."""

from vitrail.demos._arcade.menus import main
from vitrail.demos.horde import build

main("Horde", build)
