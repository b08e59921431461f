import json
import socket
import sys
import tracemalloc

import DracoPy
import meshopt
import numpy as np
import pytest
from gltf import SQUARE, SQUARE_INDICES, SQUARE_UVS, Gltf, character, image_bytes
from scenes import BLUE, GREEN, RED, WHITE, at, centre, encode, flat_camera, near, picture

from vitrail import AssetError, Light, Material, MeshRenderer, Quat, Transform, VitrailWarning, load_model

CORNERS = [[RED, GREEN], [BLUE, WHITE]]


@pytest.fixture
def file():
    return Gltf()


@pytest.fixture
def load(tmp_path):
    return lambda file, name="model.glb": load_model(file.save(tmp_path / name))


@pytest.fixture
def show(gl, load):
    def show(file):
        flat_camera(gl.world)
        load(file).spawn(gl.world)
        return picture(gl)

    return show


def mesh_of(model, world):
    model.spawn(world)
    return next(world.query(MeshRenderer))[1][0].mesh


def corners(pixels):
    return [[at(pixels, x, y) for x in (-0.5, 0.5)] for y in (0.5, -0.5)]


@pytest.mark.parametrize("name", ["a.glb", "a.gltf", "A.GLTF"])
def test_each_container_gives_the_same_model(file, load, name):
    file.show(file.square(), translation=[1, 0, 0], scale=[1, 3, 1])

    model = load(file, name)

    assert (model.triangle_count, model.bounds.tolist()) == (2, [[0, -3, 0], [2, 3, 0]])


@pytest.mark.parametrize("uri", ["sub/caf%C3%A9%20%231.bin", "sub/café %231.bin", "SUB\\Café %231.BIN"])
def test_a_buffer_is_found_by_an_escaped_or_plain_name(file, load, tmp_path, uri):
    file.show(file.square())
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "café #1.bin").write_bytes(file.data)
    file.json["buffers"] = [{"uri": uri, "byteLength": float(len(file.data))}]
    (tmp_path / "a.gltf").write_bytes(b"\xef\xbb\xbf" + file.bytes(binary=False))

    assert load_model(tmp_path / "a.gltf").triangle_count == 2


def test_interleaved_normalised_and_sparse_accessors(file, load, world):
    rows = np.zeros((4, 8), "i2")
    rows[:, :3], rows[:, 4:7] = SQUARE * 32767, (0, 0, 32767)
    rows[0, 0] = -32768
    view = file.view(rows.tobytes(), byteStride=16)
    sparse = {
        "count": 1,
        "indices": {"bufferView": file.view(bytes([2])), "componentType": 5121},
        "values": {"bufferView": file.view(np.float32([0.25, 0.75]).tobytes())},
    }
    attributes = {
        "POSITION": file.accessor(rows[:, :3], bufferView=view, normalized=True),
        "NORMAL": file.accessor(rows[:, :3], bufferView=view, byteOffset=8, normalized=True),
        "TEXCOORD_0": file.accessor(SQUARE_UVS, bufferView=None, sparse=sparse),
    }
    file.show(file.square(attributes))

    mesh = mesh_of(load(file), world)

    assert (mesh.positions == SQUARE).all() and (mesh.normals == (0, 0, 1)).all()
    assert mesh.uvs.tolist() == [[0, 0], [0, 0], [0.25, 0.75], [0, 0]]


@pytest.mark.parametrize(
    ("mode", "order", "triangles", "lit"),
    [(4, [0, 1, 2, 0, 2, 3], 2, 14400), (5, [0, 1, 3, 2], 2, 14400), (6, [0, 1, 2, 3], 2, 14400)]
    + [(mode, [0, 1, 2, 3], 0, lit) for mode, lit in ((0, 16), (1, 240), (2, 480), (3, 360))],
)
def test_every_primitive_mode(file, load, show, mode, order, triangles, lit):
    file.show(
        {"attributes": {"POSITION": file.accessor(SQUARE[order])}, "mode": mode, "material": file.unlit()}
    )

    assert abs((show(file)[..., 0] == 255).sum() - lit) <= 4
    assert load(file).triangle_count == triangles


