"""The built-in camera effects, each in a file beside its shader."""

from vitrail.components import effects
from vitrail.framework.engine.app import BaseApp
from vitrail.systems.effects import adjust, ambient_occlusion, bloom, custom, fog, fxaa, reflections, tone_map
from vitrail.systems.render.record.hooks import RenderHooks


def install(app: BaseApp) -> None:
    hooks = app.world.resources[RenderHooks]
    hooks.view_effects[effects.Fog] = fog.fog
    hooks.scene_effects[effects.AmbientOcclusion] = ambient_occlusion.ambient_occlusion
    hooks.scene_effects[effects.Reflections] = reflections.reflections
    hooks.image_effects |= {
        effects.Exposure: adjust.exposure,
        effects.ColorGrade: adjust.color_grade,
        effects.Vignette: adjust.vignette,
        effects.Bloom: bloom.bloom,
        effects.ToneMap: tone_map.tone_map,
        effects.FXAA: fxaa.fxaa,
        effects.CustomEffect: custom.custom,
    }
