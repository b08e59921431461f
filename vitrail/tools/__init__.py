"""What can be attached to any running game: a recorder, a replay, a video, reloading and the inspector."""
