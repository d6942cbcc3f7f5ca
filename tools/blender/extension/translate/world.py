"""The world, as frazil's environment."""

import math
from typing import Any

import numpy as np

from .nodes import Shader, mean, product, shader_of, total
from .report import Note, note_those
from .space import Array, tidy
from .surfaces import emission
from .textures import Images


def environment(world: Any, images: Images, note: Note) -> dict[str, Any]:
    with shader_of(world, images, note) as shader:
        if shader is None:
            return {"radiance": tidy(world.color)}
        note_those(note, {"its volume": shader.output.inputs["Volume"].is_linked})
        seen = radiance(shader)
        shader.is_camera_ray = False
        sky = radiance(shader)
        keys = {"radiance" if sky.ndim == 1 else "image": shader.key(sky)}
        if not np.array_equal(seen, sky):
            if seen.ndim > 1 and seen.shape[1] != 2 * seen.shape[0]:
                note("a background that is not twice as wide as it is high")
                seen = mean(seen)
            keys["background"] = shader.key(seen)
        if shader.coordinates:
            keys["rotate"] = _rotation(np.array(shader.coordinates.matrix), note)
        return keys


def radiance(shader: Shader) -> Array:
    """All that the Surface input of a world or a light emits."""
    parts = []
    for weight, node in shader.closures(shader.output.inputs["Surface"]):
        if node.type in ("BACKGROUND", "EMISSION"):
            parts.append(product(weight, emission(shader, node)))
        else:
            shader.note(f"the {node.bl_label} node")
    return total(parts)


def _rotation(mapping: Array, note: Note) -> Any:
    """The middle of Blender's map is toward its +x, and that of frazil's toward its +y."""
    angle = math.atan2(mapping[1, 0], mapping[0, 0])
    sin, cos = math.sin(angle), math.cos(angle)
    turn = np.array([[cos, -sin, 0, 0], [sin, cos, 0, 0], [0, 0, 1, 0]])
    if not np.allclose(mapping[:3], turn * abs(mapping[2, 2]), atol=1e-4):
        note("all of its Mapping but the rotation about z")
    return tidy(-90 - math.degrees(angle))
