"""Text in any script. `layout` is the front: it uses `bidi`, `segments`, `shaping` and `fonts` in turn."""
