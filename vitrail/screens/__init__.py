"""Ready-made screens. They use public names alone, so copy one into your game to change it."""
