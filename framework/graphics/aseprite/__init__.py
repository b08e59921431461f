"""Aseprite's own files, as pictures.

The reader is our own, so that every limit is checked before a pixel is unpacked. It is among the image
formats, so that a sheet is a Texture that saves link to and that reloads.
"""
