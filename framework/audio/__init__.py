"""Sounds, and how they are mixed."""
