"""Counts a shader's samplers, so that its author learns on any machine that it would not run on macOS.

They are counted in the text. A driver's own count depends on what its compiler optimises away, and a
driver that has too few gives no count, but only a link error in words of its own.
"""

from collections.abc import Sequence

from vitrail.framework.graphics.conditionals import live_lines
from vitrail.framework.graphics.glsl import Source, SourceLine

MAX_SAMPLERS = 16  # in one stage: what OpenGL 4.1 promises, and all that macOS has


def samplers_read(lines: Sequence[SourceLine]) -> list[str]:
    """By one stage of one variant. An array's name comes once for each item."""
    uniforms = Source(tuple(live_lines(lines))).uniforms_read()
    return [
        name
        for name, uniform in uniforms.items()
        if "sampler" in uniform.type
        for _ in range(min(int(uniform.length), 1000) if uniform.length.isdecimal() else 1)
    ]


def too_many_samplers(stage: str, lines: Sequence[SourceLine]) -> str | None:
    """What to tell the shader's author, unless it fits. `stage` is the subject of the sentence."""
    names = samplers_read(lines)
    if len(names) <= MAX_SAMPLERS:
        return None
    return (
        f"{stage} reads {len(names)} textures, and some drivers, such as that of macOS, have room for only "
        f"{MAX_SAMPLERS}: {', '.join(dict.fromkeys(names))}. Those that start with u_ are Vitrail's, for the "
        "material's maps, lights, shadows and transparency. Pack several maps into the channels of one "
        "texture, or use fewer."
    )
