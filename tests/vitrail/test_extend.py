"""A feature that is written on `vitrail` and `vitrail.extend` alone can do what Vitrail's own do."""

import ast
import re

import numpy as np
import pytest
import stones
from processes import ROOT, output, python
from scenes import BLUE, GREEN, RED, at, draws, encode, flat_camera, near, picture, quad, sun
from stones import Causeway, Quarry

import vitrail as v
from vitrail import extend
from vitrail.extend import MeshBatch, SpriteBatch, add_renderables
from vitrail.features import FEATURES

UNLIT = v.Material.unlit()


def causeway(app, count, position=(0, 0, 0), **place):
    app.install(stones.install)
    return app.world.spawn(v.Transform(position, **place), Causeway(count))


def show(app, *batches):
    add_renderables(app, lambda world, extraction: batches, needs=v.Camera)
    return batches[0]


def pixel(x, y):
    """Of the fixtures' screen, through `flat_camera`."""
    return 160 + 60 * x, 120 - 60 * y


def test_only_the_rows_in_view_are_drawn_and_with_the_meshes_that_are_like_them(app):
    flat_camera(app.world)
    causeway(app, 1000, (-500, 0, 0))
    app.world.spawn(v.Transform((0, 1, 0)), v.MeshRenderer(v.Mesh.cube()), stones.CHALK)

    app.step()

    # The view is 2.67 to each side, and a stone's sphere has a radius of 0.87.
    (draw,) = draws(app)
    assert sorted(draw.matrices[:, 0, 3]) == [-3, -2, -1, 0, 0, 1, 2, 3]


def test_its_rows_cast_shadows_and_receive_them(either):
    world = either.world
    world.resources[v.Environment].ambient = 0
    flat_camera(world)
    sun(world, (0, -1, -1), shadows=True)
    world.spawn(*quad(z=-1.5, size=9, material=stones.CHALK))
    road = causeway(either, 2, (-1, 1, 0))
    world.spawn(*quad(x=-1, y=3, z=2.5, size=0.5, material=stones.CHALK, cast_shadows=True))
    lit = encode([0.5**0.5] * 3)

    # At 45°, the stones' shadow on the wall runs from y = 0.5 to -1.5, and the quad's falls 2 m to the first.
    pixels = picture(either)
    assert near(at(pixels, 0, -1), 0) and near(at(pixels, 1, -1), lit) and near(at(pixels, 0, -1.8), lit)
    assert near(at(pixels, -1, 1), 0) and near(at(pixels, 0, 1), lit)

    world.get(road, Causeway).stones = 3
    assert near(at(picture(either), 1, -1), 0)
    world.get(road, v.Transform).position += (0, 9, 0)
    assert near(at(picture(either), 0, -1), lit)


def test_its_rows_are_picked_and_hidden_with_their_entity(app):
    flat_camera(world := app.world)
    low, high = causeway(app, 3, (-1, -1, 0)), causeway(app, 2, (-1, 1, 2))

    hit = v.pick(world, pixel(1.25, -1))
    assert hit.entity == low and near(hit.point, (1.25, -1, 0.5), 1e-4) and near(hit.normal, (0, 0, 1), 1e-6)
    assert v.pick(world, pixel(0, 1)).entity == high and v.pick(world, pixel(1, 1)) is None
    assert v.is_visible(world, high)

    v.set_visible(world, high, False)
    app.step()
    assert v.pick(world, pixel(0, 1)) is None and [draw.count for draw in draws(app)] == [3]


def test_its_ground_stops_a_body_and_carries_a_character(app):
    world, road = app.world, causeway(app, 10)
    ball = world.spawn(v.Transform((8, 2, 0)), v.RigidBody(), v.Collider.sphere(0.25))
    lost = world.spawn(v.Transform((11, 2, 0)), v.RigidBody(), v.Collider.sphere(0.25))
    hero = world.spawn(v.Transform((0, 1.5, 0)), walker := v.Character(), v.Collider.capsule())
    walker.walk((2, 0, 0))

    app.step(90)

    assert near(world.get(ball, v.Transform).position, (8, 0.75, 0), 0.01)
    assert world.get(lost, v.Transform).position.y < -5
    assert walker.ground == road and near(world.get(hero, v.Transform).position, (3, 1.5, 0), 0.05)


def test_queries_and_bakes_see_its_ground_as_it_is_with_no_step(app):
    world, road = app.world, causeway(app, 3, scale=(1, 1, 3))
    assert v.NavMesh.bake(world).nearest((9, 0.5, 0))[0] == pytest.approx(2.5 - 0.4, abs=0.1)

    world.get(road, Causeway).stones = 12
    assert near(v.NavMesh.bake(world).path((0, 0.5, 0), (9, 0.5, 0)), [(0, 0.5, 0), (9, 0.5, 0)], 0.05)

    world.get(road, Causeway).stones = 20
    hit = v.raycast(world, (19, 3, 0), (0, -1, 0))
    assert hit.entity == road and hit.distance == pytest.approx(2.5)


