"""Objects and their instances.

Blender's evaluated data is valid only during its step of the iteration, so geometry is read at the
first instance, and the others add a matrix each.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import fillings, meshes
from .materials import Material, Materials
from .meshes import Part, read
from .report import Note, note_those
from .space import Array, is_sheared, placements, scales, y_up, y_up_matrix


@dataclass
class Spheres:
    material: Material
    rows: Array


@dataclass
class Prototype:
    """Geometry in its own space, and each place where it appears."""

    name: str
    parts: list[Part | Spheres]
    keys: dict[str, Any]
    note: Note
    matrices: list[Any] = field(default_factory=list)

    def entries(self) -> list[dict[str, Any]]:
        """Its tables for `objects`. Several may have the same name."""
        matrices = y_up_matrix(self.matrices)
        matrices = matrices[np.abs(scales(matrices)).min(axis=1) > 1e-10]
        if not len(matrices):
            return []
        if self.keys["bubbles"] and not any(part.material.is_solid for part in self.parts):
            self.note("bubbles, which need a clear solid")
        entries = []
        for part in self.parts:
            name = self.name if len(self.parts) == 1 else f"{self.name}/{part.material.name}"
            keys = {"name": name, **self.keys}
            if not part.material.is_solid:
                keys["bubbles"] = None
            if isinstance(part, Part):
                entries += [{**keys, **it} for it in _meshes(part, matrices)]
            else:
                entries.append(self._spheres(part, keys, matrices))
        return entries

    def _spheres(self, part: Spheres, keys: dict[str, Any], matrices: Array) -> dict[str, Any]:
        factors = np.abs(scales(matrices))
        is_uneven = np.ptp(factors, axis=1) > 1e-3 * factors.max(axis=1)
        note_those(self.note, {"the uneven scale of its spheres": is_uneven.any()})
        note_those(self.note, {"textures on its spheres": part.material.coordinates})
        centres = np.einsum("mij,sj->msi", matrices[:, :3, :3], part.rows[:, :3])
        centres = (centres + matrices[:, None, :3, 3]).reshape(-1, 3)
        radii = np.outer(factors.mean(axis=1), part.rows[:, 3]).ravel()
        part.material.absorb_tint(4 / 3 * radii.mean())
        keys = {**keys, "material": part.material.name}
        if keys["bubbles"] or keys["droplets"]:
            if len(part.rows) == 1:
                copies = [{"position": c, "scale": r} for c, r in zip(centres, radii, strict=True)]
                return {**keys, "shape": "sphere", "radius": 1, **_placed(copies)}
            self.note("the bubbles and droplets of points")
        rows = np.column_stack([centres, radii])
        return {**keys, "shape": "spheres", "spheres": rows, "bubbles": None, "droplets": None}


def _meshes(part: Part, matrices: Array) -> list[dict[str, Any]]:
    """A scene's keys cannot shear, so such an instance gets vertices of its own."""
    if part.material.tint is not None:
        part.material.absorb_tint(part.transformed(matrices[0]).mean_chord())
    sheared = is_sheared(matrices)
    entries = [part.transformed(matrix).keys() for matrix in matrices[sheared]]
    if not sheared.all():
        entries.append({**part.keys(), **_placed(placements(matrices[~sheared]))})
    return entries


def _placed(copies: list[dict[str, Any]]) -> dict[str, Any]:
    return copies[0] if len(copies) == 1 else {"copies": copies}


def prototype(owner: Any, is_visible: bool, materials: Materials, note: Note) -> Prototype:
    """The prototype of an evaluated mesh or point cloud."""
    settings, data = owner.original.frazil, owner.data
    parts: list[Part | Spheres] = []
    if owner.type == "POINTCLOUD":
        parts += _point_cloud(owner, materials)
    elif len(data.polygons) and settings.is_sphere:
        points = y_up(read(data.attributes["position"].data, "vector", 3))
        least, most = points.min(axis=0), points.max(axis=0)
        sphere = np.array([[*(least + most) / 2, (most - least).max() / 2]])
        parts += _sized(_material(owner, data.polygons[0].material_index, materials), sphere)
    elif len(data.polygons):
        slots = meshes.slots_of_faces(data, max(len(owner.material_slots), 1))
        used = {int(it): _material(owner, int(it), materials) for it in np.unique(slots)}
        parts += meshes.parts(data, used, slots, note)
    return Prototype(owner.name_full, parts, _keys(owner, is_visible), note)


def particles(owner: Any, materials: Materials, note: Note) -> list[Prototype]:
    """The particles rendered as halos. Those rendered as objects come as Blender's instances."""
    found = []
    for modifier in owner.modifiers:
        if modifier.type != "PARTICLE_SYSTEM" or not modifier.show_render:
            continue
        system = modifier.particle_system
        if system.settings.render_type in ("LINE", "PATH"):
            note(f'the hair or trails of "{system.name}"')
        if system.settings.render_type != "HALO":
            continue
        is_alive = np.array([it.alive_state == "ALIVE" for it in system.particles], bool)
        centres, radii = y_up(read(system.particles, "location", 3)), read(system.particles, "size")
        material = _material(owner, system.settings.material - 1, materials)
        parts = _sized(material, np.column_stack([centres, radii])[is_alive])
        keys = {**_keys(owner, owner.visible_camera), "bubbles": None, "droplets": None}
        found.append(
            Prototype(f"{owner.name_full}/{system.name}", [*parts], keys, note, [np.eye(4)])
        )
    return found


def _point_cloud(owner: Any, materials: Materials) -> list[Spheres]:
    attributes = owner.data.attributes
    if not len(owner.data.points):
        return []
    centres = y_up(read(attributes["position"].data, "vector", 3))

    def attribute(name: str, default: float, dtype: type) -> Array:
        if name not in attributes:
            return np.full(len(centres), default, dtype)
        return read(attributes[name].data, "value", dtype=dtype)

    rows = np.column_stack([centres, attribute("radius", 0.01, np.float32)])
    slots = attribute("material_index", 0, np.int32)
    lists = (
        _sized(_material(owner, int(it), materials), rows[slots == it]) for it in np.unique(slots)
    )
    return [spheres for found in lists for spheres in found]


def _sized(material: Material, rows: Array) -> list[Spheres]:
    """Those with a radius, if there are any."""
    rows = rows[rows[:, 3] > 0]
    return [Spheres(material, rows)] if len(rows) else []


def _material(owner: Any, slot: int, materials: Materials) -> Material:
    slots = owner.material_slots
    return materials.of(slots[min(max(slot, 0), len(slots) - 1)].material if slots else None)


def _keys(owner: Any, is_visible: bool) -> dict[str, Any]:
    return {
        "visible": None if is_visible else False,
        "catcher": owner.is_shadow_catcher or None,
        "bubbles": fillings.bubbles(owner.original.frazil),
        "droplets": fillings.droplets(owner.original.frazil),
    }
