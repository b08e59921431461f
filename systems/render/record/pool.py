"""Render textures that are reused from frame to frame."""

import itertools
from collections.abc import Hashable

from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.texture import DepthStyle, Format, RenderTexture


class TexturePool:
    """A texture that no frame asks for any more is dropped, and the device then frees it."""

    def __init__(self, cache: FrameCache, depth: DepthStyle, lent: set[RenderTexture]) -> None:
        self._cache, self.depth, self._lent = cache, depth, lent

    def own(
        self,
        owner: Hashable,
        name: str,
        size: tuple[int, int],
        kind: Format | DepthStyle,
        samples: int = 1,
        mipmaps: bool = False,
    ) -> RenderTexture:
        """The same texture whenever the same owner asks for it."""
        return self._cache.get(
            (owner, name, size, kind, samples, mipmaps),
            lambda: RenderTexture.attachment(name, size, kind, samples, mipmaps=mipmaps),
        )

    def borrow(
        self,
        name: str,
        size: tuple[int, int],
        kind: Format | DepthStyle,
        samples: int = 1,
        mipmaps: bool = False,
    ) -> RenderTexture:
        """A texture that nobody else has now. It may hold anything."""
        candidates = (self.own(number, name, size, kind, samples, mipmaps) for number in itertools.count())
        texture = next(each for each in candidates if each not in self._lent)
        self._lent.add(texture)
        return texture

    def give_back(self, texture: RenderTexture) -> None:
        self._lent.discard(texture)
