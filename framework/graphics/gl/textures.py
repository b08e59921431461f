"""Textures, samplers and framebuffers on the GPU."""

import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

from vitrail.framework.errors import OpenGLError
from vitrail.framework.graphics.gl.names import GLName, Trash, get_int, has_extension
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.texture import Form, RenderTexture, Sampled, Texture
from vitrail.framework.math.color import to_linear, to_srgb

_FORMATS = {  # how each is stored, and its channels
    "color": (gl.GL_SRGB8_ALPHA8, gl.GL_RGBA),
    "hdr": (gl.GL_RGBA16F, gl.GL_RGBA),
    "float32": (gl.GL_RGBA32F, gl.GL_RGBA),
    "fine": (gl.GL_RGBA16, gl.GL_RGBA),
    "bits": (gl.GL_RGBA32UI, gl.GL_RGBA_INTEGER),
    "depth": (gl.GL_DEPTH_COMPONENT32F, gl.GL_DEPTH_COMPONENT),
}
_FLOAT_FORMATS = {1: (gl.GL_RED, gl.GL_R32F), 3: (gl.GL_RGB, gl.GL_RGB32F), 4: (gl.GL_RGBA, gl.GL_RGBA32F)}
_FILTERS = {  # without and with mipmaps
    "linear": (gl.GL_LINEAR, gl.GL_LINEAR_MIPMAP_LINEAR),
    "nearest": (gl.GL_NEAREST, gl.GL_NEAREST_MIPMAP_LINEAR),
}
_WRAPS = {"repeat": gl.GL_REPEAT, "clamp": gl.GL_CLAMP_TO_EDGE, "mirror": gl.GL_MIRRORED_REPEAT}
_PLAIN = Sampler(wrap="clamp", mipmaps=False)
# Not every driver can make mipmaps of depth, and whole numbers read as zeros through a sampler that filters.
_ONLY_SAMPLERS = {"depth": _PLAIN, "bits": Sampler("nearest", mipmaps=False)}
_THROUGH_MIPMAPS = Sampler(wrap="clamp")
_ANISOTROPY_EXTENSIONS = "GL_EXT_texture_filter_anisotropic", "GL_ARB_texture_filter_anisotropic"
_MAX_ANISOTROPY = 0x84FE  # of an extension that all desktop drivers have, and of OpenGL 4.6
_WHITE = Texture([[255]], name="white")

# Uploads bind here, so that they disturb no texture that a draw has bound. OpenGL 4.1 promises 80 units.
UPLOAD_UNIT = gl.GL_TEXTURE0 + 79
# The instance table has units of its own, so that it stays bound as programs change.
TABLE_UNITS = {
    f"u_instance_{name}": unit for unit, name in enumerate(("matrices", "colors", "properties", "inputs"), 75)
}


@dataclass(slots=True)
class GpuTexture:
    name: GLName
    kind: int
    version: int = 0
    has_mipmaps: bool = False
    has_stencil: bool = False
    sampler: Sampler | None = None  # the only one through which it can be read


