"""pyglet's controllers as calls on Input."""

import contextlib
import importlib
from typing import Any

from vitrail.framework.input.input import Input
from vitrail.framework.input.keys import PAD, WAYS

_NAMES = {name.removesuffix("_press").replace("_", ""): name for name in PAD}  # pyglet writes "leftshoulder"


class Gamepads:
    def __init__(self, input: Input) -> None:
        self._input = input
        self._numbers: dict[Any, int] = {}
        self._loop = importlib.import_module("pyglet.app").platform_event_loop
        self._manager = None
        # A Linux machine may have no /dev/input, and a Windows one no XInput, or one that lacks a function.
        with contextlib.suppress(OSError, AttributeError, ImportError):
            self._manager = importlib.import_module("pyglet.input").ControllerManager()
            self._manager.push_handlers(on_connect=self.on_connect, on_disconnect=self.on_disconnect)
            for controller in self._manager.get_controllers():
                self.on_connect(controller)

    def poll(self, steps_event_loop: bool) -> None:
        if self._manager is not None:
            self._loop.dispatch_posted_events()
            if steps_event_loop:
                self._loop.step(0)

    def close(self) -> None:
        if self._manager is not None:
            self._manager.pop_handlers()
            getattr(self._loop, "select_devices", set()).discard(self._manager)
        for controller in list(self._numbers):
            self.on_disconnect(controller)

    def on_connect(self, controller: Any) -> None:
        # One that cannot be opened raises pyglet's own error, and one with no rumble an OSError once open.
        with contextlib.suppress(Exception):
            controller.open()
        if controller.device.is_open and (number := self._input.connect_gamepad()):
            self._numbers[controller] = number
            controller.push_handlers(self)

    def on_disconnect(self, controller: Any) -> None:
        if controller in self._numbers:
            self._input.disconnect_gamepad(self._numbers.pop(controller))
            controller.remove_handlers(self)
            with contextlib.suppress(OSError):
                controller.close()

    def on_button_press(self, controller: Any, name: str) -> None:
        self.on_trigger_motion(controller, name, 1)

    def on_button_release(self, controller: Any, name: str) -> None:
        self.on_trigger_motion(controller, name, 0)

    def on_trigger_motion(self, controller: Any, name: str, value: float) -> None:
        if name in _NAMES:
            self._input.press(f"pad{self._numbers[controller]}_{_NAMES[name]}", min(max(value, 0), 1))

    def on_dpad_motion(self, controller: Any, vector: Any) -> None:
        for way, part in zip(WAYS, (-vector.x, vector.x, -vector.y, vector.y), strict=True):
            self.on_trigger_motion(controller, way, part)

    def on_stick_motion(self, controller: Any, stick: str, vector: Any) -> None:
        self._input.move_stick(
            "left" if stick == "leftstick" else "right", (vector.x, vector.y), self._numbers[controller]
        )
