"""Vectors, quaternions, colours and matrices."""
