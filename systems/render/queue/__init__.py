"""Batches and sorts what was culled into draws."""
