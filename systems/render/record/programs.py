"""How a material is drawn into each kind of target: which shader variant, values and state."""

import contextlib
import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from vitrail.components.material import Material
from vitrail.components.material_options import ALPHA_MODES, LAST_OPAQUE_QUEUE, MAP_FORMS
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.commands import DrawMesh
from vitrail.framework.graphics.coverage import last_true_level
from vitrail.framework.graphics.geometry import Geometry
from vitrail.framework.graphics.params import for_uniform
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.state import BlendState, BoundProgram, Cull, State
from vitrail.framework.graphics.texture import RenderTexture, Sampled, Texture
from vitrail.framework.math.color import linear_color
from vitrail.systems.render.extract.sky import specular_albedo

SHADERS = Path(__file__).parents[1] / "shaders"

Output: TypeAlias = Literal[
    "color", "gbuffer", "prepass", "shadow", "tint", "weighted", "peel", "normal", "motion", "swatch"
]

# As numbered in shaders/surface.glsl. 0 marks a G-buffer pixel that nothing covers.
_SHADING = {"unlit": 1, "phong": 2, "blinn_phong": 3, "pbr": 4}


class MeshPass(NamedTuple):
    output: Output
    keywords: frozenset[str] = frozenset()
    lit_keywords: frozenset[str] = frozenset()
    multisampled: bool = False
    keeps_shape: bool = False  # an override keeps each draw's own holes and vertex function


def is_custom_program(material: Material) -> bool:
    return material.shader is not None and material.shader.kind == "program"


def fits_gbuffer(material: Material) -> bool:
    solid = material.blend is None and material.depth_write and material.queue <= LAST_OPAQUE_QUEUE
    has_usual_tests = material.stencil is None and material.depth_test == "less_equal"
    return solid and has_usual_tests and material.color_mask == "rgba" and not is_custom_program(material)


def shades_itself(material: Material) -> bool:
    """One that fits the G-buffer is drawn there for effects to read, and then again, forward, to be lit."""
    if any(hook != "apply" for each in material.features for hook in each.glsl.hooks):
        return True
    return material.shader is not None and "shade" in material.shader.source.functions


def cutout_level(material: Material) -> float:
    """The mipmap past which its holes must be found in the full-size texture; or infinity."""
    sampler = material.samplers.get("texture", material.sampler)
    if material.alpha != "clip" or material.texture is None or not sampler.mipmaps:
        return math.inf
    return last_true_level(material.texture, min(material.cutoff / max(material.color.a, 1e-6), 1.01))


def tints_light(material: Material) -> bool:
    """Whether it casts a partial shadow. What only adds light, such as a flame, casts none."""
    return material.blend is not None and material.blend[1] != "one"


def shader_values(shader: Shader | None, params: Mapping[str, Any], sampler: Sampler) -> dict[str, Any]:
    values = {}
    for name, value in params.items():
        # The parameters fitted when they were given, but the file may have been edited since.
        if shader is not None and name in shader.source.uniforms:
            with contextlib.suppress(ArgumentError):
                values[name] = for_uniform(name, shader.source.uniforms[name], value, sampler)
    return values


def material_inputs(material: Material) -> tuple[set[str], dict[str, Any]]:
    """The keywords and values of a material's colour, maps, alpha and shader."""
    keywords = set(material.keywords)
    values = shader_values(material.shader, material.params, material.sampler)
    values |= {"u_color": linear_color(material.color), "u_cutoff": material.cutoff}
    forms = dict(MAP_FORMS)
    if material.texture is not None and material.uses_alpha and material.alpha != "premultiplied":
        # A render texture needs no such copy: blending into it has weighted its colours already.
        forms["texture"] = "premultiplied"
        keywords.add("VT_TEXTURE_PREMULTIPLIED")
    for name, texture in material.maps.items():
        sampler = material.samplers.get(name, material.sampler)
        values[f"u_{name}"] = Sampled(texture, sampler, forms[name])
        values[f"u_{name}_uv"] = sampler.placement
        keywords.add(f"VT_{name.upper()}")
    if material.alpha == "clip":
        keywords.add("VT_CLIP")
    if material.blend is not None and (material.alpha == "blend" or not material.is_glass):
        standard = [name for name, (blend, _) in ALPHA_MODES.items() if blend == material.blend]
        keywords |= {"VT_BLENDED", *(f"VT_ALPHA_{name.upper()}" for name in standard)}
    return keywords, values


