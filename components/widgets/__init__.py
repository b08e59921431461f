"""The built-in widgets. Each overrides the public methods of `Widget`, as a game's own would."""
