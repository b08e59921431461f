"""An Animator's layers. Their numbers lie side by side in two wide columns, so that a crowd needs no loop."""

import functools
from typing import Any, NamedTuple

import numpy as np

from vitrail.components.animation.playhead import NO_CLIP, Playhead, loaded_number
from vitrail.framework import checks
from vitrail.framework.ecs.fields import Field
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import known_fields
from vitrail.framework.settings import Rule

MAX_LAYERS = 4
# Characters are grouped by their choices, so those are apart from the clocks, which change in every frame.
CHOICES = {"_clip": NO_CLIP, "_former": NO_CLIP}
_SETTINGS = {"time": 0, "speed": 1, "loop": 1, "playing": 0, "weight": 1, "at_x": 0, "at_y": 0}
_OF_A_FADE = "_fade", "_fade_left", *(f"_former_{each}" for each in ("time", "speed", "loop", "at_x", "at_y"))
CLOCKS = _SETTINGS | dict.fromkeys(_OF_A_FADE, 0)
# For each of those: its column in the Animator, how many numbers a layer has there, and which of them it is.
PLACES = {
    name: (column, len(table), place)
    for column, table in (("_layer_choices", CHOICES), ("_layer_clocks", CLOCKS))
    for place, name in enumerate(table)
}


class LayerSetup(NamedTuple):
    name: str
    mask: tuple[str, ...] | None = None
    additive: bool = False


class Setup(NamedTuple):
    layers: tuple[LayerSetup, ...] = ()
    root: str | None = None  # the joint whose travel moves the entity


@functools.lru_cache(maxsize=4096)
def shared(setup: Setup) -> Setup:
    """One object for equal ones, since characters are grouped by identity."""
    return setup


class WideField(Field[tuple[float, ...], tuple[float, ...]]):
    dtype = np.float64

    def parse(self, value: Any) -> tuple[float, ...]:
        return checks.numbers(self.label, value, *self.shape)

    def load(self, block: Any, row: int) -> tuple[float, ...]:
        return tuple(block.columns[self][row].tolist())


class ChoicesField(WideField):
    shape = (MAX_LAYERS * len(CHOICES),)


class ClocksField(WideField):
    shape = (MAX_LAYERS * len(CLOCKS),)


def _part(name: str, kind: type, rule: Rule = checks.number) -> Any:
    """A property of AnimationLayer, for one of its numbers."""
    column, width, place = PLACES[name]

    def read(self: Any) -> Any:
        return kind(getattr(self._animator, column)[self._number * width + place])

    def write(self: Any, value: Any) -> None:
        values, value = list(getattr(self._animator, column)), float(rule(f"A layer's {name}", value))
        if values[index := self._number * width + place] != value:
            values[index] = value
            setattr(self._animator, column, values)

    return property(read, write)


class AnimationLayer(Playhead, checks.Strict):
    """What `Animator.layer` gives. It plays over the Animator's own clip and the layers before it."""

    __slots__ = ("_animator", "_number")
    _internal = "address restore saved"
    time: float = _part("time", float, Range(-1e12, 1e12))
    speed: float = _part("speed", float, Range(-1e6, 1e6))
    loop: bool = _part("loop", bool, checks.flag)
    playing: bool = _part("playing", bool, checks.flag)
    weight: float = _part("weight", float, Range(0, 1))
    at_x: float = _part("at_x", float)
    at_y: float = _part("at_y", float)

    def __init__(self, animator: Any, number: int) -> None:
        self._animator, self._number = animator, number

    @checks.keywords
    def stop(self, fade: float = 0.0) -> None:
        """Give its joints back to what is beneath it, over `fade` seconds."""
        if self._clip != NO_CLIP:
            self._fade_out(max(checks.number("fade", fade, 0), 1e-9))  # so that the pose is written once more
            self._clip, self.playing = NO_CLIP, False

    @property
    def _clip_set(self) -> Any:
        return self._animator.clip_set

    def address(self) -> tuple[Any, str | None]:
        """Its Animator and its name, by which it is found again. With an Animator that is gone, no name."""
        animator = self._animator
        return animator, animator.layer_setups[self._number].name if animator.storage_place.is_live else None

    def saved(self) -> dict[str, Any]:
        name, mask, additive = self._animator.layer_setups[self._number]
        setup = {"name": name, "mask": mask and list(mask), "additive": additive}
        changed = (each for each, usual in CLOCKS.items() if getattr(self, each) != usual)
        return setup | self._saved_clips() | {each.lstrip("_"): getattr(self, each) for each in changed}

    def restore(self, clip: Any = None, former: Any = None, **clocks: Any) -> None:
        names = {each.lstrip("_"): each for each in CLOCKS}
        known_fields(clocks, names)
        self._clip, self._former = (loaded_number(self._clip_set, each) for each in (clip, former))
        for name, value in clocks.items():
            setattr(self, names[name], value)


for _name in (*CHOICES, *_OF_A_FADE):
    setattr(AnimationLayer, _name, _part(_name, int if _name in CHOICES else float))
