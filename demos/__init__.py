"""Sample scenes. Each has a `build(app)`, and runs with `vitrail demo NAME`."""
