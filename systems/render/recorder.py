"""Records one camera's commands, or reuses those of its last frame.

What built-in passes record depends on the draw list, on settings and on keywords. All that changes from
frame to frame, such as the view, the lights and the instance table, travels in two commands. So while
the rest is equal, a frame is the last one with those two replaced.
"""

import weakref
from collections.abc import Hashable, Sequence
from functools import partial
from operator import attrgetter
from time import perf_counter
from typing import Any, NamedTuple

from vitrail.components.effects import Effect, SceneEffect
from vitrail.components.environment import Environment
from vitrail.framework import checks
from vitrail.framework.errors import VitrailError
from vitrail.framework.graphics.commands import Clear, Command
from vitrail.framework.graphics.glsl import Source
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.color import Color
from vitrail.framework.settings import values_of
from vitrail.systems.render.extract.sky import sky_values
from vitrail.systems.render.passes.effects import apply_effects
from vitrail.systems.render.passes.prepass import draw_prepass
from vitrail.systems.render.passes.render_pass import Pass, Plan
from vitrail.systems.render.pipeline import Pipeline
from vitrail.systems.render.record.cameras import CameraView
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.encoder import Encoder, RenderTarget
from vitrail.systems.render.record.hooks import RenderHooks
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.state import RenderState
from vitrail.systems.render.record.surfaces import bind_surface, present
from vitrail.systems.render.record.uniforms import ViewUniforms, environment_key, lit_uniforms
from vitrail.systems.render.view import View

_version_of = attrgetter("version")


class _Recording(NamedTuple):
    key: object
    commands: list[Command]
    frame_values: list[int]  # the places of the two commands that are replaced
    uniforms: list[int]
    sources: dict[Shader, Source]
    cutouts: dict[Texture, int]
    entries: dict[Hashable, Any]  # of the cache, such as its textures, which other cameras may share


class CameraRecorder:
    """There is one for each camera."""

    def __init__(self, state: RenderState) -> None:
        self._state = state
        self._recording: _Recording | None = None
        self._uniforms: tuple[object, ViewUniforms] | None = None
        self._seen: View | None = None  # in the last frame
        self._frames = 0

    def record(
        self, view: CameraView, surface: RenderTarget, pipeline: Pipeline, is_first_on_texture: bool
    ) -> list[Command]:
        state, camera = self._state, view.camera
        plan, effects = pipeline._plan(camera), [*map(values_of, (*camera.effects, *view.image_effects))]
        uniforms = self._uniforms_of(view, effects)
        seen_before, self._seen, self._frames = self._seen or view.view, view.view, self._frames + 1
        assert uniforms.lighting is not None
        start = plan.reusable_from if state.stopwatch is None else None
        if start and not uniforms.lighting.want_shadows:  # the volatile pass has nothing to do
            start = 0
        settings = plan, values_of(pipeline), values_of(camera), effects, state.globals
        key = (
            settings,
            start,
            surface,
            is_first_on_texture,
            view.viewport,
            view.opens_stack,
            view.hdr,
            view.opens_hdr,
            view.closes_hdr,
        )
        if start == 0 and (reused := self._reused(key, uniforms)) is not None:
            return reused

        state.cache.noted = {}
        try:
            context = _open(state, view, surface, pipeline, uniforms, is_first_on_texture, plan)
            context.targets.draw_on_demand = partial(draw_prepass, weakref.proxy(context), seen_before)
            encoder, front, first = context.encoder, RenderContext(context), 0
            if start:
                _run(plan.steps[:start], context, front)
                encoder.start_afresh()
                uniforms, first, state.cache.noted = encoder.current_uniforms(), len(encoder.commands), {}
                if (reused := self._reused(key, uniforms)) is not None:
                    return encoder.commands + reused
            _run(plan.steps[start or 0 :], context, front)
            _finish(context, surface, pipeline)
            self._recording = None
            if start is not None and encoder.is_reusable:
                commands = encoder.commands[first:]
                times, views = (
                    [at for at, each in enumerate(commands) if each is one]
                    for one in (state.frame_values, uniforms.command)
                )
                self._recording = _Recording(
                    self._full_key(key, uniforms),
                    commands,
                    times,
                    views,
                    encoder.sources,
                    encoder.cutouts,
                    state.cache.noted,
                )
            return encoder.commands
        finally:
            state.cache.noted = None

    def _full_key(self, key: object, uniforms: ViewUniforms) -> object:
        draws = self._state.draw_lists.of(uniforms.view, uniforms.layers).draws
        return key, uniforms.keywords, uniforms.lit_keywords, draws

    def _reused(self, key: object, uniforms: ViewUniforms) -> list[Command] | None:
        state, recording = self._state, self._recording
        if recording is None or recording.key != self._full_key(key, uniforms):
            return None
        for shader, source in recording.sources.items():
            state.refresh(shader)
            if shader.source is not source:
                return None
        if [*map(_version_of, recording.cutouts)] != [*recording.cutouts.values()]:
            return None
        state.cache.keep(recording.entries)
        commands = [*recording.commands]
        for place in recording.frame_values:
            commands[place] = state.frame_values
        for place in recording.uniforms:
            commands[place] = uniforms.command
        return commands

    def _uniforms_of(self, view: CameraView, effects: object) -> ViewUniforms:
        state, camera = self._state, view.camera
        environment, jitter = state.world.resources[Environment], (0.0, 0.0)
        for effect in camera.effects:
            if type(effect).jitter is not Effect.jitter:
                x, y = checks.numbers(
                    f"The jitter of {type(effect).__name__}", effect.jitter(self._frames), 2
                )
                jitter = jitter[0] + x / view.rect.width, jitter[1] + y / view.rect.height
        sky = environment_key(environment)
        key = view.view, state.scene.lights, sky, effects, values_of(camera), jitter, state.indirect_light
        if self._uniforms is None or self._uniforms[0] != key:
            made = lit_uniforms(state, view.entity, view.view, camera.layers)
            made.shadow_layers, made.jitter = camera.shadow_layers, jitter
            if camera.clear == "skybox":
                made.values = {
                    **made.values,
                    **state.cache.get(("sky", sky), lambda: sky_values(environment)),
                }
            for kind, apply in (
                state.world.resources[RenderHooks].view_effects.items() if camera.effects else ()
            ):
                for effect in [each for each in camera.effects if isinstance(each, kind)][:1]:
                    keywords, values = apply(effect)
                    made.keywords, made.values = made.keywords | keywords, {**made.values, **values}
            self._uniforms = key, made
        return self._uniforms[1]


