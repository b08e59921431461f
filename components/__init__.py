"""The data that entities hold."""
