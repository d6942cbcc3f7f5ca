"""A Blender with the extension installed from its zip, and ways to build and render scenes."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Blender reads this as it starts. The user's own preferences and extensions are left alone.
HOME = Path(tempfile.mkdtemp(prefix="frazil-blender-"))
os.environ["BLENDER_USER_RESOURCES"] = str(HOME)
atexit.register(shutil.rmtree, HOME, ignore_errors=True)

import bpy as bpy  # noqa: E402
from mathutils import Vector  # noqa: E402

Array = NDArray[Any]
Point = tuple[float, float, float]

MODULE = "bl_ext.user_default.frazil"
bpy.ops.extensions.package_install_files(
    filepath=os.path.abspath(os.environ["FRAZIL_EXTENSION"]),
    repo="user_default",
    enable_on_install=True,
)


def configure(thing: Any, **values: object) -> Any:
    for name, value in values.items():
        setattr(thing, name, value)
    return thing


def empty_scene(size: tuple[int, int] = (96, 64), is_unbiased: bool = True) -> Any:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    configure(scene.render, resolution_x=size[0], resolution_y=size[1], resolution_percentage=100)
    scene.cycles.use_denoising = False
    if not is_unbiased:
        return scene
    # Cycles with nothing that trades light for speed, and frazil's box filter.
    configure(scene.cycles, use_adaptive_sampling=False, blur_glossy=0)
    configure(scene.cycles, sample_clamp_indirect=0, pixel_filter_type="BOX", filter_width=1)
    for kind in "max", "diffuse", "glossy", "transmission", "volume", "transparent_max":
        setattr(scene.cycles, f"{kind}_bounces", 128)
    return scene


def place(data: Any, location: Point = (0, 0, 0), toward: Point | None = None) -> Any:
    thing = configure(bpy.data.objects.new(data.name, data), location=location)
    if toward:
        thing.rotation_euler = (Vector(toward) - thing.location).to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(thing)
    return thing


def camera(location: Point, toward: Point, **values: object) -> Any:
    bpy.context.scene.camera = place(
        configure(bpy.data.cameras.new("Camera"), **values), location, toward
    )
    return bpy.context.scene.camera.data


def light(kind: str, location: Point, toward: Point = (0, 0, 0), **values: object) -> Any:
    return place(configure(bpy.data.lights.new(kind.title(), kind), **values), location, toward)


def primitive(shape: str, look: Any, **options: object) -> Any:
    getattr(bpy.ops.mesh, f"primitive_{shape}_add")(**options)
    bpy.context.object.data.materials.append(look)
    return bpy.context.object


def node(owner: Any, kind: str, *unnamed: object, **inputs: object) -> Any:
    """A node whose inputs are values, or else the sockets or nodes to link them to."""
    made = owner.node_tree.nodes.new(f"ShaderNode{kind}")
    sockets = [it for it in made.inputs if it.enabled][: len(unnamed)]
    sockets += [made.inputs[name.replace("_", " ")] for name in inputs]
    for socket, value in zip(sockets, [*unnamed, *inputs.values()], strict=True):
        feed(owner, socket, value)
    return made


def feed(owner: Any, socket: Any, value: Any) -> None:
    if isinstance(value, bpy.types.Node):
        value = next(it for it in value.outputs if it.enabled)
    if isinstance(value, bpy.types.NodeSocket):
        owner.node_tree.links.new(value, socket)
    else:
        socket.default_value = (*value, 1) if socket.type == "RGBA" else value


def connect(owner: Any, value: Any, output: str = "Surface") -> Any:
    feed(owner, owner.node_tree.get_output_node("ALL").inputs[output], value)
    return owner


def material(kind: str = "BsdfDiffuse", name: str = "Paint", **inputs: object) -> Any:
    made = bpy.data.materials.new(name)
    return connect(made, node(made, kind, **inputs))


def world() -> Any:
    bpy.context.scene.world = bpy.data.worlds.new("World")
    return bpy.context.scene.world


def texture(
    owner: Any, pixels: Array, kind: str = "TexImage", is_float: bool = False, **inputs: object
) -> Any:
    """A texture node with a packed image of these rows of RGB or RGBA, from the bottom up."""
    height, width, channels = pixels.shape
    image = bpy.data.images.new("Picture", width, height, alpha=True, float_buffer=is_float)
    rgba = pixels if channels == 4 else np.dstack([pixels, np.ones((height, width))])
    image.pixels.foreach_set(rgba.astype(np.float32).ravel())
    image.pack()
    return configure(node(owner, kind, **inputs), image=image)


def read_image(path: Path) -> Array:
    """RGBA, from the top row down."""
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)[::-1]
    bpy.data.images.remove(image)
    return pixels


def write_image(pixels: Array, path: Path) -> None:
    image = bpy.data.images.new("Written", pixels.shape[1], pixels.shape[0], alpha=True)
    image.pixels.foreach_set((pixels[::-1].clip(0, 1) ** (1 / 2.2)).astype(np.float32).ravel())
    image.save(filepath=str(path.resolve()))


def render(engine: str, samples: int, seed: int = 0) -> Array:
    """What F12 leaves in Blender's own result."""
    scene = bpy.context.scene
    scene.render.engine = engine
    configure(scene.cycles if engine == "CYCLES" else scene.frazil, samples=samples, seed=seed)
    bpy.ops.render.render()
    configure(
        scene.render.image_settings, file_format="OPEN_EXR", color_mode="RGBA", color_depth="32"
    )
    bpy.data.images["Render Result"].save_render(str(HOME / "result.exr"))
    return read_image(HOME / "result.exr")
