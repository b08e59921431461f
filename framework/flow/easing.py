"""How a tween speeds up and slows down. Each curve runs from (0, 0) to (1, 1)."""

import math
from collections.abc import Callable
from typing import Literal, TypeAlias

Ease: TypeAlias = Literal["linear", "in", "out", "in_out", "back", "elastic", "bounce"]

EASES: dict[Ease, Callable[[float], float]] = {
    "linear": lambda t: t,
    "in": lambda t: t**3,
    "out": lambda t: 1 - (1 - t) ** 3,
    "in_out": lambda t: t * t * (3 - 2 * t),
    "back": lambda t: 1 - (1 - t) ** 2 * (1 - 2.7 * t),
    "elastic": lambda t: 1 - (1 - t) ** 3 * math.cos(6.5 * math.pi * t),
    "bounce": lambda t: 1 - (1 - t) ** 2 * abs(math.cos(3.5 * math.pi * t**1.5)),
}
