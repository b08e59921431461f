"""A window on Linux."""
