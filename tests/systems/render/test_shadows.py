import numpy as np
import pytest
from scenes import at, centre, encode, flat_camera, near, picture, quad, sun

from vitrail import (
    Camera,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    Texture,
    Transform,
    VitrailWarning,
    world_to_screen,
)

MATTE = Material.phong(specular=0)
DARK, LIT = encode(0.05), encode(0.55)
FILTERS = "hard", "pcf", "pcss"


def wall(world, **options):
    """A lit wall. Casters at z = 20 are behind the camera, so it sees nothing but their shadows."""
    flat_camera(world)
    world.spawn(*quad(size=8, material=MATTE))
    return world.get(sun(world, intensity=0.5, shadows=True, **options), Light)


def reds(app, *xs):
    pixels = picture(app)
    return [at(pixels, x, 0)[0] for x in xs]


def shadow_draws(app):
    commands = [each for buffer in app.frame.buffers for each in buffer.commands]
    return [each.count for each in commands if getattr(each, "is_auxiliary", False)]


@pytest.mark.parametrize("shadow_filter", FILTERS)
def test_a_ring_out_of_view_casts_a_ring(either, shadow_filter):
    wall(either.world, shadow_filter=shadow_filter, shadow_softness=0.005)
    either.world.spawn(Transform((0, 0, 20), Quat.euler(90), 3), MeshRenderer(Mesh.torus()))

    assert near(reds(either, 0, 1.05, -1.05, 2), [LIT, DARK, DARK, LIT])


@pytest.mark.parametrize(
    "light", [Light.point, Light.spot, lambda **options: Light.spot(angle=150, **options)]
)
def test_local_lights_cast_shadows_that_grow_with_distance(either, light):
    flat_camera(either.world)
    either.world.spawn(*quad(size=8, material=MATTE))
    either.world.spawn(Transform((0, 0, 24)), light(intensity=288, range=300, shadows=True))
    either.world.spawn(*quad(z=12, size=1))

    assert near(reds(either, 0, 0.8, 1.2), [DARK, DARK, LIT])


@pytest.mark.parametrize("way", [*np.eye(3), *-np.eye(3), np.ones(3) / 3**0.5])
def test_a_point_light_casts_in_every_direction(gl, way):
    world = gl.world
    world.spawn(Transform(), Light.point(intensity=18, range=99, shadows=True))
    world.spawn(Transform(scale=12), MeshRenderer(Mesh.sphere()), MATTE.replace(cull="front"))
    eye = Transform(way * 3).look_at(way * 6)
    world.spawn(eye, Camera.orthographic(4))
    world.spawn(Transform(way * 2 + np.array(eye.right) * 0.3, scale=0.4), MeshRenderer(Mesh.sphere()))

    assert near(reds(gl, 0.9, -0.9), [DARK, LIT], 2)


def test_several_lights_each_cast_their_own(either):
    world = either.world
    flat_camera(world)
    world.spawn(*quad(size=8, material=MATTE))
    world.spawn(*quad(z=20, size=0.6))
    sun(world, (-1.5, 0, -20), color="red", shadows=True)
    world.spawn(Transform((0, 0, 40)), Light.point("lime", 1600, 400, shadows=True))
    world.spawn(Transform((-1.5, 0, 40)), Light.spot("blue", 1600, 400, angle=20, shadows=True))
    pixels = picture(either)

    assert near([at(pixels, x, 0) for x in (-1.5, 0, 1.5)], np.where(np.eye(3), DARK, 255))


def test_strength_cast_receive_visibility_and_layers(either):
    world = either.world
    light = wall(world, shadow_strength=0.6)
    caster = quad(z=20)
    world.spawn(*caster)
    world.spawn(*quad(x=1, z=1, size=1, material=MATTE, receive_shadows=False))
    assert near(reds(either, 0, 0.8), [encode(0.25), LIT])

    for owner, name, value in (
        (caster[1], "cast_shadows", False),
        (caster[1], "visible", False),
        (light, "shadows", False),
    ):
        setattr(owner, name, value)
        assert near(reds(either, 0), LIT)
        setattr(owner, name, not value)
    caster[1].layer = 3
    next(world.query(Camera))[1][0].layers = {0}
    assert near(reds(either, 0), LIT)


def test_a_cut_out_casts_a_cut_out_shadow(either):
    wall(either.world)
    half = Texture([[(255, 0)] * 8 + [(255, 255)] * 8])
    either.world.spawn(*quad(z=20, material=Material.unlit(texture=half, alpha="clip")))

    assert near(reds(either, -0.5, 0.5), [LIT, DARK])


def test_light_through_a_hole_lights_the_inside(either):
    holed = np.full((64, 64, 2), 255)
    holed[:4, :, 1] = 0  # a hole at the top, 0.39 m in radius
    material = MATTE.replace(texture=Texture(holed), alpha="clip", cull="off")
    either.world.spawn(Transform(scale=4), MeshRenderer(Mesh.sphere()), material)
    either.world.spawn(Transform().look_at((0, -1, 0)), Camera.orthographic(4))
    sun(either.world, (0, -1, 0), intensity=0.5, shadows=True)

    assert near(reds(either, 0.1, 1), [LIT, DARK], 2)


