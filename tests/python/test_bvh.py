"""The queries, against brute force in numpy and against closed forms."""

import tracemalloc
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import frazil

Array = NDArray[Any]

RANDOM = np.random.default_rng(1)
TRIANGLES = RANDOM.uniform(-1, 1, (60, 1, 3)) + RANDOM.uniform(-0.4, 0.4, (60, 3, 3))
ORIGINS, DIRECTIONS = RANDOM.uniform(-1, 1, (5000, 3)), RANDOM.normal(size=(5000, 3))
SOUP = frazil.Bvh(TRIANGLES)
BALLS = frazil.Bvh(spheres=[[0, 0, 0, 1], [0, 0, 5, 2]])


def brute_force() -> tuple[Array, Array, Array]:
    """t, u and v for each ray and triangle, from o + t d = a + u (b - a) + v (c - a)."""
    a, b, c = TRIANGLES.transpose(1, 0, 2)
    columns = np.stack(np.broadcast_arrays(-DIRECTIONS[:, None], b - a, c - a), axis=-1)
    solved = np.linalg.solve(columns, (ORIGINS[:, None] - a)[..., None])[..., 0]
    t, u, v = solved.transpose(2, 0, 1)
    return np.where((t > 0) & (u >= 0) & (v >= 0) & (u + v <= 1), t, np.inf), u, v


DISTANCES, U, V = brute_force()


@pytest.mark.parametrize("threads", [1, 3])
def test_cast_finds_the_first_hit_with_its_barycentrics_and_normal(threads: int) -> None:
    hits, first = SOUP.cast(ORIGINS, DIRECTIONS, threads=threads), DISTANCES.argmin(axis=1)
    is_hit = np.isfinite(DISTANCES.min(axis=1))
    assert 1000 < is_hit.sum() < 4000
    assert np.array_equal(hits.primitive, np.where(is_hit, first, -1))
    np.testing.assert_allclose(hits.distance, DISTANCES.min(axis=1), atol=1e-4)
    for ours, theirs in (hits.u, U), (hits.v, V):
        np.testing.assert_allclose(ours, theirs[np.arange(5000), first] * is_hit, atol=1e-3)
    a, b, c = TRIANGLES[first].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals *= is_hit[:, None] / np.linalg.norm(normals, axis=1, keepdims=True)
    np.testing.assert_allclose(hits.normal, normals, atol=1e-4)
    assert np.array_equal(hits.entering, (normals * DIRECTIONS).sum(axis=1) < 0)


def test_occluded_keeps_to_each_rays_own_interval() -> None:
    far = np.linspace(0, 1, 5000)
    expected = ((DISTANCES > 0.1) & (far[:, None] > DISTANCES)).any(axis=1)
    assert np.array_equal(SOUP.occluded(ORIGINS, DIRECTIONS, near=0.1, far=far), expected)


def test_all_hits_come_in_order_along_each_ray() -> None:
    every = SOUP.all_hits(ORIGINS, DIRECTIONS)
    rays, triangles = np.nonzero(np.isfinite(DISTANCES))
    order = np.lexsort([DISTANCES[rays, triangles], rays])
    assert np.array_equal(every.ray, rays[order])
    assert np.array_equal(every.primitive, triangles[order])
    np.testing.assert_allclose(every.u, U[rays, triangles][order], atol=1e-3)


def test_points_are_placed_against_spheres() -> None:
    points = RANDOM.uniform(-1.5, 1.5, (20, 30, 3))
    lengths = np.linalg.norm(points, axis=-1)
    closest = BALLS.closest_point(points, within=0.5)
    is_near = np.abs(lengths - 1) <= 0.5
    assert np.array_equal(BALLS.contains(points), lengths < 1)
    assert np.array_equal(closest.primitive, np.where(is_near, 0, -1))
    np.testing.assert_allclose(
        closest.distance, np.where(is_near, abs(lengths - 1), np.inf), atol=1e-6
    )
    np.testing.assert_allclose(
        closest.point[is_near], (points / lengths[..., None])[is_near], atol=1e-5
    )


@pytest.mark.parametrize(
    ("origins", "far", "shape"),
    [((3,), (), ()), ((0, 3), (), (0,)), ((3,), (4,), (4,)), ((2, 1, 3), (5,), (2, 5))],
)
def test_answers_have_the_broadcast_shape(
    origins: tuple[int, ...], far: tuple[int, ...], shape: tuple[int, ...]
) -> None:
    hits = BALLS.cast(np.zeros(origins), [0, 0, 2], far=np.ones(far))
    assert (hits.distance.shape, hits.normal.shape) == (shape, (*shape, 3))
    assert (hits.distance == 0.5).all()


def layouts(rows: Array) -> list[Array]:
    packed = np.zeros(len(rows), [("flag", "u1"), ("row", "f4", 3)])
    packed["row"] = rows
    kinds = ["f4", "f2", ">f8", "i4", "i8", "i2"]
    views = [
        np.asfortranarray(rows),
        rows[::-1].copy()[::-1],
        np.tile(rows, 2)[:, 3:],
        packed["row"],
    ]
    return [*views, *(rows.astype(kind) for kind in kinds)]


def test_every_layout_and_type_gives_the_same_hits() -> None:
    directions = np.rint(20 * DIRECTIONS)
    expected = SOUP.cast([0, 0, 0], directions).distance
    for layout in layouts(directions):
        assert np.array_equal(SOUP.cast([0, 0, 0], layout).distance, expected)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_rays_are_read_without_a_copy(kind: type) -> None:
    rays: Array = np.ones((100_000, 8), kind)
    tracemalloc.start()
    BALLS.occluded(rays[:, :3], rays[:, 4:7], far=rays[:, 7])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * len(rays)


def test_the_tree_does_not_follow_later_changes_to_the_arrays() -> None:
    vertices, faces = np.eye(3, dtype=np.float32), np.array([[0, 1, 2]], np.int32)
    bvh = frazil.Bvh(vertices, faces)
    vertices[:], faces[:] = np.nan, 99
    assert bvh.cast([0, 0, 0], [1, 1, 1]).u == pytest.approx(1 / 3)


def test_survey_coordinates_keep_their_detail() -> None:
    site = np.array([5e5, 4e6, 100])
    bvh = frazil.Bvh(spheres=[[*site, 0.001]])
    assert bvh.cast(site - [0, 0.01, 0], [0, 1, 0]).distance == pytest.approx(0.009)
    np.testing.assert_allclose(
        bvh.closest_point(site - [0, 1, 0]).point - site, [0, -0.001, 0], atol=1e-7
    )


@pytest.mark.parametrize("bvh", [SOUP, BALLS, frazil.Bvh()])
def test_rays_and_points_that_are_not_finite_meet_nothing(bvh: frazil.Bvh) -> None:
    odd = [[np.nan, 0, 0], [0, np.inf, 0], [0, 0, -1e300]]
    for origins, directions in (odd, [[0.0, 0, 1]]), ([[0.0, 0, 0]], [*odd, [0.0, 0, 0]]):
        assert (bvh.cast(origins, directions).primitive == -1).all()
        assert not len(bvh.all_hits(origins, directions).ray)
    assert not bvh.contains(odd).any()
    assert (bvh.closest_point(odd).primitive == -1).all()