def blend_of(material: Material) -> BlendState | None:
    if material.blend is None:
        return None
    if material.blend[0] == "dst_color" or material.blend[1] == "one":
        # It tints or adds light, and covers nothing.
        return BlendState(*material.blend, "zero", "one", material.blend_op)
    return BlendState(*material.blend, op=material.blend_op)


def mesh_program(draw: DrawMesh, material: Material, mesh_pass: MeshPass) -> BoundProgram:
    # A prepass fills a G-buffer that only effects read.
    output = "gbuffer" if mesh_pass.output == "prepass" else mesh_pass.output
    state = _mesh_state(material, draw.mesh.geometry, output)
    keywords, values = _mesh_inputs(draw, material, mesh_pass._replace(output=output))
    if state.cull != "back":
        keywords.add("VT_BACK_FACES")
    shader, template = material.shader, "mesh.glsl"
    if is_custom_program(material):
        # Only its own main() knows what it draws, so elsewhere the plain mesh stands in.
        shader, template = (shader, "program.glsl") if output == "color" else (None, template)
    snippets = tuple(each.snippet for each in material.features)
    return BoundProgram(SHADERS / template, frozenset(keywords), values, state, shader, snippets)


def _mesh_inputs(draw: DrawMesh, material: Material, mesh_pass: MeshPass) -> tuple[set[str], dict[str, Any]]:
    output, geometry = mesh_pass.output, draw.mesh.geometry
    keywords, values = material_inputs(material)
    keywords |= {f"VT_OUTPUT_{output.upper()}", f"VT_SHADING {_SHADING[material.shading]}"}
    keywords |= mesh_pass.keywords | _geometry_keywords(geometry, material)
    for feature in material.features:
        values |= feature.uniforms(material)
        keywords.update(feature.keywords(material))
    if material.shading != "unlit":
        values |= _lit_values(material) | {"u_receive_shadows": draw.receive_shadows}
        if output in ("color", "weighted"):
            keywords |= mesh_pass.lit_keywords
    if material.shader is not None and material.shader.reads_lights:
        keywords |= mesh_pass.lit_keywords
        values["u_receive_shadows"] = draw.receive_shadows
    if material.shading == "pbr":
        keywords.add("VT_WITH_PBR")
    if (level := cutout_level(material)) < math.inf:
        keywords.add("VT_FAR_CUTOUT")
        values["u_cutout_level"] = level
    values["u_frames"] = geometry.frames
    if geometry.morphs is not None:
        values |= {"u_morphs": geometry.morphs.table, "u_morph_shape": geometry.morphs.offsets.shape[:3]}
    if material.alpha == "clip" and mesh_pass.multisampled and output == "color":
        keywords.add("VT_ALPHA_TO_COVERAGE")
    if material.two_pass and output not in ("shadow", "tint", "swatch"):
        keywords.add("VT_TWO_PASS")
    return keywords, values


def is_one_sided_glass(material: Material, geometry: Geometry) -> bool:
    """A glass solid tints light once, as it does the view through it, and not again at its far side."""
    return material.is_glass and material.cull == "back" and not material.two_pass and geometry.is_closed


