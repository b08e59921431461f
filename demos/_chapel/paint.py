"""Stone, marble and leaded glass, as textures."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail import Color, Material, Sampler, Texture

Field: TypeAlias = NDArray[Any]


def clouds(random: np.random.Generator, side: int, smoothness: float) -> Field:
    """Noise that tiles, mostly within 2 of 0."""
    waves = np.hypot(*np.meshgrid(np.fft.rfftfreq(side), np.fft.fftfreq(side))) + 2 / side
    noise = np.fft.irfft2(np.fft.rfft2(random.normal(size=(side, side))) / waves**smoothness)
    return np.asarray((noise - noise.mean()) / noise.std())


def from_line(value: Field) -> Field:
    """The distance to the nearest whole number."""
    return np.asarray(np.abs(value - np.round(value)))


def ashlar(random: np.random.Generator) -> Material:
    """Courses of limestone, 3.2 m square."""
    y, x = np.mgrid[:512, :512] / 512
    row = y * 8
    along = x * 4 + np.floor(row) * 0.5 + random.uniform(-0.12, 0.12, 8)[row.astype(int)]
    block = row.astype(int), np.floor(along).astype(int) % 4
    joint = np.clip(np.minimum(from_line(row) * 0.4, from_line(along) * 0.8) * 70, 0, 1)
    grain = clouds(random, 512, 1.1)
    shade = (random.uniform(0.86, 1, (8, 4))[block] + 0.022 * grain) * (0.68 + 0.32 * joint)
    tones = (0.80, 0.78, 0.745) + random.uniform(-1, 1, (8, 4, 1))[block] * (0.012, 0, -0.018)
    down, right = np.gradient(joint + 0.22 * grain)
    normals = np.dstack([0.5 - 0.4 * right, 0.5 + 0.4 * down, np.ones_like(joint)]).clip(0, 1)
    return Material.blinn_phong(
        specular=0,
        texture=Texture((shade[..., None] * tones).clip(0, 1), name="ashlar"),
        normal_map=Texture(normals, name="ashlar's joints"),
        sampler=Sampler(scale=1 / 3.2),
    )


def marble(random: np.random.Generator, size: tuple[float, float]) -> Material:
    """Polished slabs on the diagonal, with a dark square where four meet."""
    y, x = np.mgrid[:768, :768] / 768
    a, b = (x + y) * 3, (x - y) * 3
    slab = np.floor(a + b).astype(int) % 6, np.floor(a - b).astype(int) % 6
    veins = np.abs(
        np.sin(2 * np.pi * (2 * x + y) + 1.6 * clouds(random, 768, 1.8) + random.uniform(0, 6, (6, 6))[slab])
    )
    shade = (0.84 + 0.16 * veins**0.35) * random.uniform(0.93, 1, (6, 6))[slab]
    joint = np.clip(np.minimum(from_line(a), from_line(b)) * 160, 0.55, 1)
    is_inset = np.clip((0.17 - from_line(a) - from_line(b)) * 150, 0, 1)[..., None]
    colors = (shade * joint)[..., None] * ((0.80, 0.77, 0.72) + is_inset * (-0.58, -0.56, -0.50))
    sampler = Sampler(scale=(size[0] / 3.6, size[1] / 3.6), anisotropy=4)
    return Material.pbr(texture=Texture(colors, name="marble"), sampler=sampler, roughness=0.2)


def _rosette(x: Field, y: Field, petals: int) -> tuple[Field, Field]:
    """Each point's pane, from 2 to 5, and its distance from the lead, within a circle of radius 1."""
    out, turn = np.hypot(x, y), np.arctan2(x, y) / (2 * np.pi) * petals
    rim = 0.5 + 0.36 * np.abs(np.sin(np.pi * turn)) ** 0.6
    pane = np.select(
        [out < 0.2, out < 0.45, out < rim, out < 0.9], [2, 5, 3 + np.floor(turn).astype(int) % 2, 0], 2
    )
    spokes = np.where(out > 0.2, from_line(turn * np.where(out > 0.9, 3, 1)) * out * 2 * np.pi / petals, 1)
    rings = [np.abs(out - each) for each in (0.2, 0.45, 0.9, 1)]
    return pane, np.min([spokes, np.abs(out - rim) * 0.7, *rings], axis=0)


def _leaded(pane: Field, lead: Field, palette: Sequence[str], random: np.random.Generator) -> Material:
    """It writes depth, so that the sunny air outside does not glow through it."""
    mottle = 1 + 0.05 * clouds(random, max(pane.shape), 1.3)[: pane.shape[0], : pane.shape[1]]
    colors = (
        np.array([Color(each)[:3] for each in palette])[pane]
        * (mottle * np.clip(lead * 130 - 1, 0, 1))[..., None]
    )
    texture = Texture(colors.clip(0, 1), name="leaded glass")
    return Material.pbr(texture=texture, transmission=1, roughness=0.04, cull="off", depth_write=True)


def lancet_glass(palette: Sequence[str], size: tuple[float, float], random: np.random.Generator) -> Material:
    """Three rosettes on a lattice of diamonds, within a border."""
    y, x = np.meshgrid(
        np.linspace(size[1], 0, 768), np.linspace(-size[0] / 2, size[0] / 2, 256), indexing="ij"
    )
    a, b = (x + y * 0.7) / 0.3, (x - y * 0.7) / 0.3
    pane, lead = (np.floor(a) + np.floor(b)).astype(int) % 2, np.minimum(from_line(a), from_line(b)) * 0.25
    radius = size[0] * 0.4
    for height, petals in ((0.17, 6), (0.48, 8), (0.79, 10)):
        own, lines = _rosette(x / radius, (y - height * size[1]) / radius, petals)
        out = np.hypot(x, y - height * size[1]) / radius
        pane, lead = np.where(out < 1, own, pane), np.where(out < 1.03, lines * radius, lead)
    edge = np.abs(x) - size[0] * 0.42
    pane = np.where(edge > 0, 3 + 2 * (np.floor(y / 0.25).astype(int) % 2), pane)
    lead = np.minimum(np.where(edge > 0, from_line(y / 0.25) * 0.25, lead), np.abs(edge))
    return _leaded(pane, lead, palette, random)


def rose_glass(palette: Sequence[str], radius: float, random: np.random.Generator) -> Material:
    """A rosette in a ring of twelve small ones."""
    y, x = np.meshgrid(*[np.linspace(-1, 1, 768)] * 2, indexing="ij")
    turn = np.round(np.arctan2(x, y) / (np.pi / 6)) * (np.pi / 6)
    around, out = np.arctan2(x, y) * 24 / np.pi, np.hypot(x, y) * 12
    pane, lead = (
        (np.floor(around) + np.floor(out)).astype(int) % 2,
        np.minimum(from_line(around), from_line(out)) * 0.09,
    )
    for dx, dy, size, petals in (
        (x, y, 0.56, 12),
        (x - 0.77 * np.sin(turn), y - 0.77 * np.cos(turn), 0.19, 6),
    ):
        own, lines = _rosette(dx / size, dy / size, petals)
        gap = np.hypot(dx, dy) - size
        pane, lead = (
            np.where(gap < 0, own, pane),
            np.minimum(np.where(gap < 0, lines * size, lead), np.abs(gap) * 0.35),
        )
    return _leaded(pane, lead * radius, palette, random)
