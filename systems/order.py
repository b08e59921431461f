"""Where each built-in system stands in a frame."""

from functools import partial

from vitrail.framework.ecs.schedule import Hook, System
from vitrail.framework.ecs.world import World
from vitrail.framework.platform.speaker import Speaker
from vitrail.systems.animation import Animation
from vitrail.systems.audio import play_audio
from vitrail.systems.controllers import bind_controls, move_cameras
from vitrail.systems.flipbooks import turn_flipbooks
from vitrail.systems.particles import ParticleSystem
from vitrail.systems.physics.system import begin_physics_step, blend_physics, step_physics
from vitrail.systems.ui.interaction import Interaction


def built_in_systems(world: World, speaker: Speaker | None) -> dict[Hook, list[System]]:
    return {
        "first": [Interaction()],
        "before fixed": [bind_controls, begin_physics_step],
        "after fixed": [step_physics],
        "before update": [bind_controls],
        "interpolate": [blend_physics],
        "after update": [Animation(world), move_cameras],
        "last": [turn_flipbooks, ParticleSystem(world), partial(play_audio, speaker)],
    }
