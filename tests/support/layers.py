"""Transparent scenes, and their true pictures by a sort at each pixel. The benchmarks use them too."""

import numpy as np
from scenes import decode, encode, flat_camera

from vitrail import Material, Mesh, MeshRenderer, Quat, Transform

BACKGROUND = (0.2, 0.3, 0.25)
COLORS = (1, 0.1, 0.1, 0.6), (0.1, 0.3, 1, 0.5), (1, 0.9, 0.1, 0.7)


def crossing_panes():
    turns = Quat.euler(10, 40), Quat.euler(-20, -45), Quat.euler(60, 5, 20)
    return [
        (Transform(rotation=turn, scale=3), Mesh.quad(), color)
        for turn, color in zip(turns, COLORS, strict=True)
    ]


def nested_spheres():
    return [(Transform(scale=size), Mesh.sphere(segments=16), COLORS[n]) for n, size in enumerate((3.5, 2))]


def torus():
    shape = Mesh.torus(segments=20)
    colors = np.clip(shape.positions[:, ::-1] + 0.5, 0, 1)
    painted = Mesh(shape.positions, shape.indices, colors=colors)
    return [(Transform(rotation=Quat.euler(18, 0, 10), scale=4), painted, (1, 1, 1, 0.6))]


SCENES = crossing_panes, nested_spheres, torus


def spawn(world, scene, **camera):
    for place, mesh, color in scene():
        world.spawn(place, MeshRenderer(mesh, color), Material.unlit(alpha="blend", cull="off"))
    return flat_camera(world, background=BACKGROUND, **camera)


def true_picture(scene, size):
    """The picture, and which pixels are away from every edge and crossing."""
    width, height = size
    x, y = np.meshgrid(
        (np.arange(width) + 0.5 - width / 2) * 4 / height, (height / 2 - 0.5 - np.arange(height)) * 4 / height
    )
    pixels, depths, colors, owners, folds = [], [], [], [], []
    for number, (place, mesh, color) in enumerate(scene()):
        points = mesh.positions @ place.world_matrix[:3, :3].T
        paint = decode(np.ones_like(points) if mesh.colors is None else mesh.colors[:, :3]) * decode(
            color[:3]
        )
        for corners in mesh.indices:
            flat = np.vstack([points[corners, :2].T, np.ones(3)])
            area, (a, b, c) = np.linalg.det(flat), points[corners]
            if abs(area) < 0.15 * np.linalg.norm(
                np.cross(b - a, c - a)
            ):  # an edge, though it may miss every pixel
                folds += [np.linspace(start, end, 30)[:, :2] for start, end in ((a, b), (b, c), (c, a))]
            if abs(area) > 1e-9:
                weights = np.linalg.inv(flat) @ np.array(
                    [x.ravel() + 1e-7, y.ravel() + 3e-7, np.ones(x.size)]
                )
                inside = np.flatnonzero((weights >= 0).all(axis=0))
                pixels.append(inside)
                depths.append(points[corners, 2] @ weights[:, inside])
                colors.append(
                    np.column_stack([weights[:, inside].T @ paint[corners], np.full(len(inside), color[3])])
                )
                owners.append(np.full(len(inside), 1 + 2 * number + (area > 0)))
    pixels, depths, colors, owners = map(np.concatenate, (pixels, depths, colors, owners))
    result, story = np.tile(decode(BACKGROUND), (x.size, 1)), np.zeros(x.size, int)
    for each in np.argsort(depths):
        pixel, (*rgb, alpha) = pixels[each], colors[each]
        result[pixel] += (rgb - result[pixel]) * alpha
        story[pixel] = story[pixel] * 8 + owners[each]
    story = story.reshape(height, width)
    for across, up in folds and np.concatenate(folds) * height / 4:
        story[int(height / 2 - up), int(width / 2 + across)] = -1
    around = np.lib.stride_tricks.sliding_window_view(np.pad(story, 1, mode="edge"), (3, 3))
    return encode(result).reshape(height, width, 3), (around == story[..., None, None]).all(axis=(2, 3)) & (
        story >= 0
    )
