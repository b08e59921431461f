"""Multiplayer. `host`, `join` and `link` install it, so no other game loads any of it.

A `Server` or a `Client` speaks through a `Connection`, which is QUIC or is a wire in the same process.
"""
