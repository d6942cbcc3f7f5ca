"""Blender has z up, and frazil y. Both are right-handed."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

_TO_Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]], np.float64)


def y_up(vectors: Any) -> Array:
    """Points or directions, on a last axis of 3."""
    turned: Array = np.asarray(vectors)[..., [0, 2, 1]]
    turned[..., 2] *= -1
    return turned


def y_up_matrix(matrices: Any) -> Array:
    """Matrices between Blender's spaces, as matrices between the same spaces with y up."""
    turned: Array = _TO_Y_UP @ np.asarray(matrices, np.float64) @ _TO_Y_UP.T
    return turned


def transformed(points: Array, matrix: Array) -> Array:
    moved: Array = points @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


def tidy(values: Any) -> Any:
    """Python numbers, with the fewest digits that give the same single-precision values."""
    return (np.asarray(values, np.float32).astype(str).astype(np.float64) + 0.0).tolist()


def scales(matrices: Array) -> Array:
    """The factor on each axis. That on x is negative if the matrix mirrors."""
    linear = matrices[:, :3, :3]
    factors: Array = np.linalg.norm(linear, axis=1)
    factors[:, 0] *= np.sign(np.linalg.det(linear))
    return factors


def is_sheared(matrices: Array) -> Array:
    turns = matrices[:, :3, :3] / scales(matrices)[:, None]
    errors: Array = np.abs(turns.transpose(0, 2, 1) @ turns - np.eye(3)).max(axis=(1, 2))
    return errors > 1e-5


def placements(matrices: Array) -> list[dict[str, Any]]:
    """`scale`, `rotate` and `position` for each of some matrices with no shear."""
    factors = scales(matrices)
    turn = (matrices[:, :3, :3] / factors[:, None]).transpose(1, 2, 0)
    x = np.arctan2(turn[2, 1], turn[2, 2])
    y = np.arctan2(-turn[2, 0], np.hypot(turn[0, 0], turn[1, 0]))
    # From what is left once x is undone, which is right even where x and z are one axis.
    sin, cos = np.sin(x), np.cos(x)
    z = np.arctan2(sin * turn[0, 2] - cos * turn[0, 1], cos * turn[1, 1] - sin * turn[1, 2])
    # Rounding makes right angles exact again, so that faces which were flush stay flush.
    degrees = np.degrees(np.stack([x, y, z], axis=1)).round(4)
    columns = zip(tidy(factors), tidy(degrees), tidy(matrices[:, :3, 3]), strict=True)
    return [{"scale": scale, "rotate": turn, "position": place} for scale, turn, place in columns]
