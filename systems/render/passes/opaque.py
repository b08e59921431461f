"""The solid part of a frame: lit as it is drawn, or by way of a G-buffer; and then the sky."""

from vitrail.components.material import Material
from vitrail.components.material_options import ALPHA_MODES, LAST_OPAQUE_QUEUE
from vitrail.components.recorder import ALL_QUEUES
from vitrail.framework.graphics.commands import DrawMesh
from vitrail.framework.graphics.state import State
from vitrail.systems.render.extract.sky import specular_albedo
from vitrail.systems.render.passes.render_pass import built_in
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.programs import SHADERS, fits_gbuffer, shades_itself

_SOLID_QUEUE = ALPHA_MODES["opaque"][1]
_CAMERA = "camera_color", "camera_depth"
_DEFERRED = "deferred_surfaces"  # no texture: it stands for all that fits the G-buffer being in the picture


def gbuffer_draws(context: PassContext) -> list[DrawMesh]:
    return [
        draw
        for draw in context.cull().between(ALL_QUEUES[0], LAST_OPAQUE_QUEUE)
        if fits_gbuffer(draw.material)
    ]


@built_in(writes=["gbuffer"])
def gbuffer(context: PassContext) -> None:
    context.encoder.target = context.targets.open_gbuffer()
    context.draw(gbuffer_draws(context))


@built_in(reads=["gbuffer"], writes=[*_CAMERA, _DEFERRED])
def lighting(context: PassContext) -> None:
    """Light the G-buffer onto the camera's picture, with its depth, over any backdrop of an earlier queue."""
    backdrops = context.cull().between(ALL_QUEUES[0], _SOLID_QUEUE - 1)
    context.draw([draw for draw in backdrops if not fits_gbuffer(draw.material)])
    encoder, uniforms = context.encoder, context.encoder.current_uniforms()
    values: dict[str, object] = {**context.targets.gbuffer_inputs()}
    keywords = uniforms.keywords | uniforms.lit_keywords
    if "pbr" in encoder.shadings:  # without it there is a cheaper variant
        keywords, values["u_specular_albedo"] = keywords | {"VT_WITH_PBR"}, specular_albedo()
    encoder.run_shader(
        SHADERS / "deferred_lighting.glsl", values, keywords, State(depth_test="less_equal", depth_write=True)
    )
    context.targets.bound.pop("camera_depth", None)


@built_in(writes=_CAMERA)
def opaque(context: PassContext) -> None:
    """Everything before the sky that a G-buffer has not dealt with."""
    draws = context.cull().between(ALL_QUEUES[0], LAST_OPAQUE_QUEUE)
    if _DEFERRED in context.targets.written:
        draws = [draw for draw in draws if _is_left_to_light(draw.material)]
    context.draw(draws)


def _is_left_to_light(material: Material) -> bool:
    return shades_itself(material) if fits_gbuffer(material) else material.queue >= _SOLID_QUEUE


@built_in(reads=["camera_depth"], writes=["camera_color"])
def skybox(context: PassContext) -> None:
    """The sky's colours are among the view's uniforms."""
    if context.view.camera.clear == "skybox":
        fog = context.encoder.current_uniforms().keywords
        context.encoder.run_shader(SHADERS / "sky.glsl", {}, fog, State(depth_test="less_equal"))
