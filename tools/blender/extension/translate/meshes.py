"""A mesh as arrays of triangles with y up, in a part for each material."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .materials import Material
from .report import Note
from .space import Array, transformed, y_up
from .textures import Coordinates

# How far a lamp's back is from its front, as a share of its size.
_LAMP_THICKNESS = 1e-4


@dataclass
class Part:
    """Normals and texture coordinates have three rows for each face."""

    material: Material
    vertices: Array
    faces: Array
    normals: Array | None
    uvs: Array | None

    def keys(self) -> dict[str, Any]:
        return {**vars(self), "shape": "mesh", "material": self.material.name}

    def area_normals(self) -> Array:
        first, second, third = self.vertices[self.faces].astype(np.float64).transpose(1, 0, 2)
        return np.asarray(np.cross(second - first, third - first) / 2)

    def volume(self) -> float:
        corners = self.vertices[self.faces[:, 0]] - self.vertices.mean(axis=0)
        return float((corners * self.area_normals()).sum() / 3)

    def mean_chord(self) -> float:
        """The mean length of a line's way through it, by Cauchy's formula."""
        area = np.linalg.norm(self.area_normals(), axis=1).sum()
        return float(4 * abs(self.volume()) / area) if area else 0.0

    def reversed(self) -> "Part":
        normals, uvs = (None if it is None else it[:, ::-1] for it in (self.normals, self.uvs))
        return replace(self, faces=self.faces[:, ::-1], normals=normals, uvs=uvs)

    def transformed(self, matrix: Array) -> "Part":
        normals = None if self.normals is None else self.normals @ np.linalg.inv(matrix[:3, :3])
        moved = replace(self, vertices=transformed(self.vertices, matrix), normals=normals)
        return moved.reversed() if np.linalg.det(matrix) < 0 else moved

    def two_sided(self) -> "Part":
        """With a back just behind each face. Cycles emits from both sides, and frazil from one."""
        outward = np.zeros(self.vertices.shape)
        np.add.at(outward, self.faces, self.area_normals()[:, None])
        outward /= np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), 1e-30)
        behind = self.vertices - _LAMP_THICKNESS * np.ptp(self.vertices, axis=0).max() * outward
        back = self.reversed()
        return Part(
            self.material,
            np.concatenate([self.vertices, behind]),
            np.concatenate([self.faces, back.faces + len(behind)]),
            None if back.normals is None else np.concatenate([self.normals, -back.normals]),
            None if back.uvs is None else np.concatenate([self.uvs, back.uvs]),
        )


def read(collection: Any, attribute: str, *shape: int, dtype: type = np.float32) -> Array:
    """One property of every item of a collection of Blender's."""
    values: Array = np.empty((len(collection), *shape), dtype)
    collection.foreach_get(attribute, values.ravel())
    return values


def slots_of_faces(mesh: Any, slots: int) -> Array:
    return read(mesh.loop_triangles, "material_index", dtype=np.int32).clip(0, slots - 1)


def parts(mesh: Any, materials: dict[int, Material], slots: Array, note: Note) -> list[Part]:
    """`materials` has that of each slot that some face uses."""
    positions = read(mesh.attributes["position"].data, "vector", 3)
    faces = read(mesh.loop_triangles, "vertices", 3, dtype=np.int32)
    loops = read(mesh.loop_triangles, "loops", 3, dtype=np.int32)
    is_flat = mesh.normals_domain == "FACE"
    normals = None if is_flat else y_up(read(mesh.corner_normals, "vector", 3))
    is_closed = len(mesh.loops) == 2 * len(mesh.edges)

    def part(material: Material) -> Part:
        mine = np.isin(slots, [slot for slot, it in materials.items() if it is material])
        is_used = np.bincount(faces[mine].ravel(), minlength=len(positions)) > 0
        corners = None if normals is None else normals[loops[mine]]
        uvs, place = None, material.coordinates
        if place and place.source == "UV":
            uvs = _mapped(_uv_map(mesh, place.uv_map, note)[loops[mine]], place)
        elif place:
            uvs = _mapped(_solid_coordinates(mesh, positions, place.source)[faces[mine]], place)
        numbers = np.cumsum(is_used, dtype=np.int32) - 1
        whole = Part(material, y_up(positions[is_used]), numbers[faces[mine]], corners, uvs)
        if material.keys.get("radiance") is not None and not (is_closed and whole.volume() > 0):
            return whole.two_sided()
        return whole

    return [part(it) for it in {it.name: it for it in materials.values()}.values()]


def _uv_map(mesh: Any, name: str, note: Note) -> Array:
    layers = [it for it in mesh.uv_layers if (it.name == name if name else it.active_render)]
    if not layers:
        note("a texture, for lack of its UV map")
        return np.zeros((len(mesh.loops), 3), np.float32)
    return np.pad(read(layers[0].uv, "vector", 2), [(0, 0), (0, 1)])


def _solid_coordinates(mesh: Any, positions: Array, source: str) -> Array:
    if source == "Object":
        return positions
    return np.asarray((positions - mesh.texspace_location) / mesh.texspace_size / 2 + 0.5)


def _mapped(points: Array, place: Coordinates) -> Array:
    return transformed(points, np.array(place.matrix))[..., :2].astype(np.float32)