@pytest.mark.parametrize("shadow_filter", FILTERS)
@pytest.mark.parametrize(
    ("alpha", "through"), [("blend", (0.5, 0.25, 0.25)), ("multiply", (1, 0.5, 0.5)), ("add", (1, 1, 1))]
)
def test_glass_casts_a_partial_shadow_in_its_colour(either, alpha, through, shadow_filter):
    wall(either.world, shadow_filter=shadow_filter)
    either.world.spawn(*quad((1, 0, 0, 0.5), z=20, material=Material.unlit(alpha=alpha)))
    either.world.spawn(*quad("#00f8", z=-3, material=Material.unlit(alpha=alpha)))  # behind the wall

    assert near(centre(picture(either)), encode(0.05 + 0.5 * np.array(through)))


def test_the_edge_of_a_framed_pane_has_no_white_fringe(gl):
    gl.pipeline.shadow_resolution = 256
    wall(gl.world)
    gl.world.spawn(*quad("red", z=20, size=8, material=Material.unlit(alpha="multiply")))
    gl.world.spawn(*quad(z=21))

    assert near(picture(gl)[..., 1], DARK)


def test_glass_receives_shadows_and_none_from_itself(either):
    flat_camera(either.world)
    sun(either.world, intensity=0.5, shadows=True)
    either.world.spawn(*quad((1, 1, 1, 0.5), size=8, material=MATTE.replace(alpha="blend")))
    either.world.spawn(*quad(z=20))

    assert near(reds(either, 0, 2), encode([0.025, 0.275]))


def test_pcss_is_sharp_at_contact_and_soft_far_away(gl):
    def blurred_pixels():
        row = picture(gl)[120, :, 0]
        return ((row > DARK + 3) & (row < LIT - 3)).sum()

    light, (caster, *rest) = wall(gl.world, shadow_filter="pcss", shadow_softness=0.02), quad(z=12)
    gl.world.spawn(caster, *rest)
    far = blurred_pixels()
    light.shadow_filter = "hard"
    hard = blurred_pixels()
    light.shadow_filter, caster.z, rest[0].color = "pcss", 1, "black"

    assert hard == 0 and blurred_pixels() <= 4
    assert far == pytest.approx(2 * 0.02 * 12 * 60, rel=0.3)


def yard(app, size, orthographic=False):
    """A floor with a box standing on it, under a low sun."""
    world = app.world
    eye = Transform(np.multiply((0.1, 0.25, 0.45), size)).look_at((0, 0, 0))
    lens = Camera.orthographic(size * 0.6) if orthographic else Camera()
    camera = world.spawn(eye, lens)
    world.spawn(Transform(), MeshRenderer(Mesh.plane(size)), MATTE)
    box = MeshRenderer(Mesh.cube(), "red")
    world.spawn(Transform((0, size / 20, 0), scale=size / 10), box, Material.unlit())
    return camera, eye, box, world.get(sun(world, (0.3, -0.5, 1), shadows=True), Light)


@pytest.mark.parametrize("shadow_filter", FILTERS)
@pytest.mark.parametrize("size", [1, 500])
def test_a_floor_and_a_ball_have_no_acne(either, size, shadow_filter):
    _, _, box, light = yard(either, size)
    box.mesh, light.shadow_filter = Mesh.sphere(), shadow_filter
    for entity, _ in list(either.world.query(MeshRenderer)):
        either.world.add(entity, MATTE)
    next(either.world.query(Transform, Light))[1][0].look_at((0.3, -0.7, -1))
    shadowed = picture(either)
    light.shadows = False
    darker = (picture(either) - shadowed).max(axis=2) > 3

    assert 20 < darker.sum() < 1500
    darker[85:125, 150:215] = False  # the ball's true shadow, and its dark side
    assert not darker.any()


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("size", [1, 500])
def test_a_shadow_starts_at_the_foot_of_its_caster(either, size, orthographic):
    camera, *_ = yard(either, size, orthographic)
    pixels = picture(either)
    x, y, _ = world_to_screen(either.world, camera, (0, 0, size / 20))

    column = pixels[int(y) - 3 : int(y) + 8, int(x)]
    assert near(column[column[:, 1] > 0], DARK, 6)


@pytest.mark.parametrize("size", [1, 500])
def test_shadow_edges_stay_still_as_the_camera_moves(gl, size):
    camera, eye, _, _ = yard(gl, size, orthographic=True)
    gl.world.get(camera, Camera).height = height = size / 6
    gl.world.spawn(Transform((size * 3, 0, 0), scale=size / 9), MeshRenderer(Mesh.cube()))
    first = picture(gl)

    for pixels in range(1, 5):
        eye.position += eye.right * (height / 240)
        assert (np.abs(picture(gl)[:, :-pixels] - first[:, pixels:]).max(axis=2) > 4).mean() < 2e-4


