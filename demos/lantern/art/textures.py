"""Masonry, ground and leaded glass."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail import Color, Material, Sampler, Texture
from vitrail.demos.lantern.art import palette


def mottle(side: int, size: float, seed: int) -> NDArray[Any]:
    """Noise that tiles, in patches about `size` texels across, and mostly within 2 of 0."""
    waves = np.hypot(*np.meshgrid(np.fft.rfftfreq(side), np.fft.fftfreq(side)))
    white = np.fft.rfft2(np.random.default_rng(seed).normal(size=(side, side)))
    noise = np.fft.irfft2(white * np.exp(-((waves * size) ** 2)))
    return np.asarray((noise - noise.mean()) / noise.std())


def tinted(color: str, shades: NDArray[Any], name: str) -> Texture:
    return Texture((shades.reshape(*shades.shape[:2], -1) * Color(color)[:3]).clip(0, 1), name=name)


def courses(color: str, rows: int, columns: int, name: str) -> Texture:
    """Blocks in rows, each a little different, and lighter along its top edge."""
    dice, (y, x) = np.random.default_rng(rows), np.mgrid[:256, :256] / 256
    row = y * rows
    along = x * columns + row // 1 / 2 + dice.uniform(-0.15, 0.15, rows)[row.astype(int)]
    block = row.astype(int), np.floor(along).astype(int) % columns
    to_joint = np.minimum((0.5 - abs(row % 1 - 0.5)) / rows, (0.5 - abs(along % 1 - 0.5)) / columns)
    joint = (to_joint * 150 + 0.12 * mottle(256, 14, 1)).clip(0, 1)
    shades = (dice.uniform(0.88, 1.04, (rows, columns))[block] - 0.05 * (row % 1)) * (0.74 + 0.26 * joint)
    warmth = 1 + dice.uniform(-1, 1, (rows, columns, 1))[block] * (0.015, 0, -0.03)
    return tinted(color, (shades + 0.012 * mottle(256, 9, 2))[..., None] * warmth, name)


def leading() -> Texture:
    """White diamonds between dark lead. Each window tints it."""
    y, x = np.mgrid[:128, :128] / 128
    a, b = 2 * (x + y), 2 * (x - y)
    lead = (np.minimum(0.5 - abs(a % 1 - 0.5), 0.5 - abs(b % 1 - 0.5)) * 36 - 0.5).clip(0.1, 1)
    return Texture(lead * (1 - 0.07 * ((a // 1 + b // 1) % 2)), name="leading")


def paved(texture: Texture, metres: float) -> Material:
    return palette.MATT.replace(texture=texture, sampler=Sampler(scale=1 / metres))


FLAGSTONES = courses("#dfd8c8", 4, 3, "flagstones")
MASONRY, FLOOR = paved(courses(palette.STONE, 8, 4, "masonry"), 3.6), paved(FLAGSTONES, 4)
SLATES = paved(courses(palette.SLATE, 10, 8, "slates"), 4)
GLASS = Material.pbr(
    texture=leading(), sampler=Sampler(scale=(1.1, 0.7)), transmission=1, roughness=0.04, cull="off"
)
GROUND = [
    tinted(palette.GRASS, 1 + 0.03 * mottle(128, 5, 3), "grass"),
    tinted(palette.HAY, 1 + 0.03 * mottle(128, 5, 4), "hay"),
    tinted(palette.EARTH, 1 + 0.03 * np.round(mottle(128, 7, 5)), "earth"),
    FLAGSTONES,
]
