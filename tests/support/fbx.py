"""Writes small binary FBX files. A record is its name, a list of its values, and then its children."""

import struct
import zlib

import numpy as np

SECOND = 46_186_158_000


def _value(value):
    if isinstance(value, np.ndarray):
        code = {"float64": b"d", "float32": b"f", "int32": b"i", "int64": b"l"}[value.dtype.name]
        packed = zlib.compress(value.tobytes())
        return code + struct.pack("<III", value.size, 1, len(packed)) + packed
    if isinstance(value, str | bytes):
        data = value.encode() if isinstance(value, str) else value
        return (b"S" if isinstance(value, str) else b"R") + struct.pack("<I", len(data)) + data
    return b"D" + struct.pack("<d", value) if isinstance(value, float) else b"L" + struct.pack("<q", value)


def _records(records, at, header):
    data = b""
    for name, values, *children in records:
        own = b"".join(map(_value, values))
        start = at + len(data) + header.size + len(name) + len(own)
        inner = _records(children, start, header) if children else b""
        data += (
            header.pack(start + len(inner), len(values), len(own), len(name)) + name.encode() + own + inner
        )
    return data + bytes(header.size)


def fbx(*records, version=7400):
    header = struct.Struct("<QQQB" if version >= 7500 else "<IIIB")
    return b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", version) + _records(records, 27, header)


def properties(**values):
    listed = (
        ("P", [name.replace("_", " "), "", "", "", *np.ravel(each).astype(float).tolist()])
        for name, each in values.items()
    )
    return "Properties70", [], *listed


def scene(objects, links, version=7400, **settings):
    connections = (("C", ["OP" if len(each) > 2 else "OO", *each]) for each in links)
    return fbx(
        ("GlobalSettings", [], properties(**settings)),
        ("Objects", [], *objects),
        ("Connections", [], *connections),
        version=version,
    )


def arm(take="swing", picture=None, **settings):
    """A square a metre wide, in centimetres. Its top edge follows "Bone", which rises a metre in a second."""
    corners = np.array([0.0, 0, 0, 100, 0, 0, 100, 100, 0, 0, 100, 0])
    uvs = (
        "LayerElementUV",
        [0],
        ("MappingInformationType", ["ByVertice"]),
        ("ReferenceInformationType", ["Direct"]),
        ("UV", [corners.reshape(4, 3)[:, :2] / 100]),
    )
    skin = ("Indexes", [np.int32([2, 3])]), ("Weights", [np.ones(2)]), ("Transform", [np.eye(4)])
    objects = [
        ("Model", [1, "Square\0\1Model", "Mesh"]),
        (
            "Geometry",
            [2, "", "Mesh"],
            ("Vertices", [corners]),
            ("PolygonVertexIndex", [np.int32([0, 1, 2, -4])]),
            uvs,
        ),
        ("Model", [3, "Bone\0\1Model", "LimbNode"]),
        ("Deformer", [4, "", "Skin"]),
        ("Deformer", [5, "", "Cluster"], *skin),
        ("AnimationStack", [6, take, ""]),
        ("AnimationStack", [60, "Take 001", ""]),
        ("AnimationLayer", [7, "", ""]),
        ("AnimationCurveNode", [8, "", ""]),
        (
            "AnimationCurve",
            [9, "", ""],
            ("KeyTime", [np.int64([0, SECOND])]),
            ("KeyValueFloat", [np.float32([0, 100])]),
        ),
        ("Material", [10, "paint", ""], properties(DiffuseColor=(0, 1, 0), SpecularFactor=0)),
        ("Deformer", [13, "", "BlendShape"]),
        ("Deformer", [14, "wide", "BlendShapeChannel"]),
        ("Geometry", [15, "", "Shape"], ("Indexes", [np.int32([1])]), ("Vertices", [np.array([50.0, 0, 0])])),
    ]
    links = [
        (2, 1),
        (4, 2),
        (5, 4),
        (3, 5),
        (7, 6),
        (8, 7),
        (8, 3, "Lcl Translation"),
        (9, 8, "d|Y"),
        (10, 1),
    ]
    links += [(13, 2), (14, 13), (15, 14)]
    if picture is not None:
        objects += [
            ("Texture", [11, "", ""]),
            ("Video", [12, "", "Clip"], ("Filename", ["C:\\art\\a.png"]), ("Content", [picture])),
        ]
        links += [(11, 10, "DiffuseColor"), (12, 11)]
    return scene(objects, links, **settings)