def test_missing_normals_are_flat(file, load, world):
    folded = SQUARE.copy()
    folded[3, 2] = 2 * np.sqrt(2) / 2
    file.show(file.square({"POSITION": file.accessor(folded)}))

    mesh = mesh_of(load(file), world)

    assert np.allclose(mesh.normals[mesh.indices], [[(0, 0, 1)] * 3, [(0.5, -0.5, 0.5**0.5)] * 3])


def test_colours_are_linear_and_multiply(file, show):
    colors = file.accessor([(0.5, 1, 0)] * 4)
    file.show(file.square({"COLOR_0": colors}, material=file.unlit((0.5, 0.2, 1, 0.1))))

    assert near(centre(show(file)), encode((0.25, 0.2, 0)))


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ({}, CORNERS),
        ({"texCoord": 1}, [[WHITE, BLUE], [GREEN, RED]]),
        ({"texCoord": 2}, [[GREEN, RED], [WHITE, BLUE]]),
        ({"offset": [0.5, 0]}, [[GREEN, RED], [WHITE, BLUE]]),
        ({"scale": [0.5, 1]}, [[RED, RED], [BLUE, BLUE]]),
        ({"rotation": np.pi / 2, "offset": [0, 1]}, [[BLUE, RED], [WHITE, GREEN]]),
    ],
)
def test_uv_sets_and_texture_transforms(file, show, use, expected):
    sets = {
        "TEXCOORD_1": file.accessor(1 - SQUARE_UVS),
        "TEXCOORD_2": file.accessor(abs(SQUARE_UVS - np.float32([1, 0]))),
    }
    texture = {"index": file.texture(CORNERS), "extensions": {"KHR_texture_transform": use}}
    file.show(file.square(sets, material=file.unlit(texture=texture)))

    assert corners(show(file)) == expected


def test_each_axis_wraps_in_its_own_way(file, show):
    texture = {"index": file.texture(CORNERS, wrapS=33071, wrapT=33648)}
    file.show(
        file.square({"TEXCOORD_0": file.accessor(SQUARE_UVS + 1)}, material=file.unlit(texture=texture))
    )

    assert corners(show(file)) == [[WHITE, WHITE], [GREEN, GREEN]]


@pytest.mark.parametrize(
    ("options", "scale", "light"),
    [
        ({}, 1, 1),
        ({"alphaMode": "BLEND"}, 1, 0.4),
        ({"alphaMode": "MASK"}, 1, 0),
        ({"alphaMode": "MASK", "alphaCutoff": 0.3}, 1, 1),
        ({"alphaMode": "MASK", "alphaCutoff": 1.1}, 1, 0),
        ({}, -1, 0),
        ({"doubleSided": True}, -1, 1),
    ],
)
def test_alpha_modes_and_sides(file, show, options, scale, light):
    file.show(file.square(material=file.unlit((1, 1, 1, 0.4), **options)), scale=[1, 1, scale])

    assert near(centre(show(file)), encode(light))


def test_emission_has_a_map_and_a_strength_and_may_be_webp(file, show):
    webp = file.add("images", bufferView=file.view(image_bytes([[(255, 0, 255)]], "WEBP")))
    texture = file.add("textures", extensions={"EXT_texture_webp": {"source": webp}})
    material = file.add(
        "materials",
        pbrMetallicRoughness={"baseColorFactor": [0, 0, 0, 1]},
        emissiveFactor=[0.1, 1, 0.05],
        emissiveTexture={"index": texture},
        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    )
    file.json["extensionsRequired"] = ["EXT_texture_webp"]
    file.show(file.square(material=material))

    assert near(centre(show(file)), encode((0.4, 0, 0.2)))


@pytest.mark.parametrize("scale", [(1, 2, 3), (-1, 2, 3), (2, -1, -1), (1, 0, 1), (0, 0, 0)])
def test_a_nodes_matrix_becomes_a_transform(file, load, world, scale):
    matrix = Transform((1, 2, 3), Quat.euler(10, 70, 200), scale).world_matrix
    file.add("nodes", name="odd", matrix=matrix.T.ravel().tolist())

    load(file).spawn(world)

    assert np.allclose(world.get(world.find("odd"), Transform).world_matrix, matrix, atol=1e-6)


