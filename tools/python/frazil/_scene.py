"""Scenes, and rendering them."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _native
from ._arguments import optional_real, real, several, whole
from ._description import InMemory, with_files
from ._image import Image
from ._job import Job, Progress
from ._toml import Document, inline

# How many numbers each key of `[camera]` is, if it is a list.
_CAMERA_KEYS = {
    **{"position": 3, "look_at": 3, "up": 3, "shift": 2},
    **dict.fromkeys(["fov", "orthographic", "aperture", "focus_distance"], 0),
}


class Scene:
    """A scene with its meshes repaired, its bubbles generated and its BVH built.

    Args:
        description: The keys of a scene file, in dicts and lists. None leaves a key out. Arrays
            may stand in place of files:

            - a mesh takes `vertices` and `faces`, and perhaps `normals` and `uvs`;
            - `shape = "spheres"` takes `spheres`, of shape (n, 4);
            - a picture is an array of shape (height, width), or with 3 or 4 channels. Floats are
              linear, as in an EXR, and uint8 is read as a PNG is.
        folder: Where the paths in it count from.
        frame: The number that stands for a run of `#` in the name of a file.
        fps: With `frame`, it gives the time, by which rising bubbles move. Default: 24.
        threads: Here and in `render`, the most threads to use. Default: one a processor.
        progress: Here and in `render`, False or a function of a task and its share that is done.

    Attributes:
        warnings: What was put right while loading, or is likely to look wrong.
    """

    warnings: list[str]

    def __init__(
        self,
        description: Mapping[str, Any],
        folder: str | os.PathLike[str] = ".",
        *,
        frame: int | None = None,
        fps: float | None = None,
        threads: int | None = None,
        progress: Progress = True,
    ) -> None:
        files, when = InMemory(), _when(frame, fps)
        document = Document(with_files(description, files))
        with Job(threads, progress) as job, document.locating_errors():
            native = _native.Scene.from_toml(document.text, folder, files.attachments, when, job)
            self._adopt(native, job)

    @classmethod
    def load(
        cls,
        source: str | os.PathLike[str],
        *,
        overrides: Mapping[str, Any] | None = None,
        frame: int | None = None,
        fps: float | None = None,
        threads: int | None = None,
        progress: Progress = True,
    ) -> "Scene":
        """Loads whatever `frazil render` takes: a TOML file, a built-in name, a mesh or spheres.

        Args:
            overrides: Keys to change, as by `--set`: `{"camera.fov": 20}`. None removes one.
        """
        if not isinstance(overrides, Mapping | None):
            raise TypeError('overrides must be a dict, such as {"camera.fov": 20}')
        changes = (overrides or {}).items()
        lines = [f"{key}={'' if it is None else inline(it, key)}" for key, it in changes]
        scene, when = cls.__new__(cls), _when(frame, fps)
        with Job(threads, progress) as job:
            scene._adopt(_native.Scene.load(os.path.expanduser(source), when, lines, job), job)
        return scene

    def _adopt(self, native: _native.Scene, job: Job) -> None:
        self._native, self.warnings = native, job.warnings
        self._interrupted: Image | None = None

    def __repr__(self) -> str:
        counts = "{:,} triangles, {:,} spheres and {:,} lights".format(*self._native.counts)
        return f"<frazil.Scene of {counts}>"

    @property
    def interrupted(self) -> Image | None:
        """The finished passes of the last render, if Ctrl-C or a callback stopped it."""
        return self._interrupted

    def render(
        self,
        size: tuple[int, int] | None = None,
        spp: int | None = None,
        *,
        noise: float | None = None,
        time: float | None = None,
        seed: int | None = None,
        max_bounces: int | None = None,
        photons: int | str = "auto",
        camera: Mapping[str, Any] | None = None,
        crop: tuple[int, int, int, int] | None = None,
        depth: bool = False,
        masks: Sequence[str] = (),
        denoise: bool = False,
        on_pass: Callable[[Image], object] | None = None,
        threads: int | None = None,
        progress: Progress = True,
    ) -> Image:
        """Renders the same bits as `frazil render`. What is left out is as the scene says.

        Args:
            size: Width and height in pixels.
            spp: Samples a pixel.
            noise: Sample each part until its displayed error is under this. `spp` is then a cap.
            time: Stop after this many seconds. Without `spp`, spend them where the error is.
            seed: Chooses the random numbers.
            max_bounces: The most bounces on one path.
            photons: "auto", "off" for unbiased path tracing, or a number for every 8 samples.
            camera: Keys of `[camera]` to replace. Nothing is built again.
            crop: Render only x, y, width and height, counted from the top left.
            depth: Keep `Image.depth`.
            masks: The names of the objects for `Image.masks`.
            denoise: Run Intel Open Image Denoise, which must be installed.
            on_pass: Called with the image so far, after each pass. If it raises, the render stops.
        """
        if isinstance(masks, str) or not isinstance(masks, Sequence):
            raise TypeError("masks must be a list of the names of objects")
        if not (on_pass is None or callable(on_pass)):
            raise TypeError("on_pass must be a function of an image")
        shot = {
            "size": _wholes("size", size, 2, 1),
            "spp": None if spp is None else whole("spp", spp, 1, 2**24),
            "noise": optional_real("noise", noise),
            "time": None if time is None else real("time", time, 0, 1e9),
            "seed": None if seed is None else whole("seed", seed, 0, 2**64 - 1),
            "max_bounces": None
            if max_bounces is None
            else whole("max_bounces", max_bounces, 0, 10**6),
            "photons": "off" if photons is False else str(photons),
            "camera": _camera({} if camera is None else camera),
            "crop": _wholes("crop", crop, 4, 0),
            "depth": bool(depth),
            "masks": masks,
            "denoise": bool(denoise),
        }

        def image(film: _native.Image) -> Image:
            return Image(film, tuple(masks), threads)

        try:
            with Job(threads, progress) as job:
                show = None if on_pass is None else lambda film: on_pass(image(film))
                return image(self._native.render(shot, show, job))
        finally:
            film = self._native.take_interrupted()
            self._interrupted = None if film is None else image(film)


def _when(frame: object, fps: object) -> tuple[int | None, float | None]:
    number = None if frame is None else whole("frame", frame, 0, 2**32 - 1)
    return number, optional_real("fps", fps, 1e-6)


def _wholes(name: str, value: object, count: int, least: int) -> list[int] | None:
    if value is None:
        return None
    return [whole(name, it, least, 32768) for it in several(name, value, count)]


def _camera(keys: Mapping[str, Any]) -> dict[str, object]:
    if not isinstance(keys, Mapping):
        raise TypeError('camera must be a dict, such as {"position": [0, 2, 5]}')
    if "fov" in keys and "orthographic" in keys:
        raise ValueError("camera: fov and orthographic cannot be used together")
    checked: dict[str, object] = dict.fromkeys(_CAMERA_KEYS)
    for key, value in keys.items():
        if key not in _CAMERA_KEYS:
            raise ValueError(f"camera has no key {key!r}, only {', '.join(_CAMERA_KEYS)}")
        name, count = f"camera.{key}", _CAMERA_KEYS[key]
        if value is not None and count:
            checked[key] = [real(name, it) for it in several(name, value, count)]
        elif value is not None:
            checked[key] = real(name, value)
    return checked
