"""The built-in camera effects, each beside its shader. They are written as docs/effects.md teaches."""
