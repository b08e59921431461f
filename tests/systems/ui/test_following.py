import numpy as np
import pytest
from scenes import RED, flat_camera, picture
from ui import show

from vitrail import (
    UI,
    App,
    Bar,
    Button,
    Camera,
    Column,
    Label,
    Transform,
    VitrailError,
    click,
    load_scene,
    save_scene,
    world_to_screen,
)


def test_it_stays_over_its_entity_in_the_same_frame_wherever_that_is_in_a_tree(app):
    eye = app.world.spawn(Transform((1, 2, 9)), Camera())
    carrier, bar = Transform(), Bar(width=40, height=6)
    rider = app.world.spawn(Transform((0, 1, 0)), parent=app.world.spawn(carrier))
    show(app, bar, follow=rider, world_offset=(0, 0.5, 0), anchor="bottom", offset=(0, -3))
    app.add_system(lambda world, dt: setattr(carrier, "x", carrier.x + 1))

    app.step(2)

    x, y, _ = world_to_screen(app.world, eye, (2, 1.5, 0))
    assert bar.rect == (round(x) - 20, round(y) - 9, 40, 6)


@pytest.mark.parametrize("why", ["behind", "gone", "no camera"])
def test_it_hides_when_its_entity_cannot_be_seen(gl, why):
    eye, thing = gl.world.spawn(Transform((0, 0, 5)), Camera()), gl.world.spawn(Transform())
    show(gl, button := Button(color="red"), follow=thing)
    assert (picture(gl) == RED).all(axis=2).any()

    gl.world.get(thing, Transform).z = 9 * (why == "behind")
    if why != "behind":
        gl.world.despawn(thing if why == "gone" else eye)

    assert not (picture(gl) == RED).all(axis=2).any()
    with pytest.raises(VitrailError, match="not on the screen"):
        click(gl, button)


def test_it_can_be_clicked_and_keeps_within_its_own_cameras_viewport(gl):
    clicks = []
    flat_camera(gl.world, viewport=(0, 0, 0.5, 1))
    right = flat_camera(gl.world, viewport=(0.5, 0, 0.5, 1))
    button = Button("", lambda: clicks.append(1), color="red", width=60)
    show(gl, button, follow=gl.world.spawn(Transform((-1, 0, 0))), camera=right)

    columns = np.flatnonzero((picture(gl)[120] == RED).all(axis=1))
    click(gl, button)

    assert (columns[0], columns[-1], clicks) == (160, 209, [1])


def test_500_bars_with_names_are_one_draw(app):
    flat_camera(app.world, 30)
    for entity in app.world.spawn_many(Transform.many(position=app.world.random.uniform(-9, 9, (500, 3)))):
        app.world.add(entity, UI(Column(Label(f"Orc {entity}"), Bar(0.5, width=30)), follow=entity))

    app.step()

    assert str(app.frame.overlay).count("draw") <= 2  # the page of glyphs may just have filled


def test_it_follows_the_same_entity_after_loading(app, tmp_path):
    flat_camera(app.world)
    ui = show(app, Bar(), follow=app.world.spawn(Transform((1, 1, 0))))
    save_scene(app.world, tmp_path / "a.json")

    with App((320, 240), backend="none") as other:
        other.world.spawn_many(Transform(), count=5)
        load_scene(other.world, tmp_path / "a.json")
        other.step()
        assert next(other.world.query(UI))[1][0].root.rect == ui.root.rect


def test_it_passes_beneath_an_older_fixed_ui(gl):
    flat_camera(gl.world)
    show(gl, Bar(1, "red", width=60, height=30))
    show(gl, Bar(1, "blue", width=60, height=30), follow=gl.world.spawn(Transform()))

    assert (picture(gl)[120, 160] == RED).all()
