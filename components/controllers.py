"""Ready-made ways to move a camera. Each sets its entity's Transform, after the stage "update".

They read the axes "move_right", "move_forward", "move_up", "look_right" and "look_up", and the action
"jump", and bind any of those that the game has not.
"""

from collections.abc import Collection
from dataclasses import KW_ONLY, field
from typing import Annotated, Any, Self

from vitrail.components.layers import ALL_LAYERS, layer_set
from vitrail.framework import checks
from vitrail.framework.math.vec3 import Vec3, VectorLike, vector
from vitrail.framework.reflection.data import EntityRef, field_data, plain
from vitrail.framework.reflection.fields import FieldFlags, Range
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Amount, Positive, Settings, settings

_OWN = FieldFlags(saved=False, summed=False, sent=False)


@settings
class Looking(Settings):
    """Angles are in degrees. `sensitivity` is degrees for each pixel that the mouse moves."""

    _: KW_ONLY
    yaw: Annotated[float, checks.number] = 0.0
    pitch: Annotated[float, Range(-89, 89)] = 0.0
    sensitivity: Amount = 0.2


@register_type(name="OrbitController", role="component")
@settings
class OrbitController(Looking):
    """Circles a point: drag to turn, drag with the right or middle button to slide, scroll to zoom."""

    focus: Annotated[VectorLike, vector] = (0.0, 0.0, 0.0)
    distance: Positive = 8.0


@register_type(name="FlyController", role="component")
@settings
class FlyController(Looking):
    """Flies where it looks, which follows the mouse while that is captured or its right button is held."""

    speed: Amount = 8.0


@register_type(name="FollowController", role="component")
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
    # Where it was aiming, and the share of `distance` that was free.
    trail: Annotated[tuple[Vec3 | None, float], _OWN] = field(default=(None, 1.0), init=False, repr=False)
    _internal = "trail"

    def _save_(self) -> dict[str, Any]:
        aim, reach = self.trail
        return field_data(self) | {"target": EntityRef(self.target), "aim": plain(aim), "reach": float(reach)}

    @classmethod
    def _load_(cls, aim: Any = None, reach: float = 1.0, **fields: Any) -> Self:
        self = cls(**fields)
        self.trail = None if aim is None else vector("aim", aim), checks.number("reach", reach, 0, 1)
        return self


@register_type(name="FirstPersonController", role="component")
@settings
class FirstPersonController(Looking):
    """Captures the mouse and looks with it. It walks the Character on its own entity or on its parent."""

    speed: Amount = 5.0
    jump_speed: Amount = 5.0


@register_type(role="runtime")
class MouseLock(list[FirstPersonController]):
    """A resource, for as long as any of these has captured the mouse."""
