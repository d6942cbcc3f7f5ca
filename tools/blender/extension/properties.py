"""The settings that frazil adds to scenes, materials and objects, each under `.frazil`."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
)

_LENGTH = {"min": 0, "subtype": "DISTANCE", "precision": 5, "step": 0.01}
_SHARE = {"min": 0, "max": 1, "subtype": "FACTOR"}
_SPREAD = {
    "name": "Spread",
    "description": "The standard deviation of the logarithm of the radius. 0 leaves the default",
    "min": 0,
    "soft_max": 1,
}


class FrazilRender(bpy.types.PropertyGroup):
    samples: IntProperty(
        name="Samples", description="Samples a pixel", default=128, min=1, max=2**24
    )
    noise: FloatProperty(
        name="Noise",
        description="Stop each part of the image once its error is under this share of white. "
        "0 gives every pixel all the samples",
        min=0,
        max=1,
        precision=3,
        step=0.1,
    )
    time_limit: FloatProperty(
        name="Time Limit", description="0 is none", min=0, max=1e9, subtype="TIME_ABSOLUTE"
    )
    max_bounces: IntProperty(
        name="Max Bounces",
        description="Light needs a hundred or more to get out of a cloud of bubbles",
        default=1024,
        min=0,
        max=10**6,
    )
    seed: IntProperty(name="Seed", min=0)
    photons: BoolProperty(
        name="Photons", description="Find caustics and smooth clouds of bubbles", default=True
    )
    denoise: BoolProperty(name="Denoise", description="Run Open Image Denoise on the last pass")


class FrazilMaterial(bpy.types.PropertyGroup):
    priority: IntProperty(
        name="Priority",
        description="Where clear solids overlap, the lowest number wins, and then the smaller "
        "solid. 0 is no priority",
        default=2,
        min=0,
        max=10**9,
    )
    thin: BoolProperty(name="Thin", description="A sheet with no inside, such as a window")
    frost: FloatProperty(name="Frost", description="The share of a diffuse layer", **_SHARE)
    abbe: FloatProperty(
        name="Abbe Number",
        description="Dispersion: 60 for crown glass, 30 for lead crystal, and 0 for none",
        min=0,
        max=10_000,
        soft_max=100,
    )


class FrazilBubbles(bpy.types.PropertyGroup):
    profile: EnumProperty(
        name="Profile",
        items=[
            ("core", "Core", "Dense in the middle under a clear skin, as in freezer ice"),
            ("chords", "Chords", "A faint cloud"),
            ("uniform", "Uniform", "The same everywhere"),
            ("foam", "Foam", "Packed, in many sizes up to the radius"),
            ("rising", "Rising", "Trains from the floor and walls, which move with the frame"),
            ("clinging", "Clinging", "On the walls"),
        ],
    )
    count: IntProperty(name="Count", default=10_000, min=0, max=200_000_000, soft_max=1_000_000)
    air_fraction: FloatProperty(
        name="Air Fraction", description="The share of the volume, in place of the count", **_SHARE
    )
    radius: FloatProperty(name="Radius", description="0 chooses one", **_LENGTH)
    rim_radius: FloatProperty(
        name="Rim Radius", description="The radius at the surface, if it differs", **_LENGTH
    )
    spread: FloatProperty(**_SPREAD)
    core: FloatProperty(name="Core", description="Its share of the width", default=0.5, **_SHARE)
    pockets: IntProperty(
        name="Pockets", description="Air channels that radiate from the core", min=0, max=100_000
    )
    seed: IntProperty(name="Seed", min=0)


class FrazilDroplets(bpy.types.PropertyGroup):
    count: IntProperty(name="Count", min=0, max=200_000_000, soft_max=100_000)
    radius: FloatProperty(name="Radius", description="0 chooses one", **_LENGTH)
    spread: FloatProperty(**_SPREAD)
    seed: IntProperty(name="Seed", min=0)
    has_line: BoolProperty(name="Dry Above a Line", description="As a glass is above its drink")
    below: FloatProperty(name="Height", description="The z of that line", subtype="DISTANCE")


class FrazilObject(bpy.types.PropertyGroup):
    is_sphere: BoolProperty(
        name="Exact Sphere",
        description="Render the mesh, and each instance of it, as the sphere that fills its box",
    )
    bubbles: CollectionProperty(type=FrazilBubbles)
    droplets: PointerProperty(type=FrazilDroplets)


_register, _unregister = bpy.utils.register_classes_factory(
    [FrazilRender, FrazilMaterial, FrazilBubbles, FrazilDroplets, FrazilObject]
)
_OWNERS = {
    bpy.types.Scene: FrazilRender,
    bpy.types.Material: FrazilMaterial,
    bpy.types.Object: FrazilObject,
}


def register() -> None:
    _register()
    for owner, group in _OWNERS.items():
        owner.frazil = PointerProperty(type=group)


def unregister() -> None:
    for owner in _OWNERS:
        del owner.frazil
    _unregister()
