"""What a spawned map is made of."""
