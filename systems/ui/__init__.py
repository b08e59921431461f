"""Lays out, paints and works the widgets."""
