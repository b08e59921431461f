"""Builds glTF files in code."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], "f4")
SQUARE_UVS = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], "f4")
SQUARE_INDICES = np.array([0, 1, 2, 0, 2, 3], "u2")

_COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def image_bytes(pixels, kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, "u1")).save(file, kind, lossless=True)
    return file.getvalue()


class Gltf:
    def __init__(self):
        self.json, self.data = {"asset": {"version": "2.0"}}, b""

    def add(self, section, **entry):
        self.json.setdefault(section, []).append(entry)
        return len(self.json[section]) - 1

    def view(self, data, **more):
        start, self.data = len(self.data), self.data + data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **more)

    def accessor(self, values, dtype=None, **more):
        array = np.asarray(values, dtype or getattr(values, "dtype", "f4"))
        facts = {"componentType": _COMPONENTS[array.dtype.str[1:]], "count": len(array)}
        facts["type"] = _TYPES[array.size // len(array)]
        if "bufferView" not in more:
            facts["bufferView"] = self.view(array.tobytes())
        return self.add(
            "accessors", **{key: value for key, value in (facts | more).items() if value is not None}
        )

    def texture(self, pixels, **sampler):
        source = self.add("images", bufferView=self.view(image_bytes(pixels)), mimeType="image/png")
        return self.add(
            "textures", source=source, sampler=self.add("samplers", **{"magFilter": 9728} | sampler)
        )

    def unlit(self, color=(1, 1, 1, 1), texture=None, **more):
        base = {"baseColorFactor": color} | ({"baseColorTexture": texture} if texture else {})
        return self.add(
            "materials", pbrMetallicRoughness=base, extensions={"KHR_materials_unlit": {}}, **more
        )

    def square(self, attributes=(), **more):
        """A primitive two units across, facing +Z."""
        own = {"POSITION": self.accessor(SQUARE), "TEXCOORD_0": self.accessor(SQUARE_UVS)} | dict(attributes)
        return {"attributes": own, "indices": self.accessor(SQUARE_INDICES), **more}

    def show(self, *primitives, **node):
        return self.add("nodes", mesh=self.add("meshes", primitives=list(primitives)), **node)

    def animate(self, name, node, path, times, values, interpolation="LINEAR"):
        keys = {
            "input": self.accessor(times),
            "output": self.accessor(values),
            "interpolation": interpolation,
        }
        self.add(
            "animations",
            name=name,
            samplers=[keys],
            channels=[{"sampler": 0, "target": {"node": node, "path": path}}],
        )

    def bytes(self, binary=True):
        buffer = {"byteLength": len(self.data)}
        if not binary:
            buffer["uri"] = "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        text = json.dumps({"buffers": [buffer]} | self.json).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON")
            + text
            + struct.pack("<I4s", len(self.data), b"BIN")
            + self.data
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks if binary else text

    def save(self, path):
        path.write_bytes(self.bytes(path.suffix == ".glb"))
        return path


def character():
    """A skinned, morphed, textured square of two parts, a light, a camera and clips."""
    file = Gltf()
    skinning = {
        "JOINTS_0": file.accessor([(0, 0, 0, 0)] * 2 + [(1, 0, 0, 0)] * 2, "u1"),
        "WEIGHTS_0": file.accessor([(255, 0, 0, 0)] * 4, "u1", normalized=True),
    }
    wider = [{"POSITION": file.accessor(SQUARE * np.float32([0.5, 0, 0]))}]
    textured = file.unlit(texture={"index": file.texture([[(255, 0, 0)]])})
    binds = np.tile(np.eye(4, dtype="f4"), (2, 1, 1))
    binds[1, 3, 1] = -1
    file.add("nodes", name="hip", children=[1])
    file.add("nodes", name="head", translation=[0, 1, 0])
    skin = file.add("skins", joints=[0, 1], inverseBindMatrices=file.accessor(binds))
    parts = (
        file.square(skinning, targets=wider, material=each) for each in (textured, file.unlit((1, 0, 0, 1)))
    )
    body = file.show(*parts, name="body", skin=skin, translation=[50, 0, 0])
    file.json["meshes"][0]["extras"] = {"targetNames": ["wide"]}
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": np.pi}]}}
    file.add("nodes", name="lamp", extensions={"KHR_lights_punctual": {"light": 0}})
    lens = file.add(
        "cameras", type="orthographic", orthographic={"xmag": 1, "ymag": 2, "znear": 0, "zfar": 9}
    )
    file.add("nodes", name="eye", camera=lens, translation=[0, 0, 5])
    file.animate("lean", 1, "translation", [0, 1], [(0, 1, 0), (2, 1, 0)])
    file.animate("swell", body, "weights", [0, 1], [0, 2])
    return file
