"""4×4 matrices that act on column vectors, with translation in the last column."""

import functools
import itertools
import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = NDArray[np.floating[Any]]
Floats: TypeAlias = NDArray[np.float32]

_IDENTITY = np.eye(4)


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """Make an array read-only, so that it can be shared and cached by identity."""
    array.flags.writeable = False
    return array


def rotation_rows(x: Any, y: Any, z: Any, w: Any) -> tuple[tuple[Any, Any, Any], ...]:
    """The rotation of a quaternion of any length but zero."""
    twice = 2 / (x * x + y * y + z * z + w * w)
    a, b, c = x * twice, y * twice, z * twice
    xx, yy, zz, xy, xz, yz, wx, wy, wz = x * a, y * b, z * c, x * b, x * c, y * c, w * a, w * b, w * c
    return (1 - yy - zz, xy - wz, xz + wy), (xy + wz, 1 - xx - zz, yz - wx), (xz - wy, yz + wx, 1 - xx - yy)


def compose(position: Any, rotation: Any, scale: Any) -> Matrix:
    """Scale, then turn, then move."""
    x, y, z = scale
    rows = zip(rotation_rows(*rotation), position, strict=True)
    return np.array([*((a * x, b * y, c * z, offset) for (a, b, c), offset in rows), (0.0, 0.0, 0.0, 1.0)])


@functools.cache
def _identity(size: int) -> Floats:
    return np.eye(size, dtype=np.float32)


def interleave(fields: Floats) -> Floats:
    """(fields, rows) as a new contiguous (rows, fields). BLAS does it faster than numpy's strided copy."""
    rows: Floats = fields.T @ _identity(len(fields))
    return rows


def _terms_to_matrix() -> Floats:
    """A rotation is linear in the ten products of its quaternion's parts, in the order xx xy xz xw yy ..."""

    def unnormalised(parts: Matrix) -> Matrix:
        turn: Matrix = compose((0, 0, 0), parts, (1, 1, 1))[:3] * (parts @ parts)
        return turn

    axes, pairs = np.eye(4), itertools.combinations_with_replacement(range(4), 2)
    alone = [unnormalised(axis) for axis in axes]
    terms = [alone[i] if i == j else unnormalised(axes[i] + axes[j]) - alone[i] - alone[j] for i, j in pairs]
    return np.concatenate([np.reshape(terms, (10, 12)), np.eye(12)[3::4]]).astype(np.float32)


_TERMS_TO_MATRIX = _terms_to_matrix()


def _terms(position: Floats, rotation: Floats, size: Any) -> Floats:
    parts, terms = rotation.T, np.empty((13, len(position)), np.float32)
    scaled = parts * (size / np.einsum("ij,ij->j", parts, parts))
    for index, start in enumerate((0, 4, 7, 9)):
        np.multiply(parts[index:], scaled[index], out=terms[start : start + 4 - index])
    terms[10:] = position.T
    return terms


def compose_entries(position: Floats, rotation: Floats, scale: Floats) -> Floats:
    """`compose` for columns: the top three rows of each matrix, as (3, 4, count)."""
    entries: Floats = (_TERMS_TO_MATRIX.T @ _terms(position, rotation, 1)).reshape(3, 4, -1)
    entries[:, :3] *= scale.T
    return entries


def compose_many(position: Floats, rotation: Floats, scale: Floats) -> Floats:
    """The same as a contiguous (count, 3, 4) array. `scale` may have one column, for all three axes."""
    if scale.shape[1] == 1:  # then one product both sums the terms and interleaves them
        matrices: Floats = _terms(position, rotation, scale[:, 0]).T @ _TERMS_TO_MATRIX
        return matrices.reshape(-1, 3, 4)
    return interleave(compose_entries(position, rotation, scale).reshape(12, -1)).reshape(-1, 3, 4)


def is_mirrored(entries: Floats) -> NDArray[np.bool_]:
    """For matrices as (3, 4, count)."""
    (a, b, c), (d, e, f), (g, h, i) = entries[:, :3]
    mirrored: NDArray[np.bool_] = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0
    return mirrored


def decompose(matrix: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    """A position, a 3×3 turn and a scale, which leave out any shear."""
    linear = matrix[:3, :3].astype(float)
    scale = np.linalg.norm(linear, axis=0) * (-1 if np.linalg.det(linear) < 0 else 1, 1, 1)
    left, _, right = np.linalg.svd(linear / np.where(scale == 0, 1, scale))
    left[:, 2] *= np.sign(np.linalg.det(left @ right))  # an axis with no length may point either way
    return matrix[:3, 3], left @ right, scale


def rigid(matrix: Matrix) -> Matrix:
    """Where a transform is and which way it looks, without its scale, shear or mirroring."""
    back, up = matrix[:3, 2].tolist(), matrix[:3, 1].tolist()
    right = _cross(up, back)
    result = _IDENTITY.copy()
    result[:3, 3] = matrix[:3, 3]
    if any(right):
        up = _cross(back, right)
        lengths = math.hypot(*right), math.hypot(*up), math.hypot(*back)
        result[:3, :3] = np.array([right, up, back]).T / lengths
    return result


def _cross(a: list[float], b: list[float]) -> list[float]:
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


def perspective(fov: float, aspect: float, near: float, far: float) -> Matrix:
    focal = 1 / math.tan(math.radians(fov) / 2)
    depth = (far + near) / (near - far), 2 * far * near / (near - far)
    return np.array([[focal / aspect, 0, 0, 0], [0, focal, 0, 0], [0, 0, *depth], [0, 0, -1, 0]])


def orthographic(width: float, height: float, near: float, far: float) -> Matrix:
    depth = 2 / (near - far), (far + near) / (near - far)
    return np.array([[2 / width, 0, 0, 0], [0, 2 / height, 0, 0], [0, 0, *depth], [0, 0, 0, 1]])


_SIDES = np.column_stack([np.vstack([np.eye(3), -np.eye(3)]), np.ones(6)])  # w + x ≥ 0, and so on
_NORMAL = np.array([[1.0], [1.0], [1.0], [0.0]])


def frustum_planes(view_projection: Matrix) -> Floats:
    """Left, bottom, near, right, top and far, as (normal, offset) with unit normals pointing inwards.

    A far plane at infinity has no normal, and an offset that lets everything pass.
    """
    planes = _SIDES @ view_projection
    normalised: Floats = (planes / np.sqrt((planes * planes) @ _NORMAL + 1e-30)).astype(np.float32)
    return normalised
