"""Windows and OpenGL contexts."""
