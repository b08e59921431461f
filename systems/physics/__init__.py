"""Physics. Only `system` and `queries` may be imported freely: the rest load rapier."""
