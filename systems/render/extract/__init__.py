"""Turns the world into renderables, lights and the instance table."""
