"""A game: jump from island to island, gather the gems and reach the beacon."""

from vitrail.demos._arcade.menus import main
from vitrail.demos.skyward import build

main("Skyward", build)
