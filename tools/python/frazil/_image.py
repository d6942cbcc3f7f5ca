"""The result of a render."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arguments import real
from ._job import Job


class Image:
    """What `Scene.render` gives. A notebook shows it, and numpy takes it for its `rgb`.

    Its arrays have the shape (height, width) or (height, width, 3), with the top row first. They
    are copies, so changing one does not change what `save` writes.
    """

    def __init__(self, film: _native.Image, masks: Sequence[str], threads: int | None) -> None:
        self._film, self._masks, self._threads = film, masks, threads

    def __repr__(self) -> str:
        return f"<frazil.Image of {self.size[0]} x {self.size[1]}, at {self.spp} spp>"

    def _repr_png_(self) -> bytes:
        return self.png()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return (np.array if copy else np.asarray)(self.rgb, dtype=dtype)

    @property
    def size(self) -> tuple[int, int]:
        """Its width and height."""
        return self._film.size

    @property
    def spp(self) -> int:
        """The samples in a pixel, or in those that have the most."""
        return self._film.spp

    @cached_property
    def rgb(self) -> NDArray[np.float32]:
        """Linear radiance, premultiplied by any `alpha`."""
        return self._required("rgb")

    @cached_property
    def alpha(self) -> NDArray[np.float32] | None:
        """How much of the background is hidden, if the scene's background is transparent."""
        return self._channel("alpha")

    @cached_property
    def depth(self) -> NDArray[np.float32] | None:
        """The distance to the first surface, or 1e10, if the render was given `depth=True`."""
        return self._channel("depth")

    @cached_property
    def albedo(self) -> NDArray[np.float32]:
        """The colour of the first surface that a denoiser should follow."""
        return self._required("albedo")

    @cached_property
    def normal(self) -> NDArray[np.float32]:
        """That surface's shading normal."""
        return self._required("normal")

    @cached_property
    def samples(self) -> NDArray[np.uint32]:
        """The samples in each pixel, which differ after a render with `noise` or `time`."""
        return self._film.sample_counts(Job(self._threads)).reshape(self.size[::-1])

    @cached_property
    def error(self) -> NDArray[np.float32] | None:
        """The standard error of each pixel's brightness, if the render measured it."""
        return self._channel("error")

    @cached_property
    def masks(self) -> dict[str, NDArray[np.float32]]:
        """The share of each pixel that an object covers, for each of the render's `masks`."""
        return {name: self._required(f"mask.{name}") for name in self._masks}

    def save(
        self, *paths: str | os.PathLike[str], exposure: float = 0.0, tonemap: str = "filmic"
    ) -> None:
        """Writes PNG or EXR files as the command does, which can then resume or merge an EXR.

        Args:
            exposure: Each stop doubles the brightness of a PNG.
            tonemap: "filmic" rolls highlights off, and "srgb" clips them.
        """
        if not paths:
            raise TypeError("save needs the name of a .png or .exr file")
        with Job(self._threads) as job:
            self._film.save(paths, real("exposure", exposure, -100, 100), tonemap, job)

    def png(self, exposure: float = 0.0, tonemap: str = "filmic") -> bytes:
        """The bytes of a PNG file, with no alpha. The arguments are those of `save`."""
        return self._film.png(real("exposure", exposure, -100, 100), tonemap, Job(self._threads))

    def _channel(self, name: str) -> NDArray[np.float32] | None:
        values = self._film.channel(name, Job(self._threads))
        width, height = self.size
        if values is None:
            return None
        return values.reshape(
            (height, width) if len(values) == width * height else (height, width, 3)
        )

    def _required(self, name: str) -> NDArray[np.float32]:
        values = self._channel(name)
        assert values is not None
        return values
