"""The generator of bubbles and droplets."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Array, mesh, optional_real, real, several, whole
from ._job import Job, Progress

_MOST = 200_000_000


def bubbles(
    count: int | None = None,
    *,
    vertices: ArrayLike | None = None,
    faces: ArrayLike | None = None,
    air_fraction: float | None = None,
    radius: float | tuple[float, float] | None = None,
    spread: float | None = None,
    profile: str = "core",
    core: float | None = None,
    seed: int = 0,
    time: float = 0.0,
    threads: int | None = None,
    progress: Progress = True,
) -> NDArray[np.float64]:
    """Fills a solid with bubbles that do not overlap each other or its surface.

    Args:
        count: How many. A foam needs no count.
        vertices: With `faces`, the host, which is repaired first. Default: the box from -1 to 1.
        air_fraction: The share of the host's volume that they take, in place of `count`.
        radius: One radius, or those in the core and at the surface. Default: what looks right.
        spread: Makes the radii log-normal, with this standard deviation of their logarithm.
        profile: "core", "chords", "uniform", "foam", "rising" or "clinging".
        core: The core's share of the host's width. Default: a half.
        seed: Chooses another cloud of the same kind.
        time: The seconds by which rising bubbles have moved along +y.

    Returns:
        An array of shape (n, 4): x, y, z and radius.
    """
    if not isinstance(profile, str):
        raise TypeError("profile must be a string")
    if count is not None and air_fraction is not None:
        raise ValueError("count and air_fraction cannot be used together")
    if count is None and air_fraction is None and profile != "foam":
        raise TypeError("bubbles needs a count or an air_fraction")
    count = None if count is None else whole("count", count, 0, _MOST)
    keys = {
        "count": count or 0,
        # A count of 0 with no air fraction would give the library's default foam.
        "air_fraction": 0.0 if count == 0 else optional_real("air_fraction", air_fraction),
        "radius": None if radius is None else _radii(radius),
        "spread": optional_real("spread", spread),
        "profile": profile,
        "core": optional_real("core", core),
        "seed": whole("seed", seed, 0, 2**64 - 1),
        "time": real("time", time),
    }
    with Job(threads, progress) as job:
        return _native.bubbles(keys, _host(vertices, faces), job).reshape(-1, 4)


def droplets(
    count: int,
    *,
    vertices: ArrayLike | None = None,
    faces: ArrayLike | None = None,
    radius: float | None = None,
    spread: float | None = None,
    below: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = True,
) -> NDArray[np.float64]:
    """Condensation on the outside of a solid, as spheres that are sunk into it.

    It takes the arguments of `bubbles`. `radius` is the median, and the solid is dry above the
    height `below`.
    """
    keys = {
        "count": whole("count", count, 0, _MOST),
        "radius": optional_real("radius", radius),
        "spread": optional_real("spread", spread),
        "below": optional_real("below", below),
        "seed": whole("seed", seed, 0, 2**64 - 1),
    }
    with Job(threads, progress) as job:
        return _native.droplets(keys, _host(vertices, faces), job).reshape(-1, 4)


def _radii(radius: object) -> list[float]:
    pair = radius if isinstance(radius, tuple | list | np.ndarray) else (radius, radius)
    return [real("radius", it) for it in several("radius", pair, 2)]


def _host(vertices: ArrayLike | None, faces: ArrayLike | None) -> tuple[Array, Array] | None:
    return None if vertices is None and faces is None else mesh(vertices, faces)
