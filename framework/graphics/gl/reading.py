"""Reads the bound framebuffer back."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math.color import to_linear, to_srgb


def read_pixels(texture: RenderTexture, linear: bool) -> NDArray[Any]:
    def read(channels: int, kind: int, item: int, dtype: type) -> NDArray[Any]:
        values: NDArray[Any] = np.empty((*texture.size[::-1], channels), dtype)
        gl.glReadPixels(0, 0, *texture.size, kind, item, values.ctypes.data)
        return values

    if texture.format == "color":
        stored = read(4, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, np.uint8)
        return to_linear(stored / np.float32(255)).astype(np.float32) if linear else stored
    if texture.format == "bits":  # the high byte of each, which only shows what has been written
        return np.asarray(read(4, gl.GL_RGBA_INTEGER, gl.GL_UNSIGNED_INT, np.uint32) >> 24, np.uint8)
    if texture.format == "depth":
        depth = read(1, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT, np.float32)
        if linear:
            return np.dstack([depth, depth, depth, np.ones_like(depth)])
        nearness = depth if texture.depth_style.is_reversed else 1 - depth
        # Depth crowds near 1, so the nearest pixel is shown black.
        grey = (255 - nearness * (255 / max(nearness.max(), 1e-9))).clip(0, 255).astype(np.uint8)
        return np.dstack([grey, grey, grey, np.full_like(grey, 255)])
    values = read(4, gl.GL_RGBA, gl.GL_FLOAT, np.float32)
    return values if linear else np.rint(to_srgb(np.nan_to_num(values).clip(0, 1)) * 255).astype(np.uint8)
