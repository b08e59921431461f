"""Fitting, caching and drawing shadow maps."""
