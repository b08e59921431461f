"""Gives one camera's commands for a frame: each pass is recorded, or its last commands are used again.

A pass is recorded from one value, its PassInputs, with an Encoder of its own. So that value is the key to its
commands, and no field can be left out of the key. What a pass chooses for itself, such as the draws of some
layers or a shader, it gets by `Encoder.watch`, and that is compared too. Whatever else it reaches for ends
the reuse. Draws do not depend on where things are: the view, the lights and the instance table travel in
commands that stand between the passes.
"""

import weakref
from collections.abc import Hashable
from functools import partial
from operator import attrgetter
from time import perf_counter
from typing import Any

from vitrail.components.command_buffer import Attached
from vitrail.components.effects import Effect, SceneEffect
from vitrail.components.environment import Environment
from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, VitrailError
from vitrail.framework.frame_cache import Latest
from vitrail.framework.graphics.commands import Clear, Command
from vitrail.framework.graphics.params import snapshot
from vitrail.framework.graphics.requests import Request
from vitrail.framework.math.color import Color
from vitrail.systems.render.extract.sky import sky_values
from vitrail.systems.render.passes.effects import apply_effects
from vitrail.systems.render.passes.prepass import draw_prepass
from vitrail.systems.render.passes.render_pass import Pass, Plan, RenderPass, plan_passes
from vitrail.systems.render.pipeline import Pipeline
from vitrail.systems.render.record.cameras import CameraView, scene_effects
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.encoder import Bindings, Encoder, RecordedPass, RenderTarget
from vitrail.systems.render.record.globals import shader_value
from vitrail.systems.render.record.pass_context import PassContext, PassInputs
from vitrail.systems.render.record.purity import fingerprint, pure
from vitrail.systems.render.record.state import RenderState
from vitrail.systems.render.record.surfaces import bind_surface, present
from vitrail.systems.render.record.uniforms import LiveCamera, ViewUniforms, environment_key, lit_uniforms
from vitrail.systems.render.view import View

_options_of = attrgetter("transparency", "peel_layers", "shadow_resolution", "shadow_distance")
_FOR_EFFECTS = frozenset({"screen_space", "effects"})
_settings_of = attrgetter("layers", "shadow_layers", "clear")


