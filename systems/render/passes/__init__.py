"""What a pass is, and the built-in ones."""
