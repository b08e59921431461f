"""The masonry and the glass of the `stained_glass` demo, all made in code."""
