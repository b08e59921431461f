"""Models, pictures and sounds, all made in code from one palette."""
