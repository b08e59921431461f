"""Clears and resolves in ways that need no driver to convert sRGB for them.

OpenGL 4.1 promises that conversion to draws and texture lookups alone. A blit converts nothing in 4.1,
encodes without decoding in 4.2 and 4.3, and does both only from 4.4.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pyglet import gl

from vitrail.framework.graphics.commands import Copy
from vitrail.framework.graphics.gl.names import get_int
from vitrail.framework.graphics.state import BoundProgram
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math.color import Color, linear_color

_RESOLVE = Path(__file__).with_name("resolve.glsl")


def converts_everywhere() -> bool:
    """Whether the driver promises to convert in blits and clears too."""
    version = tuple(get_int(gl.glGetIntegerv, part) for part in (gl.GL_MAJOR_VERSION, gl.GL_MINOR_VERSION))
    return version >= (4, 4)


def clear_unconverted(targets: Sequence[RenderTexture], color: Color) -> None:
    """Give each colour buffer of the bound framebuffer the very values that it is to store."""
    gl.glDisable(gl.GL_FRAMEBUFFER_SRGB)
    for index, target in enumerate(targets):
        stored = np.array(color if target.kind == "color" else linear_color(color), np.float32)
        gl.glClearBufferfv(gl.GL_COLOR, index, (gl.GLfloat * 4)(*stored))
    gl.glEnable(gl.GL_FRAMEBUFFER_SRGB)


def resolving_program(copy: Copy) -> BoundProgram:
    place = copy.rect.x - copy.to[0], copy.rect.y - copy.to[1], copy.source.samples
    return BoundProgram(_RESOLVE, values={"u_resolved": copy.source, "u_resolved_place": place})
