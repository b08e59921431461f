import time

import miniaudio
import numpy as np
import pytest
import soundfile
from pytest import approx

from vitrail import AssetError, Camera, Listener, Sound, Transform, VitrailError
from vitrail.framework.platform import speaker
from vitrail.systems.audio.playing import advance_voices

STEADY = Sound(np.full(4410, 0.5))


def tone(hertz, seconds=1.0, rate=44100):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def loudest(samples):
    return np.abs(np.fft.rfft(samples[:, 0])).argmax() * 44100 / len(samples)


@pytest.fixture
def audio(world):
    world.audio.record()
    return world.audio


def heard(app, frames=3):
    app.step(frames)
    return app.world.audio.read()


def test_a_one_shot_is_mixed_sample_for_sample_and_then_ends(app, audio):
    samples = np.column_stack([tone(300, 0.1), tone(700, 0.1)])
    voice = audio.play(Sound(samples, name="ping"))

    mixed = heard(app, 12)

    assert mixed.shape == (8820, 2) and mixed[:4410] == approx(samples, abs=1e-6) and not mixed[4410:].any()
    assert ([each.sound.name for each in audio.played], voice.playing) == (["ping"], False)


@pytest.mark.parametrize(("rate", "pitch"), [(44100, 2), (8000, 1), (48000, 0.5)])
def test_pitch_and_sample_rate(app, audio, rate, pitch):
    audio.play(Sound(tone(440, 2, rate), rate), pitch=pitch)

    assert loudest(heard(app, 60)) == 440 * pitch


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("name", "kind"),
    [("a.wav", "PCM_24"), ("a.wav", "FLOAT"), ("a.ogg", None), ("a.mp3", None), ("é.flac", None)],
)
def test_each_format_plays(app, audio, tmp_path, name, kind, stream):
    soundfile.write(tmp_path / name, tone(440, rate=22050), 22050, kind)
    sound = Sound.load(tmp_path / name, stream=stream)
    audio.play(sound)

    assert (loudest(heard(app, 60)), sound.duration) == (440, approx(1, abs=0.12))


def test_streamed_music_loops_with_no_seam_and_cross_fades(app, audio, tmp_path):
    soundfile.write(tmp_path / "a.flac", tone(440, 0.5), 44100)
    music = Sound.load(tmp_path / "a.flac", stream=True)
    audio.play_music(music, fade=0)
    app.add_system(lambda world, dt: world.time.frame <= 120 and audio.play_music(music))
    assert heard(app, 120)[:, 1] == approx(tone(440, 2), abs=1e-4)

    audio.play_music(STEADY, fade=1)
    assert heard(app, 30)[-441:].mean() == approx(0.25, abs=0.02)
    assert heard(app, 40)[-441:] == approx(0.5)


def test_volumes_multiply_and_a_change_does_not_click(app, audio):
    audio.set_volume("voices", 0.5)
    audio.set_volume("master", 0.5)
    audio.set_volume("music", 0)
    voice = audio.play(STEADY, 0.8, loop=True, group="voices")
    assert heard(app) == approx(0.1)

    voice.stop()
    assert np.abs(np.diff(heard(app)[:, 0], prepend=0.1)).max() < 0.001
    assert not heard(app).any()


@pytest.mark.parametrize(
    ("place", "gains"),
    [
        ((0, 0, -2), (0.5**0.5,) * 2),
        ((3, 0, 0), (0, 1)),
        ((-16, 0, 0), (0.25 * (1 - 0.4**4), 0)),
        ((0, 41, 0), (0, 0)),
    ],
)
def test_a_placed_sound_is_panned_and_fades_with_distance(app, audio, place, gains):
    app.world.spawn(Transform(), Camera())
    audio.play(STEADY, position=place)

    assert heard(app)[-1] == approx(np.multiply(gains, 0.5), abs=1e-4)


def test_a_voice_follows_its_entity_past_a_turned_listener(app, audio):
    app.world.spawn(Transform(), Camera())
    app.world.spawn(Transform().look_at((0, 0, 1)), Listener())
    bee = app.world.spawn(place := Transform(position=(1, 0, 0)))
    voice = audio.play(STEADY, loop=True, entity=bee)
    assert heard(app)[-1] == approx((0.5, 0), abs=1e-6)

    place.x = -1
    assert heard(app)[-1] == approx((0, 0.5), abs=1e-6)

    app.world.despawn(bee)
    app.step()
    assert not voice.playing


def test_too_many_voices_do_not_overflow_and_all_end_on_time(app, audio):
    audio.play_music(STEADY)
    for _ in range(200):
        audio.play(STEADY)

    assert heard(app, 5).max() == 1 and all(each.playing for each in audio.played)
    app.step()
    assert [each.playing for each in audio.played] == [True] + [False] * 200


def test_a_sound_card_pulls_samples_and_none_means_silence(world, monkeypatch):
    monkeypatch.setattr(speaker, "_backends", lambda _: [miniaudio.Backend.NULL])
    card, pulled = speaker.Speaker(), []
    mix = card.mixer().mix
    monkeypatch.setattr(card.mixer(), "mix", lambda count: pulled.append(mix(count)) or pulled[-1])
    world.audio.play(STEADY, loop=True)
    world.resources.add(card)
    advance_voices(world)
    for _ in range(1000):
        time.sleep(0.01 * (not pulled or not pulled[-1].any()))
    card.close()
    assert pulled[-1] == approx(0.5)

    monkeypatch.setattr(speaker, "_backends", lambda _: [miniaudio.Backend.WEBAUDIO])
    assert speaker.Speaker().mixer() is None


@pytest.mark.parametrize("data", [b"", b"RIFF\0\0\0\0WAVEfmt ", b"OggS" + bytes(99), b"hello" * 999])
@pytest.mark.parametrize("stream", [False, True])
def test_an_undecodable_file_is_named(tmp_path, data, stream):
    (tmp_path / "a.ogg").write_bytes(data)

    with pytest.raises(AssetError, match=r"a\.ogg.*no sound that can be decoded"):
        Sound.load(tmp_path / "a.ogg", stream=stream)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda audio: audio.play("ping.wav"), "must be a Sound"),
        (lambda audio: audio.play(STEADY, group="efects"), "Did you mean 'effects'"),
        (lambda audio: audio.play(STEADY, pitch=float("nan")), "pitch"),
        (lambda audio: Sound([20000, -20000]), "from −1 to 1"),
    ],
)
def test_a_mistake_plays_nothing(audio, action, message):
    with pytest.raises(VitrailError, match=message):
        action(audio)

    assert audio.played == []


def test_the_nearest_of_several_listeners_hears_a_sound(app, audio):
    for x in (0, 100):
        app.world.spawn(Transform((x, 0, 0)), Listener())
    audio.play(STEADY, position=(102, 0, 0))

    assert heard(app)[-1] == approx((0, 0.5), abs=0.01)


def test_a_recording_hears_a_loop_that_began_before_it_once(app):
    app.world.audio.play(STEADY, loop=True)
    app.step()

    app.world.audio.record()
    app.step(6)

    assert app.world.audio.read()[-1] == approx([0.5, 0.5], abs=0.01)
