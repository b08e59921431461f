import numpy as np
import pytest
from scenes import BLACK, WHITE, at, centre, draws, encode, flat_camera, near, picture, quad, sun

from vitrail import Material, Mesh, MeshRenderer, Morph, Quat, Skin, Transform, VitrailError

QUAD, MATTE = Mesh.quad(), Material.phong(specular=0)
SKINNED = Mesh(QUAD.positions, QUAD.indices, joints=[(0, 1)] * 4, weights=[(3, 1)] * 4)
MORPHED = Mesh(
    QUAD.positions,
    QUAD.indices,
    morphs={"right": [(1, 0, 0)] * 4, "tilt": QUAD.positions[:, :1] * (0, 0, 1)},
)


def skinned(world, first, second, material=None, mesh=SKINNED, **root):
    entity = world.spawn(Transform(**root), MeshRenderer(mesh), material or Material.unlit())
    joints = [world.spawn(each, parent=entity) for each in (first, second)]
    world.add(entity, Skin(joints, [np.eye(4)] * 2))
    return entity


def covered(pixels):
    """The middle of what is drawn, in metres."""
    rows, columns = np.nonzero(pixels[..., 0])
    return pytest.approx(((columns.mean() - 159.5) / 60, (119.5 - rows.mean()) / 60), abs=0.02)


@pytest.mark.parametrize(
    "material", [Material.unlit(), Material.unlit(alpha="blend", two_pass=True)], ids=repr
)
def test_each_instance_follows_its_own_joints_in_one_draw(either, material):
    flat_camera(either.world)
    skinned(either.world, Transform(position=(2, 0, 0)), Transform(position=(0, 4, 0)), material)
    skinned(either.world, Transform(), Transform(position=(-4, 0, 0)), material, position=(0, -1, 1))
    either.world.spawn(Transform(position=(-2, 1, -1)), MeshRenderer(SKINNED), material)  # with no Skin

    pixels = picture(either)

    assert [at(pixels, *place) for place in ((1.5, 1), (-1, -1), (-2, 1), (0, 0))] == [WHITE] * 3 + [BLACK]
    assert [draw.count for draw in draws(either)] == [3]


@pytest.mark.parametrize("scale", [1, (-1, 1, 1)])
def test_normals_turn_with_the_joints(either, scale):
    flat_camera(either.world)
    sun(either.world)
    skinned(either.world, *(Transform(rotation=Quat.euler(y=60)) for _ in "ab"), MATTE, scale=scale)

    assert near(centre(picture(either)), encode(0.55))


def test_culling_follows_the_joints_and_not_the_entity(gl):
    flat_camera(gl.world)
    skinned(gl.world, *(Transform(position=(-99, 0, 0)) for _ in "ab"), position=(100, 0, 0))
    skinned(gl.world, *(Transform(position=(50, 0, 0)) for _ in "ab"))

    assert covered(picture(gl)) == (1, 0)
    assert [draw.count for draw in draws(gl)] == [1]


def test_a_shadow_follows_the_pose_and_is_kept_while_that_stays(either):
    flat_camera(either.world)
    sun(either.world, (1, 0, -1), shadows=True)
    either.world.spawn(*quad(size=9, material=MATTE))
    joints = [Transform(position=(-50, 0, 50)) for _ in "ab"]
    skinned(either.world, *joints)
    assert near(centre(picture(either)), encode(0.05))

    either.step()
    assert "shadow map" not in str(either.frame)

    for joint in joints:
        joint.y = 1.2
    pixels = picture(either)
    assert near(at(pixels, 0, 1.2), encode(0.05)) and near(centre(pixels), encode(0.05 + 0.5**0.5))


def test_joints_need_no_tree_and_may_be_despawned(gl):
    flat_camera(gl.world)
    joints = [gl.world.spawn(Transform(position=(1, 1, 0))) for _ in "ab"]
    gl.world.spawn(Transform(), MeshRenderer(SKINNED), Material.unlit(), Skin(joints, [np.eye(4)] * 2))
    assert covered(picture(gl)) == (1, 1)

    gl.world.despawn_many(joints)

    assert not picture(gl).any()


def test_morphs_move_vertices_and_bounds_for_each_instance(either):
    flat_camera(either.world)
    morph = Morph(MORPHED, {"right": 101})
    either.world.spawn(Transform(position=(-100, 0, 0)), MeshRenderer(MORPHED), Material.unlit(), morph)
    either.world.spawn(Transform(position=(0, 1, 0)), MeshRenderer(MORPHED), Material.unlit(), Morph(MORPHED))
    assert covered(picture(either)) == (0.5, 0.5)

    morph["right"] = 99

    assert covered(picture(either)) == (-0.5, 0.5)
    assert [draw.count for draw in draws(either)] == [2]


def test_a_morph_turns_the_normals(either):
    flat_camera(either.world)
    sun(either.world)
    either.world.spawn(Transform(), MeshRenderer(MORPHED), MATTE, Morph(MORPHED, {"tilt": 1}))

    assert near(centre(picture(either)), encode(0.05 + 0.5**0.5))


def test_a_double_sided_mesh_keeps_its_skin(gl):
    flat_camera(gl.world)
    skinned(gl.world, *(Transform((1, 0, 0), Quat.euler(y=180)) for _ in "ab"), mesh=SKINNED.double_sided())

    assert covered(picture(gl)) == (1, 0)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Mesh(QUAD.positions, QUAD.indices, joints=[(0,)] * 4), "both joints and weights"),
        (lambda: Mesh(QUAD.positions, QUAD.indices, morphs={"a": [(0, 0, 0)]}), r"shape \(4, 3\)"),
        (lambda: Skin([1, 2], [np.eye(4)]), "each of the 2 joints"),
        (lambda: Morph(QUAD), "no morph targets"),
        (lambda: Morph(MORPHED)["rihgt"], "Did you mean 'right'"),
    ],
)
def test_mistakes_raise_at_once(action, message):
    with pytest.raises(VitrailError, match=message):
        action()


def test_a_skin_with_too_few_joints_is_named(app):
    app.world.spawn(Transform(), MeshRenderer(SKINNED), Skin([1], [np.eye(4)]))

    with pytest.raises(VitrailError, match="uses joint 1"):
        app.step()


@pytest.mark.parametrize(("joint", "entity"), [(-1, 1), (-1, -1)])
def test_the_joints_say_whether_a_skin_is_mirrored(gl, joint, entity):
    flat_camera(gl.world)
    skinned(gl.world, *(Transform(scale=(joint, 1, 1)) for _ in "ab"), scale=(entity, 1, 1))

    assert centre(picture(gl)) == WHITE
