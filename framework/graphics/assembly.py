"""Builds the text of a program's stages from a template, a user's shader and keywords."""

import functools
import re
from pathlib import Path

from vitrail.framework.ecs.fields import ColorField
from vitrail.framework.graphics.glsl import LIBRARIES, LIBRARY, Loader, Source, SourceLine
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.state import Snippet

# Mesa writes 0:12(3), NVIDIA 0(12), and AMD and Apple 0:12.
_LOCATION = re.compile(r"\b0(?::(\d+)(?:\(\d+\))?|\((\d+)\))")

_HOOK = re.compile(r"#pragma hook (\w+)(\(.*\))")

# What the manual offers to users' shaders.
_PUBLIC = {"main", "Vertex", "Surface", "eye_depth", "spiral_point", "source_texel"}
_PUBLIC |= {"model_matrix", "normal_to_world", "mesh_color", "material_color"}


@functools.cache
def _template(path: Path, snippets: tuple[Snippet, ...]) -> Source:
    """Its own functions and structs get a prefix, so that a new one cannot clash with a user's name."""
    added = [line for name, text in snippets for line in Loader().from_text(text, name, path.parent).lines]
    lines = _spliced(Loader().from_file(path), "material_features", added)
    source = Source(tuple(_with_calls(line, snippets) for line in lines))
    names = {*source.bodies, *re.findall(r"\bstruct (\w+)", source.text)}
    return source.renamed(names - _PUBLIC, "vt_")


def _with_calls(line: SourceLine, snippets: tuple[Snippet, ...]) -> SourceLine:
    if not (hook := _HOOK.match(line.text)):
        return line
    calls = [f"{hook[1]}_{each.name}{hook[2]};" for each in snippets if hook[1] in each.hooks]
    return line._replace(text="".join(calls))


def _spliced(source: Source, pragma: str, added: list[SourceLine]) -> list[SourceLine]:
    marker = f"#pragma {pragma}"
    return [each for line in source.lines for each in (added if line.text.strip() == marker else [line])]


def stage_lines(
    stage: str,
    template: Path,
    shader: Shader | None,
    keywords: frozenset[str],
    snippets: tuple[Snippet, ...] = (),
) -> list[SourceLine]:
    """`stage` is VERTEX or FRAGMENT. A keyword is a name, or a name and its value."""
    defines = [stage, *sorted(keywords)]
    user: list[SourceLine] = []
    if shader is not None:
        functions = shader.source.functions
        defines += [f"VT_USER_{name.upper()}" for name in sorted(functions) + sorted(shader.source.libraries)]
        defines += ["VT_USER_FRAG_DEPTH"] * ("gl_FragDepth" in shader.source.text)
        defines += ["VT_SHADE_IN_STEP"] * shader.source.shade_takes_derivatives
        defers = stage == "FRAGMENT" and shader.source.can_defer_discard
        defines += ["VT_DEFERRED_DISCARD"] * defers
        aliases = ["#define LightSample vt_LightSample"] if "shade" in functions else []
        user = _made(_properties(stage, shader) + aliases)
        if stage == "FRAGMENT" or functions & {"vertex", "main"}:
            user += [each for line in shader.source.for_stage(stage) for each in _adapted(line, defers)]
    lines = _made(["#version 410 core", *(f"#define {each}" for each in defines)])
    return lines + _spliced(_template(template, snippets), "user_code", user)


def _adapted(line: SourceLine, defers_discard: bool) -> list[SourceLine]:
    """A user's line, with a library's names let in, and with depth that runs from 0 to 1.

    GLSL leaves derivatives undefined beside a pixel that has discarded, and Vitrail takes some after the
    user's function. So `discard` only leaves a mark, on which the template acts.
    """
    if library := LIBRARY.match(line.text):
        return [line._replace(text=f"#define {name} vt_{name}") for name in LIBRARIES[library[1]]]
    text = re.sub(r"\bdiscard\b", "vt_discarded = true", line.text) if defers_discard else line.text
    return [line._replace(text=re.sub(r"(?<!vec4 )\bgl_FragCoord\b(?!\.[xy]+\b)", "vt_frag_coord", text))]


def _made(texts: list[str]) -> list[SourceLine]:
    return [SourceLine(text, "(generated)", number) for number, text in enumerate(texts, 1)]


def _properties(stage: str, shader: Shader) -> list[str]:
    """Each property as a variable, and a function that fills them and hands them to the next stage."""
    if shader.kind == "effect":
        return []
    lines, loads = [], []
    for slot, (name, field) in enumerate(shader.properties.items()):
        kind = f"vec{field.shape[0]}" if field.shape else "float"
        if stage == "VERTEX":
            loads += [f"v_property{slot} = texelFetch(u_instance_properties, 4 * a_row + {slot});"]
        lines += [f"flat {'out' if stage == 'VERTEX' else 'in'} vec4 v_property{slot};", f"{kind} {name};"]
        decode = "vt_decode_srgb" if isinstance(field, ColorField) else kind
        loads += [f"{name} = {decode}(v_property{slot});"]
    return [*lines, f"void load_properties() {{ {' '.join(loads)} }}"]


def translate_log(log: str, lines: list[SourceLine]) -> str:
    """Put each line's own file and number in place of the driver's."""

    def origin(found: re.Match[str]) -> str:
        line = lines[min(max(int(found[1] or found[2]), 1), len(lines)) - 1]
        return f"{line.origin}:{line.number}"

    return "\n".join(_LOCATION.sub(origin, each, count=1) for each in log.strip().splitlines())