def _open(
    state: RenderState,
    view: CameraView,
    surface: RenderTarget,
    pipeline: Pipeline,
    uniforms: ViewUniforms,
    is_first_on_texture: bool,
    plan: Plan,
) -> PassContext:
    """Bind the camera's targets, and clear as it asks."""
    camera, encoder = view.camera, Encoder(state)
    context = PassContext(encoder, pipeline)
    context.view = view
    bind_surface(context, surface, is_first_on_texture)
    encoder.uniforms = context.uniforms = uniforms
    for name in plan.kept:
        context.targets.keep(name, (view.name, None), view.rect.size)
    if camera.clear != "nothing":
        background: Any = camera.background
        background = background if camera.target else Color.with_alpha(background, 1)
        encoder.clear(Clear(background if view.clears_color else None, 1.0))
    return context


def _run(steps: Sequence[tuple[str, Pass]], context: PassContext, front: RenderContext) -> None:
    encoder, has_buffers = context.encoder, bool(context.view.camera.buffers.entries)
    for name, function in steps:
        if has_buffers:
            context.reach(f"before_{name}")
        context.place = f"In the pass {name!r}"
        encoder.begin_group(name)
        began = perf_counter()
        try:
            function(front)
        except Exception as error:
            if not isinstance(error, VitrailError):
                error.add_note(f"Raised in the pass {name!r}.")
            raise
        if context.state.stopwatch is not None:
            context.state.stopwatch.add(name, began)
        encoder.end_group()
        encoder.target, encoder.uniforms = context.targets.bound["camera"], context.uniforms
        if has_buffers := bool(context.view.camera.buffers.entries):
            context.reach(f"after_{name}")


def _finish(context: PassContext, surface: RenderTarget, pipeline: Pipeline) -> None:
    view, camera, state = context.view, context.view.camera, context.state
    apply_effects(context, ())  # in case the pipeline has no effects pass
    for effect in camera.effects:
        hooks = state.world.resources[RenderHooks]
        stage, needed = ("scene", "screen_space") if isinstance(effect, SceneEffect) else ("image", "effects")
        if stage not in context.applied and not isinstance(effect, tuple(hooks.view_effects)):
            state.warn(
                f"The {type(effect).__name__} of camera {view.entity} does nothing: {pipeline!r} "
                f"lacks the built-in pass {needed!r}."
            )
    context.reach("after_everything")
    present(context, surface)
    for event, buffer in camera.buffers.entries:
        if event not in context.events:
            state.warn(f"The buffer {buffer.name!r} never runs: {pipeline!r} does not reach {event!r}.")
