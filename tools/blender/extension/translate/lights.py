"""Lights, in Cycles' units. One that has a surface becomes an emissive object."""

import math
from typing import Any

import numpy as np

import frazil

from .nodes import mean, shader_of
from .report import Note, note_those
from .space import Array, tidy, transformed, y_up
from .textures import Images
from .world import radiance

_DISC_SIDES = 48


class Lights:
    """Gathers the scene's `lights`, and the `objects` and `materials` of the others."""

    def __init__(self, images: Images) -> None:
        self.lights: list[dict[str, Any]] = []
        self.objects: list[dict[str, Any]] = []
        self.materials: dict[str, dict[str, Any]] = {}
        self._images = images
        self._panels: list[tuple[dict[str, Any], Note]] = []

    def add(self, owner: Any, matrix: Array, note: Note) -> None:
        light, axes = owner.data, np.linalg.norm(matrix[:3, :3], axis=0)
        strength = self._strength(light, note)
        if not strength.any() or not axes.all():
            return
        note_those(
            note,
            {
                "its lack of shadows": not light.use_shadow,
                "its spread": light.type == "AREA" and light.spread < math.radians(179),
                "an oval cone": light.type == "SPOT" and np.ptp(axes) > 1e-3 * axes.max(),
            },
        )
        direction = tidy(y_up(-matrix[:3, 2] / axes[2]))
        if light.type == "SUN":
            angle = tidy(min(math.degrees(light.angle), 179))
            keys = {"direction": direction, "irradiance": tidy(strength), "angle": angle}
            self.lights.append({"type": "sun", **keys})
            note_those(note, {"Normalize being off": not light.normalize})
            return
        if light.type == "AREA":
            keys, area = _panel(light, matrix)
            self._panels.append((keys, note))
        else:
            keys = {"position": tidy(y_up(matrix[:3, 3])), "radius": tidy(light.shadow_soft_size)}
            area = 4 * math.pi * keys["radius"] ** 2
        power = strength if light.normalize else strength * (area or 4)

        if light.type == "SPOT":
            angle = tidy(min(math.degrees(light.spot_size), 179))
            keys |= {"direction": direction, "angle": angle, "blend": tidy(light.spot_blend)}
            self.lights.append({"type": "spot", "intensity": tidy(power / (4 * math.pi)), **keys})
        elif area:
            name = owner.name_full
            material = f"light:{name}:{len(self.materials)}"
            self.materials[material] = {
                "type": "emissive",
                "radiance": tidy(power / (math.pi * area)),
            }
            shape = "mesh" if light.type == "AREA" else "sphere"
            self.objects.append(
                {
                    "name": name,
                    "shape": shape,
                    "material": material,
                    "visible": owner.visible_camera,
                    **keys,
                }
            )
        elif light.type == "POINT":
            intensity = tidy(power / (4 * math.pi))
            self.lights.append(
                {"type": "point", "position": keys["position"], "intensity": intensity}
            )

    def note_shadows(self, targets: Array) -> None:
        """Names each area light that hides another light from one of these points."""
        suns = [it["direction"] for it in self.lights if it["type"] == "sun"]
        places = [it["position"] for it in self.lights + self.objects if "position" in it]
        places += [keys["vertices"].mean(axis=0) for keys, _ in self._panels]
        targets = targets[:: 1 + len(targets) // 1000, None]
        for keys, note in self._panels:
            panel = frazil.Bvh(keys["vertices"], keys["faces"])
            toward = np.reshape(places, (-1, 3)) - targets
            hides_lamp = panel.occluded(targets, toward, far=0.999).any()
            if hides_lamp or panel.occluded(targets, -np.reshape(suns, (-1, 3))).any():
                note("being clear to other lights: it casts a shadow")

    def _strength(self, light: Any, note: Note) -> Array:
        strength = np.array(light.color) * light.energy * 2**light.exposure
        if light.use_temperature:
            strength *= light.temperature_color
        if light.use_nodes:
            with shader_of(light, self._images, note) as shader:
                factor = radiance(shader) if shader else np.ones(3)
            note_those(note, {"its texture": factor.ndim > 1})
            strength *= mean(factor)
        note_those(note, {"negative light": strength.min() < 0})
        return np.asarray(strength.clip(0))


def _panel(light: Any, matrix: Array) -> tuple[dict[str, Any], float]:
    """The mesh of an area light, which faces its -z, and its area."""
    is_round = light.shape in ("DISK", "ELLIPSE")
    sides = _DISC_SIDES if is_round else 4
    size = [light.size, light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size, 0]
    angles = -(np.arange(sides) + 0.5) * 2 * math.pi / sides * np.sign(np.linalg.det(matrix))
    outline = np.stack([np.cos(angles), np.sin(angles), np.zeros(sides)], axis=1)
    corners = y_up(transformed((outline if is_round else np.sign(outline)) * size / 2, matrix))
    faces = np.array([[0, corner, corner + 1] for corner in range(1, sides - 1)])
    spokes = corners[1:] - corners[0]
    area = np.linalg.norm(np.cross(spokes[:-1], spokes[1:]), axis=1).sum() / 2
    return {"vertices": corners, "faces": faces}, float(area)
