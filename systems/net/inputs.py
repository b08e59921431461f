"""A player's actions and axes, one fixed step at a time."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, suggest
from vitrail.framework.input.input import Input
from vitrail.framework.math.vec3 import Vec3
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.net.protocol import MAX_ACTIONS, MAX_AXES, MAX_TICKS, Inputs, Tick

_PATIENCE = 15  # steps for which the last input stands in for one that has not come
_SPARE = 6  # steps of input that may wait, against jitter


class Names(NamedTuple):
    actions: Sequence[str]
    axes: Sequence[str]

    @staticmethod
    def bound_in(keys: Input) -> "Names":
        return Names(list(keys.actions)[:MAX_ACTIONS], list(keys.axes)[:MAX_AXES])

    def tick(self, keys: Input, aim: Vec3) -> Tick:
        bound, axes = keys.actions, keys.axes
        held, pressed = (
            sum(ask(name) << bit for bit, name in enumerate(self.actions) if name in bound)
            for ask in (keys.held, keys.just_pressed)
        )
        steps = (round(min(max(keys.axis(name), -1), 1) * 127) if name in axes else 0 for name in self.axes)
        return Tick(held, pressed, bytes(each + 127 for each in steps), (aim.x, aim.y, aim.z))


class PlayerInput(checks.Strict, Transient):
    """One player's actions and axes in this fixed step, as `Session.controlled` gives them."""

    __slots__ = ("_names", "_player", "_tick")

    def __init__(self, player: int, names: Names, tick: Tick) -> None:
        self._player, self._names, self._tick = player, names, tick

    @property
    def player(self) -> int:
        return self._player

    @property
    def aim(self) -> Vec3:
        """What that player's game last put in `session.aim`."""
        return Vec3(*self._tick.aim)

    def held(self, action: str) -> bool:
        return bool(self._tick.held >> _place("action", action, self._names.actions) & 1)

    def just_pressed(self, action: str) -> bool:
        return bool(self._tick.pressed >> _place("action", action, self._names.actions) & 1)

    def axis(self, name: str) -> float:
        """From −1 to 1."""
        place = _place("axis", name, self._names.axes)
        return min((self._tick.axes[place] - 127) / 127, 1.0) if place < len(self._tick.axes) else 0.0


def _place(word: str, name: str, names: Sequence[str]) -> int:
    if name not in names:
        raise ArgumentError(
            f"Players send only what the server had bound when they joined, which has no {word} {name!r}. "
            + suggest(name, names)
        )
    return names.index(name)


class InputQueue:
    """On the server. It gives one tick for each step, so a client cannot go faster by sending more."""

    def __init__(self) -> None:
        self.number, self.tick = 0, Tick()  # the last that was used
        self._waiting: dict[int, Tick] = {}
        self._starved = 0

    def offer(self, inputs: Inputs) -> None:
        tick = Tick()
        for number, given in enumerate(inputs.ticks, inputs.last - len(inputs.ticks) + 1):
            tick = given or tick
            if number > self.number:
                self._waiting[number] = tick
        while len(self._waiting) > 4 * MAX_TICKS:
            del self._waiting[min(self._waiting)]

    def skip(self) -> None:
        """While the game is paused, so that what was pressed then does not act when it goes on."""
        self.number, self.tick = max(self._waiting, default=self.number), Tick(aim=self.tick.aim)
        self._waiting.clear()

    def step(self) -> None:
        if not self._waiting:
            self._starved += 1
            is_patient = self._starved <= _PATIENCE
            self.tick = replace(self.tick, pressed=0) if is_patient else Tick(aim=self.tick.aim)
            return
        pressed, self._starved = 0, 0
        for number in sorted(self._waiting)[: max(len(self._waiting) - _SPARE, 1)]:
            self.number, self.tick = number, self._waiting.pop(number)
            pressed |= self.tick.pressed
        self.tick = replace(self.tick, pressed=pressed)
