"""After `flatten_strong`, which is faster, and leaves no node that can be moved or picked."""

from functools import partial

from contenders import panda3d

prepare = partial(panda3d.prepare, flattened=True)
