"""A tester that plays. `search` finds a failure, `shrinking` cuts it down, and `explore` joins the two."""