def test_it_is_closed_when_another_takes_its_place(app):
    resources = app.world.resources
    first = resources.add(resources.add(Quarry()))
    assert first.times_closed == 0

    second = resources.add(Quarry())
    app.close()

    assert first.times_closed == second.times_closed == 1


def test_it_is_closed_once_with_its_app(app):
    app.install(stones.install)
    app.step()
    assert app.world.resources[Quarry].times_closed == 0

    app.close()
    app.close()

    assert app.world.resources[Quarry].times_closed == 1


@pytest.mark.slow
def test_bounced_light_meets_every_row_of_an_entity(gl):
    def shade(as_rows):
        with v.App((80, 60), backend="offscreen") as app:
            flat_camera(world := app.world)
            world.resources[v.Environment].bounce_light = True
            world.spawn(*quad(z=-1, size=6, material=stones.CHALK))
            if as_rows:
                causeway(app, 3, (-1, 0, 0))
            for x in () if as_rows else (-1, 0, 1):
                world.spawn(v.Transform((x, 0, 0)), v.MeshRenderer(v.Mesh.cube()), stones.CHALK)
            app.step(2)
            v.settle_light(app)
            return picture(app)

    assert np.array_equal(shade(True), shade(False))


def test_a_batch_copies_what_it_is_given_and_sees_what_differs(gl):
    flat_camera(gl.world)
    places, colors = np.float32([(-1, 0, 0), (1, 0, 0)]), np.float32([(1, 0, 0, 1), (0, 0, 1, 1)])
    batch = show(gl, MeshBatch().set(mesh=v.Mesh.quad(), material=UNLIT, position=places, color=colors))
    first = picture(gl)
    assert (at(first, -1, 0), at(first, 1, 0)) == (RED, BLUE)

    places[1, 1], colors[1] = 1, (0, 1, 0, 1)
    assert np.array_equal(picture(gl), first)
    batch.set(position=places, color=colors)
    assert at(picture(gl), 1, 1) == GREEN

    batch.set(position=np.empty((0, 3)), color="red")
    gl.step()
    assert draws(gl) == []
    batch.set(position=[(x, 0, 0) for x in (-2, 0, 2)], visible=[True, False, True], scale=0.5)
    pixels = picture(gl)
    assert [at(pixels, x, 0) == RED for x in (-2, 0, 2, 2.3)] == [True, False, True, False]


def test_rows_that_only_move_keep_their_draws(app):
    flat_camera(app.world)
    batch, found = show(app, MeshBatch()), []
    for x in (0.0, 0.1, 0.2):
        batch.set(mesh=[v.Mesh.cube()] * 2, position=[(x, 0, 0), (1, 0, 0)], entity=[1, 1], layer=[0, 0])
        app.step()
        found.append(draws(app)[0].instances.rows)

    assert found[1] is found[2] and draws(app)[0].matrices[0, 0, 3] == pytest.approx(0.2)


def test_a_row_has_moved_from_its_own_place_and_not_from_its_entitys_other_rows(app):
    from vitrail.systems.render.extract.motion import previous_rows
    from vitrail.systems.render.extract.scene import Scene

    flat_camera(app.world)
    entity, scene = app.world.spawn(*quad(x=9)), app.world.resources[Scene]
    batch = show(app, MeshBatch().set(mesh=v.Mesh.cube(), entity=entity, position=[(1, 0, 0), (2, 0, 0)]))
    app.step()
    before = scene.renderables

    app.world.spawn(*quad())
    batch.set(position=[(3, 0, 0), (4, 0, 0)])
    app.step()

    starts = [page.start for page in scene.table.pages]
    was_at = previous_rows(scene, before).pixels.reshape(-1, 4, 4)[:, 0, 3]
    assert was_at[[starts[0], starts[1], starts[1] + 1]].tolist() == [9, 1, 2]


def test_a_mirrored_row_shows_its_front_and_an_updated_mesh_is_culled_as_it_is(gl):
    flat_camera(gl.world)
    square = v.Mesh.quad()
    mesh = v.Mesh(square.positions + np.array([50, 0, 0]), square.indices)
    show(gl, MeshBatch().set(mesh=mesh, material=UNLIT, color="red", matrix=np.diag([-1, 1, 1, 1])))
    gl.step()
    assert draws(gl) == []

    mesh.update(positions=square.positions + np.array([1, 0, 0]))

    assert at(picture(gl), -1, 0) == RED


