"""Taking the arrays out of a scene's description, and putting the names of files in their place."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from . import _native
from ._arguments import Array, check_room, mesh, numeric, table
from ._job import Job

# Keys that name a picture; and those that are a number or a colour, or else `{ image = FILE }`.
_PICTURE_KEYS = {"image", "normal_map"}
_MAPPABLE_KEYS = {"background", "roughness", "frost", "opacity", "radiance"}
_MOST_PIXELS = 16_384 * 8_192


@dataclass
class Mesh:
    """Normals and texture coordinates have a row for each vertex, or three for each face."""

    vertices: Array
    faces: Array
    normals: Array | None
    uvs: Array | None

    def attachment(self) -> _native.Attachment:
        def rows(values: Array | None) -> tuple[Array, bool] | None:
            return (
                None if values is None else (values.reshape(-1, values.shape[-1]), values.ndim == 3)
            )

        return _native.Attachment.mesh(
            self.vertices, self.faces, rows(self.normals), rows(self.uvs)
        )


class Files(Protocol):
    """Makes a file of each array, and returns what the scene is to call it."""

    def mesh(self, stem: str, mesh: Mesh) -> str: ...
    def spheres(self, stem: str, spheres: Array) -> str: ...
    def picture(self, stem: str, pixels: Array) -> str: ...
    def existing(self, path: str) -> str: ...


class InMemory:
    """`Files` that are never written."""

    def __init__(self) -> None:
        self.attachments: dict[str, _native.Attachment] = {}

    def mesh(self, stem: str, mesh: Mesh) -> str:
        return self._add(stem, mesh.attachment())

    def spheres(self, stem: str, spheres: Array) -> str:
        return self._add(stem, _native.Attachment.spheres(spheres))

    def picture(self, stem: str, pixels: Array) -> str:
        return self._add(stem, _native.Attachment.picture(encoded(pixels, compress=False)))

    def existing(self, path: str) -> str:
        return path

    def _add(self, stem: str, attachment: _native.Attachment) -> str:
        # The library calls an object with no name after the last part of this.
        name = f"<array {len(self.attachments)}>/{stem}"
        self.attachments[name] = attachment
        return name


def encoded(pixels: Array, compress: bool) -> bytes:
    """A PNG file of bytes, or an EXR file of floats."""
    encode = _native.encode_png if pixels.dtype == np.uint8 else _native.encode_exr
    return encode(pixels, compress, Job())


def with_files(description: Mapping[str, Any], files: Files) -> dict[str, Any]:
    """A copy with files in place of arrays. What is malformed is left for the library to name."""
    if not isinstance(description, Mapping):
        raise TypeError("a scene is a dict of the keys of a scene file; Scene.load reads a file")
    scene, pictures = dict(description), _Pictures(files)
    if isinstance(objects := scene.get("objects"), list | tuple):
        scene["objects"] = [_object(it, f"objects[{at}]", files) for at, it in enumerate(objects)]
    if isinstance(materials := scene.get("materials"), Mapping):
        scene["materials"] = {
            name: pictures.replace(it, f"materials.{name}") for name, it in materials.items()
        }
    scene["environment"] = pictures.replace(scene.get("environment"), "environment")
    return scene


def _object(entry: object, place: str, files: Files) -> object:
    if not isinstance(entry, Mapping):
        return entry
    keys = {key: it for key, it in entry.items() if it is not None}
    shape, file = str(keys.get("shape")).lower(), keys.get("file")
    stem = str(keys.get("name", f"{keys.get('material')}-{shape}"))
    try:
        if isinstance(file, str | os.PathLike):
            keys["file"] = files.existing(os.fspath(file))
        elif shape == "spheres" and (file is not None or "spheres" in keys):
            spheres = keys.pop("spheres") if file is None else file
            keys["file"] = files.spheres(stem, table("spheres", spheres, 4))
        elif shape == "mesh" and file is None and "vertices" in keys:
            vertices, faces = mesh(keys.pop("vertices"), keys.pop("faces", None))
            counts = len(vertices), len(faces)
            normals, uvs = (
                _attribute(keys, "normals", 3, *counts),
                _attribute(keys, "uvs", 2, *counts),
            )
            keys["file"] = files.mesh(stem, Mesh(vertices, faces, normals, uvs))
    except (TypeError, ValueError) as why:
        raise (TypeError if isinstance(why, TypeError) else ValueError)(f"{place}: {why}") from None
    return keys


def _attribute(
    keys: dict[str, Any], key: str, width: int, vertices: int, faces: int
) -> Array | None:
    if key not in keys:
        return None
    values, shapes = numeric(key, keys.pop(key)), [(vertices, width), (faces, 3, width)]
    if values.shape not in shapes:
        raise ValueError(
            f"{key} must have the shape {shapes[0]} or {shapes[1]}, not {values.shape}"
        )
    return values


class _Pictures:
    """An array that is used twice becomes one file."""

    def __init__(self, files: Files) -> None:
        self.files = files
        # Each array is kept, so that no other can get its id.
        self.known: dict[int, tuple[object, str]] = {}

    def replace(self, entry: object, place: str) -> object:
        if not isinstance(entry, Mapping):
            return entry
        return {key: self._value(key, it, f"{place}.{key}") for key, it in entry.items()}

    def _value(self, key: str, value: object, place: str) -> object:
        if key in _PICTURE_KEYS and value is not None:
            return self._file(value, place)
        if key in _MAPPABLE_KEYS and isinstance(value, Mapping) and "image" in value:
            return {**value, "image": self._file(value["image"], place)}
        is_named = (
            key == "background" and isinstance(value, str | os.PathLike) and "." in str(value)
        )
        if is_named or (key in _MAPPABLE_KEYS and getattr(value, "ndim", 0) >= 2):
            return {"image": self._file(value, place)}
        return value

    def _file(self, value: object, place: str) -> str:
        if isinstance(value, str | os.PathLike):
            return self.files.existing(os.fspath(value))
        if id(value) not in self.known:
            name = self.files.picture(place.removeprefix("materials."), _pixels(value, place))
            self.known[id(value)] = value, name
        return self.known[id(value)][1]


def _pixels(value: object, place: str) -> Array:
    """Contiguous RGB or RGBA, of uint8 or float32."""
    pixels = np.asarray(value)
    if pixels.dtype.kind not in "fiub":
        raise TypeError(f"{place} must be a path or an array of numbers")
    channels = pixels.shape[2:] or (1,)
    if pixels.ndim < 2 or channels not in [(1,), (3,), (4,)]:
        wanted = "(height, width), or that with 3 or 4 channels"
        raise ValueError(f"{place} must have the shape {wanted}, not {pixels.shape}")
    height, width = pixels.shape[:2]
    if not 1 <= height * width <= _MOST_PIXELS:
        raise ValueError(f"{place} must have from 1 to {_MOST_PIXELS:,} pixels")
    check_room(place, 48 * height * width)
    if pixels.dtype == np.uint16:
        raise TypeError(f"{place} is of uint16: give uint8, which is sRGB, or linear floats")
    spread = np.broadcast_to(pixels.reshape(height, width, -1), (height, width, max(3, *channels)))
    return np.require(spread, np.uint8 if pixels.dtype == np.uint8 else np.float32, ["C", "A"])
