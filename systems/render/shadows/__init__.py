"""Where shadow maps lie, and what in them is out of date."""
