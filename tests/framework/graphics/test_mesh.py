import math

import numpy as np
import pytest
from scenes import BLACK, RED, at, flat_camera, near, picture

from vitrail import Camera, Light, Material, Mesh, MeshRenderer, Quat, Transform, VitrailError
from vitrail.framework.graphics.geometry import make_geometry

TRIANGLE = np.array([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], float)
VOLUMES = {
    Mesh.cube: 1,
    Mesh.sphere: math.pi / 6,
    Mesh.cylinder: math.pi / 4,
    Mesh.cone: math.pi / 12,
    Mesh.capsule: math.pi / 4 + math.pi / 6,
    Mesh.torus: 2 * math.pi**2 * 0.35 * 0.15**2,
}


@pytest.mark.parametrize("shape", VOLUMES)
def test_solids_have_their_volume_and_face_outwards(shape):
    mesh = shape()
    a, b, c = mesh.positions[mesh.indices.T]
    faces = np.cross(b - a, c - a)

    assert (a * faces).sum() / 6 == pytest.approx(VOLUMES[shape], rel=0.02)
    assert ((mesh.normals[mesh.indices].sum(axis=1) * faces).sum(axis=1) > 0).all()
    assert shape() is mesh


def test_the_quad_faces_z_and_the_plane_y():
    assert (Mesh.quad().normals == (0, 0, 1)).all()
    assert (Mesh.plane(3).normals == (0, 1, 0)).all()
    assert Mesh.plane(3).bounds.tolist() == [[-1.5, 0, -1.5], [1.5, 0, 1.5]]


def test_double_sided_puts_flipped_inside_triangles_first():
    mesh = Mesh.quad().double_sided()

    assert mesh.normals[mesh.indices[:, 0], 2].tolist() == [-1, -1, 1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"positions": np.zeros((3, 2))}, "shape"),
        ({"positions": TRIANGLE * np.nan}, "finite"),
        ({"positions": np.zeros((4, 3))}, "3 positions a triangle"),
        ({"indices": [0, 1, 3]}, "index 3 is out of range"),
        ({"indices": [0, 1, -1]}, "index -1 is out of range"),
        ({"indices": [0, 1, 1.5]}, "whole numbers"),
        ({"uvs": np.zeros((2, 2))}, r"\(3, 2\)"),
        ({"colours": None}, "Did you mean 'colors'"),
    ],
)
def test_bad_arrays_are_refused_and_an_update_with_them_changes_nothing(arguments, message):
    mesh = Mesh(TRIANGLE)

    with pytest.raises(VitrailError, match=message):
        Mesh(**{"positions": TRIANGLE} | arguments)
    with pytest.raises(VitrailError, match=message):
        mesh.update(**arguments)

    assert (mesh.positions == TRIANGLE).all()


def test_a_mesh_changes_only_through_update(gl):
    positions = TRIANGLE + np.array([50, 0, 0])
    mesh = Mesh(positions, colors=[(1, 0, 0)] * 3)
    flat_camera(gl.world)
    gl.world.spawn(Transform(), MeshRenderer(mesh), Material.unlit())

    positions[:] = TRIANGLE
    assert at(picture(gl), 0, 0) == BLACK
    mesh.update(positions=positions)
    assert near(at(picture(gl), 0, 0), RED)


def test_a_shared_shape_cannot_be_updated():
    with pytest.raises(VitrailError, match=r"\.copy\(\)"):
        Mesh.cube().update(colors=np.ones((24, 3)))


def test_an_empty_mesh_draws_nothing(gl):
    flat_camera(gl.world)
    gl.world.spawn(Transform(), MeshRenderer(Mesh(np.empty((0, 3)))))

    assert not picture(gl).any()


@pytest.mark.parametrize("scale", [(1, 2, 0.5), (-1, 2, 0.5)], ids=["stretched", "mirrored"])
def test_a_transformed_mesh_looks_as_one_under_that_transform_does(gl, scale):
    place = (0.3, -0.2, 0), Quat.euler(20, 50, 10), scale
    gl.world.spawn(Transform((0, 0, 4)), Camera())
    gl.world.spawn(Transform().look_at((1, -1, -1)), Light.directional())
    ball = gl.world.spawn(
        Transform(*place), MeshRenderer(Mesh.sphere(), "tomato"), Material.phong(specular=0)
    )
    expected = picture(gl)

    gl.world.add(ball, Transform(), MeshRenderer(Mesh.sphere().transformed(*place, color="tomato")))

    assert expected.any() and (np.abs(picture(gl) - expected).max(axis=2) > 2).sum() < 30  # on its rim


def test_combined_meshes_keep_their_triangles_and_lacking_colours_are_white():
    red, plain = Mesh.cube().transformed((3, 0, 0), color="red"), Mesh(TRIANGLE)

    both = Mesh.combine(red, plain)

    assert np.array_equal(both.positions[both.indices], [*red.positions[red.indices], TRIANGLE])
    assert both.colors[[0, -1]].tolist() == [[1, 0, 0, 1], [1, 1, 1, 1]] and len(both.uvs) == len(both.colors)


def test_a_faceted_mesh_has_each_triangles_own_normal():
    gem = Mesh.sphere(segments=6).faceted()

    a, b, c = gem.positions[gem.indices.T]
    square = np.cross(b - a, c - a)
    square /= np.linalg.norm(square, axis=1, keepdims=True)
    assert np.allclose(gem.normals[gem.indices], square[:, None], atol=1e-5)


def test_what_cannot_be_transformed_or_combined_says_why():
    skinned = Mesh(TRIANGLE, joints=[[0]] * 3, weights=[[1]] * 3, name="sail")
    for attempt, words in (
        (skinned.transformed, "'sail' must be plain triangles"),
        (lambda: Mesh.combine(Mesh.cube(), skinned), "'sail' must be plain triangles"),
        (lambda: Mesh.combine([Mesh.cube()]), "Each part"),
        (lambda: Mesh.cube().transformed(scale=(1, 0, 1)), "scaled by 0"),
    ):
        with pytest.raises(VitrailError, match=words):
            attempt()


def test_moved_and_joined_meshes_keep_their_tangents():
    def with_tangents():
        geometry = make_geometry(TRIANGLE, tangents=[(1, 0, 0, 1)] * 3)
        return Mesh.of(geometry, "triangle", is_shared=True)

    turned = with_tangents().transformed(rotation=Quat.euler(z=90), scale=(2, 2, -2))
    tangents = Mesh.combine(with_tangents(), turned).geometry.tangents
    assert np.allclose(tangents[[0, 3]], [(1, 0, 0, 1), (0, 1, 0, -1)], atol=1e-6)
    assert Mesh.combine(turned, Mesh.cube()).geometry.tangents is None
