"""Grids that levels are made of: tiles, which of them is where, and the heights of terrain."""
