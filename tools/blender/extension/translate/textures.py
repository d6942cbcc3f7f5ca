"""Image textures: their pixels, and the coordinates at which they are looked up."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from mathutils import Euler, Matrix

from .report import Note
from .space import Array

_BYTES = np.arange(256) / 255
_SRGB_TO_LINEAR = np.where(
    _BYTES <= 0.04045, _BYTES / 12.92, ((_BYTES + 0.055) / 1.055) ** 2.4
).astype(np.float32)


@dataclass(frozen=True)
class Coordinates:
    """An affine map of "UV", "Generated" or "Object" coordinates."""

    source: str = "UV"
    uv_map: str = ""
    matrix: tuple[tuple[float, ...], ...] = tuple(map(tuple, np.eye(4)))


@dataclass(frozen=True, eq=False)
class Pixels:
    """From the top row down. `srgb` is the colour again, if it was stored as sRGB bytes."""

    colour: Array
    alpha: Array
    srgb: Array | None


def coordinates(socket: Any, default: str, note: Note) -> Coordinates:
    """What feeds the Vector input of a texture."""
    if not socket.is_linked:
        return Coordinates(default)
    node, output = socket.links[0].from_node, socket.links[0].from_socket.name
    if node.type == "UVMAP":
        return Coordinates("UV", node.uv_map)
    if node.type == "TEX_COORD" and output in ("UV", "Generated", "Object") and not node.object:
        return Coordinates(output)
    if node.type == "MAPPING" and not any(it.is_linked for it in node.inputs[1:]):
        inner = coordinates(node.inputs["Vector"], default, note)
        matrix = np.array(_mapping(node)) @ np.array(inner.matrix)
        return Coordinates(inner.source, inner.uv_map, tuple(map(tuple, matrix)))
    note(f"texture coordinates from {node.bl_label} ({output})")
    return Coordinates(default)


def _mapping(node: Any) -> Any:
    location, rotation, scale = (it.default_value for it in node.inputs[1:])
    moves = node.vector_type in ("POINT", "TEXTURE")
    matrix = Matrix.LocRotScale(location if moves else None, Euler(rotation), scale)
    return matrix.inverted_safe() if node.vector_type == "TEXTURE" else matrix


class Images:
    """Reads each image once. It takes Blender's pixels, so packed and painted images work too."""

    def __init__(self) -> None:
        self._known: dict[str, Pixels] = {}

    def pixels(self, image: Any, note: Note) -> Pixels | None:
        if image is None or 0 in image.size[:]:
            note(f'the missing image "{image.name}"' if image else "a texture with no image")
            return None
        if image.source not in ("FILE", "GENERATED"):
            note(f'all but one tile or frame of "{image.name}"')
        space = image.colorspace_settings
        if not (image.is_float or space.is_data or space.name in ("sRGB", "Linear Rec.709")):
            note(f'the colour space {space.name} of "{image.name}"')
        if image.name_full not in self._known:
            self._known[image.name_full] = _read(image)
        return self._known[image.name_full]


def _read(image: Any) -> Pixels:
    width, height = image.size
    values: Array = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(values)
    values = values.reshape(height, width, -1)[::-1]
    colour = values[..., :3] if values.shape[2] >= 3 else values[..., [0, 0, 0]]
    has_alpha = values.shape[2] == 4 and image.alpha_mode != "NONE"
    alpha = values[..., 3:] if has_alpha else np.ones(1, np.float32)
    # Blender has made floats linear already, and leaves bytes as they are in the file.
    space = image.colorspace_settings
    if image.is_float or space.is_data or space.name.startswith("Linear"):
        return Pixels(colour, alpha, None)
    srgb = np.ascontiguousarray(np.rint(255 * colour), np.uint8)
    return Pixels(_SRGB_TO_LINEAR[srgb], alpha.copy(), srgb)