def test_each_row_gives_its_shader_its_properties(gl):
    class Ember(v.Columnar):
        heat: float = 1.0

    code = "void surface(inout Surface s) { s.color.rgb = vec3(heat, 0.0, 1.0 - heat); }"
    material = v.Material.unlit(shader=v.Shader(code, properties={"heat": Ember.heat}))
    flat_camera(gl.world)
    batch = show(gl, MeshBatch().set(mesh=v.Mesh.quad(), material=material, position=[(-1, 0, 0), (1, 0, 0)]))
    assert at(picture(gl), 1, 0) == RED

    batch.set(properties={"heat": [1, 0]})

    assert (at(pixels := picture(gl), -1, 0), at(pixels, 1, 0)) == (RED, BLUE)


@pytest.mark.parametrize("turns", range(8))
def test_a_sprite_is_picked_just_where_it_shows(gl, turns):
    holed = np.full((2, 2, 4), 255, np.uint8)
    holed[0, 1, 3] = 0
    atlas = v.Atlas(v.Texture(holed.repeat(2, axis=1)), filter="nearest")
    owner = flat_camera(gl.world, background="black")
    show(gl, SpriteBatch().set(atlas=atlas, entity=owner, offset=(0.5, -0.25), turns=turns, scale=1.5))

    pixels, spots = picture(gl), [(x, y) for x in np.arange(-2.1, 2.5, 0.4) for y in np.arange(-1.9, 2, 0.4)]

    shown = [at(pixels, *each) != (0, 0, 0) for each in spots]
    assert [v.pick(gl.world, pixel(*each)) is not None for each in spots] == shown and sum(shown) > 12


def test_sprites_are_sorted_by_their_centres_and_then_by_their_ranks(gl):
    flat_camera(gl.world)
    white = v.Texture(np.full((1, 1, 4), 255, np.uint8))
    near_one, far_ones = SpriteBatch(), SpriteBatch()
    near_one.set(atlas=white, color="red", position=(0, 0, 1))
    far_ones.set(atlas=white, color=["blue", "#0f0"], position=(0, 0, 0.5), rank=[2, 1])
    show(gl, near_one, far_ones)
    assert at(picture(gl), 0, 0) == RED

    near_one.set(center=(0, 0, 0))
    assert at(picture(gl), 0, 0) == BLUE
    far_ones.set(rank=[1, 2])
    assert at(picture(gl), 0, 0) == GREEN


def test_tiles_labels_and_particles_are_picked_when_everything_is_asked_for(app):
    flat_camera(world := app.world)
    layer = v.TileLayer(v.Atlas(v.Texture(np.full((2, 2, 4), 255, np.uint8))), [[0, -1, 0]])
    still = v.Particles(speed=0, sizes=[0.5], lifetime=9)
    tiles = world.spawn(v.Transform((-2, 0, 0)), layer)
    label = world.spawn(v.Transform((-1, 1, 0)), v.WorldLabel("I", size=1))
    spark = world.spawn(v.Transform((1, 1, 0)), v.Emitter(still).burst(1))
    v.burst(world, still, (2, 1, 0))
    app.step()
    spots = [pixel(*each) for each in [(0.5, -0.5), (-0.5, -0.5), (-1, 1), (1, 1), (2, 1)]]

    hits = [v.pick(world, each, everything=True) for each in spots]

    assert [hit and hit.entity for hit in hits] == [tiles, None, label, spark, None]
    assert layer.cell_at(hits[0].point) == (2, 0)
    assert not any(v.pick(world, each) for each in spots)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colour": "red"}, "Did you mean 'color'"),
        ({"mesh": "cube"}, "MeshBatch.mesh must be a Mesh"),
        ({"mesh": np.array([None], object)}, "MeshBatch.mesh must be a Mesh"),
        ({"position": [(0, 0)]}, "MeshBatch.position"),
        ({"matrix": np.eye(3)}, "MeshBatch.matrix"),
        ({"layer": np.array([0, 32])}, "from 0 to 31"),
        ({"position": np.zeros((3, 3)), "entity": [1, 2]}, "differ in length.*'position': 3, 'entity': 2"),
        ({"position": np.float32([(0, np.nan, 0)])}, "must be finite"),
        ({"scale": -1}, "at least 0"),
        ({"position": (1, 0, 0), "matrix": np.diag([2, 2, 2, 1])}, "not both"),
        ({"properties": {"heat": 1}}, "no keyword 'heat'"),
    ],
)
def test_a_wrong_option_is_named(app, options, message):
    flat_camera(app.world)
    with pytest.raises(v.ArgumentError, match=message):
        show(app, MeshBatch().set(mesh=v.Mesh.cube()).set(**options))
        app.step()


