"""Finds what reaches a view."""
