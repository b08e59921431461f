"""The sky as a panorama, blurred for each roughness, so that it can light a scene.

The gradient sky is a panorama too. Its channels hold how much of each of its three colours a direction
shows, so it is blurred once, and its colours may change every frame for nothing.

The blur is done on the CPU, by a Fourier transform along each row. That is exact, with no speckles from a
sun, and the same on every driver.
"""

import functools
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vitrail.components.environment import Environment
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.texture import Sampled, Texture
from vitrail.framework.math.color import linear_color, to_linear

_BLUR_ROWS = 128
# For each roughness, the rows that its lobe needs. shaders/panorama.glsl knows how many levels there are.
_LEVELS = {0.2: 128, 0.4: 64, 0.6: 32, 0.8: 32, 1.0: 32}
_AROUND = Sampler(wrap=("repeat", "clamp"))
_AROUND_FLAT = Sampler(wrap=("repeat", "clamp"), mipmaps=False)

_blurs: weakref.WeakKeyDictionary[Texture, tuple[int, Texture]] = weakref.WeakKeyDictionary()


def sky_values(environment: Environment) -> dict[str, Any]:
    colors = np.eye(3)
    if environment.panorama is None:
        named = environment.sky, environment.horizon, environment.ground
        colors = np.array([linear_color(each)[:3] for each in named]).T
    return {
        "u_sky": Sampled(environment.panorama or _gradient(), _AROUND),
        "u_sky_colors": colors * environment.sky_intensity,
        "u_sky_turn": environment.sky_rotation / 360,
    }


def ambient_light(environment: Environment) -> tuple[set[str], dict[str, Any]]:
    """The keywords and values of the light that comes from everywhere."""
    if environment.sky_light is False or (environment.sky_light is None and environment.panorama is None):
        color = linear_color(environment.ambient_color)[:3]
        even = np.multiply(color, environment.ambient)
        return set(), {"u_ambient": even, "u_sky_faces": np.tile(even[:, None], (2, 1, 3))}
    panorama = environment.panorama or _gradient()
    if panorama not in _blurs or _blurs[panorama][0] != panorama.version:
        _blurs[panorama] = panorama.version, _blurred(panorama)
    blurs = Sampled(_blurs[panorama][1], _AROUND_FLAT)
    values: dict[str, Any] = sky_values(environment) | {"u_sky_blurs": blurs}
    if environment.bounce_light:
        values["u_sky_faces"] = values["u_sky_colors"] @ _on_faces(blurs.texture, values["u_sky_turn"])
    return {"VT_SKY_LIGHT"}, values


def _on_faces(blurs: Texture, turn: float) -> NDArray[Any]:
    """The roughest blur along +X, +Y and +Z as the columns of a matrix, and along their opposites."""
    diffuse = blurs.pixels[-_BLUR_ROWS:, :, :3]
    rows = np.array([(0.5, 0, 0.5), (0.5, 0.999, 0.5)]) * _BLUR_ROWS
    columns = (np.array([(0.75, 0, 0), (0.25, 0, 0.5)]) + turn) % 1 * diffuse.shape[1]
    faces: NDArray[Any] = diffuse[rows.astype(int), columns.astype(int) % diffuse.shape[1]].swapaxes(1, 2)
    return faces


@functools.cache
def _gradient() -> Texture:
    height = np.cos(_polar_angles(1024))
    away = 1 - (1 - np.abs(height)) ** np.where(height > 0, 5, 24)
    shares = np.column_stack([away * (height > 0), 1 - away, away * (height < 0)])
    return Texture(shares[:, None], srgb=False, name="gradient sky")


def _polar_angles(rows: int) -> NDArray[Any]:
    return (np.arange(rows) + 0.5) * np.pi / rows


