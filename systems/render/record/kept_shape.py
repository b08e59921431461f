"""An override material that keeps the holes, the `vertex` function and the sides of a draw's own.

The two shaders become one. Whatever names they share, and the functions that Vitrail calls, get a
prefix in the draw's own, and two new functions call both.
"""

import functools
from dataclasses import replace

from vitrail.components.material import Material
from vitrail.framework.graphics.commands import DrawMesh
from vitrail.framework.graphics.glsl import Source, SourceLine
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.state import BoundProgram
from vitrail.framework.graphics.texture import Sampled
from vitrail.framework.math.color import linear_color
from vitrail.systems.render.record.programs import (
    MeshPass,
    cutout_level,
    is_custom_program,
    mesh_program,
    shader_values,
)

_CALLED = {"vertex", "surface"}
_OWN, _OVERRIDE = "vt_own_", "vt_override_"
_NOTHING = Source((SourceLine("", "(generated)", 1),))


def shaped_program(draw: DrawMesh, override: Material, mesh_pass: MeshPass) -> BoundProgram:
    own: Material = draw.material
    if override.cull == "back" and own.cull != "back":
        override = override.replace(cull=own.cull)
    program, has_holes = mesh_program(draw, override, mesh_pass), own.alpha == "clip"
    shader = None if is_custom_program(own) else own.shader
    if not (has_holes or (shader is not None and "vertex" in shader.source.functions)):
        return program
    sources = (_NOTHING if each is None else each.source for each in (shader, override.shader))
    merged, renamed = _merged(shader, *sources, has_holes)
    values = {
        _OWN * (name in renamed) + name: each
        for name, each in shader_values(shader, own.params, own.sampler).items()
    }
    keywords = program.keywords | own.keywords
    if merged.reads_lights:
        keywords |= mesh_pass.lit_keywords
    if has_holes:
        sampler, keywords = own.samplers.get("texture", own.sampler), keywords | {"VT_KEPT_CUTOUT"}
        values |= {
            "u_kept_texture": own.texture and Sampled(own.texture, sampler),
            "u_kept_texture_uv": sampler.placement,
            "u_kept_color": linear_color(own.color),
            "u_kept_cutoff": own.cutoff,
            "u_kept_level": min(cutout_level(own), 99),
        }
    return replace(program, keywords=keywords, values={**program.values, **values}, shader=merged)


@functools.lru_cache(64)
def _merged(shader: Shader | None, own: Source, override: Source, has_holes: bool) -> tuple[Shader, set[str]]:
    renamed = (own.names & override.names) | _CALLED | {"shade"}

    def call(source: Source, prefix: str, name: str, argument: str) -> str:
        return f"{prefix}{name}({argument});" if name in source.functions else ""

    glue = [
        "void vertex(inout Vertex v) {",
        call(own, _OWN, "vertex", "v"),
        call(override, _OVERRIDE, "vertex", "v"),
        "}",
    ]
    glue += ["void surface(inout Surface s) {"]
    if has_holes:
        glue += ["Surface kept = s;", "kept.color = vt_kept_color();", call(own, _OWN, "surface", "kept")]
        glue += ["if (kept.color.a < u_kept_cutoff) discard;"]
    glue += [call(override, _OVERRIDE, "surface", "s"), "}"]
    start = ["#include <lights>"] * ("shade" in own.functions)  # for the LightSample in its signature
    lines = (
        *(SourceLine(text, "(generated)", 1) for text in start),
        *own.renamed(renamed, _OWN).lines,
        *override.renamed(_CALLED, _OVERRIDE).lines,
        *(SourceLine(text, "(generated)", number) for number, text in enumerate(glue, 1)),
    )
    name = "an override" if shader is None else f"an override of {shader.name}"
    return Shader.of(Source(lines), name, {} if shader is None else shader.properties), renamed