@pytest.mark.parametrize(
    ("given", "message"),
    [([MeshBatch()], "a Mesh"), ([v.Mesh.cube()], "MeshBatches"), ([MeshBatch()] * 2, "each once")],
)
def test_a_source_must_give_batches_that_show_something(app, given, message):
    flat_camera(app.world)
    show(app, *given)
    with pytest.raises(v.ArgumentError, match=message):
        app.step()


def test_what_is_cached_lasts_for_its_version_and_for_as_long_as_it_is_asked_for(app):
    made, wanted = [], []

    def source(world, extraction):
        for version in wanted:
            assert extraction.cached("name", version, lambda: made.append(version) or version) == version  # noqa: B023
        return ()

    flat_camera(app.world)
    add_renderables(app, source, needs=v.Camera)
    for wanted[:] in ([1], [1], [2, 1], [], [], [1]):
        app.step()

    assert made == [1, 2, 1, 1]


def test_another_physics_takes_the_place_of_the_built_in_one():
    def drop(world, dt):
        """Each body lands on the highest corner of any still collider."""
        still = [(c, t.world_matrix) for _, (t, c) in world.query(v.Transform, v.Collider)]
        top = max(extend.collider_triangles(*each)[..., 1].max() for each in still)
        for _, (place, _) in world.query(v.Transform, v.RigidBody):
            place.position = 0, top, 0

    heights = []
    with v.App(backend="none", without={"physics"}) as app:
        app.add_system(lambda *_: heights.append(place.position.y), "fixed", after="physics")
        app.add_system(drop, "fixed", after="game", name="physics")
        app.world.spawn(v.Transform(), v.Terrain(np.eye(3) * 4))
        app.world.spawn(place := v.Transform((0, 9, 0)), v.RigidBody())
        app.step()

        assert heights == [4]


def system_names(app):
    return set(re.findall(r"^  (\w+)", app.schedule, re.MULTILINE))


@pytest.mark.parametrize("name", FEATURES)
def test_any_feature_can_be_left_out_and_its_systems_names_still_serve(app, name):
    import everything

    with v.App((64, 48), backend="none", without=[name]) as lesser:
        gone = system_names(app) - system_names(lesser)
        assert gone == set(FEATURES[name][1])
        lesser.add_system(lambda world, dt: None, "last", after=gone)
        everything.fill(lesser.world)
        lesser.step(2)


def test_a_wrong_feature_is_refused_and_a_burst_needs_particles():
    with pytest.raises(v.ArgumentError, match=r"Did you mean 'physics'\? Valid: ui, animation"):
        v.App(backend="none", without={"physic"})
    with v.App(backend="none", without={"particles"}) as app, pytest.raises(v.VitrailError, match="burst"):
        v.burst(app.world, v.Particles(), (0, 0, 0))


def test_exploring_and_replaying_leave_features_out_too(tmp_path):
    def build(app):
        assert "lifetime" not in system_names(app)

    with pytest.raises(v.Counterexample) as found:
        v.explore(build, lambda world: world.time.frame < 2, ["a"], 3, 1, without={"lifetime"})

    v.replay(found.value.recording, build, without={"lifetime"}).close()


class TestWithTheFixtureOverridden:
    @pytest.fixture
    def vitrail_without(self):
        return {"physics"}

    def test_a_body_hangs_and_navigation_still_has_its_ground(self, app):
        causeway(app, 9, scale=(1, 1, 3))
        app.world.spawn(place := v.Transform((0, 9, 0)), v.RigidBody(), v.Collider.sphere())
        assert v.NavMesh.bake(app.world).path((0, 0.5, 0), (7, 0.5, 0)) is not None

        app.step(5)

        assert place.position.y == 9


def test_the_features_take_only_promised_names_from_the_two_doors():
    """import-linter sees which modules they import, and not which names."""
    doors = {"vitrail": v.__all__, "vitrail.extend": extend.__all__}
    folders = ROOT.glob("systems/*/*.py")
    for path in [ROOT / "tests/support/stones.py", *folders]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module in doors:
                assert {each.name for each in node.names} <= set(doors[node.module]), path
    assert not re.search(r"vitrail\.(?!extend )|\._", (ROOT / "tests/support/stones.py").read_text("utf-8"))


def test_the_manual_tells_of_every_name_and_option_and_each_imports_by_itself():
    page = (ROOT / "docs/extend.md").read_text("utf-8")
    names = [*extend.__all__, *MeshBatch._OPTIONS, *SpriteBatch._OPTIONS]

    assert [name for name in names if not re.search(rf"`{name}\b", page)] == []
    output(python("-c", "from vitrail.extend import *"))
