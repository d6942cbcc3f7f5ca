"""The bubble generator."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import mesh, real, several, whole
from ._job import Job, Progress


def bubbles(
    count: int | None = None,
    *,
    vertices: ArrayLike | None = None,
    faces: ArrayLike | None = None,
    radius: float | tuple[float, float] | None = None,
    profile: str = "core",
    core: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = True,
) -> NDArray[np.float64]:
    """Fills a solid with bubbles that touch neither each other nor its surface.

    Args:
        count: How many.
        vertices: With `faces`, the host, which is repaired first. Default: the box from -1 to 1.
        radius: One radius, or those in the core and at the surface. Default: as in freezer ice.
        profile: Where they gather: "core", "chords" or "uniform".
        core: The core's share of the host's width. Default: a half.
        seed: Chooses another cloud of the same kind.

    Returns:
        An array of shape (n, 4): x, y, z and radius.
    """
    radii = radius if isinstance(radius, tuple | list | np.ndarray) else (radius, radius)
    keys = {
        "count": whole("count", count, 0, 200_000_000),
        "radius": None
        if radius is None
        else [real("radius", it) for it in several("radius", radii, 2)],
        "profile": profile,
        "core": None if core is None else real("core", core),
        "seed": whole("seed", seed, 0, 2**64 - 1),
    }
    host = None if vertices is None and faces is None else mesh(vertices, faces)
    with Job(threads, progress) as job:
        return _native.bubbles(keys, host, job).reshape(-1, 4)
