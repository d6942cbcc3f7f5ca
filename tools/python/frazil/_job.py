"""How a long call is run: its threads, its progress and its warnings."""

import sys
import time
import warnings
from collections.abc import Callable
from typing import TypeAlias

from ._arguments import whole

Progress: TypeAlias = bool | Callable[[str, float], object]
"""True shows long work on standard error. A function gets the task and the share of it that is
done, about 20 times a second and on the calling thread. If it raises, the work stops."""


class FrazilWarning(UserWarning):
    """Something that was put right or passed over, or that is likely to look wrong."""


class Job:
    """The context of one call of the native module, which reads these attributes."""

    def __init__(self, threads: int | None = None, progress: Progress = False) -> None:
        if not (callable(progress) or isinstance(progress, bool)):
            raise TypeError("progress must be True, False or a function of a task and a share")
        self.threads = None if threads is None else whole("threads", threads, 1, 4096)
        self._meter = _Meter(is_on=progress is True)
        self.report = progress if callable(progress) else self._meter.show
        self.warnings: list[str] = []

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, *_: object) -> None:
        self._meter.clear()
        for warning in self.warnings:
            warnings.warn(warning, FrazilWarning, stacklevel=3)


class _Meter:
    """A line that is redrawn in a terminal or a notebook. A log gets a new one now and then."""

    QUIET_SECONDS = 1.0
    WIDTH = 60

    def __init__(self, is_on: bool) -> None:
        self.due = time.monotonic() + self.QUIET_SECONDS if is_on else float("inf")
        self.is_drawn = False

    def show(self, task: str, share: float) -> None:
        if time.monotonic() < self.due or sys.stderr is None:
            return
        line = f"{task or 'loading'} {share:4.0%}" if share else task or "loading"
        self.is_drawn = sys.stderr.isatty() or "ipykernel" in sys.modules
        if self.is_drawn:
            line = f"\r[{'#' * round(20 * share):20}] {line}".ljust(self.WIDTH)
        print(line, end="" if self.is_drawn else "\n", file=sys.stderr, flush=True)
        self.due = time.monotonic() + (0.2 if self.is_drawn else 10.0)

    def clear(self) -> None:
        if self.is_drawn:
            print("\r".ljust(self.WIDTH), end="\r", file=sys.stderr, flush=True)
