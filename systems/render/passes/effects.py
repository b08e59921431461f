"""Runs a camera's effects: on its opaque scene, and on its HDR picture or that of a whole stack."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from vitrail.components.effects import Effect
from vitrail.framework.graphics.commands import Clear, Command, DrawScreen, SetTarget
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.systems.render.passes.opaque import gbuffer_draws
from vitrail.systems.render.record.cameras import scene_effects
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.encoder import onto
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.programs import covers, with_inputs
from vitrail.systems.render.record.purity import pure
from vitrail.systems.render.record.surfaces import show
from vitrail.systems.render.record.targets import TRANSPARENT


@pure
def screen_space(front: RenderContext) -> None:
    """It fills a G-buffer for the scene effects itself, if no pass has."""
    context, encoder, targets = front.inner, front.inner.encoder, front.inner.targets
    encoder.bindings.done.add("screen_space")
    for effect in scene_effects(context.inputs.camera.effects):
        if type(effect).render is not Effect.render:
            if "gbuffer" not in targets.bound:
                prepass = targets.open_gbuffer(holds_depth=False)._replace(output="prepass")
                with encoder.scope("normals and gloss", prepass):
                    context.draw(gbuffer_draws(context))
            with encoder.scope(type(effect).__name__):
                _run(context, effect, 1, targets.copy_of("camera_color"))


@pure
def effects(context: RenderContext) -> None:
    if "effects" not in (done := context.inner.encoder.bindings.done):
        done.add("effects")
        apply_effects(context.inner, context.inner.inputs.camera.image_effects)


def apply_effects(context: PassContext, chain: Sequence[Effect]) -> None:
    """The result goes to the camera's real target if this camera finishes the HDR picture, and else back."""
    encoder, targets, commands = context.encoder, context.targets, context.encoder.commands
    if not chain and "output" not in targets.bound:
        return
    region, picture = targets.region("camera_color"), targets.readable("camera_color")
    assert isinstance(picture, RenderTexture)
    context.samples = (region, 1.0) if region.texture.samples > 1 else None
    closes_hdr = "output" in targets.bound
    output, last = targets.bound.pop("output", targets.bound["camera"]), None
    for number, effect in enumerate(chain, 1):
        result = encoder.pool.own("effects", f"effect {'ab'[number % 2]}", picture.size, "hdr")
        target = onto(result)
        with encoder.scope(type(effect).__name__):
            start, encoder.bindings.last_target = len(commands), None
            _run(context, effect, [*map(type, chain[:number])].count(type(effect)), picture, result)
            if (blit := _only_blit(commands[start:], target.binding)) is None:
                commands[start:start] = target.binding, Clear(TRANSPARENT, None)
            elif number == len(chain) and closes_hdr and _fits(blit, output.binding):
                # It goes straight to the output, which spares a pass over the whole picture.
                commands[-2], last = output.binding, len(commands) - 1
                encoder.bindings.last_target = output.binding
        picture, gain = result, effect.linear_gain
        if context.samples is not None:
            context.samples = None if gain is None else (region, context.samples[1] * gain)
    encoder.target = targets.bound["camera"] = output
    if last is None:
        show(encoder, output, picture, "the HDR picture as it is")
    if output.binding.colors[0].format == "color" and any(each.dithers_output for each in chain):
        draw = commands[last or -1]
        assert isinstance(draw, DrawScreen)
        commands[last or -1] = replace(draw, program=with_inputs(draw.program, ["VT_DITHER"]))


def _only_blit(commands: list[Command], target: SetTarget) -> DrawScreen | None:
    """The last command, if it covers the target and no other draws there, so that no clear is needed."""
    binds = [each for each in commands if type(each) is SetTarget and target.colors[0] in each.colors]
    match commands[-2:]:
        case [binding, DrawScreen() as blit] if binds == [binding] == [target] and covers(blit.program):
            return blit
    return None


def _fits(blit: DrawScreen, output: SetTarget) -> bool:
    """An effect's pixels are counted from the corner of its viewport, and the output's from the texture's."""
    shader = blit.program.shader
    return shader is None or output.rect.x == output.rect.y == 0 or "gl_FragCoord" not in shader.source.text


def _run(context: PassContext, effect: Effect, number: int, *pictures: RenderTexture) -> None:
    kind, place = type(effect), f"the effect {type(effect).__name__}"
    context.run_apart((kind, number), place, _render, effect, number, pictures, context.samples)


@pure
def _render(
    front: RenderContext, effect: Effect, number: int, pictures: Sequence[RenderTexture], samples: Any
) -> None:
    """Given only a source, it draws over the camera's picture. The temporaries that it gets end with it."""
    context, targets = front.inner, front.inner.targets
    context.history_owner, context.samples = (type(effect), number), samples
    targets.temporaries = dict(zip(("effect_source", "effect_target"), pictures, strict=False))
    if len(pictures) > 1:
        context.encoder.target = onto(pictures[1])
    target = "effect_target" if len(pictures) > 1 else "camera_color"
    context.encoder.call(effect.render, front, "effect_source", target)
    for name in [name for name, texture in targets.temporaries.items() if texture not in pictures]:
        targets.release_temporary(name)
