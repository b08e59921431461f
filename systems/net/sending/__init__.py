"""How a server finds what has changed in its world, and what each player is told of that."""
