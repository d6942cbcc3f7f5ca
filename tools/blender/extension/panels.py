"""frazil's panels in the Properties editor, and those of Blender's that apply to it."""

from typing import Any

import bpy

from .engine import FrazilEngine
from .translate.fillings import bubble_fields

# EEVEE's panels for the settings that all engines share.
_BORROWED = {
    "DATA_PT_EEVEE_light",
    "DATA_PT_camera_dof",
    "DATA_PT_camera_dof_aperture",
    "EEVEE_MATERIAL_PT_context_material",
    "EEVEE_MATERIAL_PT_surface",
    "EEVEE_MATERIAL_PT_volume",
    "EEVEE_WORLD_PT_surface",
    "VIEWLAYER_PT_override",
}


class _Panel(bpy.types.Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"

    @classmethod
    def poll(cls, context: Any) -> bool:
        has_owner = getattr(context, cls.bl_context, True) is not None
        return has_owner and context.engine == FrazilEngine.bl_idname


def _draw(layout: Any, owner: Any, *names: str) -> None:
    column = layout.column()
    column.use_property_split = True
    for name in names:
        column.prop(owner, name)


class FRAZIL_PT_render(_Panel):
    bl_label = "Sampling"
    bl_context = "render"

    def draw(self, context: Any) -> None:
        _draw(self.layout, context.scene.frazil, "samples", "noise", "time_limit", "denoise")
        _draw(self.layout, context.scene.frazil, "photons", "max_bounces", "seed")
        _draw(self.layout, context.scene.render, "film_transparent", "threads_mode", "threads")


class FRAZIL_PT_material(_Panel):
    bl_label = "Clear Solid"
    bl_context = "material"

    def draw(self, context: Any) -> None:
        _draw(self.layout, context.material.frazil, "priority", "thin", "frost", "abbe")


class FRAZIL_PT_object(_Panel):
    bl_label = "frazil"
    bl_context = "object"

    def draw(self, context: Any) -> None:
        _draw(self.layout, context.object.frazil, "is_sphere")
        _draw(self.layout, context.object, "visible_camera", "is_shadow_catcher")


class FRAZIL_PT_bubbles(_Panel):
    bl_label = "Bubbles"
    bl_context = "object"
    bl_parent_id = "FRAZIL_PT_object"

    def draw(self, context: Any) -> None:
        for index, population in enumerate(context.object.frazil.bubbles):
            box = self.layout.box()
            _draw(box, population, *bubble_fields(population))
            box.operator(FRAZIL_OT_remove_bubbles.bl_idname, icon="X").index = index
        self.layout.operator(FRAZIL_OT_add_bubbles.bl_idname, icon="ADD")


class FRAZIL_PT_droplets(_Panel):
    bl_label = "Droplets"
    bl_context = "object"
    bl_parent_id = "FRAZIL_PT_object"

    def draw(self, context: Any) -> None:
        droplets = context.object.frazil.droplets
        _draw(self.layout, droplets, "count", "radius", "spread", "seed", "has_line")
        if droplets.has_line:
            _draw(self.layout, droplets, "below")


class _ObjectOperator(bpy.types.Operator):
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.object is not None


class FRAZIL_OT_add_bubbles(_ObjectOperator):
    """Fill the object with a population of bubbles"""

    bl_idname = "frazil.add_bubbles"
    bl_label = "Add Bubbles"

    def execute(self, context: Any) -> set[str]:
        context.object.frazil.bubbles.add()
        context.object.update_tag()
        return {"FINISHED"}


class FRAZIL_OT_remove_bubbles(_ObjectOperator):
    """Remove this population of bubbles"""

    bl_idname = "frazil.remove_bubbles"
    bl_label = "Remove"
    index: bpy.props.IntProperty()

    def execute(self, context: Any) -> set[str]:
        context.object.frazil.bubbles.remove(self.index)
        context.object.update_tag()
        return {"FINISHED"}


PANELS = [
    FRAZIL_PT_render,
    FRAZIL_PT_material,
    FRAZIL_PT_object,
    FRAZIL_PT_bubbles,
    FRAZIL_PT_droplets,
]
_register, _unregister = bpy.utils.register_classes_factory(
    [*PANELS, FRAZIL_OT_add_bubbles, FRAZIL_OT_remove_bubbles]
)


def _engine_sets() -> list[set[str]]:
    """For each of Blender's panels that applies, the engines that it is shown with."""
    panels = [it for it in bpy.types.Panel.__subclasses__() if hasattr(it, "COMPAT_ENGINES")]
    return [
        panel.COMPAT_ENGINES
        for panel in panels
        if "BLENDER_RENDER" in panel.COMPAT_ENGINES or panel.__name__ in _BORROWED
    ]


def register() -> None:
    _register()
    for engines in _engine_sets():
        engines.add(FrazilEngine.bl_idname)


def unregister() -> None:
    for engines in _engine_sets():
        engines.discard(FrazilEngine.bl_idname)
    _unregister()
