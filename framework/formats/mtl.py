"""Wavefront MTL: the materials of an OBJ file."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vitrail.framework.errors import AssetError
from vitrail.framework.formats.blueprint import Surface
from vitrail.framework.formats.text import file_names, not_numbers, statements
from vitrail.framework.formats.textures import texture_file
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.loading import LoadContext
from vitrail.framework.math.color import to_srgb

# These formats do not say which side is the front, and their files are often wound both ways.
PLAIN = Surface("plain", "blinn_phong", {"specular": 0.1, "cull": "off"})

_NUMBER = r"\s+[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?(?=\s)"
_OPTION = re.compile(rf"-([a-z]+)((?:{_NUMBER}){{1,3}}|\s+\w+)\s+")


def read_mtl(context: LoadContext, path: Path) -> "dict[str, MtlEntry]":
    data = context.read(path)
    entries: dict[str, dict[str, tuple[int, str]]] = {}
    entry: dict[str, tuple[int, str]] = {}
    for number, key, rest in statements(data, path.name):
        if key == "newmtl":
            entry = entries.setdefault(rest, {})
        elif rest:
            entry[key] = number, rest
    is_linear = re.search(rb"#\s*Blender", data[:200]) is not None  # the others write colours as shown
    return {name: MtlEntry(context, path, lines, is_linear) for name, lines in entries.items()}


class MtlEntry:
    """One material's statements. Its images are read only if `surface` is called."""

    def __init__(
        self, context: LoadContext, path: Path, lines: dict[str, tuple[int, str]], is_linear: bool
    ) -> None:
        self._context, self._path, self._lines, self._is_linear = context, path, lines, is_linear
        self._options: dict[str, Any] = {"cull": "off", "samplers": {}}

    def surface(self, name: str) -> Surface:
        options = self._options
        texture = self._map("texture", "map_kd")
        color = self._color("kd", 1.0 if texture else 0.8)
        # Programs that let a texture replace the colour write black beside it.
        options["color"] = (*(color if any(color) or not texture else (1, 1, 1)), self._opacity())
        self._transparency(texture)
        self._bumps()
        glow = self._map("emissive_map", "map_ke")
        if any(self._numbers("ke", 0)) or not glow:
            strength = max(1, *self._numbers("ke", 0)) if self._is_linear else 1
            options |= {"emissive": self._color("ke", 0, strength), "emissive_strength": strength}
        if self._lines.keys() & {"pr", "pm", "map_pr", "map_pm"}:
            self._physical()
            return Surface(name, "pbr", options)
        shininess = min(self._numbers("ns", 30)[0], 60_000)
        is_matt = shininess < 1 or self._numbers("illum", 2)[0] < 2
        specular = 0 if is_matt else min(max(0, *self._numbers("ks", 0)), 1)
        return Surface(name, "blinn_phong", options | {"specular": specular, "shininess": max(shininess, 1)})

    def _numbers(self, key: str, default: float) -> list[float]:
        number, text = self._lines.get(key, (0, str(default)))
        words = [word for word in text.partition("#")[0].split() if word not in ("xyz", "-halo")]
        try:
            values = [default] if words[:1] == ["spectral"] else list(map(float, words[:3]))
        except ValueError:
            values = []
        if not values or not all(map(math.isfinite, values)):
            raise not_numbers(f"line {number} of {self._path.name}", text, "numbers")
        return values

    def _color(self, key: str, default: float, divisor: float = 1) -> list[float]:
        color = np.clip(np.resize(self._numbers(key, default), 3) / divisor, 0, 1)
        return list((to_srgb(color) if self._is_linear else color).clip(0, 1).tolist())

    def _opacity(self) -> float:
        # Old programs wrote Tr 1 for solid, and nobody means a material that cannot be seen.
        return min(max(self._numbers("d", 1 - self._numbers("tr", 0)[0] or 1)[0], 0), 1)

    def _load(self, *keys: str) -> tuple[Texture | None, dict[str, list[str]]]:
        """The image of the first of these statements that is there, and its options."""
        text, flags = next((self._lines[key][1] for key in keys if key in self._lines), ""), {}
        while found := _OPTION.match(text):
            flags[found[1]], text = found[2].split(), text[found.end() :]
        try:
            return texture_file(self._context, file_names(text), self._path.parent) if text else None, flags
        except AssetError as error:
            self._context.warn(f"a texture is left out. {error}")
            return None, flags

    def _map(self, slot: str, *keys: str) -> Texture | None:
        texture, flags = self._load(*keys)
        if texture is not None:
            (x, y), (u, v) = (
                [*map(float, flags.get(key, ())), fill, fill][:2] for key, fill in (("s", 1), ("o", 0))
            )
            wrap: Any = "clamp" if flags.get("clamp") == ["on"] else "repeat"
            self._options[slot] = texture
            # V runs up in OBJ, and down in Vitrail.
            self._options["samplers"][slot] = Sampler(wrap=wrap, scale=(x, y), offset=(u, 1 - y - v))
            if slot == "normal_map":
                self._options["normal_scale"] = float(flags.get("bm", ["1"])[0])
        return texture

    def _transparency(self, texture: Texture | None) -> None:
        mask = self._map("texture", "map_d") if texture is None else self._load("map_d")[0]
        alpha = np.array([255]) if texture is None else _bytes(texture)[..., 3]
        if mask is not None:
            size = (texture or mask).size
            alpha = _channel(mask, 3 if _bytes(mask)[..., 3].min() < 255 else 1, size)
            if mask is not texture:
                color = _bytes(texture)[..., :3] if texture else np.full((*alpha.shape, 3), 255, np.uint8)
                self._options["texture"] = Texture(np.dstack([color, alpha]), name=(texture or mask).name)
        is_soft = mask is not None and ((alpha > 25) & (alpha < 230)).mean() > 0.2
        if self._opacity() < 1 or is_soft:
            self._options |= {"alpha": "blend", "two_pass": True}
        elif alpha.min() < 128 <= alpha.max():
            self._options["alpha"] = "clip"

    def _bumps(self) -> None:
        """One statement serves for normal maps and for heights, which are grey."""
        texture = self._map("normal_map", "norm", "map_bump", "bump")
        if texture is not None and (_bytes(texture)[..., 0] == _bytes(texture)[..., 2]).all():
            height = _bytes(texture)[..., 0] / np.float32(255)
            across, down = (np.roll(height, -1, axis) - np.roll(height, 1, axis) for axis in (1, 0))
            normals = np.dstack([-2 * across, 2 * down, np.ones_like(height)])
            normals /= np.linalg.norm(normals, axis=2, keepdims=True)
            self._options["normal_map"] = Texture(normals / 2 + 0.5, name=texture.name)

    def _physical(self) -> None:
        slot = "metallic_roughness_map"
        maps = {"roughness": self._map(slot, "map_pr"), "metallic": self._map(slot, "map_pm")}
        for (name, texture), key, default in zip(maps.items(), ("pr", "pm"), (0.5, 0), strict=True):
            self._options[name] = 1 if texture else min(max(self._numbers(key, default)[0], 0), 1)
        if slot in self._options:
            size = self._options[slot].size
            white = np.full(size[::-1], 255, np.uint8)
            planes = [white if each is None else _channel(each, 1, size) for each in maps.values()]
            self._options[slot] = Texture(np.dstack([white, *planes]), name=self._options[slot].name)


def _bytes(texture: Texture) -> NDArray[Any]:
    pixels = texture.pixels
    return pixels if pixels.dtype == np.uint8 else (pixels.clip(0, 1) * 255).astype(np.uint8)


def _channel(texture: Texture, channel: int, size: tuple[int, int]) -> NDArray[Any]:
    return np.asarray(Image.fromarray(_bytes(texture)[..., channel]).resize(size))
