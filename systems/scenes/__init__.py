"""Saving entities as JSON, and loading them. The format is described in docs/scenes.md."""
