"""Models: from a file to a tree of entities."""
