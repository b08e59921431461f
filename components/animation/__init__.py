"""What plays clips, and what bends the pose afterwards."""
