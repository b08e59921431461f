"""What a game's tests use: playing it, replaying it, and comparing its pictures."""
