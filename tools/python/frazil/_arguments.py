"""Checking arguments, and viewing arrays as the rows that the native module reads."""

import math
import numbers
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Array: TypeAlias = NDArray[Any]

# Arrays of these types are read where they lie.
_READ_IN_PLACE = [np.dtype(kind) for kind in (np.float32, np.float64, np.int32, np.int64)]


def whole(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least:,} to {most:,}")
    return int(value)


def real(name: str, value: object, least: float = -1e12, most: float = 1e12) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    if value != value or value < least or not value <= most:
        raise ValueError(f"{name} must be from {least:g} to {most:g}")
    return float(value) if value <= 1e300 else math.inf


def optional_real(name: str, value: object, least: float = -1e12) -> float | None:
    return None if value is None else real(name, value, least)


def several(name: str, value: Any, count: int) -> list[object]:  # noqa: ANN401
    """The items of a tuple, list or array that must have `count` of them."""
    if not isinstance(value, tuple | list | np.ndarray):
        raise TypeError(f"{name} must be {count} numbers, not {type(value).__name__}")
    if len(value) != count:
        raise ValueError(f"{name} must be {count} numbers, not {len(value)}")
    return list(value)


def check_room(what: str, size: int) -> None:
    """Refuses an array of `size` bytes that the system would grant, and then kill us for."""
    _native.check_room(what, min(size, 2**63))


def numeric(name: str, value: ArrayLike) -> Array:
    """An array that the native module can read. It is a copy only if the type needs converting."""
    try:
        array = np.asarray(value)
    except ValueError as why:
        raise ValueError(f"{name} is not an array: {why}") from None
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must be an array of real numbers, not of {array.dtype}")
    if array.dtype in _READ_IN_PLACE and array.flags.aligned:
        return array
    check_room(f"{name} in double precision", 8 * array.size)
    return array.astype(np.float64)


def table(name: str, value: ArrayLike | None, width: int) -> Array:
    """An array of shape (n, width). None and an empty list have no rows."""
    array = numeric(name, [] if value is None else value)
    if array.shape == (0,):
        return array.reshape(0, width)
    if array.ndim != 2 or array.shape[1] != width:
        raise ValueError(f"{name} must have the shape (n, {width}), not {array.shape}")
    return array


def vectors(name: str, value: ArrayLike) -> Array:
    array = numeric(name, value)
    if array.shape == (0,):
        return array.reshape(0, 3)
    if array.shape[-1:] != (3,):
        raise ValueError(f"{name} must have the shape (..., 3), not {array.shape}")
    return array


def mesh(vertices: ArrayLike | None, faces: ArrayLike | None) -> tuple[Array, Array]:
    """Vertices and faces. Triangles of shape (n, 3, 3) need no faces."""
    if vertices is None or faces is not None:
        return table("vertices", vertices, 3), table("faces", faces, 3)
    corners = numeric("vertices", vertices)
    if corners.shape[1:] != (3, 3):
        raise ValueError(f"vertices of the shape {corners.shape} need faces, unlike (n, 3, 3)")
    check_room(f"{len(corners):,} triangles", 96 * len(corners))
    return corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3)


def broadcast(answer_bytes: int, **arrays: Array) -> tuple[tuple[int, ...], tuple[Array, ...]]:
    """The common shape of the arrays, less their last axes, and each with a row for each query."""
    shapes = {name: array.shape[:-1] for name, array in arrays.items()}
    try:
        shape = np.broadcast_shapes(*shapes.values())
    except (ValueError, RuntimeError):
        given = ", ".join(f"{name} has {shape}" for name, shape in shapes.items())
        raise ValueError(f"the numbers of rays cannot be broadcast together: {given}") from None
    count = math.prod(shape)
    # With several axes, numpy may have to copy an array to make rows of it.
    copied = [it for it in arrays.values() if len(shape) > 1 and it.size > it.shape[-1]]
    row_bytes = answer_bytes + sum(it.shape[-1] * it.itemsize for it in copied)
    check_room(f"{count:,} queries, of the shape {shape},", count * row_bytes)
    spread = (np.broadcast_to(it, (*shape, it.shape[-1])) for it in arrays.values())
    return shape, tuple(it.reshape(count, it.shape[-1]) for it in spread)
