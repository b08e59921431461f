"""Writes the device's commands for each camera."""
