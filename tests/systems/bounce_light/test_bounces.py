"""A closed room whose walls glow with E and give back a share R of the light shows E / (1 - R) everywhere."""

import numpy as np
import pytest
from scenes import centre, decode, encode, near, picture

from vitrail import (
    App,
    ArgumentError,
    Camera,
    DeferredPipeline,
    Environment,
    Light,
    LightVolume,
    Material,
    Mesh,
    MeshRenderer,
    RenderTexture,
    Shader,
    Texture,
    Transform,
    VitrailWarning,
    load_scene,
    save_scene,
    settle_light,
)

TRIANGLE_CUBE = Mesh.cube().copy()
TRIANGLE_CUBE.update(positions=Mesh.cube().positions * 1.0001)  # so that rays meet it as triangles


def matt(share=0.5, glow=0.0, **options):
    color = tuple(np.broadcast_to(encode(share) / 255, 3).tolist())
    return Material.phong(color, specular=0, emissive="white", emissive_strength=glow, **options)


def box(world, middle, size, material, mesh=None):
    return world.spawn(Transform(position=middle, scale=size), MeshRenderer(mesh or Mesh.cube()), material)


def room(world, material, mesh=None, wall=0.2, x=0, spacing=0.75, **sides):
    """3 m each way about (x, 0, 0). A side may have another material, or None."""
    made = {}
    for number, name in enumerate(("right", "left", "ceiling", "floor", "front", "back")):
        axis = np.eye(3)[number // 2]
        middle, size = (
            axis * (1.5 + wall / 2) * (-1) ** number + (x, 0, 0),
            np.where(axis, wall, 3 + 2 * wall),
        )
        if (own := sides.get(name, material)) is not None:
            made[name] = box(world, middle, size, own, mesh)
    if spacing:  # fewer probes than usual, for speed
        world.spawn(Transform(position=(x, 0, 0)), LightVolume(3.4, spacing))
    return made


@pytest.fixture
def lit(gl):
    gl.resize(64, 48)
    gl.world.spawn(Transform(position=(0, 0, 1.4)), Camera(fov=100))
    gl.world.resources.add(Environment(ambient=0, bounce_light=True))
    return gl


def light(app, settle=True):
    if settle:
        settle_light(app)
    return decode(picture(app) / 255)


@pytest.mark.parametrize("mesh", [None, TRIANGLE_CUBE], ids=["boxes", "triangles"])
@pytest.mark.parametrize(("share", "glow"), [(0.5, 0.25), (0.8, 0.1)])
def test_light_bounces_until_none_is_left(lit, share, glow, mesh):
    room(lit.world, matt(share, glow), mesh)

    assert np.abs(light(lit) - 0.5).max() < 0.02


def test_a_round_room_of_one_inward_facing_mesh_is_lit_alike(lit):
    sphere = Mesh.sphere(segments=16)
    box(lit.world, (0, 0, 0), 4, matt(0.5, 0.25), Mesh(sphere.positions, indices=sphere.indices[:, ::-1]))

    assert np.abs(light(lit) - 0.5).max() < 0.02


def test_a_lamp_in_a_sphere_adds_its_light_times_the_share_squared_over_the_rest(lit):
    sphere = Mesh.sphere(segments=32)
    box(lit.world, (0, 0, 0), 4, matt(0.6), Mesh(sphere.positions, indices=sphere.indices[:, ::-1]))
    lit.world.spawn(Transform(), Light.point(intensity=1, range=100, shadows=True))

    assert light(lit).mean() == pytest.approx(0.25 * 0.6 / 0.4, rel=0.04)


def test_each_of_several_lamps_adds_its_own_light(lit):
    room(lit.world, matt(0.6), TRIANGLE_CUBE)
    box(lit.world, (0, -1, -0.5), 1, matt(0.6))
    places = {"#f00": (-1, 1, 0), "#0f0": (1, -1.2, -0.5), "#00f": (0, 0, 1)}
    lamps = [
        lit.world.get(
            lit.world.spawn(Transform(position=at), Light.point(color, 0.2, shadows=color != "#0f0")), Light
        )
        for color, at in places.items()
    ]
    together = light(lit)

    for channel, lamp in enumerate(lamps):
        for each in lamps:
            each.intensity = 0.2 * (each is lamp)
        assert np.abs(light(lit) - together)[..., channel].max() < 0.01


@pytest.mark.parametrize(("mesh", "wall"), [(None, 0.2), (TRIANGLE_CUBE, 0.2), (None, 0.04)])
def test_walls_keep_out_the_sun_and_the_sky(lit, mesh, wall):
    room(lit.world, matt(0.73), mesh, wall, spacing=None)
    box(lit.world, (0, -1.6 - wall, 0), (12, 0.2, 12), matt(0.73))
    lit.world.spawn(Transform().look_at((-0.5, -0.7, 0.4)), Light.directional(intensity=8, shadows=True))
    lit.world.resources[Environment].ambient = 2

    inside = light(lit)

    assert inside.mean() < 0.002 and np.percentile(inside, 99) < 0.02  # outside it is over 2


def test_the_open_sky_lights_as_it_does_with_no_bounce(lit):
    sky = lit.world.resources[Environment]
    sky.sky_light, sky.sky_rotation = True, 40
    sky.panorama = Texture(np.linspace((0.1, 0.9, 0.3), (0.9, 0.1, 0.3), 64)[None].repeat(32, 0), srgb=False)
    box(lit.world, (0, 0, -1), (3, 3, 0.2), matt(0.8))
    bounced = light(lit)

    sky.bounce_light = False

    assert near(centre(encode(bounced)), centre(picture(lit)), 5)


def test_sun_through_red_glass_makes_the_whole_room_red(lit):
    room(lit.world, matt(0.7), right=Material.pbr("#ff2020", transmission=1, roughness=0))
    lit.world.spawn(Transform().look_at((-1, -1, 0)), Light.directional(intensity=1, shadows=True))

    red, green, _ = light(lit)[2, 32]  # on the ceiling, which the sun does not reach

    assert red > 0.1 and green < 0.03 * red


def test_the_holes_of_a_cut_out_let_in_their_share_of_the_sky(lit):
    lit.world.resources[Environment].ambient = 1
    walls = room(lit.world, matt(0), ceiling=None, floor=matt(1))
    whole = light(lit)[-1, 32, 0]
    bars = Texture([[(255, 255, 255, 255 * (n % 16 < 12)) for n in range(128)]])

    lit.world.spawn(
        Transform(position=(0, 1.7, 0)), MeshRenderer(Mesh.plane(4)), matt(0, texture=bars, alpha="clip")
    )

    assert "ceiling" not in walls and light(lit)[-1, 32, 0] == pytest.approx(whole / 4, rel=0.2)


def test_a_tiny_bright_thing_lights_the_room_smoothly_as_a_lamp_would(lit):
    room(lit.world, matt(0), back=matt(0.8), spacing=0.5)
    box(lit.world, (0, 0, 0.5), 0.04, matt(0, 5000), Mesh.sphere())
    lit.world.spawn(Transform(position=(0, 0, -1)), Camera.orthographic(2, order=1))

    y, x = np.mgrid[-0.98:0.98:48j, -1.31:1.31:64j]
    expected = 0.8 * 5000 * 0.02**2 * 2 / (x**2 + y**2 + 4) ** 1.5
    assert np.abs(light(lit)[..., 0] / expected - 1).max() < 0.2


def test_a_moving_thing_is_lit_by_the_room_and_soon_costs_nothing(lit):
    room(lit.world, matt(0.5, 0.25))
    settle_light(lit)
    ball = lit.world.get(box(lit.world, (0, 0, 0), 0.6, matt(0.8), Mesh.sphere()), Transform)
    lit.add_system(lambda world, dt: setattr(ball, "x", 0.1 * np.sin(9 * world.time.elapsed)))

    for _ in range(30):
        lit.step()
        assert "probes" not in str(lit.frame.setup)

    assert near(centre(picture(lit)), encode(0.8 * 0.5), 3)


@pytest.mark.parametrize("change", ["lamp", "door"])
def test_a_change_shows_within_two_seconds_and_ends_as_if_it_had_always_been_so(lit, change):
    door = room(lit.world, matt(0.6))["front"]
    lamp = lit.world.spawn(Transform(position=(0, 0, 3)), Light.point(intensity=3, shadows=True))
    assert light(lit).max() < 0.01

    if change == "lamp":
        lit.world.get(lamp, Transform).position = 0, 1, 1
        lit.world.get(lamp, Light).intensity = 0.5
    else:
        lit.world.get(door, Transform).x += 2
    ceiling = [light(lit, settle=False)[2:6].mean() for _ in range(120)]
    lit.step(120)
    assert "probes" not in str(lit.frame.setup)
    followed, lit.world.resources[Environment].bounce_light = light(lit, settle=False), False
    lit.step()
    lit.world.resources[Environment].bounce_light = True

    assert np.abs(followed - light(lit)).max() < 0.01
    assert ceiling[-1] == pytest.approx(followed[2:6].mean(), rel=0.1) and ceiling[-1] > 0.02
    assert np.diff(ceiling[1:]).max() < 0.1 * ceiling[-1]


def test_every_run_and_both_pipelines_give_the_same_pictures(offscreen_app):
    def run(**options):
        with App((64, 48), backend="offscreen", **options) as app:
            app.pipeline.msaa = 1
            app.world.spawn(Transform(position=(0, 0, 1.4)), Camera(fov=100))
            room(app.world, matt(0.6), ceiling=matt(0, 1), floor=Material.pbr("tan", roughness=0.3))
            app.world.resources[Environment].bounce_light = True
            app.step(40)
            return picture(app)

    first = run()

    assert first.std() > 5 and (run() == first).all()
    assert np.percentile(np.abs(run(pipeline=DeferredPipeline()) - first), 98) <= 2


def test_a_mirror_ball_shows_the_walls_of_its_own_room_and_not_the_sky(lit):
    lit.world.resources[Environment].ambient = 5
    room(
        lit.world,
        matt(0),
        left=Material.unlit("#ff0000"),
        right=Material.unlit("#00ff00"),
        front=Material.unlit("#0000ff"),
    )
    box(lit.world, (0, 0, 0), 1.2, Material.pbr(metallic=1, roughness=0.05), Mesh.sphere())

    row = light(lit)[24]

    assert np.abs(row[[25, 32, 39]] - [(1, 0, 0), (0, 0, 1), (0, 1, 0)]).max() < 0.2


def test_users_shaders_are_lit_by_it_and_give_it_their_colour_and_their_glow(lit):
    painted = Shader(
        "void surface(inout Surface s) { s.color.rgb = vec3(0.5, 0.75, 0); s.emission = vec3(0.2); }"
    )
    reading = Shader("""
        #include <surroundings>
        vec4 effect(vec2 uv) { return vec4(surrounding_light(vec3(0.0), vec3(0.0, 1.0, 0.0)), 1.0); }
    """)
    room(lit.world, matt(1, shader=painted))
    assert np.abs(light(lit) - (0.4, 0.8, 0.2)).max() < 0.03

    lit.pipeline.insert(
        "read", lambda context: context.blit(Texture([[0]]), "camera_color", Material.unlit(shader=reading))
    )

    assert np.abs(light(lit) - (0.4, 0.8, 0.2)).max() < 0.03


@pytest.mark.slow
def test_a_large_level_has_fine_probes_wherever_the_camera_goes(lit):
    lit.world.resources[Environment].ambient = 1
    box(lit.world, (0, -1.8, 0), (600, 0.2, 600), matt(0.5))
    room(lit.world, matt(0.5, 0.1), spacing=None)
    room(lit.world, matt(0.5, 0.3), x=200, spacing=None)
    assert np.abs(light(lit) - 0.2).mean() < 0.01

    for _, (eye, _) in lit.world.query(Transform, Camera):
        eye.x = 200

    assert np.abs(light(lit) - 0.6).mean() < 0.02


def test_outside_a_light_volume_the_sky_lights_as_before(lit):
    lit.world.resources[Environment].ambient = 0.5
    room(lit.world, matt(0.5), spacing=None)
    volume = lit.world.spawn(Transform(position=(20, 0, 0)), LightVolume(4, 1))
    assert np.abs(light(lit) - 0.25).max() < 0.01

    lit.world.get(volume, Transform).x = 0

    assert light(lit).max() < 0.01


def test_walls_that_let_some_light_through_bounce_the_rest(lit):
    room(lit.world, matt(0.8, 0.1), wall=0.02)
    solid = light(lit).mean()
    for entity, (_, _) in lit.world.query(MeshRenderer, Material):
        lit.world.add(entity, matt(0.8, 0.1, alpha="blend"))
        lit.world.get(entity, MeshRenderer).color = 1, 1, 1, 0.96

    assert light(lit).mean() == pytest.approx(solid, rel=0.15) and solid > 0.3  # with no bounce it is 0.1


def test_a_window_of_clear_glass_lets_in_no_more_than_the_hole(lit):
    lit.world.resources[Environment].ambient = 0.5
    room(lit.world, matt(0.7), front=None)
    open_air = light(lit).mean()

    box(lit.world, (0, 0, 1.6), (3.4, 3.4, 0.01), Material.pbr(transmission=1, roughness=0))

    assert light(lit).mean() == pytest.approx(0.96 * open_air, rel=0.04)


def test_a_room_that_is_moved_far_keeps_the_sky_out_again(lit):
    lit.world.resources[Environment].ambient = 1
    room(lit.world, matt(0.5))
    assert light(lit).max() < 0.01

    for (places,) in lit.world.columns(Transform):
        places.position[:, 0] += 50
    lit.step(150)

    assert light(lit, settle=False).max() < 0.01


def test_a_trembling_volume_still_settles(lit):
    room(lit.world, matt(0.5, 0.25))
    ((_, (place, _)),) = lit.world.query(Transform, LightVolume)
    lit.add_system(lambda world, dt: setattr(place, "x", place.x + 1e-4))

    lit.step(150)

    assert np.abs(light(lit, settle=False) - 0.5).max() < 0.02


def test_a_camera_that_sees_only_other_layers_is_not_in_the_room(lit):
    lit.world.resources[Environment].ambient = 1
    room(lit.world, matt(0.5))
    next(lit.world.query(Camera))[1][0].layers = {0}
    lit.world.spawn(Transform(), Camera(layers={5}, target=(portrait := RenderTexture((8, 8)))))
    lit.world.spawn(Transform(position=(0, 0, -1)), MeshRenderer(Mesh.quad(), layer=5), matt(0.5))

    assert light(lit).max() < 0.01 and near(centre(portrait.read()), encode(0.5))


def test_a_frame_that_raises_loses_no_light(lit):
    room(lit.world, matt(0.5, 0.25))
    faults = [ZeroDivisionError]

    def fail_once(context):
        if faults:
            raise faults.pop()

    lit.pipeline.insert("fail", fail_once)
    with pytest.raises(ZeroDivisionError):
        lit.step()

    assert np.abs(light(lit) - 0.5).max() < 0.02


def test_odd_scenery_gives_no_error_and_the_last_of_it_may_go(lit):
    lit.world.resources[Environment].ambient = 0.5
    assert light(lit).max() < 0.1
    things = [
        box(lit.world, (0, 0, -n), size, matt(0.5)) for n, size in enumerate([(9, 9, 0), (1, 0, 0), 0, -1])
    ]
    assert near(centre(encode(light(lit))), encode(0.25), 3)

    lit.world.despawn_many(things)
    lit.step(20)

    assert "probes" not in str(lit.frame.setup)


def test_too_many_entities_warn_once_and_the_largest_still_count(lit, monkeypatch):
    monkeypatch.setattr("vitrail.systems.bounce_light.scenery.MAX_ENTITIES", 6)
    lit.world.spawn_many(Transform.many(position=[(1, 1, 1.4)] * 9, scale=0.01), MeshRenderer(Mesh.cube()))
    room(lit.world, matt(0.5, 0.25))

    with pytest.warns(VitrailWarning, match="only the largest 6 entities"):
        assert np.abs(light(lit) - 0.5).max() < 0.02


def test_a_frame_that_traces_can_be_captured(lit, tmp_path):
    room(lit.world, matt(0.5, 0.25))

    lit.capture_frame(tmp_path / "frame.html")

    assert "probes: trace" in (tmp_path / "frame.html").read_text("utf-8")


def test_with_no_pixels_it_is_only_a_setting_and_is_saved(app, tmp_path):
    with pytest.raises(ArgumentError, match="bounce_light = True"):
        settle_light(app)
    room(app.world, matt(), spacing=0.5)
    app.world.resources[Environment].bounce_light = True
    settle_light(app)
    app.step()
    save_scene(app.world, tmp_path / "room.json")

    with App(backend="none") as other:
        load_scene(other.world, tmp_path / "room.json")
        ((_, (volume,)),) = other.world.query(LightVolume)
        assert other.world.resources[Environment].bounce_light
    assert (volume.size, volume.spacing) == ((3.4, 3.4, 3.4), 0.5)


@pytest.mark.parametrize("arguments", [(0,), ((1, 2),), ((1, -1, 1),), (1, 0), (float("nan"),), ("big",)])
def test_a_bad_volume_is_refused(arguments):
    with pytest.raises(ArgumentError, match="LightVolume"):
        LightVolume(*arguments)
