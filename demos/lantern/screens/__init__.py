"""Everything that is drawn over the game. Each screen is the `enter` function of a state."""