def _blurred(panorama: Texture) -> Texture:
    pixels = panorama.pixels[..., :3]
    if pixels.dtype == np.uint8:
        levels = np.arange(256, dtype=np.float32)[:, None] / 255
        pixels = (to_linear(levels) if panorama.srgb else levels)[:, 0][pixels]
    planes = [Image.fromarray(np.maximum(pixels[..., channel], 0)) for channel in range(3)]
    blurs = []
    for roughness, rows in _LEVELS.items():
        planes = [plane.resize((2 * rows, rows), Image.Resampling.BOX) for plane in planes]
        blurs.append(_convolved(np.dstack([np.asarray(plane) for plane in planes]), roughness))
    return Texture(np.concatenate(blurs), srgb=False, name=f"blurs of {panorama.name}")


def _convolved(light: NDArray[Any], roughness: float) -> NDArray[Any]:
    """Weigh every direction by the GGX lobe around each one, with no sampling noise even from a sun.

    Between two rows the lobe is the same at every longitude, so there it is a product of spectra.
    """
    rows = len(light)
    waves = np.arange(rows + 1)
    mine, theirs = _polar_angles(_BLUR_ROWS)[: _BLUR_ROWS // 2, None, None], _polar_angles(rows)[:, None]
    cosine = np.cos(mine) * np.cos(theirs) + np.sin(mine) * np.sin(theirs) * np.cos(np.pi * waves / rows)
    lobe = np.maximum(cosine, 0) * np.sin(theirs) / ((1 + cosine) / 2 * (roughness**4 - 1) + 1) ** 2
    # The lobe is even in longitude, and the south mirrors the north, so a quarter of it is enough.
    both_ways = np.where(waves % rows == 0, 1, 2)[:, None] * np.cos(np.pi * np.outer(waves, waves) / rows)
    lobes = (lobe.reshape(-1, len(waves)) @ both_ways).reshape(lobe.shape)
    lobes /= lobes[..., 0].sum(axis=1)[:, None, None]
    lobes = np.concatenate([lobes, lobes[::-1, ::-1]]).transpose(2, 0, 1)
    spectra = np.fft.rfft(light.astype(float), axis=1, norm="forward").swapaxes(0, 1)
    blurred = lobes @ spectra.real + 1j * (lobes @ spectra.imag)
    blurred *= np.exp(1j * np.pi * waves * (1 / _BLUR_ROWS - 1 / rows) / 2)[:, None, None]  # texel centres
    result: NDArray[Any] = np.fft.irfft(blurred, 2 * _BLUR_ROWS, axis=0, norm="forward").swapaxes(0, 1)
    return result.clip(0)


@functools.cache
def specular_albedo() -> Texture:
    """How much of a uniform light the GGX lobe reflects: red × the head-on reflectance + green.

    The cosine of the viewing angle runs across, and roughness down, from 0 in the first row to 1 in the last.
    """
    steps, samples = (np.arange(32, dtype=np.float32) + 0.5) / 32, np.arange(128, dtype=np.float32)
    a2 = np.linspace(0, 1, 32, dtype=np.float32).clip(0.01)[:, None, None] ** 4
    seen, share = steps[:, None], (samples + 0.5) / len(samples)
    up = np.sqrt((1 - share) / (1 + (a2 - 1) * share))  # of each facet's normal, drawn from the lobe
    facing = seen * up + np.sqrt((1 - seen**2) * (1 - up**2).clip(0)) * np.cos(samples * 2.39996323)
    lit = (2 * facing * up - seen).clip(0)
    masking = lit * np.sqrt(seen**2 * (1 - a2) + a2) + seen * np.sqrt(lit**2 * (1 - a2) + a2)
    weights, grazing = 2 * lit * facing / (masking * up), (1 - facing.clip(0, 1)) ** 5
    parts = np.dstack([(weights * part).mean(axis=2) for part in (1 - grazing, grazing, 0)])
    return Texture(parts / parts.sum(axis=2, keepdims=True).clip(1), srgb=False, name="specular albedo")
