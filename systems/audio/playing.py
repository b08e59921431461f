"""Moves every voice on in time, and gives the most audible to the mixers. The others are virtual voices."""

import numpy as np

from vitrail.framework.audio.mixer import MAX_CHANNELS, Channel
from vitrail.framework.audio.sound import RATE
from vitrail.framework.audio.state import AudioOutput, AudioState
from vitrail.framework.audio.voice import VoiceTable
from vitrail.framework.engine.world import World
from vitrail.framework.flow.states import StateStack
from vitrail.framework.math.matrices import Array
from vitrail.framework.platform.speaker import Speaker
from vitrail.systems.audio.placing import follow_entities, panning

_LOOP_FADE = 0.05  # seconds, so that it does not click
# How much louder a virtual voice must be, to take a channel. Near equals would trade it in every frame.
_LOUDER = 1.1


def advance_voices(world: World) -> None:
    state, output, seconds = world.resources[AudioState], world.resources[AudioOutput], world.time.real_dt
    _follow_card(world, output)
    if output.channels or state.table.rows["playing"].any():
        _end_with_states(state, world.resources[StateStack])
        follow_entities(world, state.table)
        _advance(world, state.table, output, seconds)
    if output.recorder is not None:
        count, output.owed = divmod(output.owed + seconds * RATE + 1e-6, 1)
        output.recorded.append(output.recorder.mix(int(count)))


def _follow_card(world: World, output: AudioOutput) -> None:
    """One that has just been plugged in takes up each voice where it has got to."""
    speaker = world.resources.get(Speaker)
    before, output.card = output.card, None if speaker is None else speaker.mixer()
    if output.card is not None and output.card is not before:
        for playback, channel in output.channels.items():
            if playback.row is not None:
                output.card.add(channel, float(playback.row["elapsed"]))


def _end_with_states(state: AudioState, stack: StateStack) -> None:
    """Music goes on until other music is asked for, and what is on an entity lasts as long as that."""
    if any(map(stack.has_left, state.owners)):
        state.owners = [each for each in state.owners if not stack.has_left(each)]
        for each in filter(None, state.table.playbacks):
            is_owned = each.voice.loop and each.voice.entity is None and not each.row["is_music"]
            if is_owned and stack.has_left(each.owner):
                each.owner = None
                each.voice.stop(_LOOP_FADE)


def _advance(world: World, table: VoiceTable, output: AudioOutput, seconds: float) -> None:
    rows, volumes = table.rows, output.volumes
    rows["level"] = (rows["level"] + rows["slope"] * seconds).clip(0, 1)
    for number in np.flatnonzero(rows["playing"] & (rows["slope"] < 0) & (rows["level"] < 1e-9)).tolist():
        table.remove(number)

    (numbers,) = rows["playing"].nonzero()
    of_groups = np.array([1 if each == "master" else volumes.get(each, 1) for each in table.groups])
    own = (rows["volume"] * rows["level"])[numbers]
    loudness = own * of_groups[rows["group"][numbers]] * volumes["master"]
    gains = loudness[:, None] * panning(world, rows["position"][numbers], rows["range"][numbers])
    chosen = _most_audible(table, output, numbers, gains)
    _give_channels(table, output, numbers[chosen], gains[chosen])

    rows["elapsed"] += seconds * rows["pitch"]
    rows["is_new"] = False
    for number in np.flatnonzero(rows["playing"] & (rows["elapsed"] >= rows["duration"] - 1e-9)).tolist():
        # Its channel is not released, since a sound card is a little behind and has the end still to play.
        if (playback := table.playbacks[number]) in output.channels:
            del output.channels[playback]
        table.remove(number)


def _most_audible(table: VoiceTable, output: AudioOutput, numbers: Array, gains: Array) -> Array:
    """Places in `numbers`. The music comes first, and the later of two that are equally loud."""
    rows = table.rows
    is_favoured = rows["is_new"].copy()
    is_favoured[[each.number for each in output.channels if each.row is not None]] = True
    is_favoured = is_favoured[numbers]
    scores = np.hypot(*gains.T) * rows["peak"][numbers] * np.where(is_favoured, _LOUDER, 1)
    # Finding its place again in a stream is slow, so a silent one keeps its channel while that is spare.
    (wanting,) = np.nonzero((scores > 0) | (rows["is_streamed"][numbers] & is_favoured))
    if len(wanting) <= MAX_CHANNELS:
        return wanting
    scores = np.where(rows["is_music"][numbers], np.inf, scores).astype(np.float32)[wanting]
    is_near = scores >= np.partition(scores, -MAX_CHANNELS)[-MAX_CHANNELS]
    wanting = wanting[is_near]
    order = np.lexsort((rows["serial"][numbers[wanting]], scores[is_near]))
    return np.asarray(wanting[order[-MAX_CHANNELS:]])


def _give_channels(table: VoiceTable, output: AudioOutput, numbers: Array, gains: Array) -> None:
    before, output.channels = output.channels, {}
    for number, pair in zip(numbers.tolist(), gains.tolist(), strict=True):
        playback = table.playbacks[number]
        assert playback is not None
        if (channel := before.pop(playback, None)) is None:
            channel, row = Channel(playback.voice, pair), playback.row
            for mixer in filter(None, (output.recorder, output.card)):
                mixer.add(channel, None if row["is_new"] else float(row["elapsed"]))
        channel.gains, output.channels[playback] = pair, channel
    for channel in before.values():
        channel.is_released = True
