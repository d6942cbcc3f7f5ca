"""Scenes with no overlaps, in which frazil must agree with Cycles within 5% in every block."""

import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import studio
from studio import Array, bpy, camera, configure, connect, light, material, node, primitive, texture

BLOCK = 8
RANDOM = np.random.default_rng(0)
# Cycles blends texels before it decodes sRGB, and frazil after, so the texels are kept small.
TILES = np.kron(RANDOM.uniform(0.3, 0.9, (4, 4, 3)), np.ones((128, 128, 1)))


def blocks(image: Array) -> Array:
    height, width, _ = image.shape
    return np.asarray(
        image.reshape(height // BLOCK, BLOCK, width // BLOCK, BLOCK, 4).mean(axis=(1, 3))
    )


def assert_agreement(samples: int = 256) -> None:
    """In each colour. A block under a twentieth of the mean is held to 5% of that twentieth."""
    images = [studio.render(engine, samples) for engine in ("FRAZIL", "CYCLES")]
    name = re.sub(r"\W+", "-", os.environ["PYTEST_CURRENT_TEST"].split("::")[1])
    studio.write_image(np.hstack(images), Path("target/blender", f"{name}.png"))
    ours, theirs = map(blocks, images)
    mean = theirs[..., :3].mean()
    errors = np.abs(ours - theirs) / np.maximum(theirs, mean / 20)
    worst = np.unravel_index(errors.argmax(), errors.shape)
    overall = ours[..., :3].mean() / mean - 1
    print(f"worst block {errors.max():.1%} at {worst}, whole image {overall:+.1%}")
    assert mean > 0.01 and errors.max() < 0.05


def still_life() -> Any:
    """A textured floor, a ball and a turned block. Returns the camera."""
    floor = bpy.data.materials.new("Floor")
    place = node(
        floor, "Mapping", node(floor, "TexCoord").outputs["UV"], (0.1, 0, 0), (0, 0, 0.4), (5, 3, 1)
    )
    primitive(
        "plane",
        connect(floor, node(floor, "BsdfPrincipled", texture(floor, TILES, Vector=place))),
        size=20,
    )
    primitive("uv_sphere", material(Color=(0.8, 0.3, 0.2)), radius=0.7, location=(-1, 0, 0.75))
    bpy.ops.object.shade_smooth()
    block = primitive("cube", material(Color=(0.2, 0.5, 0.8)), size=1, location=(1, 0.3, 0.9))
    configure(block, rotation_euler=(0.3, 0.2, 0.6), scale=(1, -0.7, 1.2))
    return camera((1, -5, 4.5), (0, 0, 0.3), lens=45)


def sky(strength: float = 1.0) -> None:
    world = studio.world()
    pixels = np.kron(RANDOM.uniform(0.1, 1, (4, 8, 3)), np.ones((16, 16, 1)))
    pixels[40:50, 20:34] = (20, 16, 10)
    turned = node(
        world, "Mapping", node(world, "TexCoord").outputs["Generated"], Rotation=(0, 0, 0.7)
    )
    picture = texture(world, pixels, "TexEnvironment", is_float=True, Vector=turned)
    connect(world, node(world, "Background", picture, strength))


def white_sky() -> None:
    world = studio.world()
    connect(world, node(world, "Background", (1, 0.9, 0.8), 0.8))


ABOVE, WARM = (2.0, -2.0, 6.0), (1, 0.8, 0.6)
LIGHTS: dict[str, Callable[[], object]] = {
    "area": lambda: configure(
        light("AREA", ABOVE, energy=300, color=WARM, shape="RECTANGLE", size=2, size_y=0.5),
        scale=(1.5, 1, 1),
    ),
    "disc": lambda: light(
        "AREA", ABOVE, energy=20, shape="ELLIPSE", size=2, size_y=1, normalize=False, exposure=2
    ),
    "point": lambda: light("POINT", ABOVE, energy=900, use_temperature=True, temperature=4000),
    "ball": lambda: light("POINT", ABOVE, energy=900, color=WARM, shadow_soft_size=0.4),
    "spot": lambda: light("SPOT", ABOVE, energy=900, spot_size=0.9, spot_blend=0.4),
    "soft spot": lambda: light(
        "SPOT", ABOVE, energy=900, spot_size=1.6, spot_blend=0.6, shadow_soft_size=0.1
    ),
    "sun": lambda: light("SUN", ABOVE, energy=3, color=WARM, angle=0.2),
    "world": white_sky,
    "environment map": sky,
    "mesh": lambda: primitive(
        "plane", material("Emission", Color=WARM, Strength=20), location=ABOVE
    ),
}


@pytest.mark.parametrize("add_light", LIGHTS.values(), ids=LIGHTS.keys())
def test_each_kind_of_light(add_light: Callable[[], object]) -> None:
    still_life()
    add_light()
    assert_agreement()


@pytest.mark.parametrize(
    "lens",
    [
        {"shift_x": 0.2, "shift_y": -0.1},
        {"sensor_fit": "VERTICAL", "sensor_height": 30, "shift_x": -0.2},
        {"type": "ORTHO", "ortho_scale": 6, "shift_y": 0.1},
    ],
    ids=["shifted", "vertical", "orthographic"],
)
def test_the_camera_with_depth_of_field(lens: dict[str, object], scene: Any) -> None:
    view = configure(still_life(), **lens)
    configure(
        view.dof, use_dof=True, focus_distance=4, aperture_fstop=1.5 if "type" in lens else 0.1
    )
    white_sky()
    assert_agreement()


def test_a_region_of_an_upright_image_with_a_transparent_film(scene: Any) -> None:
    configure(still_life(), shift_y=0.1)
    bpy.data.objects.remove(bpy.data.objects["Plane"])
    configure(
        scene.render, resolution_x=64, resolution_y=96, film_transparent=True, use_border=True
    )
    configure(scene.render, border_min_x=0.3, border_max_x=0.9, border_min_y=0.2, border_max_y=0.7)
    white_sky()
    assert_agreement()


def whisky(made: Any) -> None:
    connect(made, node(made, "BsdfGlass", IOR=1.36))
    connect(made, node(made, "VolumeAbsorption", (0.9, 0.5, 0.2), 1.5), "Volume")


def milk(made: Any) -> None:
    connect(
        made, node(made, "BsdfPrincipled", (1, 1, 1), Roughness=0, IOR=1.33, Transmission_Weight=1)
    )
    scatter = node(made, "VolumeScatter", (0.5, 0.7, 1), 2, 0.5)
    connect(
        made,
        node(made, "AddShader", scatter, node(made, "VolumeAbsorption", (0.9, 0.8, 0.5), 1)),
        "Volume",
    )


def smoke(made: Any) -> None:
    made.node_tree.links.clear()
    connect(made, node(made, "VolumePrincipled", Color=(0.8, 0.6, 0.4), Density=2), "Volume")


def lace(made: Any) -> None:
    picture = texture(made, np.dstack([TILES, TILES[..., 0] > 0.6]))
    tinted = configure(node(made, "Mix"), data_type="RGBA", blend_type="MULTIPLY")
    for socket, value in zip(
        (it for it in tinted.inputs if it.enabled), (1, picture, (1, 0.6, 0.8)), strict=True
    ):
        studio.feed(made, socket, value)
    connect(
        made,
        node(made, "BsdfPrincipled", tinted, Specular_IOR_Level=0, Alpha=picture.outputs["Alpha"]),
    )


def normal_mapped(made: Any) -> None:
    normals = np.broadcast_to([0.65, 0.35, 0.95], (4, 4, 3))
    bent = node(made, "NormalMap", Color=texture(made, normals, is_float=True), Strength=0.7)
    connect(made, node(made, "BsdfDiffuse", Normal=bent))


MATERIALS: dict[str, Callable[[Any], object]] = {
    "plastic": lambda it: connect(
        it, node(it, "BsdfPrincipled", texture(it, TILES), Roughness=0.3)
    ),
    "metal": lambda it: connect(
        it, node(it, "BsdfPrincipled", (0.9, 0.6, 0.3), Metallic=1, Roughness=0.2)
    ),
    "glow": lambda it: connect(
        it, node(it, "BsdfPrincipled", Emission_Color=texture(it, TILES), Emission_Strength=2)
    ),
    "screen": lambda it: connect(it, node(it, "Emission", texture(it, TILES), 2)),
    "whisky": whisky,
    "smoke": smoke,
    "lace": lace,
    "normal map": normal_mapped,
}


@pytest.mark.parametrize("build", MATERIALS.values(), ids=MATERIALS.keys())
def test_each_kind_of_material(build: Callable[[Any], object]) -> None:
    still_life()
    build(bpy.data.objects["Sphere"].data.materials[0])
    white_sky()
    light("AREA", ABOVE, energy=150, size=3)
    bpy.context.scene.world.node_tree.nodes["Background.001"].inputs["Strength"].default_value = 0.1
    assert_agreement(512)


def test_a_cloudy_drink() -> None:
    """Under a sky alone, since Cycles is slow to find a lamp from inside it."""
    still_life()
    milk(bpy.data.objects["Sphere"].data.materials[0])
    white_sky()
    assert_agreement()


def scatter_points(owner: Any, look: Any) -> None:
    """Geometry nodes that turn an object's vertices into a point cloud."""
    tree = bpy.data.node_groups.new("Points", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = [
        "NodeGroupInput",
        "GeometryNodeMeshToPoints",
        "GeometryNodeSetMaterial",
        "NodeGroupOutput",
    ]
    chain = [tree.nodes.new(kind) for kind in kinds]
    for before, after in zip(chain, chain[1:], strict=False):  # noqa: RUF007
        tree.links.new(before.outputs[0], after.inputs[0])
    chain[1].inputs["Radius"].default_value, chain[2].inputs["Material"].default_value = 0.2, look
    owner.modifiers.new("Points", "NODES").node_group = tree


def test_instances_modifiers_text_and_points(scene: Any) -> None:
    still_life()
    white_sky()
    red, block = material(Color=(0.9, 0.1, 0.1)), bpy.data.objects["Cube"]
    block.data.materials.append(red)
    block.data.polygons[5].material_index = 1
    configure(block.modifiers.new("Round", "SUBSURF"), levels=0, render_levels=2)
    block.modifiers.new("Row", "ARRAY").count = 2
    primitive("cone", red, location=(0, -1, 1)).hide_render = True

    collection = bpy.data.collections.new("Pair")
    collection.objects.link(block)
    for location, scale in [
        ((-3, 1.5, 0), (1, 1, 1)),
        ((0, 2, 0), (1, 0.5, 1.5)),
        ((0, -2, 0), (-0.5, 0.5, 0.5)),
    ]:
        copy = configure(bpy.data.objects.new("Copy", None), location=location, scale=scale)
        configure(
            copy,
            instance_type="COLLECTION",
            instance_collection=collection,
            rotation_euler=(0, 0, math.pi / 2),
        )
        scene.collection.objects.link(copy)
    text = configure(bpy.data.curves.new("Text", "FONT"), body="ice", extrude=0.1)
    text.materials.append(red)
    studio.place(text, (0.5, -1.5, 0.2))
    scatter_points(
        primitive("cube", red, size=0.6, location=(-2, -1, 0.6)), material(Color=(0.1, 0.8, 0.2))
    )
    assert_agreement()
