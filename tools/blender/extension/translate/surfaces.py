"""The Surface input of a material: its strongest BSDF, its emission and its transparency."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .nodes import Shader, mean, product, total
from .report import note_those
from .space import Array, tidy

_LEFT_OUT = ["Subsurface Weight", "Coat Weight", "Sheen Weight", "Thin Film Thickness"]
_LEFT_OUT += ["Anisotropic", "Anisotropy", "Diffuse Roughness"]
_BSDFS = {
    "BSDF_PRINCIPLED",
    "BSDF_GLASS",
    "BSDF_REFRACTION",
    "BSDF_DIFFUSE",
    "BSDF_GLOSSY",
    "BSDF_METALLIC",
}


@dataclass
class Surface:
    """`colour` is the reflectance, or for a dielectric the transmittance in and out again."""

    keys: dict[str, Any]
    colour: Array
    opacity: Array
    radiance: Array


def surface(shader: Shader) -> Surface:
    bsdfs, emissions, clear = [], [], []
    for weight, node in shader.closures(shader.output.inputs["Surface"]):
        if node.type in _BSDFS:
            bsdfs.append((weight, node))
        if node.type == "BSDF_PRINCIPLED":
            clear.append(product(weight, 1 - shader.number(node.inputs["Alpha"])))
        if node.type == "BSDF_TRANSPARENT":
            colour = shader.constant(node.inputs["Color"])
            note_those(shader.note, {"the hue of Transparent BSDF": np.ptp(colour) > 0.01})
            clear.append(weight * colour.mean())
        elif node.type in ("BSDF_PRINCIPLED", "EMISSION"):
            emissions.append(product(weight, emission(shader, node)))
        elif node.type not in _BSDFS:
            shader.note(f"the {node.bl_label} node")
    opacity, radiance = (1 - total(clear)[..., :1]).clip(0, 1), total(emissions)
    if not bsdfs:
        return Surface({"type": "diffuse"}, np.zeros(3), opacity, radiance)
    _, node = max(bsdfs, key=lambda it: float(mean(it[0])[0]))
    if len(bsdfs) > 1:
        shader.note(f"a mix of shaders, of which only {node.bl_label} is used")
    return Surface(*_bsdf(shader, node), opacity, radiance)


def emission(shader: Shader, node: Any) -> Array:
    """The radiance of an Emission, Background or Principled node."""
    prefix = "Emission " if node.type == "BSDF_PRINCIPLED" else ""
    strength = shader.number(node.inputs[f"{prefix}Strength"])
    if not strength.any():
        return np.zeros(3, np.float32)
    return product(shader.colour(node.inputs[f"{prefix}Color"]), strength).clip(0)


def _bsdf(shader: Shader, node: Any) -> tuple[dict[str, Any], Array]:
    inputs = node.inputs
    for name in _LEFT_OUT:
        note_those(shader.note, {name: name in inputs and shader.number(inputs[name]).any()})
    colour = shader.colour(inputs["Base Color" if "Base Color" in inputs else "Color"])
    if colour.max() > 1 or colour.min() < 0:
        colour = colour.clip(0, 1)
    match node.type:
        case "BSDF_PRINCIPLED":
            keys = _principled(shader, inputs)
        case "BSDF_GLASS" | "BSDF_REFRACTION":
            note_those(shader.note, {"Refraction BSDF, which is glass": node.type != "BSDF_GLASS"})
            keys, colour = {"type": "dielectric", "ior": _ior(shader, inputs)}, colour**2
        case "BSDF_DIFFUSE":
            note_those(shader.note, {"Diffuse Roughness": shader.number(inputs["Roughness"]).any()})
            keys = {"type": "diffuse"}
        case _:
            is_physical = getattr(node, "fresnel_type", "") == "PHYSICAL_CONDUCTOR"
            note_those(shader.note, {"a physical conductor": is_physical})
            keys = {"type": "metal"}
    if keys["type"] != "diffuse":
        keys["roughness"] = shader.key(shader.number(inputs["Roughness"]).clip(0, 1) ** 2)
    return {**keys, "normal_map": _normal_map(shader, inputs["Normal"])}, colour


def _principled(shader: Shader, inputs: Any) -> dict[str, Any]:
    def is_on(name: str) -> bool:
        share = shader.scalar(inputs[name])
        note_those(shader.note, {f"{name} {share:.2f}, which is rounded": 0.02 < share < 0.98})
        return share >= 0.5

    note_those(shader.note, {"Specular Tint": shader.colour(inputs["Specular Tint"]).min() < 1})
    if is_on("Metallic"):
        return {"type": "metal"}
    ior = _ior(shader, inputs)
    if is_on("Transmission Weight"):
        return {"type": "dielectric", "ior": ior}
    # The level scales the reflectance at normal incidence, and 0.5 leaves it as it is.
    level = max(shader.scalar(inputs["Specular IOR Level"]), 0)
    root = min(abs(ior - 1) / (ior + 1) * math.sqrt(2 * level), 0.8)
    if not root:
        return {"type": "diffuse"}
    return {"type": "glossy", "ior": tidy((1 + root) / (1 - root)), "lambertian": True}


def _ior(shader: Shader, inputs: Any) -> float:
    ior = shader.scalar(inputs["IOR"])
    note_those(shader.note, {"an IOR outside 0.1 to 10": not 0.1 <= ior <= 10})
    return float(tidy(min(max(ior, 0.1), 10)))


def _normal_map(shader: Shader, socket: Any) -> Array | None:
    if not socket.is_linked:
        return None
    node = socket.links[0].from_node
    if node.type != "NORMAL_MAP" or node.space != "TANGENT":
        shader.note(f"normals from the {node.bl_label} node")
        return None
    picture, strength = shader.colour(node.inputs["Color"]), shader.scalar(node.inputs["Strength"])
    if picture.ndim == 1:
        return None
    normals = (2 * picture - 1) * np.array([strength, strength, min(strength, 1)], np.float32)
    normals[..., 2] += max(1 - strength, 0)
    normals /= np.maximum(np.linalg.norm(normals, axis=-1, keepdims=True), 1e-6)
    return np.asarray((normals + 1) / 2)
