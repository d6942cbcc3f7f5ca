"""Geometry and rays for timing, made without frazil."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial import cKDTree

Array = NDArray[Any]
RAYS = 1 << 19


def unit(v: Array) -> Array:
    return np.asarray(v / np.linalg.norm(v, axis=-1, keepdims=True))


def without_overlaps(centres: Array, radii: Array) -> Array:
    """Rows of x, y, z, radius, less each sphere that touches an earlier one."""
    tree = cKDTree(centres)
    distance, near = tree.query(centres, k=9)
    earlier = near[:, 1:] < np.arange(len(centres))[:, None]
    touching = distance[:, 1:] < 1.02 * (radii[:, None] + radii[near[:, 1:]])
    return np.asarray(np.column_stack([centres, radii])[~(touching & earlier).any(1)], "f4")


def cloud(count: int, rng: Generator) -> Array:
    """A Gaussian cloud in the box from -1 to 1, of the same optical depth at any count."""
    centres = rng.normal(size=(count * 2, 3)) * 0.33
    centres = centres[(np.abs(centres) < 0.92).all(1)][: int(count * 1.6)]
    radii = (
        1.21
        / np.sqrt(count)
        * (0.7 + 1.2 * np.linalg.norm(centres, axis=1))
        * rng.uniform(0.7, 1.3, len(centres))
    )
    return without_overlaps(centres, radii)[:count]


def read_obj(path: Path) -> Array:
    """The triangles of an OBJ file, shape (n, 3, 3)."""
    vertices: list[list[str]] = []
    faces: list[tuple[int, int, int]] = []
    for line in path.read_text("utf-8-sig", "replace").splitlines():
        keyword, *words = line.partition("#")[0].split() or [""]
        if keyword == "v":
            vertices.append(words[:3])
        elif keyword == "f":
            numbers = (int(word.split("/")[0]) for word in words)
            first, *rest = (n - 1 if n > 0 else len(vertices) + n for n in numbers)
            faces += ((first, *pair) for pair in pairwise(rest))
    if not faces:
        raise SystemExit(f"error: {path} has no faces")
    return np.asarray(np.array(vertices, float)[np.array(faces)])


def mesh(path: Path, subdivisions: int) -> Array:
    """An OBJ file's triangles, fitted into the box from -1 to 1."""
    triangles = read_obj(path)
    triangles -= (triangles.max((0, 1)) + triangles.min((0, 1))) / 2
    triangles /= np.abs(triangles).max()
    # No ray can leave a triangle that has no area.
    sides = triangles[:, 1:] - triangles[:, :1]
    triangles = triangles[np.cross(sides[:, 0], sides[:, 1]).any(1)]
    for _ in range(subdivisions):
        a, b, c = triangles.transpose(1, 0, 2)
        ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
        triangles = np.concatenate(
            [np.stack(t, 1) for t in ((a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca))]
        )
    return triangles.astype("f4")


def write_obj(path: Path, triangles: Array) -> None:
    points, index = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    with open(path, "w") as out:
        np.savetxt(out, points, "v %.9g %.9g %.9g")
        np.savetxt(out, index.reshape(-1, 3) + 1, "f %d %d %d")


def pack(origins: Array, directions: Array, far: Array | float = np.inf) -> Array:
    ends = np.zeros(len(origins)), np.broadcast_to(far, len(origins))
    return np.column_stack([origins, ends[0], directions, ends[1]]).astype("f4")


def camera_rays(rng: Generator, side: int = 1024) -> Array:
    """One ray a pixel, in tiles of 4 x 4."""
    eye = np.array([2.2, 1.6, 3.5]) + rng.uniform(-0.3, 0.3, 3)
    forward = unit(-eye)
    right = unit(np.cross(forward, [0, 1, 0]))
    y, x = (
        (a.reshape(side // 4, 4, side // 4, 4).transpose(0, 2, 1, 3).reshape(-1, 1) + 0.5)
        / side
        * 2
        - 1
        for a in np.mgrid[:side, :side]
    )
    directions = unit(forward + np.tan(np.radians(12)) * (x * right - y * np.cross(right, forward)))
    return pack(np.broadcast_to(eye, directions.shape), directions)


def bounce_rays(geometry: Array, rng: Generator) -> Array:
    """Cosine-distributed rays that leave random primitives: out of spheres, into a mesh."""
    picked = geometry[rng.integers(len(geometry), size=RAYS)].astype(float)
    if geometry.ndim == 2:
        normals = unit(rng.normal(size=(RAYS, 3)))
        origins = picked[:, :3] + normals * picked[:, 3:] * 1.01
    else:
        normals = -unit(np.cross(picked[:, 1] - picked[:, 0], picked[:, 2] - picked[:, 0]))
        origins = (picked * rng.dirichlet([1, 1, 1], RAYS)[:, :, None]).sum(1) + normals * 1e-4
    return pack(origins, unit(normals + 0.999 * unit(rng.normal(size=(RAYS, 3)))))
