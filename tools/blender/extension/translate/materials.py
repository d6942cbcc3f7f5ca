"""Materials: a surface, a volume and frazil's own settings, as one table of keys."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .nodes import Shader, mean, shader_of
from .report import Report, note_those
from .space import Array, tidy
from .surfaces import Surface, surface
from .textures import Coordinates, Images
from .volumes import Medium, medium


@dataclass
class Material:
    name: str
    keys: dict[str, Any]
    coordinates: Coordinates | None = None
    # The colour of a solid's surface, until the thickness of its first object is known.
    tint: Array | None = None

    @property
    def is_solid(self) -> bool:
        return self.keys["type"] == "dielectric" and not self.keys.get("thin")

    def absorb_tint(self, thickness: float) -> None:
        """frazil's glass takes its colour from its volume, as real glass does."""
        if self.tint is not None and thickness > 0:
            absorption = -np.log(self.tint.clip(1e-4, 1)) / thickness
            self.keys["absorption"] = tidy(absorption + (self.keys["absorption"] or 0))
            self.tint = None


class Materials:
    """Translates each material once, when it is first used."""

    def __init__(self, images: Images, report: Report, override: Any) -> None:
        self.used: dict[str, Material] = {}
        self._images, self._report, self._override = images, report, override

    def of(self, material: Any) -> Material:
        material = self._override or material
        # A prefix keeps these from replacing the built-in air and water, of bubbles and droplets.
        name = f"blender:{material.name_full if material else ''}"
        if name not in self.used:
            self.used[name] = self._translate(name, material)
        return self.used[name]

    def _translate(self, name: str, material: Any) -> Material:
        if material is None:
            return Material(
                name, {"type": "glossy", "color": 0.8, "roughness": 0.25, "lambertian": True}
            )
        note = self._report.about("Material", material.name_full)
        with shader_of(material, self._images, note) as shader:
            if shader is None:
                return Material(
                    name, {"type": "diffuse", "color": tidy(material.diffuse_color[:3])}
                )
            inputs = shader.output.inputs
            note_those(note, {"displacement": inputs["Displacement"].is_linked})
            outside, inside, tint = surface(shader), medium(shader), None
            if inside and not (inputs["Surface"].is_linked and outside.opacity.any()):
                outside = Surface(
                    {"type": "dielectric", "ior": 1}, np.ones(3), np.ones(1), np.zeros(3)
                )
            if outside.keys["type"] == "dielectric" and not material.frazil.thin:
                keys = _solid(shader, outside, inside, material.frazil)
                tint = mean(outside.colour) if outside.colour.min() < 1 else None
            else:
                note_those(note, {"a volume inside a surface that is opaque or thin": inside})
                keys = _sheet(shader, outside, material.frazil)
            return Material(name, keys, shader.coordinates, tint)


def _solid(shader: Shader, outside: Surface, inside: Medium, settings: Any) -> dict[str, Any]:
    note_those(
        shader.note,
        {
            "the colour of clear glass, which becomes absorption": outside.colour.min() < 0.99,
            "the alpha of a clear solid": outside.opacity.min() < 1,
            "the emission of a clear solid": outside.radiance.any(),
        },
    )
    scatters = inside.scattering.any()
    return {
        **outside.keys,
        "priority": settings.priority,
        "absorption": tidy(inside.absorption) if inside.absorption.any() else None,
        "scattering": tidy(inside.scattering) if scatters else None,
        "anisotropy": tidy(np.clip(inside.anisotropy, -0.99, 0.99)) if scatters else None,
        "frost": tidy(settings.frost) or None,
        "abbe": tidy(max(settings.abbe, 5)) if settings.abbe else None,
    }


def _sheet(shader: Shader, outside: Surface, settings: Any) -> dict[str, Any]:
    """Anything with no inside: opaque, thin or a lamp."""
    keys, is_cut_out = dict(outside.keys), outside.opacity.min() < 1
    radiance = shader.key(outside.radiance) if outside.radiance.any() else None
    if (
        radiance is not None
        and keys["type"] == "diffuse"
        and not (outside.colour.any() or is_cut_out)
    ):
        return {"type": "emissive", "radiance": radiance}
    keys["color" if outside.colour.ndim == 1 else "image"] = shader.key(outside.colour)
    keys["opacity"] = shader.key(outside.opacity) if is_cut_out else None
    if keys["type"] != "dielectric":
        return {**keys, "radiance": radiance}
    note_those(shader.note, {"the emission of thin glass": radiance is not None})
    return {**keys, "thin": True, "frost": tidy(settings.frost) or None}
