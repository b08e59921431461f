"""Meshes, textures, shaders, the commands that draw them and the devices that run those."""
