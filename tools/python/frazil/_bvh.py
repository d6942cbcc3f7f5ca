"""Ray and point queries on triangles and spheres."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Array, broadcast, mesh, numeric, real, table, vectors
from ._job import Job, Progress


@dataclass(frozen=True, eq=False)
class Hits:
    """Where rays meet surfaces. Each field has the shape of the rays.

    Attributes:
        distance: In multiples of the ray's direction. Infinite for a miss.
        primitive: Faces are numbered from 0, and spheres after them. -1 for a miss.
        u: The barycentric weight of a triangle's second corner, and otherwise 0.
        v: That of its third corner.
        normal: The unit geometric normal, on a last axis of 3. It points out of a sphere, and to
            the side from which a triangle's corners run anticlockwise. Zero for a miss.
        entering: Whether the ray runs against that normal.
    """

    distance: NDArray[np.float32]
    primitive: NDArray[np.int32]
    u: NDArray[np.float32]
    v: NDArray[np.float32]
    normal: NDArray[np.float32]
    entering: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class AllHits(Hits):
    """A row for each hit, in the order of the rays and then along each.

    Attributes:
        ray: The index of its ray. Rays on several axes are numbered as by `ravel`.
    """

    ray: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class ClosestPoints:
    """The closest point of any surface to each of some points.

    Attributes:
        point: Where it is, on a last axis of 3. NaN if there is none.
        distance: How far away it is. Infinite if there is none.
        primitive: What it lies on, numbered as in `Hits`. -1 if there is none.
    """

    point: NDArray[np.float64]
    distance: NDArray[np.float32]
    primitive: NDArray[np.int32]


class Bvh:
    """A bounding volume hierarchy over triangles and spheres. Python's threads may share one.

    Args:
        vertices: Shape (n, 3), or (n, 3, 3) for triangles without `faces`.
        faces: Shape (m, 3): indices into `vertices`.
        spheres: Shape (k, 4): x, y, z and radius.
        threads: Here and in each query, the most threads to use. Default: one a processor.
        progress: Here and in each query, False or a function of a task and its share that is done.
    """

    def __init__(
        self,
        vertices: ArrayLike | None = None,
        faces: ArrayLike | None = None,
        spheres: ArrayLike | None = None,
        *,
        threads: int | None = None,
        progress: Progress = True,
    ) -> None:
        (vertices, faces), spheres = mesh(vertices, faces), table("spheres", spheres, 4)
        if max(len(vertices) // 3, len(faces), len(spheres)) > 200_000_000:
            raise ValueError("a tree holds at most 200 million spheres and 200 million triangles")
        with Job(threads, progress) as job:
            self._tree = _native.Bvh(vertices, faces, spheres, job)
        self._contents = f"{len(faces):,} triangles and {len(spheres):,} spheres"

    def __repr__(self) -> str:
        return f"<frazil.Bvh of {self._contents}>"

    @property
    def nbytes(self) -> int:
        """The memory that it takes, with its copy of the geometry."""
        return self._tree.nbytes

    def cast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        near: ArrayLike = 0.0,
        far: ArrayLike = math.inf,
        threads: int | None = None,
        *,
        progress: Progress = True,
    ) -> Hits:
        """The first hit of each ray `origin + t * direction`, with `near < t < far`.

        Origins and directions have a last axis of 3. Their other axes, `near` and `far` are
        broadcast together. Directions need not be of unit length. A ray with a NaN, or with no
        direction, hits nothing. Rays that run side by side are fastest next to each other.
        """
        shape, rays = _rays(origins, directions, near, far, answer_bytes=29)
        with Job(threads, progress) as job:
            return Hits(*_shaped(self._tree.cast(rays, job), shape))

    def occluded(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        near: ArrayLike = 0.0,
        far: ArrayLike = math.inf,
        threads: int | None = None,
        *,
        progress: Progress = True,
    ) -> NDArray[np.bool_]:
        """Whether each ray hits anything. It takes the arguments of `cast`, and less time."""
        shape, rays = _rays(origins, directions, near, far, answer_bytes=1)
        with Job(threads, progress) as job:
            return self._tree.occluded(rays, job).reshape(shape)

    def all_hits(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        near: ArrayLike = 0.0,
        far: ArrayLike = math.inf,
        threads: int | None = None,
        *,
        progress: Progress = True,
    ) -> AllHits:
        """Every hit of each ray. It takes the arguments of `cast`."""
        _, rays = _rays(origins, directions, near, far, answer_bytes=8)
        with Job(threads, progress) as job:
            columns = self._tree.all_hits(rays, job)
        return AllHits(*_shaped(columns, columns[0].shape))

    def contains(
        self, points: ArrayLike, threads: int | None = None, *, progress: Progress = True
    ) -> NDArray[np.bool_]:
        """Whether each point is inside a sphere, or a mesh that is closed and wound one way."""
        shape, (rows,) = broadcast(3, points=vectors("points", points))
        with Job(threads, progress) as job:
            return self._tree.contains(rows, job).reshape(shape)

    def closest_point(
        self,
        points: ArrayLike,
        within: float = math.inf,
        threads: int | None = None,
        *,
        progress: Progress = True,
    ) -> ClosestPoints:
        """The closest point of any surface to each point, if one is at most `within` away."""
        shape, (rows,) = broadcast(74, points=vectors("points", points))
        within = real("within", within, 0, math.inf)
        with Job(threads, progress) as job:
            found = self._tree.closest_point(rows, within, job).reshape(*shape, 5)
        distance, primitive = found[..., 3].astype(np.float32), found[..., 4].astype(np.int32)
        return ClosestPoints(found[..., :3].copy(), distance, primitive)


def _rays(
    origins: ArrayLike, directions: ArrayLike, near: ArrayLike, far: ArrayLike, answer_bytes: int
) -> tuple[tuple[int, ...], tuple[Array, ...]]:
    return broadcast(
        answer_bytes,
        origins=vectors("origins", origins),
        directions=vectors("directions", directions),
        near=numeric("near", near)[..., None],
        far=numeric("far", far)[..., None],
    )


def _shaped(columns: list[Array], shape: tuple[int, ...]) -> list[Array]:
    """The fields of `Hits`, of which the fifth is the normal."""
    return [it.reshape((*shape, 3) if at == 4 else shape) for at, it in enumerate(columns)]
