"""Keeps voices with their entities, works out how loud each ear hears them, and gives them to the mixers."""

import math

import numpy as np

from vitrail.components.audio import Listener
from vitrail.components.camera import cameras_in_order
from vitrail.components.transform import Transform
from vitrail.framework.audio.sound import RATE
from vitrail.framework.audio.state import AudioOutput, AudioState
from vitrail.framework.audio.voice import Voice
from vitrail.framework.ecs.world import World
from vitrail.framework.flow.states import StateStack
from vitrail.framework.math.matrices import Matrix, rigid
from vitrail.framework.platform.speaker import Speaker

_LOOP_FADE = 0.05  # seconds, so that it does not click
_FULL_WITHIN = 0.1  # of its range


def advance_voices(world: World) -> None:
    state, output, seconds = world.resources[AudioState], world.resources[AudioOutput], world.time.real_dt
    for each in state.playing:
        voice = each.voice
        if voice.entity is not None:
            if world.has(voice.entity, Transform):
                voice.position = world.get(voice.entity, Transform).world_position
            elif voice.loop:
                voice.stop()
        # Music goes on until other music is asked for, and what is on an entity lasts as long as that.
        elif voice.loop and voice is not state.music and world.resources[StateStack].has_left(each.owner):
            each.owner = None
            voice.stop(_LOOP_FADE)
    to_ears = _to_ears(world) if any(each.voice.position is not None for each in state.playing) else np.eye(4)
    for each in state.playing:
        each.advance(seconds)
        gain = each.voice.volume * each.level * output.volumes["master"]
        gain *= 1 if each.voice.group == "master" else output.volumes.get(each.voice.group, 1)
        left, right = _panned(each.voice, to_ears)
        each.gains = gain * left, gain * right
    speaker = world.resources.get(Speaker)
    for each in state.new:
        for mixer in () if each.is_silenced else (output.recorder, speaker.mixer() if speaker else None):
            if mixer is not None:
                mixer.add(each)
    state.playing, state.new = [each for each in state.playing if each.voice.playing], []
    if output.recorder is not None:
        count, output.owed = divmod(output.owed + seconds * RATE + 1e-6, 1)
        output.recorded.append(output.recorder.mix(int(count)))


def _to_ears(world: World) -> Matrix:
    """A matrix for each listener, from the world's space to its own."""
    ears = sorted(entity for entity, _ in world.query(Transform, Listener))
    ears = ears or [entity for entity, camera in cameras_in_order(world) if camera.target is None][:1]
    return np.linalg.inv([rigid(world.get(each, Transform).world_matrix) for each in ears] or [np.eye(4)])


def _panned(voice: Voice, to_ears: Matrix) -> tuple[float, float]:
    if voice.position is None:
        return 1.0, 1.0
    x, y, z = min((to_ears[:, :3] @ (*voice.position, 1)).tolist(), key=lambda each: math.hypot(*each))
    distance, near = math.hypot(x, y, z), _FULL_WITHIN * voice.range
    gain = near / max(distance, near) * max(1 - (distance / voice.range) ** 4, 0)
    angle = (x / max(distance, 0.5) + 1) * math.pi / 4  # so that the power is the same from any side
    return gain * math.cos(angle), gain * math.sin(angle)
