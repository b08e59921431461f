import pytest
from bodies import ball, block, slab, walker

from vitrail import ArgumentError, Collider, Joint, RigidBody, Transform, load_scene, save_scene

FLAT = {"z", "rotate_x", "rotate_y"}


def test_a_locked_body_stays_in_its_plane_whatever_hits_or_pushes_it(app):
    slab(app.world)
    _, place, body = ball(app.world, (0, 2, 0), Collider.box(), lock=FLAT, velocity=(1, 0, 3))
    ball(app.world, (0.5, 2, -3), velocity=(0, 0, 9))
    app.step(10)
    body.velocity, body.angular_velocity = (2, 0, 5), (90, 90, 90)
    body.apply_impulse((0, 0, 9), at=(1, 3, 0))

    app.step(90)

    assert place.x > 0.3 and (place.z, *place.rotation[:2]) == pytest.approx((0, 0, 0), abs=1e-5)


def test_a_lock_is_saved_checked_and_can_be_lifted(app, tmp_path):
    _, place, body = ball(app.world, (0, 2, 0), lock={"y"})
    app.step(10)
    save_scene(app.world, tmp_path / "a.json")
    assert place.y == 2 and app.world.get(load_scene(app.world, tmp_path / "a.json")[0], RigidBody).lock == {
        "y"
    }

    body.lock = ()
    app.step(10)
    assert place.y < 2
    with pytest.raises(ArgumentError, match="rotate_z"):
        body.lock = {"roll"}


@pytest.mark.parametrize("kind", ["box", "convex", "mesh"])
@pytest.mark.parametrize("speed", [8, 14])
def test_a_body_jumps_through_a_one_way_platform_and_lands_on_it(app, kind, speed):
    app.world.spawn(Transform((0, 1.75, 0)), block(kind, (4, 0.5, 4), one_way=True))
    _, place, _ = ball(app.world, (0, 0.5, 0), velocity=(0, speed, 0))

    app.step(240)

    assert place.y == pytest.approx(2.5, abs=0.02)


@pytest.mark.parametrize("kind", ["box", "convex", "mesh"])
@pytest.mark.parametrize("shape", ["capsule", "box"])
@pytest.mark.parametrize(("speed", "height"), [(7.5, 2), (5.5, 0)])
def test_a_character_lands_on_a_one_way_platform_only_if_it_jumps_high_enough(
    app, kind, shape, speed, height
):
    slab(app.world)
    app.world.spawn(Transform((0, 1.75, 0)), block(kind, (4, 0.5, 4), one_way=True))
    _, place, character = walker(app.world, shape=shape)
    app.step(5)

    character.jump(speed)
    app.step(150)

    assert place.y == pytest.approx(height, abs=0.03) and character.grounded


def test_both_pass_through_its_side(app):
    slab(app.world, friction=0)
    slab(app.world, (2, 0.5, 0), (1, 0.4, 9), one_way=True)
    (_, first, character), (_, second, _) = (
        walker(app.world),
        ball(app.world, (0, 0.5, 3), velocity=(2, 0, 0)),
    )
    character.walk((2, 0, 0))

    app.step(180)

    assert first.x > 5.9 and second.x > 3.5 and max(first.y, second.y - 0.5) < 0.03


def test_a_slider_moves_along_its_axis_to_its_limit(app):
    entity, place, _ = ball(app.world, (0, 5, 0))
    app.world.add(entity, Joint.slider(axis=(1, 0, 0), limits=(-1, 1.5), motor=1))

    app.step(60)
    assert place.position == pytest.approx((1, 5, 0), abs=0.03)
    app.step(120)
    assert place.position == pytest.approx((1.5, 5, 0), abs=0.03)


def test_a_spring_stretches_by_hookes_law(app):
    entity, place, _ = ball(app.world, (0, 4, 0), mass=2)
    app.world.add(entity, Joint.spring(other_anchor=(0, 5, 0), stiffness=40, damping=10))

    app.step(300)

    assert place.y == pytest.approx(4 - 2 * 9.81 / 40, abs=0.02)


def test_a_rope_is_slack_until_its_length_and_keeps_that_in_a_save(app, tmp_path):
    entity, place, _ = ball(app.world, (0, 4, 0))
    app.world.add(entity, Joint.rope(other_anchor=(0, 5, 0), length=3))
    app.step(20)
    assert place.y == pytest.approx(4 - 9.81 / 18, abs=0.03)
    save_scene(app.world, tmp_path / "a.json")
    app.world.despawn(entity)

    (entity,) = load_scene(app.world, tmp_path / "a.json")
    app.step(200)

    assert app.world.get(entity, Transform).y == pytest.approx(2, abs=0.03)


def test_a_locked_character_does_not_slide_round_another(app):
    slab(app.world)
    walker(app.world, (2, 0.05, 0.01), lock={"z"})
    _, place, character = walker(app.world, lock={"z"})
    character.walk((3, 0, 1))

    app.step(120)

    assert place.z == 0 and place.x < 2


@pytest.mark.parametrize("kind", ["box", "convex", "mesh", "lift"])
@pytest.mark.parametrize(
    "shape", [Collider.sphere(0.3), Collider.box(0.6), Collider.capsule(0.1, 0.6)], ids=repr
)
def test_a_body_stays_on_a_one_way_platform_however_fast_it_lands(app, kind, shape):
    speeds, rise = [1, 2, 3, 4.5, 6.3, 8, 11, 15, 22, 30, 45], 1 if kind == "lift" else 0
    lift = [RigidBody("kinematic", velocity=(0, rise, 0))] * rise
    app.world.spawn(
        Transform((0, -0.1, 0)), block("box" if rise else kind, (40, 0.2, 4), one_way=True), *lift
    )
    places = [
        ball(app.world, (1.5 * n - 9, 1 + 0.07 * n, 0), shape, velocity=(0, -speed, 0), lock_rotation=True)[1]
        for n, speed in enumerate(speeds)
    ]

    app.step(60)

    assert [each.y for each in places] == pytest.approx([0.3 + rise] * len(speeds), abs=0.02)
