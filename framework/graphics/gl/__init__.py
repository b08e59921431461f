"""The OpenGL 4.1 device. Importing any module here loads OpenGL."""
