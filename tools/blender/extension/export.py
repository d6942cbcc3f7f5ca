"""File > Export: the scene as TOML, meshes and pictures, for the command line and the farm."""

from pathlib import Path
from typing import Any

import bpy
from bpy_extras.io_utils import ExportHelper

import frazil

from .engine import FrazilEngine
from .translate import Report, describe


class FRAZIL_OT_export(bpy.types.Operator, ExportHelper):
    """Write the scene, as it would be rendered, for the frazil command"""

    bl_idname = "export_scene.frazil"
    bl_label = "Export frazil Scene"
    filename_ext = ".toml"
    filter_glob: bpy.props.StringProperty(default="*.toml", options={"HIDDEN"})
    animation: bpy.props.BoolProperty(
        name="Animation", description="Write NAME-0001.toml and so on, for each frame"
    )

    def execute(self, context: Any) -> set[str]:
        scene, report = context.scene, Report()
        path = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), ".toml"))
        paths = {scene.frame_current: path}
        if self.animation:
            frames = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
            paths = {frame: path.with_stem(f"{path.stem}-{frame:04}") for frame in frames}
        try:
            for frame, path in paths.items():
                frazil.write_scene(_as_rendered(context, frame, report), path)
        except (ValueError, OSError, RuntimeError) as why:
            self.report({"ERROR"}, f"frazil: {why}")
            return {"CANCELLED"}
        if report:
            self.report({"WARNING"}, str(report))
        return {"FINISHED"}


def _as_rendered(context: Any, frame: int, report: Report) -> dict[str, Any]:
    """The description of a frame, with the render's modifiers and visibility, not the viewport's.

    It starts a render of a linked copy of the scene, so the user's settings and result stay.
    """
    outcomes: list[dict[str, Any] | Exception] = []

    def borrow(depsgraph: Any) -> None:
        try:
            outcomes.append(describe(depsgraph, report))
        except Exception as why:  # Blender would only print it.
            outcomes.append(why)

    scene = context.scene.copy()
    try:
        scene.frame_current, scene.render.engine = frame, FrazilEngine.bl_idname
        scene.render.use_compositing = scene.render.use_sequencer = False
        FrazilEngine.borrower = borrow
        layer = scene.view_layers[context.view_layer.name]
        with context.temp_override(scene=scene, view_layer=layer):
            bpy.ops.render.render(layer=layer.name)
    finally:
        FrazilEngine.borrower = None
        bpy.data.scenes.remove(scene)
    if not outcomes:
        raise ValueError("Blender did not evaluate the scene: is another render running?")
    if isinstance(outcomes[0], Exception):
        raise outcomes[0]
    return outcomes[0]


def _menu_item(menu: Any, _context: Any) -> None:
    menu.layout.operator(FRAZIL_OT_export.bl_idname, text="frazil (.toml)")


def register() -> None:
    bpy.utils.register_class(FRAZIL_OT_export)
    bpy.types.TOPBAR_MT_file_export.append(_menu_item)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_menu_item)
    bpy.utils.unregister_class(FRAZIL_OT_export)
