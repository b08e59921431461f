import numpy as np
import pytest
from gltf import image_bytes
from scenes import BLUE, GREEN, RED, WHITE, at, centre, flat_camera, near, picture

from vitrail import AssetError, Environment, Material, MeshRenderer, VitrailWarning, load_model

SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
PAINTED = "mtllib a.mtl\n" + SQUARE + "usemtl paint\nf 1/1 2/2 3/3 4/4\n"
ROOF = "v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\n{}f 1 2 3\n{}f 2 1 4\n"


@pytest.fixture
def load(tmp_path):
    def load(text, mtl=None):
        if mtl is not None:
            (tmp_path / "a.mtl").write_text("newmtl paint\n" + mtl)
        (tmp_path / "a.obj").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_model(tmp_path / "a.obj")

    return load


def only(model, world, kind=MeshRenderer):
    return world.get(model.spawn(world), kind)


def shown(app, model):
    app.world.resources[Environment].ambient = 1
    flat_camera(app.world)
    model.spawn(app.world)
    return picture(app)


@pytest.mark.parametrize(
    "text",
    [
        SQUARE + "f 1 2 3 4",
        SQUARE + "f -4/-4 -3/-3 -2/-2 -1/-1\nv 9 9 9",
        "\ufeff" + (SQUARE + "f 1 2 \\\n 3 4 # a square\n").replace("\n", "\r\n"),
        (SQUARE + "f  1//1 2//1 3//1 4//1 \nvn 0 0 1").replace("\n", "\r").replace(" ", "\t"),
        SQUARE + "vn nan nan nan\ng\ns off\nf 1/1/1 2/2/1 3//1 4",
        b"o caf\xe9\n" + SQUARE.encode() + b"f 1/1/1 2/2/2 3/3/3 4/4/4",
    ],
)
def test_every_way_to_write_a_square(load, world, text):
    model = load(text)

    assert (model.triangle_count, model.bounds.tolist()) == (2, [[-1, -1, 0], [1, 1, 0]])
    assert (only(model, world).mesh.normals == (0, 0, 1)).all()


@pytest.mark.parametrize("start", range(6))
@pytest.mark.parametrize("way", [1, -1])
def test_a_concave_face_covers_its_own_area_and_keeps_its_side(load, world, start, way):
    outline = np.roll([(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)], start, axis=0)[::way]
    mesh = only(load("".join(f"v {x} 5 {z}\n" for x, z in outline) + "f 1 2 3 4 5 6"), world).mesh

    a, b, c = mesh.positions[mesh.indices.T]
    areas = np.cross(b - a, c - a)[:, 1] / 2 * -way

    assert areas.min() >= 0 and areas.sum() == 5


@pytest.mark.parametrize(
    ("first", "second", "upright"), [("", "", 0), ("s 1\n", "", 2), ("s 1\n", "s 2\n", 0)]
)
def test_smoothing_groups(load, world, first, second, upright):
    normals = only(load(ROOF.format(first, second)), world).mesh.normals

    assert np.isclose(normals[:, 1], 1).sum() == upright


@pytest.mark.parametrize("red", ["1 0 0", "255 0 0"])
def test_vertex_colours(gl, load, red):
    assert centre(shown(gl, load(f"v -1 -1 0 {red}\nv 1 -1 0 {red}\nv 0 1 0 {red}\nf 1 2 3"))) == RED


def test_objects_are_found_by_name_and_split_by_material(load, world):
    text = "mtllib a.mtl\n" + SQUARE + "o door\nusemtl paint\nf 1 2 3\nusemtl\nf 1 3 4\no wire\nl 1 2 3\n"
    root = load(text, "Kd 1 0 0").spawn(world)

    door, wire = world.find("door", root), world.find("wire", root)

    assert [world.get(each, Material).color[:3] for each in world.children(door)] == [(1, 0, 0), (1, 1, 1)]
    assert world.get(wire, MeshRenderer).mesh.indices.shape == (2, 2)


@pytest.mark.parametrize(
    "name",
    [
        b"maps/my caf\xc3\xa9.png",
        b".\\Maps\\MY CAF\xc3\x89.PNG",
        b"-s 1 1 1 -bm 2 maps/my caf\xe9.png",
        b'"C:\\Art\\maps\\my caf\xc3\xa9.png"',
    ],
)
def test_textures_are_found_however_their_path_was_written(gl, load, tmp_path, name):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps" / "my café.png").write_bytes(
        image_bytes(np.repeat(np.repeat([[RED, GREEN], [BLUE, WHITE]], 8, 0), 8, 1))
    )
    (tmp_path / "a.mtl").write_bytes(b"newmtl paint\r\n\tKd 0 0 0\r\n\tmap_Kd " + name)

    pixels = shown(gl, load(PAINTED))

    assert [at(pixels, x, y) for y in (0.5, -0.5) for x in (-0.5, 0.5)] == [RED, GREEN, BLUE, WHITE]


