"""One description of each type, which saving, checksums, checkpoints and the inspector all read."""
