"""Textures and render textures."""

import weakref
import zlib
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.framework import checks
from vitrail.framework.asset_store import find_asset, load_now
from vitrail.framework.assets import OTHERS, register_reader
from vitrail.framework.ecs.ticks import next_tick
from vitrail.framework.errors import ArgumentError, VitrailError
from vitrail.framework.files import PathLike
from vitrail.framework.graphics.images import MAX_SIDE, decode_image, is_radiance
from vitrail.framework.graphics.ktx2 import is_ktx2, says_linear
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.loading import LoadContext, loaded_part, origin_of, saved_file, saved_part
from vitrail.framework.math.matrices import frozen
from vitrail.framework.reflection.registry import register_type

TargetFormat: TypeAlias = Literal["color", "hdr", "float32", "depth"]
Format: TypeAlias = TargetFormat | Literal["fine", "bits"]  # 16-bit fractions, and 32-bit whole numbers
Face: TypeAlias = Literal["+x", "-x", "+y", "-y", "+z", "-z"]
FACES: tuple[Face | None, ...] = get_args(Face)  # in OpenGL's order
# Filtering straight alpha would mix in the colour of invisible texels, as a fringe, so it is premultiplied.
# A map of data is never decoded from sRGB, however it was loaded.
Form: TypeAlias = Literal["plain", "premultiplied", "data"]

TABLE_WIDTH = 1024  # as in shaders/common.glsl
MAX_TABLE_ROWS = TABLE_WIDTH * MAX_SIDE - 1


