"""Small scenes, and the arithmetic that says what they should look like."""

import numpy as np

from vitrail import Camera, Light, Material, Mesh, MeshRenderer, Transform

BLACK, WHITE, RED, GREEN, BLUE = (0, 0, 0), (255, 255, 255), (255, 0, 0), (0, 255, 0), (0, 0, 255)


def encode(linear):
    """Linear light as the bytes on the screen, unrounded. Written apart from the engine's own."""
    linear = np.clip(np.asarray(linear, float), 0, 1)
    return 255 * np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def decode(srgb):
    srgb = np.asarray(srgb, float)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def picture(app):
    app.step()
    return app.screenshot()[..., :3].astype(int)


def centre(pixels):
    return tuple(pixels[len(pixels) // 2, pixels.shape[1] // 2, :3].tolist())


def at(pixels, x, y, height=4):
    """The pixel that shows (x, y) to a centred orthographic camera."""
    rows, columns = pixels.shape[:2]
    return tuple(pixels[int(rows / 2 - y * rows / height), int(columns / 2 + x * rows / height), :3].tolist())


def near(actual, expected, tolerance=1.5):
    return np.abs(np.asarray(actual, float) - expected).max() <= tolerance


def flat_camera(world, height=4, **options):
    """Looks down −Z from z = 10."""
    return world.spawn(Transform(position=(0, 0, 10)), Camera.orthographic(height, **options))


def quad(color="white", x=0, y=0, z=0, size=2, material=None, **renderer):
    place = Transform(position=(x, y, z), scale=size)
    return place, MeshRenderer(Mesh.quad(), color=color, **renderer), material or Material.unlit()


def sun(world, towards=(0, 0, -1), **options):
    return world.spawn(Transform().look_at(towards), Light.directional(**options))


def draws(app):
    return [draw for buffer in app.frame.buffers for draw in buffer.draws]
