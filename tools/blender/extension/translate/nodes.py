"""The inputs of shader nodes, as constants or as pictures.

Blender's inliner has already removed groups, reroutes and muted nodes. What the remaining nodes do
to an image is done here once for each texel. A value has a last axis of 1 or 3, and a picture has
rows and columns before that, so numpy's broadcasting mixes the two.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .report import Note, note_those
from .space import Array, tidy
from .textures import Coordinates, Images, Pixels, coordinates

_LUMINANCE = np.array([[0.2126], [0.7152], [0.0722]], np.float32)
_OPERATIONS: dict[str, Callable[[Array, Array], Array]] = {
    "MIX": lambda _, second: second,
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "MINIMUM": np.minimum,
    "DARKEN": np.minimum,
    "MAXIMUM": np.maximum,
    "LIGHTEN": np.maximum,
}


class Shader:
    """The node tree of one material, world or light."""

    def __init__(self, output: Any, images: Images, note: Note) -> None:
        self.output, self.note, self._images = output, note, images
        # frazil looks all of a material's pictures up at the same place.
        self.coordinates: Coordinates | None = None
        self.is_camera_ray = True
        self._pixels: list[Pixels] = []

    def colour(self, socket: Any) -> Array:
        value = self._input(socket)
        return value if value.shape[-1] == 3 else value[..., [0, 0, 0]]

    def number(self, socket: Any) -> Array:
        value = self._input(socket)
        return value @ _LUMINANCE if value.shape[-1] == 3 else value

    def constant(self, socket: Any) -> Array:
        """For an input that frazil cannot texture."""
        value = self.colour(socket) if socket.type != "VALUE" else self.number(socket)
        if value.ndim > 1:
            self.note(f"the texture of {socket.name}, of which the mean is used")
        return mean(value)

    def scalar(self, socket: Any) -> float:
        return float(self.constant(socket)[0])

    def key(self, value: Array) -> Any:
        """A value as a scene's key takes it: a number, a colour or a picture."""
        if value.ndim == 1:
            return tidy(value[0] if len(value) == 1 else value)
        stored = (it.srgb for it in self._pixels if it.colour is value and it.srgb is not None)
        return next(stored, value)

    def closures(self, socket: Any, weight: Any = 1.0) -> list[tuple[Array, Any]]:
        """The shader nodes behind a socket, each with its weight from Mix and Add Shader nodes."""
        weight = np.atleast_1d(weight)
        if not socket.is_linked or not weight.any():
            return []
        node = socket.links[0].from_node
        if node.type == "ADD_SHADER":
            return self.closures(node.inputs[0], weight) + self.closures(node.inputs[1], weight)
        if node.type == "MIX_SHADER":
            share = self.number(node.inputs[0]).clip(0, 1)
            first, second = product(weight, 1 - share), product(weight, share)
            return self.closures(node.inputs[1], first) + self.closures(node.inputs[2], second)
        return [(weight, node)]

    def _input(self, socket: Any) -> Array:
        if socket.is_linked:
            node = socket.links[0].from_node
            value = self._output(node, socket.links[0].from_socket)
            if value is not None:
                return value
            if node.type not in ("TEX_IMAGE", "TEX_ENVIRONMENT"):
                self.note(f"the {node.bl_label} node")
        return _default(socket)

    def _output(self, node: Any, socket: Any) -> Array | None:
        inputs = [it for it in node.inputs if it.enabled]
        match node.type:
            case "RGB" | "VALUE":
                return _default(socket)
            case "TEX_IMAGE" | "TEX_ENVIRONMENT":
                pixels = self._texture(node)
                if pixels:
                    return pixels.alpha if socket.name == "Alpha" else pixels.colour
            case "LIGHT_PATH":
                if self.output.type != "OUTPUT_WORLD" or socket.name != "Is Camera Ray":
                    self.note("the Light Path node, which is read as for a camera ray")
                return np.array([socket.name == "Is Camera Ray" and self.is_camera_ray], np.float32)
            case "RGBTOBW":
                return self.number(inputs[0])
            case "SEPARATE_COLOR" if node.mode == "RGB":
                return self.colour(inputs[0])[..., [list(node.outputs).index(socket)]]
            case "INVERT":
                share, colour = _alike(self.number(inputs[0]), self.colour(inputs[1]))
                return np.asarray(colour + share * (1 - 2 * colour))
            case "VALTORGB":
                ramp = np.array(
                    [node.color_ramp.evaluate(at / 1023) for at in range(1024)], np.float32
                )
                values = ramp[np.rint(1023 * self.number(inputs[0]).clip(0, 1)[..., 0]).astype(int)]
                return np.asarray(values[..., 3:] if socket.name == "Alpha" else values[..., :3])
            case "MATH" if node.operation in _OPERATIONS:
                value = _OPERATIONS[node.operation](*_alike(*map(self.number, inputs)))
                return value.clip(0, 1) if node.use_clamp else value
            case "MIX" if node.data_type == "RGBA" and node.blend_type in _OPERATIONS:
                share, first, second = _alike(self.number(inputs[0]), *map(self.colour, inputs[1:]))
                share = share.clip(0, 1) if node.clamp_factor else share
                value = first + share * (_OPERATIONS[node.blend_type](first, second) - first)
                return np.asarray(value.clip(0, 1) if node.clamp_result else value)
        return None

    def _texture(self, node: Any) -> Pixels | None:
        pixels = self._images.pixels(node.image, self.note)
        if pixels is None:
            return None
        source = "UV" if node.type == "TEX_IMAGE" else "Generated"
        place = coordinates(node.inputs["Vector"], source, self.note)
        self.coordinates = self.coordinates or place
        note_those(
            self.note,
            {
                f"{node.projection.lower()} projection": node.projection
                not in ("FLAT", "EQUIRECTANGULAR"),
                "an image that does not repeat": getattr(node, "extension", "REPEAT") != "REPEAT",
                "Closest interpolation": node.interpolation == "Closest",
                "a second set of texture coordinates": place != self.coordinates,
                "a texture of the wrong kind": (source == "UV")
                == (self.output.type == "OUTPUT_WORLD"),
            },
        )
        self._pixels.append(pixels)
        return pixels


@contextmanager
def shader_of(owner: Any, images: Images, note: Note) -> Iterator[Shader | None]:
    """The nodes of a material, world or light, which last only as long as the context."""
    inlined = owner.inline_shader_nodes() if owner.node_tree else None
    tree = inlined and inlined.node_tree
    output = tree and tree.get_output_node("CYCLES")
    yield Shader(output, images, note) if output else None


def mean(value: Array) -> Array:
    return np.asarray(value.reshape(-1, value.shape[-1]).mean(axis=0, dtype=np.float64))


def product(first: Array, second: Array) -> Array:
    return np.asarray(np.multiply(*_alike(first, second)), np.float32)


def total(values: list[Array]) -> Array:
    return np.asarray(sum(_alike(*values), np.zeros(3, np.float32)))


def _default(socket: Any) -> Array:
    return np.array(socket.default_value, np.float32).reshape(-1)[:3]


def _alike(*values: Array) -> list[Array]:
    """The values, with each picture enlarged to the size of the largest."""
    sizes = [it.shape[:2] for it in values if it.ndim == 3]
    size = tuple(np.max(sizes, axis=0)) if sizes else ()

    def enlarged(picture: Array) -> Array:
        rows, columns = (
            np.arange(new) * old // new for new, old in zip(size, picture.shape, strict=False)
        )
        return np.asarray(picture[np.ix_(rows, columns)])

    return [it if it.ndim == 1 or it.shape[:2] == size else enlarged(it) for it in values]
