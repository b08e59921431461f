"""Ready-made ways to move a camera. Each sets its entity's Transform, after the stage "update".

They read the axes "move_right", "move_forward", "move_up", "look_right" and "look_up", and the action
"jump", and bind any of those that the game has not.
"""

from collections.abc import Collection
from dataclasses import KW_ONLY, field
from typing import Annotated

from vitrail.components.layers import ALL_LAYERS, layer_set
from vitrail.framework import checks
from vitrail.framework.math.vec3 import Vec3, VectorLike, vector
from vitrail.framework.settings import Amount, Positive, Settings, between, settings


@settings
class Looking(Settings):
    """Angles are in degrees. `sensitivity` is degrees for each pixel that the mouse moves."""

    _: KW_ONLY
    yaw: Annotated[float, checks.number] = 0.0
    pitch: Annotated[float, between(-89, 89)] = 0.0
    sensitivity: Amount = 0.2


@settings
class OrbitController(Looking):
    """Circles a point: drag to turn, drag with the right or middle button to slide, scroll to zoom."""

    focus: Annotated[VectorLike, vector] = (0.0, 0.0, 0.0)
    distance: Positive = 8.0


@settings
class FlyController(Looking):
    """Flies where it looks, which follows the mouse while that is captured or its right button is held."""

    speed: Amount = 8.0


@settings
class FollowController(Looking):
    """Trails an entity, steered as a FlyController looks. It comes closer when scenery is in the way.

    It aims at `offset` from the target, and catches up over about `lag` seconds. With `chase` the
    player does not steer it: it swings round behind the target, as in a racing game. Only colliders
    on its `layers` can be in the way.
    """

    target: Annotated[int, checks.integer]
    distance: Positive = 6.0
    offset: Annotated[VectorLike, vector] = (0.0, 1.0, 0.0)
    lag: Amount = 0.1
    chase: Annotated[bool, checks.flag] = field(default=False, kw_only=True)
    layers: Annotated[Collection[int], layer_set] = ALL_LAYERS
    _aim: Vec3 | None = field(default=None, init=False, repr=False)
    _reach: float = field(default=1.0, init=False, repr=False)  # the share of `distance` that is free


@settings
class FirstPersonController(Looking):
    """Captures the mouse and looks with it. It walks the Character on its own entity or on its parent."""

    speed: Amount = 5.0
    jump_speed: Amount = 5.0
    _has_begun: bool = field(default=False, init=False, repr=False)
