"""Render textures that are reused from frame to frame."""

import itertools
from collections.abc import Hashable

from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.texture import Format, RenderTexture, attachment


class TexturePool:
    """A texture that no frame asks for any more is dropped, and the device then frees it."""

    def __init__(self, cache: FrameCache) -> None:
        self._cache = cache
        self._lent: set[RenderTexture] = set()

    def own(
        self, owner: Hashable, name: str, size: tuple[int, int], kind: Format, samples: int = 1
    ) -> RenderTexture:
        """The same texture whenever the same owner asks for it."""
        return self._cache.get(
            (owner, name, size, kind, samples), lambda: attachment(name, size, kind, samples)
        )

    def borrow(self, name: str, size: tuple[int, int], kind: Format, samples: int = 1) -> RenderTexture:
        """A texture that nobody else has now. It may hold anything."""
        candidates = (self.own(number, name, size, kind, samples) for number in itertools.count())
        texture = next(each for each in candidates if each not in self._lent)
        self._lent.add(texture)
        return texture

    def give_back(self, texture: RenderTexture) -> None:
        self._lent.discard(texture)

    def give_back_all(self) -> None:
        self._lent.clear()
