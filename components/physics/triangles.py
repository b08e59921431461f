"""Any Collider as triangles, for navigation and for another physics."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.physics.collider import Collider
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.maps.height_field import grid_triangles
from vitrail.framework.math.hull import hull_triangles
from vitrail.framework.math.matrices import rigid

_MOST_CELLS = 1024  # along a side of a terrain
# Many entities share one hull, and a level may be baked again and again.
_hulls: weakref.WeakKeyDictionary[Collider, NDArray[np.intp]] = weakref.WeakKeyDictionary()


def collider_triangles(collider: Collider, matrix: NDArray[Any]) -> NDArray[Any]:
    """Its surface as (triangles, 3 corners, 3), placed by a world matrix. Round shapes have 24 sides."""
    linear, field, geometry = matrix[:3, :3], collider.height_field, collider.geometry
    origin, size = linear @ collider.offset + matrix[:3, 3], np.array(collider.size)
    if field is not None:
        rows, columns = field.every(_MOST_CELLS)
        points = field.points(rows, columns)
        indices = grid_triangles(np.arange(len(rows) * len(columns)).reshape(len(rows), -1))
    elif geometry is not None and collider.shape == "mesh":
        points, indices = geometry.positions, geometry.indices
    elif geometry is not None:
        if collider not in _hulls:
            _hulls[collider] = hull_triangles(geometry.positions)
        points, indices = geometry.positions, _hulls[collider]
    elif collider.shape == "box":
        points, indices = Mesh.cube().positions * size, Mesh.cube().indices
    else:  # it stays round, as in physics
        size, linear = size * np.linalg.norm(linear, axis=0), rigid(matrix)[:3, :3]
        width = size.max() if collider.shape == "sphere" else size[::2].max()
        ball = Mesh.sphere(segments=24)
        points = ball.positions * width * 1.01 + np.sign(ball.positions) * (0, max(size[1] - width, 0) / 2, 0)
        indices = ball.indices
    return np.asarray((points @ linear.T + origin)[indices])
