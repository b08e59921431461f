"""Keyframed clips, and their evaluation for many characters at once."""
