"""Keeps voices with their entities, and the listener's ears with the camera."""

from functools import partial

import numpy as np

from vitrail.components.camera import Camera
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
            world.time.real_dt, partial(_to_ear, world), speaker.mixer if speaker else lambda: None
        )


def _to_ear(world: World) -> Matrix:
    ears = [(-np.inf, entity) for entity, _ in world.query(Transform, Listener)]
    ears += [
        (camera.order, entity)
        for entity, (_, camera) in world.query(Transform, Camera)
        if camera.target is None
    ]
    return np.linalg.inv(rigid(world.get(min(ears)[1], Transform).world_matrix)) if ears else np.eye(4)
