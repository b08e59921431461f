"""Dims the surrounding light of surfaces where others crowd them."""

from pathlib import Path

from vitrail.components.effects import AmbientOcclusion
from vitrail.framework.graphics.state import Blend, State
from vitrail.systems.render.extract.sky import specular_albedo
from vitrail.systems.render.record.encoder import onto
from vitrail.systems.render.record.pass_context import PassContext

_SHADER = Path(__file__).with_suffix(".glsl")
_DARKEN = State(blend=Blend("dst_color", "zero", "zero", "one"))


def ambient_occlusion(context: PassContext, effect: AmbientOcclusion) -> None:
    encoder, noisy = context.encoder, context.state.pool.borrow("occlusion", context.view.rect.size, "hdr")
    values = {**context.targets.gbuffer_inputs(), "u_radius": effect.radius, "u_strength": effect.strength}
    with encoder.scope(target=onto(noisy)):
        encoder.run_shader(_SHADER, values)
    uniforms = encoder.current_uniforms()
    keywords = {*uniforms.keywords, *(uniforms.lit_keywords & {"VT_SKY_LIGHT"}), "VT_SMOOTH"}
    values |= {"source": noisy, "u_picture": context.targets.copy_of("camera_color")}
    if "pbr" in encoder.shadings:
        keywords, values["u_specular_albedo"] = keywords | {"VT_WITH_PBR"}, specular_albedo()
    encoder.run_shader(_SHADER, values, keywords, _DARKEN, "smoothed occlusion")