def test_gpu_instances_are_one_draw(file, load, app):
    places = {
        "TRANSLATION": file.accessor([(x, 0, 0) for x in range(5)]),
        "SCALE": file.accessor([(0.5,) * 3] * 5),
    }
    file.show(
        file.square(), translation=[0, 1, 0], extensions={"EXT_mesh_gpu_instancing": {"attributes": places}}
    )
    model = load(file)
    model.spawn(app.world)
    flat_camera(app.world, 20)
    app.step()

    assert (model.triangle_count, model.bounds.tolist()) == (10, [[-0.5, 0.5, 0], [4.5, 1.5, 0]])
    assert [draw.count for draw in app.frame.buffers[0].draws] == [5]


def test_only_the_default_scene_is_spawned(file, load):
    file.json |= {"scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1]}]}
    file.show(file.square())
    file.show(file.square(), file.square())

    assert load(file).triangle_count == 4


def test_a_spot_light_keeps_its_cone_and_gets_a_range(load, world):
    load(character()).spawn(world)

    light = world.get(world.find("lamp"), Light)

    assert (light.kind, light.intensity, light.angle, light.edge, light.range) == ("spot", 1, 90, 1, 32)


def compressed(file, kind):
    if kind == "KHR_draco_mesh_compression":
        data = DracoPy.encode(SQUARE, SQUARE_INDICES.reshape(-1, 3), preserve_order=True)
        draco = {"bufferView": file.view(data), "attributes": {"POSITION": 0}}
        file.show(
            {"attributes": {"POSITION": file.accessor(SQUARE, bufferView=None)}, "extensions": {kind: draco}}
        )
    else:
        data = meshopt.encode_gltf_buffer(SQUARE.view("u1"), "ATTRIBUTES")
        file.view(data)
        (view,) = file.json["bufferViews"]
        packed = view | {"byteStride": 12, "count": 4, "mode": "ATTRIBUTES"}
        view |= {"buffer": 1, "byteLength": 48, "extensions": {kind: packed}}
        file.show(file.square({"POSITION": file.accessor(SQUARE, bufferView=0)}))
    file.json["extensionsRequired"] = [kind]
    return file


@pytest.mark.parametrize("kind", ["KHR_draco_mesh_compression", "EXT_meshopt_compression"])
def test_compressed_meshes_load_or_name_the_extra(file, load, monkeypatch, kind):
    model = load(compressed(file, kind))
    assert model.triangle_count == 2 and np.allclose(model.bounds, [(-1, -1, 0), (1, 1, 0)], atol=0.01)

    file.data = bytes(30) + file.data[30:]
    with pytest.raises(AssetError, match="damaged"):
        load(file, "damaged.glb")

    monkeypatch.setitem(sys.modules, "DracoPy", None)
    monkeypatch.setitem(sys.modules, "meshopt", None)
    with pytest.raises(AssetError, match=r"vitrail\[compressed\]"):
        load(file, "other.glb")


@pytest.mark.parametrize(
    ("section", "change", "cause"),
    [
        ("accessors", {"byteOffset": 4000}, "accessor 0 reaches past the end"),
        ("accessors", {"count": 2**31}, "the limit is"),
        ("accessors", {"componentType": 7}, r"\$\.accessors\[0\]\.componentType"),
        ("accessors", {"bufferView": 99}, "buffer view 99 is out of range"),
        ("bufferViews", {"byteLength": 10**6}, "past the end of buffer 0"),
        ("nodes", {"children": [0]}, "cycle"),
        ("nodes", {"children": [1, 99]}, "node 99 is out of range"),
        ("nodes", {"rotation": [0, 0, 0, 0]}, "in the node 'hip'"),
        ("skins", {"joints": [0]}, "joint 1 is out of range"),
        ("cameras", {"type": "perspective"}, "no yfov"),
        (None, {"extensionsRequired": ["ACME_magic"]}, "requires the extension ACME_magic"),
        (None, {"asset": {"version": "1.0"}, "nodes": {}}, "only glTF 2"),
        (None, {"buffers": [{"byteLength": 2**40}]}, "the limit is"),
    ],
)
def test_a_bad_file_is_refused_by_name_with_little_memory(load, section, change, cause):
    file = character()
    (file.json[section][0] if section else file.json).update(change)

    tracemalloc.start()
    with pytest.raises(AssetError, match=rf"model\.glb.*{cause}"):
        load(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 20_000_000


def test_a_vertex_index_out_of_range_is_refused(file, load):
    file.show(file.square() | {"indices": file.accessor([0, 1, 4], "u1")})

    with pytest.raises(AssetError, match="index 4 is out of range"):
        load(file)


def test_deep_nesting_is_refused_and_a_deep_tree_is_not(file, load, tmp_path, world):
    (tmp_path / "deep.gltf").write_text('{"extras":' + "[" * 200_000)
    with pytest.raises(AssetError, match="nested too deeply"):
        load_model(tmp_path / "deep.gltf")

    for number in range(2000):
        file.add("nodes", children=[number + 1], translation=[1, 0, 0])
    file.show(file.square())
    assert load(file).bounds[0, 0] == 1999


def test_addresses_are_never_fetched(file, load, show, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    texture = file.add("textures", source=file.add("images", uri="https://example.invalid/a.png"))
    file.show(file.square(material=file.unlit(texture={"index": texture})))
    with pytest.warns(VitrailWarning, match=r"Looked for .*a\.png"):
        assert centre(show(file)) == WHITE

    file.json["buffers"] = [{"uri": "//example.invalid/a.bin", "byteLength": 9}]
    with pytest.raises(AssetError, match="never uses the network"):
        load(file, "remote.gltf")


def test_a_tiny_file_cannot_declare_millions_of_absent_vertices(file, load):
    file.show({"attributes": {"POSITION": file.accessor(SQUARE, bufferView=None, count=16_000_000)}})

    with pytest.raises(AssetError, match="has no data, and the limit is"):
        load(file)


def test_what_is_left_out_is_named_in_one_warning_and_only_once(file, load, tmp_path):
    file.show(file.square())
    file.json["extensionsUsed"] = ["KHR_node_hoverability", "KHR_materials_unlit", "ACME_fur"]

    with pytest.warns(VitrailWarning) as caught:
        assert load(file) is load_model(tmp_path / "model.glb")

    (message,) = (str(each.message) for each in caught)
    assert message.endswith(": the extension KHR_node_hoverability; the extension ACME_fur.")


def test_a_map_on_a_third_uv_set_is_left_out_and_not_misplaced(file, load, world):
    uses = [{"index": file.texture([[RED]]), "texCoord": number} for number in range(3)]
    base = {"baseColorTexture": uses[2], "metallicRoughnessTexture": uses[0]}
    wall = file.add("materials", name="wall", pbrMetallicRoughness=base, occlusionTexture=uses[1])
    file.show(file.square({f"TEXCOORD_{n}": file.accessor(SQUARE_UVS) for n in (1, 2)}, material=wall))

    with pytest.warns(VitrailWarning, match="occlusion_map of the material 'wall'.*TEXCOORD_1"):
        material = world.get(load(file).spawn(world), Material)

    assert material.occlusion_map is None
    assert (material.samplers["texture"].uv_set, material.samplers["metallic_roughness_map"].uv_set) == (1, 0)


@pytest.mark.parametrize("least", ["2.1", "2.10", "3.0", 2.1])
def test_a_later_version_loads_unless_the_file_needs_it(file, load, least):
    file.show(file.square())
    file.json["asset"] = {"version": str(least) if least != "3.0" else "2.1", "minVersion": "2.0"}
    assert load(file).triangle_count == 2

    file.json["asset"]["minVersion"] = least
    with pytest.raises(AssetError, match=f"needs glTF {least} .its minVersion"):
        load(file, "later.glb")


def test_every_whole_number_may_be_written_with_a_point(file, load):
    file.show(file.square(mode=4))
    file.json = json.loads(json.dumps(file.json), parse_int=float)

    assert load(file).triangle_count == 2
