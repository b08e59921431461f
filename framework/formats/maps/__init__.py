"""The files of Tiled, LDtk and Aseprite."""