class Textures:
    def __init__(self, trash: Trash) -> None:
        self._trash = trash
        self._textures = weakref.WeakKeyDictionary[Texture, dict[Form, GpuTexture]]()
        self._can_slant = any(map(has_extension, _ANISOTROPY_EXTENSIONS))
        self._samplers: dict[tuple[Any, ...], GLName] = {}
        # Keyed by objects, since a driver may give a deleted texture's number to the next one.
        self._framebuffers: dict[tuple[int, tuple[weakref.ref[GLName], ...]], GLName] = {}

    def bind(self, unit: int, value: object) -> None:
        """Bind a shader value. Anything but a texture reads as white."""
        if isinstance(value, Sampled):
            found, sampler = self.get(value.texture, value.form), value.sampler
        else:
            found = self.get(value if isinstance(value, Texture) else _WHITE)
            sampler = _THROUGH_MIPMAPS if isinstance(value, RenderTexture) and value.mipmaps else _PLAIN
        sampler = found.sampler or sampler
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        gl.glBindTexture(found.kind, found.name.id)
        gl.glBindSampler(unit, self._sampler(sampler))
        if sampler.mipmaps and not found.has_mipmaps:
            gl.glGenerateMipmap(found.kind)
            found.has_mipmaps = True

    def get(self, texture: Texture, form: Form = "plain") -> GpuTexture:
        copies = self._textures.setdefault(texture, {})
        if isinstance(texture, RenderTexture):
            if not copies or copies["plain"].has_stencil != texture.depth_style.has_stencil:
                copies["plain"] = self._allocate(texture)
            return copies["plain"]
        if form not in copies:
            copies[form] = GpuTexture(GLName("Textures", self._trash), gl.GL_TEXTURE_2D)
        found = copies[form]
        if found.version != (version := texture.version):  # read first, since another thread may add glyphs
            pixels = _premultiplied(texture) if form == "premultiplied" else texture.pixels
            _upload(found, pixels, texture.srgb and form != "data")
            found.version, found.has_mipmaps = version, False
        return found

    def framebuffer(self, textures: tuple[RenderTexture, ...], layer: int) -> int:
        attached = [self.get(texture).name for texture in textures]
        key = layer, tuple(map(weakref.ref, attached))
        if key not in self._framebuffers:
            self._framebuffers[key] = name = GLName("Framebuffers", self._trash)
            _attach(name, textures, [each.id for each in attached], layer)
        return self._framebuffers[key].id

    def drop_orphaned_framebuffers(self) -> None:
        self._framebuffers = {
            key: name for key, name in self._framebuffers.items() if all(each() for each in key[1])
        }

    def _allocate(self, texture: RenderTexture) -> GpuTexture:
        kind = gl.GL_TEXTURE_2D_MULTISAMPLE if texture.samples > 1 else gl.GL_TEXTURE_2D
        if texture.layers or texture.is_cube:
            kind = gl.GL_TEXTURE_2D_ARRAY if texture.layers else gl.GL_TEXTURE_CUBE_MAP
        found = GpuTexture(GLName("Textures", self._trash), kind, sampler=_ONLY_SAMPLERS.get(texture.format))
        stored, channels = _FORMATS[texture.format]
        given = channels, gl.GL_UNSIGNED_BYTE
        if texture.depth_style.has_stencil:
            found.has_stencil = True
            stored, given = gl.GL_DEPTH32F_STENCIL8, (gl.GL_DEPTH_STENCIL, gl.GL_UNSIGNED_INT_24_8)
        gl.glActiveTexture(UPLOAD_UNIT)
        gl.glBindTexture(kind, found.name.id)
        if texture.samples > 1:
            gl.glTexImage2DMultisample(kind, texture.samples, stored, *texture.size, True)
        elif texture.layers:
            gl.glTexImage3D(kind, 0, stored, *texture.size, texture.layers, 0, *given, None)
        else:
            # A material may show it before anything has drawn into it. Depth starts at the far plane.
            blank = np.full((*texture.size, 4), 255 if texture.format == "depth" else 0, np.uint8)
            faces = range(gl.GL_TEXTURE_CUBE_MAP_POSITIVE_X, gl.GL_TEXTURE_CUBE_MAP_NEGATIVE_Z + 1)
            for face in faces if texture.is_cube else [kind]:
                gl.glTexImage2D(face, 0, stored, *texture.size, 0, *given, blank.ctypes.data)
        return found

    def samples_of(self, texture: RenderTexture) -> int:
        """Drivers may round a request up."""
        found = self.get(texture)
        gl.glActiveTexture(UPLOAD_UNIT)
        gl.glBindTexture(found.kind, found.name.id)
        return get_int(gl.glGetTexLevelParameteriv, found.kind, 0, gl.GL_TEXTURE_SAMPLES)

    def _sampler(self, sampler: Sampler) -> int:
        key = sampler.filter, sampler.wrap, sampler.mipmaps, sampler.anisotropy
        if key not in self._samplers:
            self._samplers[key] = name = GLName("Samplers", self._trash)
            near, far = (_FILTERS[each] for each in sampler.filter)
            gl.glSamplerParameteri(name.id, gl.GL_TEXTURE_MAG_FILTER, near[0])
            gl.glSamplerParameteri(name.id, gl.GL_TEXTURE_MIN_FILTER, far[sampler.mipmaps])
            gl.glSamplerParameteri(name.id, gl.GL_TEXTURE_WRAP_S, _WRAPS[sampler.wrap[0]])
            gl.glSamplerParameteri(name.id, gl.GL_TEXTURE_WRAP_T, _WRAPS[sampler.wrap[1]])
            if sampler.anisotropy > 1 and self._can_slant:  # a driver clamps it to what it has
                gl.glSamplerParameterf(name.id, _MAX_ANISOTROPY, sampler.anisotropy)
        return self._samplers[key].id


def _attach(framebuffer: GLName, textures: tuple[RenderTexture, ...], names: list[int], layer: int) -> None:
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, framebuffer.id)
    colors: list[int] = []
    for texture, name in zip(textures, names, strict=True):
        point = gl.GL_DEPTH_STENCIL_ATTACHMENT if texture.depth_style.has_stencil else gl.GL_DEPTH_ATTACHMENT
        if texture.format != "depth":
            colors.append(point := gl.GL_COLOR_ATTACHMENT0 + len(colors))
        if texture.layers:
            gl.glFramebufferTextureLayer(gl.GL_FRAMEBUFFER, point, name, 0, layer)
        elif texture.is_cube:
            face = gl.GL_TEXTURE_CUBE_MAP_POSITIVE_X + layer
            gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, point, face, name, 0)
        else:
            gl.glFramebufferTexture(gl.GL_FRAMEBUFFER, point, name, 0)
    outputs = colors or [gl.GL_NONE]
    gl.glDrawBuffers(len(outputs), (gl.GLenum * len(outputs))(*outputs))
    gl.glReadBuffer(outputs[0])
    if gl.glCheckFramebufferStatus(gl.GL_FRAMEBUFFER) != gl.GL_FRAMEBUFFER_COMPLETE:
        raise OpenGLError(f"The driver cannot draw into {textures}. Try a smaller size or less MSAA.")


def _upload(texture: GpuTexture, pixels: NDArray[Any], srgb: bool) -> None:
    channels, stored = _FLOAT_FORMATS[pixels.shape[2]]
    given = gl.GL_FLOAT
    if pixels.dtype == np.uint8:
        stored, given = gl.GL_SRGB8_ALPHA8 if srgb else gl.GL_RGBA8, gl.GL_UNSIGNED_BYTE
    gl.glActiveTexture(UPLOAD_UNIT)
    gl.glBindTexture(texture.kind, texture.name.id)
    gl.glTexImage2D(texture.kind, 0, stored, *pixels.shape[1::-1], 0, channels, given, pixels.ctypes.data)


def _premultiplied(texture: Texture) -> NDArray[Any]:
    pixels = texture.pixels.copy()
    white = 255 if pixels.dtype == np.uint8 else 1
    faint = pixels[..., 3] < white
    texels = to_linear(pixels[faint] / white) if texture.srgb else pixels[faint] / white
    texels[:, :3] *= texels[:, 3:]
    texels = to_srgb(texels) if texture.srgb else texels
    pixels[faint] = texels if white == 1 else np.rint(texels * white)
    return pixels
