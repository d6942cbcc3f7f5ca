"""The render engine: F12 translates the scene, and shows each of frazil's passes as it ends."""

import warnings
from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

import frazil

from .translate import Report, describe


class _Cancelled(Exception):
    pass


class FrazilEngine(bpy.types.RenderEngine):
    bl_idname = "FRAZIL"
    bl_label = "frazil"
    bl_use_eevee_viewport = True
    bl_use_postprocess = True
    bl_use_shading_nodes_custom = False

    # The exporter's hook. While it is set, `render` only passes it the scene as evaluated for
    # rendering, which Blender gives to engines alone.
    borrower: Callable[[Any], None] | None = None

    def render(self, depsgraph: Any) -> None:
        if FrazilEngine.borrower:
            FrazilEngine.borrower(depsgraph)
            return
        report = Report()
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                self._render(depsgraph, report)
        except _Cancelled:
            pass
        except (ValueError, OSError) as why:
            self._tell("ERROR", f"frazil: {why}")
        report.notes += [str(it.message) for it in caught if it.category is frazil.FrazilWarning]
        if report:
            self._tell("WARNING", str(report))

    def _render(self, depsgraph: Any, report: Report) -> None:
        render, settings = depsgraph.scene_eval.render, depsgraph.scene_eval.frazil
        description = describe(depsgraph, report, lambda: self._progress("reading the scene", 0))
        scene = frazil.Scene(
            description,
            frame=max(depsgraph.scene_eval.frame_current, 0),
            fps=render.fps / render.fps_base,
            threads=render.threads,
            progress=self._progress,
        )
        image = scene.render(
            crop=_border(render, *description["render"]["size"]),
            time=settings.time_limit or None,
            spp=settings.samples,
            noise=description["render"]["noise"],
            photons="auto" if settings.photons else "off",
            denoise=settings.denoise,
            on_pass=self._show,
            threads=render.threads,
            progress=self._progress,
        )
        self._show(image)

    def _tell(self, level: str, text: str) -> None:
        self.report({level}, text)

    def _is_cancelled(self) -> bool:
        return bool(self.test_break())

    def _progress(self, task: str, share: float) -> None:
        if self._is_cancelled():
            raise _Cancelled
        if task != getattr(self, "_task", None):
            self._task = task
            self.update_stats("", task.capitalize())
        self.update_progress(share)

    def _show(self, image: frazil.Image) -> None:
        alpha = np.ones(image.rgb.shape[:2], np.float32) if image.alpha is None else image.alpha
        result = self.begin_result(0, 0, *image.size)
        rows = np.dstack([image.rgb, alpha])[::-1]
        result.layers[0].passes["Combined"].rect.foreach_set(rows.ravel())
        self.end_result(result)


def _border(render: Any, width: int, height: int) -> tuple[int, int, int, int] | None:
    """The render region from the top left, rounded in single precision as Blender does."""
    if not render.use_border:
        return None
    left, right = (
        int(np.float32(x) * np.float32(width)) for x in (render.border_min_x, render.border_max_x)
    )
    bottom, top = (
        int(np.float32(y) * np.float32(height)) for y in (render.border_min_y, render.border_max_y)
    )
    return left, height - top, right - left, top - bottom


register, unregister = bpy.utils.register_classes_factory([FrazilEngine])