class CameraRenderer:
    """There is one for each camera, or for each face of its cube."""

    def __init__(self, state: RenderState) -> None:
        self._state, self._live, self._latest = state, LiveCamera(state.draw_lists), Latest()
        self.recordings: dict[Hashable, RecordedPass] = {}
        self._before = self.recordings  # the last frame's
        self._seen: View | None = None  # in the last frame
        self._frames = 0

    def render(
        self, view: CameraView, surface: RenderTarget, pipeline: Pipeline, is_first_on_texture: bool
    ) -> list[Command]:
        state, live, buffers = self._state, self._live, view.camera.buffers
        plan = self._plan(pipeline.passes, buffers)
        live.camera, live.uniforms, live.culled = view.camera, self._uniforms_of(view), {}
        live.seen_before, self._seen, self._frames = self._seen or view.view, view.view, self._frames + 1
        assert live.uniforms.lighting is not None
        has_shadows = bool(live.uniforms.lighting.want_shadows)
        shared = plan.kept, view.plan, surface, is_first_on_texture, *_options_of(pipeline), has_shadows
        first: list[Command] = [state.frame_values, live.uniforms.command]
        start = self._latest.get("bindings", state.globals, partial(Bindings, state.globals))
        self._before = self.recordings if state.stopwatch is None else {}  # only what runs can be timed
        # Most often every pass can be reused, which one comparison tells.
        inputs = plan, shared, live.uniforms.keywords, live.uniforms.lit_keywords, start
        if (whole := self._reusable(None, inputs)) is None:
            self.recordings = {}
            whole = self.recordings[None] = self._joined(plan, shared, start, inputs)
        state.cache.keep(whole.entries)
        if buffers.entries or (view.plan.effects and not whole.bindings.done >= _FOR_EFFECTS):
            self._warn_of_idle(view, pipeline, whole.bindings.done)
        return first + whole.commands

    def _joined(self, plan: Plan, shared: tuple[Any, ...], bindings: Bindings, key: object) -> RecordedPass:
        watched, commands, entries = dict[Hashable, Any](), list[Command](), dict[Hashable, Any]()
        for name, function in plan.steps:
            uniforms = self._live.uniforms  # to which shadows add
            inputs = function, *shared, uniforms.keywords, uniforms.lit_keywords, bindings, ()
            each = self.recordings[name] = self._reusable(name, inputs) or self._record(name, None, inputs)
            watched |= each.watched
            commands += each.commands
            entries |= each.entries
            bindings, key = each.bindings, each.inputs and key
        return RecordedPass(key, watched, commands, bindings, entries)

    def _reusable(self, name: Hashable, inputs: object) -> RecordedPass | None:
        if name not in self._before or (recording := self._before[name]).inputs != inputs:
            return None
        for key in recording.watched:
            read, subject, value = recording.watched[key]
            try:
                if (now := read(subject)) is not value and now != value:
                    return None
            except ValueError:  # a user's constant has become an array
                return None
        return recording

    def _recorded(self, name: Hashable, place: str, inputs: PassInputs) -> RecordedPass:
        self.recordings[name] = self._reusable(name, inputs) or self._record(name, place, inputs)
        return self.recordings[name]

    def _record(self, name: Hashable, place: str | None, given: tuple[Any, ...]) -> RecordedPass:
        """Only the pipeline's passes have strings for names."""
        state, inputs, began = self._state, PassInputs(*given), perf_counter()
        group = name if isinstance(name, str) else None
        place = place or ("the pipeline" if group is None else f"the pass {group!r}")
        encoder = Encoder(state, inputs.bindings.copy(), self._live)
        context = PassContext(encoder, f"In {place}")
        context.inputs, context.recorded = inputs, self._recorded
        context.targets.draw_on_demand = partial(draw_prepass, weakref.proxy(context))
        outer, entries = state.cache.noted, dict[Hashable, Any]()
        try:
            state.cache.noted = entries
            if group is not None:
                encoder.begin_group(group)
            if type(inputs.function) is RenderPass:
                inputs.function(RenderContext(context))
            else:
                encoder.call(inputs.function, RenderContext(context), *inputs.arguments)
        except Exception as error:
            if isinstance(error, ArgumentError) and not str(error).startswith("In the "):
                error.args = (f"In {place}: {error}",)  # unless a command has said where
            elif not isinstance(error, VitrailError):
                error.add_note(f"Raised in {place}.")
            raise
        finally:
            state.cache.noted = outer
        if group is not None:
            encoder.end_group()
            if state.stopwatch is not None:
                state.stopwatch.add(group, began)
        encoder.restore_view()
        key = inputs if encoder.is_reusable else None
        return RecordedPass(key, encoder.watched, encoder.commands, encoder.bindings, entries)

    def _plan(self, passes: dict[str, Pass], attached: Attached) -> Plan:
        if buffers := attached.entries:
            requests = [each for _, buffer in buffers for each in buffer.recorded if type(each) is Request]
            given = [each.arguments["name"] for each in requests if each.call.startswith("get_")]
            return _with_own_steps(plan_passes(passes, given), {event for event, _ in buffers})
        # The ids come first, so that a pass's own `==` is never called.
        key = [*map(id, passes.values())], [*passes.items()]
        return self._latest.get("plan", key, lambda: _with_own_steps(plan_passes(passes), set()))

    def _uniforms_of(self, view: CameraView) -> ViewUniforms:
        state, effects, jitter = self._state, view.plan.effects, (0.0, 0.0)
        for effect in effects:
            if type(effect).jitter is not Effect.jitter:
                name = type(effect).__name__
                x, y = checks.numbers(f"The jitter of {name}", effect.jitter(self._frames), 2)
                jitter = jitter[0] + x / view.plan.rect.width, jitter[1] + y / view.plan.rect.height
        environment = state.world.resources[Environment]
        sky = environment_key(environment)
        tints = effects and [fingerprint(each) for each in effects if isinstance(each, SceneEffect)]
        lighting = state.scene.lights, state.indirect_light, sky, tints
        key = view.view, lighting, _settings_of(view.camera), jitter

        def make() -> ViewUniforms:
            made = lit_uniforms(state, view.plan.entity, view.view, view.camera.layers)
            made.shadow_layers, made.jitter, values = view.camera.shadow_layers, jitter, {**made.values}
            if view.plan.clear == "skybox":
                values |= state.cache.get(("sky", sky), lambda: sky_values(environment))
            for effect in scene_effects(effects):
                made.keywords = made.keywords.union(effect.shader_keywords())
                for name, value in effect.shader_values().items():
                    values[name] = shader_value(snapshot(f"{type(effect).__name__}'s {name!r}", value))
            made.values = values
            return made

        return self._latest.get("uniforms", key, make)

    def _warn_of_idle(self, view: CameraView, pipeline: Pipeline, done: set[str]) -> None:
        for effect in view.plan.effects:
            needed = "screen_space" if isinstance(effect, SceneEffect) else "effects"
            if needed not in done and type(effect).render is not Effect.render:
                self._state.warn(
                    f"The {type(effect).__name__} of camera {view.plan.entity} does nothing: {pipeline!r} "
                    f"lacks the built-in pass {needed!r}."
                )
        for event, buffer in view.camera.buffers.entries:
            if ("event", event) not in self.recordings:
                self._state.warn(
                    f"The buffer {buffer.name!r} never runs: {pipeline!r} does not reach {event!r}."
                )


def _with_own_steps(plan: Plan, events: set[str]) -> Plan:
    def reach(event: str) -> list[tuple[Hashable, Pass]]:
        return [(("event", event), partial(_run_buffers, event))] if event in events else []

    steps: list[tuple[Hashable, Pass]] = [(_open, _open)]
    for name, function in plan.steps:
        steps += [*reach(f"before_{name}"), (name, function), *reach(f"after_{name}")]
    steps += [(_close, _close), *reach("after_everything"), (_present, _present)]
    return plan._replace(steps=tuple(steps))


@pure
def _open(front: RenderContext) -> None:
    """Bind the camera's targets, and clear as it asks."""
    context, camera = front.inner, front.inner.inputs.camera
    bind_surface(context)
    for name in context.inputs.kept:
        context.targets.keep(name, (camera.name, None), camera.rect.size)
    if camera.clear != "nothing":
        color = context.encoder.background
        background = color if camera.target else Color.with_alpha(color, 1)
        context.encoder.clear(Clear(background if camera.clears_color else None, 1.0))


def _run_buffers(event: str, context: RenderContext) -> None:
    target = context.inner.targets.open_gbuffer() if event.endswith("gbuffer") else None
    for buffer in context.camera.buffers.at(event):
        with context.inner.encoder.scope(event, target):
            context.execute(buffer)


@pure
def _close(context: RenderContext) -> None:
    apply_effects(context.inner, ())  # in case the pipeline has no effects pass


@pure
def _present(context: RenderContext) -> None:
    present(context.inner)
