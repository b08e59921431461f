"""Aseprite's own files, as pictures."""
