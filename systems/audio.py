"""Keeps voices with their entities, and the listener's ears with the camera."""

from functools import partial

import numpy as np

from vitrail.components.camera import cameras_in_order
from vitrail.components.listener import Listener
from vitrail.components.transform import Transform
from vitrail.framework.ecs.world import World
from vitrail.framework.math.matrices import Matrix, rigid
from vitrail.framework.platform.speaker import Speaker


def play_audio(speaker: Speaker | None, world: World, dt: float) -> None:
    audio = world.audio
    for voice in audio._voices:
        if voice.entity is not None:
            if world.has(voice.entity, Transform):
                voice.position = world.get(voice.entity, Transform).world_position
            elif voice.loop:
                voice.stop()
    if audio._voices or audio._recorder is not None:
        audio._advance(
            world.time.real_dt, partial(_to_ears, world), speaker.mixer if speaker else lambda: None
        )


def _to_ears(world: World) -> Matrix:
    ears = sorted(entity for entity, _ in world.query(Transform, Listener))
    ears = ears or [entity for entity, camera in cameras_in_order(world) if camera.target is None][:1]
    return np.linalg.inv([rigid(world.get(each, Transform).world_matrix) for each in ears] or [np.eye(4)])
