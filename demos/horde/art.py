"""Sprites, drawn by arithmetic."""

import numpy as np

from vitrail import Atlas, Texture

Y, X = np.mgrid[-1:1:32j, -1:1:32j]
RADIUS = np.hypot(X, Y)


def ghost(wave: float) -> np.ndarray:
    """A round head, two bright eyes, and a hem that ripples."""
    body = np.where(
        Y < -0.1, np.hypot(X, Y + 0.1) < 0.78, (abs(X) < 0.78) & (0.72 + 0.18 * np.sin(X * 9 + wave) > Y)
    )
    eyes = np.hypot(abs(X) - 0.3, (Y + 0.2) * 0.75) < 0.19
    return np.dstack([np.where(eyes, 1.0, 0.62 - 0.12 * Y), body])


def keeper(step: float) -> np.ndarray:
    """A hooded figure with a lantern."""
    picture = np.zeros((32, 32, 4))
    for where, color in (
        (np.hypot(abs(X + 0.1) - 0.2, Y - 0.82 - step * np.sign(X + 0.1)) < 0.15, (0.25, 0.17, 0.14, 1)),
        ((abs(X + 0.1) < 0.28 + 0.25 * (Y + 0.3)) & (abs(Y - 0.2) < 0.55), (0.16, 0.5, 0.85, 1)),
        (np.hypot(X + 0.1, Y + 0.48) < 0.44, (0.22, 0.62, 0.95, 1)),
        (np.hypot(X + 0.02, Y + 0.44) < 0.27, (1, 0.85, 0.7, 1)),
        (np.hypot(abs(X - 0.02) - 0.11, Y + 0.46) < 0.06, (0.1, 0.1, 0.15, 1)),
        (np.hypot(X - 0.66, Y - 0.2) < 0.24, (1, 0.9, 0.4, 1)),
    ):
        picture[where] = color
    return picture


def light(alpha: np.ndarray) -> Atlas:
    return Atlas(Texture(np.dstack([np.ones_like(alpha), alpha.clip(0, 1)])), alpha="add")


SHADE = Atlas(
    Texture(np.hstack([ghost(n * np.pi / 2) for n in range(4)])), (4, 1), filter="nearest", alpha="clip"
)
KEEPER = Atlas(Texture(np.hstack([keeper(step) for step in (0.08, 0, -0.08, 0)])), (4, 1), alpha="clip")
TUFT = Atlas(
    Texture(np.dstack([np.ones((32, 32)), (np.cos(X / (1.2 - Y) * 9) > 0.3) & (RADIUS < 0.9)])),
    filter="nearest",
    alpha="clip",
)
GLOW = light((1 - RADIUS**2).clip(0) ** 2)
RING = light(1 - abs(np.hypot(*np.mgrid[-1:1:128j, -1:1:128j]) - 0.92) * 13)
