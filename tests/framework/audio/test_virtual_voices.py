import numpy as np
import pytest
import soundfile
from pytest import approx

from vitrail import Sound, Transform
from vitrail.framework.audio import mixer

STEADY = Sound(np.full(4410, 0.5))
RISING = np.linspace(0.2, 0.8, 30_000)  # its level tells the place in it


@pytest.fixture
def audio(world):
    world.audio.record()
    return world.audio


def heard(app, frames=3):
    app.step(frames)
    return app.world.audio.read()


@pytest.mark.parametrize(
    "unheard",
    [{"position": (900, 0, 0)}, {"volume": 0}, {"group": "muted"}, {"sound": Sound(np.zeros(99))}],
)
def test_loops_that_nobody_hears_take_nothing_from_the_rest(app, audio, unheard):
    audio.set_volume("muted", 0)
    audio.play_music(STEADY, 0.2, fade=0)
    audio.play(STEADY, 0.4)
    fires = [audio.play(**{"sound": STEADY, "loop": True} | unheard) for _ in range(100)]

    assert heard(app) == approx(0.3) and all(each.playing for each in fires)


def test_the_loudest_are_mixed_and_the_music_however_quiet(app, audio):
    audio.play_music(STEADY, 0.001, fade=0)
    volumes = np.random.default_rng(0).permutation(np.linspace(0.002, 0.02, 150))
    for volume in volumes:
        audio.play(STEADY, volume, loop=True)

    assert heard(app) == approx(0.5 * (0.001 + np.sort(volumes)[-47:].sum()), rel=1e-5)


@pytest.mark.parametrize(("loop", "pitch", "frames"), [(False, 1, 20), (True, 1, 50), (True, 1.5, 70)])
@pytest.mark.parametrize("stream", [False, True])
def test_a_voice_comes_back_at_its_place_with_no_click(app, audio, tmp_path, loop, pitch, frames, stream):
    soundfile.write(tmp_path / "a.wav", RISING, 44100, "FLOAT")
    voice = audio.play(Sound.load(tmp_path / "a.wav", stream=stream), 1, pitch, loop=loop)
    app.step(2)
    voice.volume = 0
    others = [audio.play(STEADY, 1e-6, loop=True) for _ in range(48)]
    assert heard(app, frames - 2)[-1] == approx(0, abs=1e-4)

    voice.volume = 1
    for each in others:
        each.stop()
    mixed = heard(app, 2)[:, 0]

    assert np.abs(np.diff(mixed, prepend=0)).max() < 0.004
    assert mixed[-1] == approx(RISING[int(((frames + 2) * 735 - 1) * pitch) % len(RISING)], abs=1e-4)


def test_a_voice_that_is_crowded_out_fades(app, audio):
    audio.play(Sound(np.full((99, 2), (0.5, 0))), 0.01, loop=True)
    app.step()
    for _ in range(48):
        audio.play(Sound(np.full((99, 2), (0, 0.5))), 0.02, loop=True)
    left = heard(app)[:, 0]

    assert left[0] == approx(0.005) and left[-1] == 0 and np.abs(np.diff(left)).max() < 0.0001


def test_of_thousands_on_entities_only_the_audible_are_mixed(app, audio, monkeypatch):
    world, rendered, render = app.world, [], mixer._Playhead.render
    monkeypatch.setattr(mixer._Playhead, "render", lambda *each: rendered.append(1) or render(*each))
    cart = world.spawn(place := Transform((-1000, 0, 0)))
    torches = [world.spawn(Transform((100 * n + 2, 0, 0)), parent=cart) for n in range(2000)]
    voices = [audio.play(STEADY, loop=True, entity=each) for each in torches]
    level = 0.5 * (1 - (2 / 40) ** 4)  # at 2 m of a range of 40
    assert heard(app, 1)[-1] == approx((0, level), abs=1e-6) and len(rendered) == 1

    place.x = -1504
    assert heard(app, 1)[-1] == approx((level, 0), abs=1e-6) and voices[0].position == (-1502, 0, 0)

    world.despawn(torches[15])
    assert not heard(app)[-1].any() and [each.playing for each in voices[14:17]] == [True, False, True]


def test_a_checkpoint_from_before_any_sound_stops_them_all(app):
    kept = app.world.checkpoint()
    voice = app.world.audio.play(STEADY, loop=True)
    app.step()

    app.world.restore(kept)
    app.world.audio.record()

    assert not voice.playing and not heard(app).any()
