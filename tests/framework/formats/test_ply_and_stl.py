import pytest
from meshfiles import ply, stl

from vitrail import AssetError, MeshRenderer, load_model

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
