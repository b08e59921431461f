import numpy as np
import pytest
from gltf import image_bytes
from meshfiles import HOUSE, ply, stl

from vitrail import AssetError, Material, MeshRenderer, load_model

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
        ("a.fbx", b"?", "Export it as glTF"),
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
