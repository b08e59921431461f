"""Entities, components in columns, and the order in which systems run."""