def _mesh_state(material: Material, geometry: Geometry, output: Output) -> State:
    if output in ("shadow", "tint"):  # a surface stops light from either side
        sides: Cull = "back" if geometry.has_inside or is_one_sided_glass(material, geometry) else "off"
        tinting = BlendState("dst_color", "zero", alpha_op="min") if output == "tint" else None
        return State(sides, tinting, "less_equal", output == "shadow")
    if output == "swatch":
        return State()
    cull: Cull = "off" if material.two_pass else material.cull
    if output == "peel":
        return State(cull, None, "less_equal", True, depth_bias=material.depth_bias)
    blend, depth_write, mask = blend_of(material), material.depth_write, material.color_mask
    if output == "gbuffer" and blend is not None:
        blend = BlendState("src_alpha", "one_minus_src_alpha", "zero", "one")  # a decal; the alphas hold data
    elif output == "weighted":
        blend, depth_write = BlendState("one", "one", "zero", "one_minus_src_alpha"), False
    elif output in ("normal", "motion"):  # only of surfaces that show, and are in the depth buffer
        mask = "rgba" if mask and material.depth_write else ""
    elif material.is_glass and not is_custom_program(material):
        # With two outputs it is exact for any number of panes, and needs no copy of the picture.
        blend = BlendState("one", "src1_color", op=material.blend_op)
    return State(cull, blend, material.depth_test, depth_write, material.stencil, mask, material.depth_bias)


def _lit_values(material: Material) -> dict[str, Any]:
    if material.shading == "pbr":
        return {"u_gloss": (material.metallic, material.roughness), "u_specular_albedo": specular_albedo()}
    return {"u_gloss": (material.specular, material.shininess)}


def _geometry_keywords(geometry: Geometry, material: Material) -> set[str]:
    inputs = {
        "VT_VERTEX_COLORS": geometry.colors,
        "VT_SECOND_UVS": geometry.second_uvs,
        "VT_TANGENTS": geometry.tangents if any(each.needs_tangents for each in material.features) else None,
        "VT_SKIN": geometry.joints,
        "VT_MORPHS": geometry.morphs,
        "VT_BILLBOARDS": geometry.frames,
    }
    keywords = {keyword for keyword, present in inputs.items() if present is not None}
    # A material that stands in for a sprite's may have a texture of its own, which has no frames.
    if material.texture is not None and material.texture is geometry.atlas and material.shader is None:
        keywords |= atlas_keywords(material.sampler)
    return keywords


def atlas_keywords(sampler: Sampler) -> set[str]:
    """For shaders/atlas.glsl."""
    return {"VT_ATLAS", "VT_ATLAS_NEAREST"} if "nearest" in sampler.filter else {"VT_ATLAS"}


def with_inputs(program: BoundProgram, keywords: Collection[str], **values: Any) -> BoundProgram:
    every = program.keywords.union(keywords)
    return replace(program, keywords=every, values={**program.values, **values}, prepared=None)


def covers(program: BoundProgram) -> bool:
    """Whether a blit with it replaces every pixel, so that nothing of what was there before is left."""
    discards = program.shader is not None and "discard" in program.shader.source.text
    return program.state == State() and not discards and "VT_CLIP" not in program.keywords


def blit_program(source: Texture, material: Material | None, into_depth: bool) -> BoundProgram:
    keywords, values = set[str](), dict[str, Any](source=source)
    state, shader = State(depth_write=into_depth), None
    if material is not None:
        (keywords, own), shader = material_inputs(material), material.shader
        test = "always" if material.depth_test == "less_equal" else material.depth_test
        state = State("off", blend_of(material), test, into_depth, material.stencil, material.color_mask)
        values |= own
        if material.blend and material.alpha != "premultiplied" and shader is None:
            has_mipmaps = isinstance(source, RenderTexture) and source.mipmaps
            values["source"] = Sampled(source, Sampler(wrap="clamp", mipmaps=has_mipmaps), "premultiplied")
            keywords.add("VT_SOURCE_PREMULTIPLIED")
    if isinstance(source, RenderTexture) and source.depth_style.is_reversed:
        keywords.add("VT_SOURCE_REVERSED")
    if into_depth:
        keywords.add("VT_INTO_DEPTH")
    return BoundProgram(SHADERS / "blit.glsl", frozenset(keywords), values, state, shader)
