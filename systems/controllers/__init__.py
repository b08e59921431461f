"""Ready-made ways to move a camera."""

from vitrail.components.controllers import (
    FirstPersonController,
    FlyController,
    FollowController,
    MouseLock,
    OrbitController,
)
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World

_CONTROLLERS = OrbitController, FlyController, FollowController, FirstPersonController
_AXES = {
    "move_right": (
        ("physical_a", "left", "pad_left_stick_left"),
        ("physical_d", "right", "pad_left_stick_right"),
    ),
    "move_forward": (
        ("physical_s", "down", "pad_left_stick_down"),
        ("physical_w", "up", "pad_left_stick_up"),
    ),
    "move_up": (("physical_q", "pad_left_shoulder"), ("physical_e", "pad_right_shoulder")),
    "look_right": ("pad_right_stick_left", "pad_right_stick_right"),
    "look_up": ("pad_right_stick_down", "pad_right_stick_up"),
}


def install(app: BaseApp) -> None:
    for stage in ("fixed", "update"):  # so that the game's own systems can use the same axes
        app.add_system(bind_controls, stage, before="game", needs=_CONTROLLERS, name="controller_bindings")
    app.add_system(move_cameras, after="game", needs=(*_CONTROLLERS, MouseLock), name="controllers")


def bind_controls(world: World, dt: float) -> None:
    keys = world.input
    for name in sorted(_AXES.keys() - keys.axes.keys()):
        keys.bind_axis(name, *_AXES[name])
    if "jump" not in keys.actions:
        keys.bind("jump", "space", "pad_a")


def move_cameras(world: World, dt: float) -> None:
    from vitrail.systems.controllers.moving import move_all

    bind_controls(world, dt)
    move_all(world, dt)
