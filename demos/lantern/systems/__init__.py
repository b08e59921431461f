"""The rules. Each system is a function of the world and the time that has passed."""
