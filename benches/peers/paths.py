"""The rays of real paths through a whole scene, in the order of their pixels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from workloads import Array, pack, unit

WIDTH, HEIGHT = 960, 544
COUNT = WIDTH * HEIGHT
ANY_HIT = ("occlusion", "shadow")

# Gives each ray's distance, and the normal at its hit.
Trace = Callable[[Array], Array]


@dataclass
class View:
    eye: Array
    look_at: Array
    fov: float  # across the image, in degrees
    light: Array

    def rays(
        self, tile: int, rng: Generator | None = None, aperture: float = 0, focus: float = 1
    ) -> Array:
        """One ray a pixel, in square tiles. With `rng`, each is anywhere in its pixel and lens."""
        y, x = (
            a.reshape(HEIGHT // tile, tile, -1, tile).transpose(0, 2, 1, 3).reshape(-1, 1)
            for a in np.mgrid[:HEIGHT, :WIDTH]
        )
        dx, dy, turn, area = rng.random((4, COUNT, 1)) if rng else np.full((4, COUNT, 1), 0.5)
        forward = unit(self.look_at - self.eye)
        right = unit(np.cross(forward, [0, 1, 0]))
        up = np.cross(right, forward)
        aside = ((x + dx) * 2 - WIDTH) * right - ((y + dy) * 2 - HEIGHT) * up
        aims = forward + np.tan(np.radians(self.fov / 2)) * aside / WIDTH
        around = np.cos(2 * np.pi * turn) * right + np.sin(2 * np.pi * turn) * up
        offsets = aperture * np.sqrt(area) * around
        return pack(self.eye + offsets, unit(aims * focus - offsets))


def ray_sets(view: View, trace: Trace, rng: Generator) -> dict[str, Array]:
    """Camera rays of three kinds, and the diffuse bounces and shadow rays that follow them."""
    distances = trace(view.rays(8))[:, 0]
    if not np.isfinite(distances).any():
        raise SystemExit("error: the camera sees nothing: check --eye and --look-at")
    focus = float(np.median(distances[np.isfinite(distances)]))

    def land(rays: Array) -> tuple[Array, Array]:
        hits = trace(rays).astype(float) if len(rays) else np.empty((0, 4))
        rays, hits = rays[np.isfinite(hits[:, 0])], hits[np.isfinite(hits[:, 0])]
        leaving = (hits[:, 1:] * rays[:, 4:7]).sum(1, keepdims=True) > 0
        normals = unit(np.where(leaving, -hits[:, 1:], hits[:, 1:]))
        return rays[:, :3] + rays[:, 4:7] * hits[:, :1] + normals * 1e-4 * focus, normals

    def diffuse(points: Array, normals: Array, far: float = np.inf) -> Array:
        return pack(points, unit(normals + 0.999 * unit(rng.normal(size=normals.shape))), far)

    def onward(rays: Array) -> Array:
        points, normals = land(rays)
        # Few paths last in a scene that is nearly convex.
        copies = 6 if len(points) < COUNT / 40 else 1
        return diffuse(points.repeat(copies, 0), normals.repeat(copies, 0))

    later: dict[str, list[Array]] = {}
    while not later or min(sum(map(len, parts)) for parts in later.values()) < COUNT / 2:
        points, normals = land(view.rays(8, rng))
        bounced, way = diffuse(points, normals), view.light - points
        lit = (way * normals).sum(1) > 0
        for kind, rays in {
            "first bounce": bounced,
            "third bounce": onward(onward(bounced)),
            "occlusion": diffuse(points, normals, 0.1 * focus),
            "shadow": pack(points[lit], unit(way[lit]), 0.999 * np.linalg.norm(way[lit], axis=1)),
        }.items():
            later.setdefault(kind, []).append(rays)
        if len(later["shadow"]) == 6:
            break
    sets = {
        "scanlines": view.rays(1),
        "tiles": view.rays(8),
        "lens": view.rays(8, rng, 0.003 * focus, focus),
    } | {kind: np.concatenate(parts)[:COUNT] for kind, parts in later.items()}
    return {kind: rays[: len(rays) // 16 * 16] for kind, rays in sets.items() if len(rays) >= 16}
