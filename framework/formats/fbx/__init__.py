"""Binary FBX, versions 7.1 and later: `records` is the container, and `scene` the front."""
