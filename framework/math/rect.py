"""Rectangles of pixels, and viewports."""

from typing import Any, NamedTuple

from vitrail.framework import checks


class Rect(NamedTuple):
    """Pixels, from the top left."""

    x: int
    y: int
    width: int
    height: int

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    def part(self, fractions: tuple[float, ...]) -> "Rect":
        """A viewport, given from the bottom left. Edges are rounded, so neighbours meet exactly."""
        x, y, width, height = fractions
        left, right = (int(edge * self.width + 0.5) for edge in (x, x + width))
        bottom, top = (int(edge * self.height + 0.5) for edge in (y, y + height))
        return Rect(self.x + left, self.y + self.height - top, right - left, top - bottom)

    def within(self, other: "Rect") -> "Rect":
        """The part that lies in another. With none, a side is 0 or less."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Rect(x, y, right - x, bottom - y)

    def grown(self, by: int) -> "Rect":
        """Larger by so much on every side, or with a negative number smaller."""
        return Rect(self.x - by, self.y - by, self.width + 2 * by, self.height + 2 * by)

    def holds(self, point: tuple[float, float]) -> bool:
        return 0 <= point[0] - self.x < self.width and 0 <= point[1] - self.y < self.height

    @property
    def center(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def __str__(self) -> str:
        return f"{self.width}×{self.height}" + (f" at ({self.x}, {self.y})" if self.x or self.y else "")


def viewport_fractions(name: str, value: Any) -> tuple[float, ...]:
    x, y, width, height = fractions = checks.numbers(name, value, 4)
    if min(x, y) < 0 or min(width, height) <= 0 or max(x + width, y + height) > 1 + 1e-6:
        checks.refuse(name, "(x, y, width, height) within 0 to 1, with a width and height above 0", value)
    return fractions
