"""What the three games share: their menus, and sound made in code."""
