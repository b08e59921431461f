"""The built-in passes. Each is a function of a RenderContext."""
