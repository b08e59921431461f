import numpy as np
import pytest
from pytest import approx
from scenes import WHITE, centre, draws, flat_camera, picture

from vitrail import App, Emitter, Particles, Texture, Transform, VitrailError, burst


@pytest.fixture(autouse=True)
def camera(world):
    flat_camera(world, 100)


def places(app):
    return np.concatenate([np.empty((0, 3)), *(draw.matrices[:, :, 3] for draw in draws(app))])


@pytest.mark.parametrize("dt", [1 / 60, 1 / 200])
def test_a_rate_and_a_lifetime_give_a_steady_crowd(app, dt):
    app.world.spawn(Transform(), Emitter(Particles(lifetime=2), rate=50))

    app.step(round(1 / dt), dt)
    assert len(places(app)) == 50

    app.step(round(3 / dt), dt)
    assert len(places(app)) == approx(100, abs=1)


def test_a_particle_flies_and_changes_as_arithmetic_says(app):
    kind = Particles(
        lifetime=2,
        speed=3,
        direction=(0, 0, -1),
        spread=0,
        gravity=(0, -10, 0),
        colors=["red", "blue", "black"],
        sizes=[1, 5],
    )
    app.world.spawn(Transform(position=(1, 0, 0)).look_at((9, 0, 0)), Emitter(kind).burst(1))

    app.step(31)

    (draw,) = draws(app)
    assert places(app)[0] == approx((2.5, -1.25, 0), abs=1e-4)
    assert (draw.matrices[0, 0, 0], *draw.colors[0]) == approx((2, 0.5, 0, 0.5, 1), abs=0.02)


@pytest.mark.parametrize(
    ("shape", "extent", "inner"),
    [("sphere", (4, 4, 4), 1 / 8), ("disc", (4, 0, 4), 1 / 4), ("box", (4, 4, 4), np.pi / 48)],
)
def test_each_shape_is_filled_evenly(app, shape, extent, inner):
    burst(app.world, Particles(shape=shape, extent=4), (0, 0, 0), 5000)
    app.step()

    assert np.ptp(places(app), axis=0) == approx(extent, abs=0.15)
    assert (np.linalg.norm(places(app), axis=1) < 1).mean() == approx(inner, abs=0.02)


def test_spread_is_a_cone_and_drag_slows(app):
    burst(app.world, Particles(lifetime=9, speed=4, spread=30, drag=2), (0, 0, 0), 999)
    app.step(300)

    lengths = np.linalg.norm(places(app), axis=1)

    assert lengths == approx(2, abs=0.05) and np.degrees(
        np.arccos(places(app)[:, 1] / lengths)
    ).max() == approx(30, abs=0.5)


def test_emitters_of_equal_particles_share_a_draw_and_a_limit_and_their_particles_outlive_them(app):
    emitters = [app.world.spawn(Transform(), Emitter(Particles(limit=25)).burst(10)) for _ in range(3)]
    app.step()

    app.world.despawn_many(emitters)
    app.step(30)
    assert [draw.count for draw in draws(app)] == [25]

    app.step(31)
    assert draws(app) == []


def test_they_stand_still_in_a_pause_and_end_with_the_state(app):
    app.add_state("next")
    burst(app.world, Particles(), [(0, 0, 0), (5, 0, 0)], 3)
    app.step(5)
    before, app.time.paused = places(app), True
    app.step(5)
    assert len(before) == 6 and (places(app) == before).all()

    app.world.states.switch("next")
    app.step()
    assert draws(app) == []


def test_they_leave_the_games_own_luck_alone(app):
    burst(app.world, Particles(), (0, 0, 0), 9)
    app.step()

    assert app.world.random.random() == App(backend="none").world.random.random()


def test_they_face_any_camera(gl):
    gl.world.get(flat_camera(gl.world), Transform).position = (9, 9, 0)
    gl.world.get(1, Transform).look_at((0, 0, 0))
    burst(gl.world, Particles(sizes=[1], texture=Texture([[255]])), (0, 0, 0))

    pixels = picture(gl)

    assert (centre(pixels), (pixels[..., 0] > 0).sum()) == (WHITE, 3600)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"lifetime": (2, 1)}, "most lifetime"), ({"colors": "red"}, "a list"), ({"shape": "cube"}, "Valid")],
)
def test_mistakes_raise_at_once(options, message):
    with pytest.raises(VitrailError, match=message):
        Particles(**options)
