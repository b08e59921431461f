"""Readers of model files. Each gives a Blueprint, and raises ValueError with the cause if it cannot."""
