"""The walk over the evaluated scene."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import objects
from .camera import camera
from .lights import Lights
from .materials import Materials
from .report import Note, Report, note_those
from .space import tidy, y_up
from .textures import Images
from .world import environment

_NOT_RENDERED = {
    "CURVES": "hair curves",
    "VOLUME": "a volume grid",
    "GREASEPENCIL": "Grease Pencil",
}
_RAYS = ["diffuse", "glossy", "transmission", "volume_scatter", "shadow"]


def describe(
    depsgraph: Any, report: Report, poll: Callable[[], None] = lambda: None
) -> dict[str, Any]:
    """`poll` is called before each new object is read, and may raise."""
    scene, layer, images = depsgraph.scene_eval, depsgraph.view_layer, Images()
    if scene.camera is None or scene.camera.type != "CAMERA":
        raise ValueError("the scene has no camera")
    render = _render(scene, layer, report.about("View layer", layer.name))
    view = camera(scene.camera, render["size"], report.about("Camera", scene.camera.name))
    sky: dict[str, Any] = {"radiance": 0}
    if world := layer.world_override or scene.world:
        sky = environment(world, images, report.about("World", world.name))
    if scene.render.film_transparent:
        sky["background"] = "transparent"

    materials, lights = Materials(images, report, layer.material_override), Lights(images)
    prototypes = _walk(depsgraph, materials, lights, report, poll)
    entries = [entry for it in prototypes for entry in it.entries()] + lights.objects
    places = [np.array(it.matrices[0])[:3, 3] for it in prototypes]
    lights.note_shadows(y_up(np.reshape(places, (-1, 3))))
    _number_namesakes(entries)
    return {
        "render": render,
        "camera": view,
        "environment": sky,
        "materials": {name: it.keys for name, it in materials.used.items()} | lights.materials,
        "lights": lights.lights,
        "objects": entries,
    }


def _walk(
    depsgraph: Any, materials: Materials, lights: Lights, report: Report, poll: Callable[[], None]
) -> list[objects.Prototype]:
    known: dict[object, objects.Prototype] = {}
    particles = []
    # Curves, text and metaballs come a second time, as meshes.
    for instance in depsgraph.object_instances:
        owner, parent = instance.object, instance.parent
        note = report.about("Object", owner.name_full)
        if instance.show_particles and not instance.is_instance:
            particles += objects.particles(owner, materials, note)
        if not instance.show_self:
            continue
        if owner.type in ("MESH", "POINTCLOUD"):
            is_visible = owner.visible_camera and (parent is None or parent.visible_camera)
            key = owner.name_full, owner.data.as_pointer(), is_visible
            if key not in known:
                poll()
                _note_visibility(owner, depsgraph.view_layer, note)
                known[key] = objects.prototype(owner, is_visible, materials, note)
            known[key].matrices.append(instance.matrix_world.copy())
        elif owner.type == "LIGHT":
            _note_visibility(owner, depsgraph.view_layer, note)
            lights.add(owner, np.array(instance.matrix_world, np.float64), note)
        elif owner.type in _NOT_RENDERED:
            note(_NOT_RENDERED[owner.type])
    return [it for it in [*known.values(), *particles] if it.parts]


def _render(scene: Any, layer: Any, note: Note) -> dict[str, Any]:
    render, settings = scene.render, scene.frazil
    passes = [it for it in layer.bl_rna.properties.keys() if it.startswith("use_pass_")]  # noqa: SIM118
    ignored = ("use_pass_combined", "use_pass_cryptomatte_accurate")
    note_those(
        note,
        {
            "motion blur": render.use_motion_blur,
            "stereoscopy": render.use_multiview,
            "pixels that are not square": render.pixel_aspect_x != render.pixel_aspect_y,
            "passes other than Combined": any(
                getattr(layer, it) for it in passes if it not in ignored
            ),
        },
    )
    sides = render.resolution_x, render.resolution_y
    return {
        "size": [max(side * render.resolution_percentage // 100, 1) for side in sides],
        "spp": settings.samples,
        "noise": tidy(settings.noise) or None,
        "max_bounces": settings.max_bounces,
        "seed": settings.seed,
    }


def _note_visibility(owner: Any, layer: Any, note: Note) -> None:
    linking, original = owner.light_linking, owner.original
    note_those(
        note,
        {
            "holdout": owner.is_holdout or original.holdout_get(view_layer=layer),
            "Indirect Only": original.indirect_only_get(view_layer=layer),
            "light linking": linking.receiver_collection or linking.blocker_collection,
            "being hidden from rays other than the camera's": not all(
                getattr(owner, f"visible_{ray}")
                for ray in _RAYS
                if owner.type != "LIGHT" or ray != "shadow"
            ),
        },
    )


def _number_namesakes(entries: list[dict[str, Any]]) -> None:
    taken: set[str] = set()
    for index, entry in enumerate(entries):
        while entry["name"] in taken:
            entry["name"] += f"#{index}"
        taken.add(entry["name"])