def test_a_small_thing_near_the_eye_has_a_sharp_shadow_in_a_huge_scene(gl):
    world = gl.world
    camera = world.spawn(Transform((0, 1.7, 3)).look_at((0, 0, 0)), Camera())
    world.spawn(Transform(), MeshRenderer(Mesh.plane(500)), MATTE)
    world.spawn(Transform((0, 3, 0), scale=0.2), MeshRenderer(Mesh.cube()))
    sun(world, (0, -1, 0), intensity=0.5, shadows=True)
    pixels = picture(gl)

    spots = [world_to_screen(world, camera, (x, 0, 0)) for x in (0, 0.06, 0.15)]
    assert near([pixels[int(y), int(x), 0] for x, y, _ in spots], [DARK, DARK, LIT], 3)


def test_shadow_distance_ends_shadows(gl):
    yard(gl, 500)
    with_shadow = picture(gl)
    gl.pipeline.shadow_distance = 20

    assert (picture(gl) >= with_shadow).all() and (picture(gl) > with_shadow).any()


def test_casters_are_instanced_and_an_unchanged_map_is_not_drawn_again(app):
    world = app.world
    light = wall(world)
    casters = world.spawn_many(
        Transform.many(world.random.uniform((-1, -1, 19), (1, 1, 20), (500, 3))), MeshRenderer(Mesh.cube())
    )
    app.step()
    assert sorted(shadow_draws(app)) == [1, 500]

    light.color, world.get(casters[0], MeshRenderer).color = "red", "blue"
    app.step()
    assert shadow_draws(app) == []

    for expected in ([1, 1, 499], [1], [1]):  # the still ones are drawn once more, to be stored
        world.get(casters[0], Transform).z += 0.01
        app.step()
        assert sorted(shadow_draws(app)) == expected

    for transform, _ in world.columns(Transform, MeshRenderer):  # which writes every row, and moves one
        transform.position[transform.entities == casters[0]] += (0, 0, 0.01)
    app.step()
    assert shadow_draws(app) == [1]


def test_a_cached_map_follows_every_change_to_its_casters(gl):
    wall(gl.world)
    texture, mesh = Texture([[(255, 255)]]), Mesh.quad().copy()
    renderer = MeshRenderer(mesh)
    entity = gl.world.spawn(Transform((0, 0, 20)), renderer, Material.unlit(texture=texture, alpha="clip"))
    changes = [
        (lambda: None, DARK),
        (lambda: texture.update([[(255, 0)]]), LIT),
        (lambda: texture.update([[(255, 255)]]), DARK),
        (lambda: setattr(renderer, "color", "transparent"), LIT),
        (lambda: gl.world.add(entity, Material.unlit()), DARK),
        (lambda: mesh.update(positions=mesh.positions + np.array([1, 0, 0])), LIT),
    ]
    for change, expected in changes:
        change()
        assert near(reds(gl, 0), expected)


def test_more_shadowed_lights_than_fit_keeps_the_most_important_and_warns_once(gl):
    gl.pipeline.shadow_resolution = 256
    flat_camera(gl.world)
    gl.world.spawn(*quad(size=8, material=MATTE))
    gl.world.spawn(*quad(z=12))
    for intensity in [0.001] * 11 + [288]:
        gl.world.spawn(Transform((0, 0, 24)), Light.spot(intensity=intensity, range=300, shadows=True))

    with pytest.warns(VitrailWarning, match="cast shadows") as caught:
        gl.step(2)

    assert len(caught) == 1
    assert near(reds(gl, 0), DARK)


@pytest.mark.parametrize("shadow_filter", ["pcf", "pcss"])
@pytest.mark.parametrize("way", [(1, -2, -1), (-1, -0.4, 0.3), (1, -1, 0)])
def test_no_sun_leaks_into_a_thin_walled_room_in_a_huge_scene(offscreen_app, way, shadow_filter):
    world = offscreen_app.world
    offscreen_app.resize(480, 270)
    world.resources[Environment].ambient = 0
    world.spawn(Transform((1, 1.6, 9.5)).look_at((0, 1.4, -10)), Camera())
    sun(world, way, shadows=True, shadow_filter=shadow_filter)
    world.spawn(Transform(), MeshRenderer(Mesh.plane(1000)))
    for axis, place in (0, -4.05), (0, 4.05), (2, -10.05), (2, 10.05), (1, 3.05):
        position, scale = [0, 1.5, 0], [8.2, 3.2, 20.2]
        position[axis], scale[axis] = place, 0.1
        last = world.spawn(Transform(position, scale=scale), MeshRenderer(Mesh.cube()))
    assert picture(offscreen_app).max() == 0

    world.despawn(last)
    assert picture(offscreen_app).max() > 100
