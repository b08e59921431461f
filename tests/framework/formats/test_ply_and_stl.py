import numpy as np
import pytest
from gltf import image_bytes
from meshfiles import HOUSE, ply, stl

from vitrail import AssetError, Material, MeshRenderer, VitrailWarning, load_model

FILES = {
    "text.ply": ply("ascii"),
    "little.ply": ply("binary_little_endian"),
    "big.ply": ply("binary_big_endian"),
    "even.ply": ply("binary_little_endian", [(0, 1, 2), (0, 2, 3), (3, 2, 4)]),
    "text.stl": stl(binary=False),
    "binary.stl": stl(binary=True),
}


@pytest.fixture
def load(tmp_path):
    def load(name, data):
        (tmp_path / name).write_bytes(data)
        return load_model(tmp_path / name)

    return load


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_house(load, world, name):
    model = load(name, FILES[name])
    mesh = world.get(model.spawn(world), MeshRenderer).mesh

    assert (model.triangle_count, model.bounds.tolist()) == (3, [[-1, -1, 0], [1, 2, 0]])
    assert (mesh.normals == (0, 0, 1)).all()
    assert name.endswith("stl") or (mesh.colors == (1, 0, 0, 1)).all()


@pytest.mark.parametrize("name", FILES)
def test_a_truncated_file_is_refused(load, name):
    with pytest.raises(AssetError, match=rf"{name}.*cut short"):
        load(name, FILES[name][:-10])


def test_a_ply_with_no_faces_is_points(load, world):
    model = load("cloud.ply", ply("ascii", []))

    assert world.get(model.spawn(world), MeshRenderer).mesh.indices.shape == (5, 1)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.ply", ply("ascii", [(0, 1, 5)]), "index 5 is out of range"),
        ("a.ply", ply("ascii").replace(b"vertex 5", b"vertex 4000000000"), "the limit is"),
        ("a.ply", ply("binary_big_endian").replace(b"vertex 5", b"vertex 30000000"), "cut short"),
        ("a.ply", ply("ascii").replace(b"vertex_indices", b"corners"), "no list called vertex_indices"),
        ("a.stl", bytes(80) + b"\xff" * 4, "the limit is"),
        ("a.dae", b"?", "Export it as glTF"),
    ],
)
def test_a_bad_file_names_its_fault(load, name, data, cause):
    with pytest.raises(AssetError, match=cause):
        load(name, data)


def text_ply(points, faces, more="", comments=""):
    head = f"ply\nformat ascii 1.0\n{comments}element vertex {len(points)}\n" + "".join(
        f"property float {n}\n" for n in "xyz"
    )
    head += f"element face {len(faces)}\nproperty list uchar int vertex_index\n{more}end_header\n"
    return (head + "\n".join(" ".join(map(str, row)) for row in (*points, *faces))).encode()


def test_a_drum_is_smooth_around_and_sharp_at_its_rim(load, world):
    ring = [(np.sin(turn), np.cos(turn)) for turn in np.arange(16) * np.pi / 8]
    sides = [(4, n, (n + 1) % 16, 16 + (n + 1) % 16, 16 + n) for n in range(16)]
    data = text_ply([(x, y, z) for y in (0, 0.2) for x, z in ring], [*sides, (16, *range(16, 32))])

    mesh = world.get(load("drum.ply", data).spawn(world), MeshRenderer).mesh
    around = mesh.normals[:, 1] < 0.5

    assert np.allclose(mesh.normals[around], mesh.positions[around] * (1, 0, 1), atol=1e-6)
    assert np.allclose(mesh.normals[~around], (0, 1, 0))


def test_each_face_takes_its_own_texture(load, world, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.png").write_bytes(image_bytes([[0]]))
    comments = "comment TextureFile a.png\ncomment TextureFile b.png\n"

    load(
        "a.ply", text_ply(HOUSE, [(3, 0, 1, 2, 1), (4, 0, 2, 4, 3, 0)], "property int texnumber\n", comments)
    ).spawn(world)

    parts = {
        material.texture.name: each.mesh.triangle_count
        for _, (each, material) in world.query(MeshRenderer, Material)
    }
    assert parts == {"a.png": 2, "b.png": 1}


def strips(form, *rows, kind="int"):
    """Over a ribbon of eight points, on which a strip in their own order faces +Z."""
    head = f"ply\nformat {form} 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\n"
    head += f"element tristrips {len(rows)}\nproperty list int {kind} vertex_indices\nend_header\n"
    points = np.array([(n % 2, n // 2, 0) for n in range(8)], "<f4")
    lists = np.array([each for row in rows for each in (len(row), *row)], "<i4")
    if form == "ascii":
        return (head + " ".join(map(str, [*points.ravel(), *lists]))).encode()
    return head.encode() + points.tobytes() + lists.tobytes()


@pytest.mark.parametrize(
    ("data", "count"),
    [
        (strips("ascii", range(8)), 6),
        (strips("binary_little_endian", [0, 1, 2, 3, -1]), 2),
        (strips("binary_little_endian", [0, 1, 2, -1, 4, 5, 6, 7], kind="uint"), 3),
        (strips("ascii", [-1, 0, 1, 2, -1, -1, 2, 3, -1, 4, 5, 6, 7, -1]), 3),
        (strips("ascii", [0, 1, 2], [], [4, 5, 6, 7]), 3),
        (strips("ascii", [0, 1, 2, 3, 3, 4, 4, 5, 6, 7]), 4),
    ],
    ids=["whole", "ended", "unsigned", "restarted", "rows", "stitched"],
)
def test_strips_become_triangles_that_all_face_one_way(load, world, data, count):
    mesh = world.get(load("a.ply", data).spawn(world), MeshRenderer).mesh

    a, b, c = mesh.positions[mesh.indices].swapaxes(0, 1)
    assert np.cross(b - a, c - a).tolist() == [[0, 0, 1]] * count


@pytest.mark.parametrize("index", [-2, 8])
def test_a_strip_that_names_no_vertex_is_refused(load, index):
    with pytest.raises(AssetError, match=f"index {index} is out of range"):
        load("a.ply", strips("ascii", [0, 1, index]))


def test_a_ply_of_edges_is_lines(load, world):
    edges = b"element edge 2\nproperty int vertex1\nproperty int vertex2\nend_header"
    data = text_ply(HOUSE, []).replace(b"end_header", edges) + b"\n0 1\n1 4"

    assert world.get(load("a.ply", data).spawn(world), MeshRenderer).mesh.indices.tolist() == [[0, 1], [1, 4]]


@pytest.mark.parametrize("comment", ["comment from C:\\scans\\", "obj_info #2 \\", "comment"])
def test_a_ply_comment_ends_with_its_line(load, comment):
    assert load("a.ply", text_ply(HOUSE, [(3, 0, 1, 2)], comments=comment + "\n")).triangle_count == 1


def test_faces_never_turn_into_points_in_silence(load):
    data = text_ply(HOUSE, [(3, 0, 1, 2)])

    with pytest.warns(VitrailWarning, match="without its element 'range_grid'"):
        assert load("a.ply", data.replace(b"element face", b"element range_grid")).triangle_count == 0
    with pytest.raises(AssetError, match="faces have no list"):
        load("b.ply", data.replace(b"property list", b"proprety list"))