@pytest.mark.parametrize(
    ("mtl", "expected"),
    [
        ("Kd 0.5 0.5 0.5", 127.5),
        ("# Blender 4.2 MTL File\nKd 0.5 0.5 0.5", 187.5),
        ("Kd 1 1 1\nd 0.5", 187.5),
        ("Kd 1\nTr 0.5", 187.5),
        ("Kd 1 1 1\nTr 1", 255),
        ("Kd 0 0 0\nKe 0.5 0.5 0.5", 127.5),
        ("Kd 1 1 1\nmap_d grey.png", 188),
        ("Kd 1 1 1\nmap_Bump -bm 1 grey.png\nmap_Pr grey.png\nPm 1", 255),
    ],
)
def test_materials(gl, load, tmp_path, mtl, expected):
    (tmp_path / "grey.png").write_bytes(image_bytes([[128]]))

    assert near(centre(shown(gl, load(PAINTED, mtl))), expected)


@pytest.mark.parametrize(("mtl", "missing"), [(None, "a.mtl"), ("map_Kd lost.png", "lost.png")])
def test_a_missing_file_warns_with_its_path_and_the_model_loads(load, tmp_path, mtl, missing):
    with pytest.warns(VitrailWarning) as caught:
        assert load(PAINTED, mtl).triangle_count == 2

    assert f"Looked for {tmp_path / missing}" in str(caught[0].message)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SQUARE + "f 1 2 5", "index 5 on line 9 is out of range"),
        (SQUARE + "f 1 2 -5", "index -5 on line 9"),
        (SQUARE + "f 0 1 2", "index 0 on line 9"),
        (SQUARE + "f 1 2", "line 9 .* cut short"),
        (SQUARE + "f 1 2 x", "line 9 needs indices"),
        ("v 0,5 1 2", "line 1 .*Decimals take a point"),
        (SQUARE + "v nan 0 0\nf 1 2 5", "not a finite number"),
        ("hello", "no vertices"),
        ("", "empty"),
        (SQUARE.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_file_names_its_fault(load, text, cause):
    with pytest.raises(AssetError, match=rf"a\.obj.*{cause}"):
        load(text)


@pytest.mark.parametrize(
    "comment", [" # a note", "\t#note", " # 2 of b.mtl", " # in C:\\art\\", " #C:\\", " #"]
)
@pytest.mark.parametrize("in_mtl", [False, True])
def test_a_comment_may_end_any_line(load, world, tmp_path, comment, in_mtl):
    (tmp_path / "a #1.png").write_bytes(image_bytes([[255]]))
    obj, mtl = "o box\ng lid\n" + PAINTED, "newmtl paint\nKd 1 0 0\nmap_Kd -s 2 2 a #1.png\nNs 7\n"
    (tmp_path / "a.mtl").write_text(mtl.replace("\n", comment + "\n") if in_mtl else mtl)

    entity = load(obj if in_mtl else obj.replace("\n", comment + "\n")).spawn(world)

    material = world.get(entity, Material)
    assert (material.color, material.texture.name, material.shininess) == ((1, 0, 0, 1), "a #1.png", 7)
    assert world.get(entity, MeshRenderer).mesh.name == "lid"


@pytest.mark.parametrize(
    "names", [("Material #25", "Material #26"), ("w #a", "w #b"), ("w", "w#b"), ("#f00", "#0f0")]
)
@pytest.mark.parametrize("comment", ["", " # a note"])
def test_a_name_may_hold_a_hash(load, world, names, comment):
    mtl = "newmtl {}\nNs 1\nnewmtl {}\nNs 2\n".format(*names)
    faces = f"usemtl {names[0]}{comment}\nf 1 2 3\nusemtl {names[1]}{comment}\nf 1 2 3 4\n"

    load("mtllib a.mtl\n" + SQUARE + faces, mtl).spawn(world)

    parts = [each for _, each in world.query(MeshRenderer, Material)]
    assert sorted((shown.mesh.triangle_count, look.shininess) for shown, look in parts) == [(1, 1), (2, 2)]


@pytest.mark.parametrize("space", ["\N{NO-BREAK SPACE}", "\t", "  "])
def test_any_space_in_a_materials_name_matches_any_other(load, world, space):
    model = load(PAINTED.replace("paint", f"red{space}paint"), "newmtl red paint\nNs 7\n")

    assert only(model, world, Material).shininess == 7
