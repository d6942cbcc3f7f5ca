"""Reading a mesh, and writing a scene for the command line."""

import io
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Array
from ._description import Mesh, encoded, with_files
from ._job import Job, Progress
from ._toml import Document


def read_mesh(
    path: str | os.PathLike[str], *, threads: int | None = None, progress: Progress = True
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """The vertices and faces of an OBJ, PLY, STL or glTF file, with nothing repaired."""
    with Job(threads, progress) as job:
        vertices, faces = _native.read_mesh(os.path.expanduser(path), job)
    return vertices.reshape(-1, 3), faces.reshape(-1, 3)


def write_scene(
    description: Mapping[str, Any],
    path: str | os.PathLike[str],
    folder: str | os.PathLike[str] = ".",
) -> None:
    """Writes what `Scene` takes as a TOML file. `frazil check` then looks it over.

    Its arrays go to PLY, .npy, PNG and EXR files in the folder `NAME_files` beside it. Files that
    it names, whose paths count from `folder`, stay where they are. A failure replaces nothing.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() != ".toml":
        raise ValueError(f"the name of a scene file must end in .toml, unlike {path}")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".frazil-") as staging:
        files = _OnDisk(Path(staging), f"{_plain(path.stem)}_files", Path(folder))
        text = Document({"version": 1, **with_files(description, files)}).text
        Path(staging, path.name).write_text(text, encoding="utf-8")
        for name in [*files.names.values(), path.name]:
            (path.parent / name).parent.mkdir(exist_ok=True)
            Path(staging, name).replace(path.parent / name)


def _plain(name: str) -> str:
    """A name that every file system takes, with no `#` to be mistaken for a frame's number."""
    return re.sub(r"[^\w.-]+", "_", name)[:60]


class _OnDisk:
    """`Files` in `root / subfolder`."""

    def __init__(self, root: Path, subfolder: str, folder: Path) -> None:
        self.root, self.subfolder, self.folder = root, subfolder, folder
        # Keyed by lower case, since some file systems ignore case.
        self.names: dict[str, str] = {}
        (root / subfolder).mkdir()

    def mesh(self, stem: str, mesh: Mesh) -> str:
        mesh.attachment()  # which refuses bad numbers
        return self._write(stem, ".ply", _ply(mesh))

    def spheres(self, stem: str, spheres: Array) -> str:
        _native.Attachment.spheres(spheres)
        np.save(file := io.BytesIO(), spheres)
        return self._write(stem, ".npy", file.getvalue())

    def picture(self, stem: str, pixels: Array) -> str:
        suffix = ".png" if pixels.dtype == np.uint8 else ".exr"
        return self._write(stem, suffix, encoded(pixels, compress=True))

    def existing(self, path: str) -> str:
        return path if path.startswith(("~", "built-in:")) else str((self.folder / path).absolute())

    def _write(self, stem: str, suffix: str, contents: bytes) -> str:
        name = f"{self.subfolder}/{_plain(stem)}{suffix}"
        while name.casefold() in self.names:
            name = f"{name.removesuffix(suffix)}-{len(self.names)}{suffix}"
        self.names[name.casefold()] = name
        (self.root / name).write_bytes(contents)
        return name


def _ply(mesh: Mesh) -> bytes:
    """PLY keeps normals at vertices, so a vertex is split where its corners differ."""
    columns = {"x y z": mesh.vertices, "nx ny nz": mesh.normals, "s t": mesh.uvs}
    given = {names: values for names, values in columns.items() if values is not None}
    faces, is_split = mesh.faces.astype(np.int64), any(it.ndim == 3 for it in given.values())
    is_double = any(it.dtype != np.float32 for it in given.values())
    arrays = [it[faces] if is_split and it.ndim == 2 else it for it in given.values()]
    rows = np.concatenate(arrays, axis=-1).astype("<f8" if is_double else "<f4", order="C")
    if is_split:
        corners = rows.reshape(-1, rows.shape[-1])
        as_bytes = corners.view(f"V{corners.shape[1] * corners.itemsize}").ravel()
        _, first, indices = np.unique(as_bytes, return_index=True, return_inverse=True)
        rows, faces = corners[first], indices.reshape(-1, 3)
    records = np.empty(len(faces), [("count", "u1"), ("corners", "<u4", 3)])
    records["count"], records["corners"] = 3, faces
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(rows)}",
        *(f"property {'double' if is_double else 'float'} {it}" for it in " ".join(given).split()),
        f"element face {len(faces)}",
        "property list uchar uint vertex_indices",
        "end_header\n",
    ]
    return "\n".join(header).encode() + rows.tobytes() + records.tobytes()
