"""The Volume input of a material, as the coefficients of a uniform medium."""

from dataclasses import dataclass, field

import numpy as np

from .nodes import Shader, mean
from .report import note_those
from .space import Array


@dataclass
class Medium:
    absorption: Array = field(default_factory=lambda: np.zeros(3))
    scattering: Array = field(default_factory=lambda: np.zeros(3))
    anisotropy: float = 0.0

    def __bool__(self) -> bool:
        return bool(self.absorption.any() or self.scattering.any())

    def add(self, other: "Medium", weight: float) -> None:
        """The anisotropy of a mixture is the mean cosine of all that it scatters."""
        ours, theirs = self.scattering.sum(), weight * other.scattering.clip(0).sum()
        if theirs > 0:
            self.anisotropy = (ours * self.anisotropy + theirs * other.anisotropy) / (ours + theirs)
        self.absorption += weight * other.absorption.clip(0)
        self.scattering += weight * other.scattering.clip(0)


def medium(shader: Shader) -> Medium:
    whole = Medium()
    for weight, node in shader.closures(shader.output.inputs["Volume"]):
        inputs = [it for it in node.inputs if it.enabled and it.type in ("VALUE", "RGBA", "VECTOR")]
        value = {it.name: shader.constant(it) for it in inputs}
        part = Medium(anisotropy=float(value.get("Anisotropy", [0])[0]))
        match node.type:
            case "VOLUME_ABSORPTION":
                part.absorption = (1 - value["Color"]) * value["Density"]
            case "VOLUME_SCATTER":
                part.scattering = value["Color"] * value["Density"]
            case "PRINCIPLED_VOLUME":
                passed = np.sqrt(value["Absorption Color"].clip(0, 1))
                part.absorption = (1 - value["Color"]) * (1 - passed) * value["Density"]
                part.scattering = value["Color"] * value["Density"]
            case "VOLUME_COEFFICIENTS":
                part.absorption = value["Absorption Coefficients"]
                part.scattering = value["Scatter Coefficients"]
            case _:
                shader.note(f"the {node.bl_label} node as a volume")
        glows = ["Emission Strength", "Blackbody Intensity", "Emission Coefficients"]
        phase = getattr(node, "phase", "HENYEY_GREENSTEIN")
        note_those(
            shader.note,
            {
                "a volume's emission": any(value[name].any() for name in glows if name in value),
                f"the phase function {phase}": phase != "HENYEY_GREENSTEIN",
            },
        )
        whole.add(part, float(mean(weight)[0]))
    return whole
