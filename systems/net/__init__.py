"""Multiplayer. `host`, `join` and `link` install it, so no other game loads any of it.

A `Server` works out what each player is told in `sending/`, and a `Client` plays that back in `showing/`.
They speak through a `Connection` from `transport/`, which is QUIC or is a wire in the same process.
"""
