"""The ways between a server and a client: QUIC, or a wire in the same process."""
