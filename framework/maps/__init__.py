"""Tiles, and which of them is where."""