@register_type(name="Texture", role="asset")
class Texture(checks.Guarded):
    """An image with its top row first: (height, width) grey, or with 1 to 4 channels.

    Integers run from 0 to 255 and floats from 0 to 1. With `srgb=False` the values are data or
    linear light, and floats may have any size. The array is copied.
    """

    __slots__ = ("__weakref__", "_fingerprint", "_is_edited", "name", "pixels", "size", "srgb", "version")
    _internal = "become content_key of paste pixels srgb version"
    size: tuple[int, int]
    """Width and height."""
    pixels: NDArray[Any]  # (height, width, 4), in an array that each update replaces
    srgb: bool
    version: int  # the change tick of its last edit
    _is_edited: bool
    _fingerprint: int | None

    @checks.keywords
    def __init__(self, array: ArrayLike, srgb: bool = True, name: str = "texture") -> None:
        self.name = checks.instance("name", name, str)
        self._set(srgb=checks.flag("srgb", srgb))
        self._fill(_rgba(array, self.srgb), is_edited=False)

    @classmethod
    def of(cls, pixels: NDArray[Any], srgb: bool, name: str) -> "Texture":
        """One that holds the array itself, with no check and no copy."""
        texture = cls._set(object.__new__(cls), name=name, srgb=srgb)
        return cls._fill(texture, pixels, is_edited=False)

    def _fill(self, pixels: NDArray[Any], is_edited: bool) -> "Texture":
        size, version = pixels.shape[1::-1], next_tick()
        return self._set(pixels=pixels, version=version, size=size, _is_edited=is_edited, _fingerprint=None)

    @staticmethod
    @checks.keywords
    def load(path: PathLike, srgb: bool = True) -> "Texture":
        """Read any image that Pillow can, a KTX2 texture, or a Radiance .hdr, which is always linear light.

        A relative path starts beside the file that makes this call. A file gives the same Texture each time.
        """
        return load_now(find_asset(path), read_texture, checks.flag("srgb", srgb), True)

    def update(self, array: ArrayLike) -> None:
        """Replace the image, with one of any size."""
        self._fill(_rgba(array, self.srgb), is_edited=True)

    def paste(self, where: tuple[slice, slice, slice | int], pixels: NDArray[Any]) -> None:
        """Write in place, into one that `of` made."""
        self.pixels[where] = pixels
        self._fill(self.pixels, is_edited=True)

    def read(self) -> NDArray[Any]:
        """A copy of the pixels, as (height, width, 4)."""
        return self.pixels.copy()

    def _is_edited_(self) -> bool:
        return self._is_edited

    def _save_(self) -> dict[str, Any]:
        if not self._is_edited and (origin := origin_of(self)) is not None:
            return {"file": origin.path, "srgb": origin.options[0], "upright": origin.options[1]}
        own = {"name": self.name, "srgb": self.srgb, "array": self.pixels}
        return own if self._is_edited else saved_part(self) or own

    @staticmethod
    def _load_(
        file: Any = None, upright: bool = True, model: Any = None, part: Any = None, **options: Any
    ) -> Any:
        if file is None:
            return Texture(**options) if model is None else loaded_part(Texture, model, part)
        checks.known_keywords("A saved Texture", options, ["srgb"])
        srgb = checks.flag("srgb", options.get("srgb", True))
        return load_now(find_asset(saved_file(file)), read_texture, srgb, checks.flag("upright", upright))

    def become(self, other: "Texture") -> None:
        """Take the pixels of a newer reading of its file."""
        self._set(srgb=other.srgb)
        self._fill(other.pixels, is_edited=False)

    @property
    def content_key(self) -> int:
        """The same in every run for the same content, so it can break ties in draw order."""
        if self._fingerprint is None:
            self._fingerprint = zlib.crc32(self.pixels[:: len(self.pixels) // 256 + 1].tobytes())
        return self._fingerprint

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, {self.size[0]}×{self.size[1]})"


def read_texture(context: LoadContext, srgb: bool, upright: bool) -> Texture:
    return decode_texture(context, context.read(context.path), None, srgb, upright)


def decode_texture(context: LoadContext, data: bytes, part: str | None, srgb: bool, upright: bool) -> Texture:
    """A file's image, or one that is a `part` of it.

    Unless it is `upright` it is a model's, and the model says which way up it goes and whether it is sRGB.
    """
    where = str(context.path) if part is None else f"{part} in {context.path}"
    warn = context.warn if part is None else lambda message: context.warn(f"in {part}, {message}")
    pixels = decode_image(data, where, context.spend, upright, deep=not srgb, warn=warn)
    is_linear_ktx2 = is_ktx2(data) and (pixels.dtype == np.float32 or (upright and says_linear(data)))
    is_linear = is_radiance(data) or is_linear_ktx2
    return Texture(pixels, srgb and not is_linear, part or context.path.name)


register_reader(read_texture, OTHERS, options=(True, True))


def _rgba(value: ArrayLike, srgb: bool) -> NDArray[Any]:
    array = checks.array("A texture", value)
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or not 1 <= array.shape[2] <= 4:
        raise ArgumentError(f"A texture must be (height, width) with 1 to 4 channels, not {array.shape}.")
    checks.pixel_size("A texture's", array.shape[1::-1])
    if array.dtype == np.uint8 and array.shape[2] == 4:
        # What Pillow decoded lies in bytes, which nobody can change.
        return array if isinstance(array.base, bytes) else frozen(array.copy())
    white = 255 if array.dtype.kind in "iu" else 1
    is_data = array.dtype.kind == "f" and not srgb
    if not (np.isfinite(array).all() if is_data else array.min() >= 0 and array.max() <= white):
        expected = "finite" if is_data else f"from 0 to {white}"
        raise ArgumentError(
            f"A texture's {array.dtype} values must be {expected}: got {array.min()} to {array.max()}."
        )
    if white == 1 and not is_data:
        array = np.rint(array * 255.0)
    result = np.full((*array.shape[:2], 4), 1 if is_data else 255, np.float32 if is_data else np.uint8)
    result[..., :3] = array[..., :3] if array.shape[2] > 2 else array[..., :1]
    if array.shape[2] in (2, 4):
        result[..., 3] = array[..., -1]
    return frozen(result)


class PixelReader(Protocol):
    def read(self, texture: "RenderTexture", layer: int = 0, linear: bool = False) -> NDArray[Any]: ...


@dataclass(eq=False)
class DepthStyle:
    """How some depth buffers are stored. Those of one style can be copied to one another.

    Users who read depth get a copy that runs from 0 to 1. Shadow maps need no more precision, and stay plain.
    """

    is_reversed: bool = False  # 1 is near, which leaves a float's fine steps near 0 for the distance
    has_stencil: bool = False  # it is set when a material first needs one, and before anything is drawn


PLAIN_DEPTH = DepthStyle()  # of all that users can read, and of shadow maps


@register_type(name="RenderTexture", role="asset")
class RenderTexture(Texture):
    """A texture that cameras and command buffers draw into.

    `format` is "color" (sRGB bytes), "hdr" (half floats), "float32" or "depth".
    A `cube` has six square faces, for a `samplerCube`. With `mipmaps`, blits and globals read it through
    mipmaps too, as materials always can; they are made again after each draw into it.
    """

    __slots__ = ("_device", "depth_style", "format", "is_cube", "layers", "mipmaps", "samples")
    _internal = "attachment depth_style drawn_by format is_cube is_drawn kind layer_of layers mipmaps samples"
    format: Format
    is_cube: bool
    mipmaps: bool
    samples: int
    layers: int  # 0 for a plain texture, else the length of an array
    depth_style: DepthStyle
    _device: "weakref.ref[PixelReader] | None"

    @checks.keywords
    def __init__(
        self,
        size: tuple[int, int],
        *,
        name: str = "render texture",
        format: TargetFormat = "color",
        cube: bool = False,
        mipmaps: bool = False,
    ) -> None:
        self._set(name=checks.instance("name", name, str), size=checks.pixel_size("size", size))
        self._set(format=checks.option("format", format, TargetFormat), depth_style=PLAIN_DEPTH)
        self._set(is_cube=checks.flag("cube", cube), mipmaps=checks.flag("mipmaps", mipmaps))
        self._set(samples=1, layers=0, _device=None)
        if cube and self.size[0] != self.size[1]:
            checks.refuse("The size of a cube's faces", "square", size)
        if mipmaps and self.format == "depth":
            raise ArgumentError('Depth can have no mipmaps. Blit it to a "float32" texture that has them.')

    @classmethod
    def attachment(
        cls,
        name: str,
        size: tuple[int, int],
        kind: Format | DepthStyle,
        samples: int = 1,
        layers: int = 0,
        mipmaps: bool = False,
    ) -> "RenderTexture":
        """One of the kinds that only the pipeline needs."""
        format, style = ("depth", kind) if isinstance(kind, DepthStyle) else (kind, PLAIN_DEPTH)
        texture = cls(size, name=name, mipmaps=mipmaps)
        return cls._set(texture, format=format, depth_style=style, samples=samples, layers=layers)

    @property
    def kind(self) -> Format | DepthStyle:
        """For an attachment that it can be copied to."""
        return self.depth_style if self.format == "depth" else self.format

    @property
    def is_drawn(self) -> bool:
        return self._device is not None

    def drawn_by(self, device: PixelReader) -> None:
        self._set(_device=weakref.ref(device))

    def update(self, array: ArrayLike) -> None:
        raise ArgumentError(f"{self!r} is drawn into, not updated. Blit a Texture onto it.")

    @checks.keywords
    def read(self, linear: bool = False, face: Face | None = None) -> NDArray[Any]:
        """What was last drawn, as sRGB bytes of shape (height, width, 4). A cube needs a `face`.

        With `linear` they are unclipped floats of linear light. Depth is then in all of red, green and blue.
        """
        layer, device = self.layer_of(face), None if self._device is None else self._device()
        if device is None:
            raise VitrailError(
                f"Nothing has drawn into {self!r}. Make it a camera's target and step an App whose backend "
                "is not 'none', and read it before that App closes."
            )
        return device.read(self, layer, checks.flag("linear", linear))

    def layer_of(self, face: Face | None) -> int:
        if self.is_cube:
            return FACES.index(checks.option(f"The face of {self!r}", face, Face))
        if face is not None:
            raise ArgumentError(f"{self!r} has no faces. Make it with cube=True.")
        return 0

    def _save_(self) -> dict[str, Any]:
        format = None if self.format in ("color", "hdr") else self.format
        rare = {"format": format, "cube": self.is_cube, "mipmaps": self.mipmaps}
        common = {"size": list(self.size), "hdr": self.format == "hdr", "name": self.name}
        return common | {name: value for name, value in rare.items() if value}

    @staticmethod
    def _load_(hdr: bool = False, **options: Any) -> Any:  # type: ignore[override]
        options.setdefault("format", "hdr" if checks.flag("hdr", hdr) else "color")
        return RenderTexture(**options)

    @property
    def content_key(self) -> int:
        return zlib.crc32(repr(self).encode())


def is_cube(texture: object) -> bool:
    return isinstance(texture, RenderTexture) and texture.is_cube


def lookup_table(rows: NDArray[Any], name: str) -> Texture:
    """Rows of 1, 3 or 4 numbers for a shader to fetch by index, laid out `TABLE_WIDTH` to a line."""
    pixels = np.zeros((len(rows) // TABLE_WIDTH + 1, TABLE_WIDTH, rows.shape[1]), np.float32)
    pixels.reshape(-1, rows.shape[1])[: len(rows)] = rows
    return Texture.of(pixels, False, name)


@dataclass(frozen=True)
class Sampled:
    """A texture as one shader input. A bare Texture there is read smoothly, and clamped."""

    texture: Texture
    sampler: Sampler
    form: Form = "plain"
