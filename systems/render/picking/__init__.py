"""Finds what is drawn at a pixel, with no OpenGL."""
