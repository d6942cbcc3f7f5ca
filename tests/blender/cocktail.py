"""Renders a cocktail with frazil and with Cycles, and compares their times to equal error.

Both get the same scene. Cycles knows no priorities, so its picture differs where solids overlap.
Each renderer's error is therefore its own noise: the variance between renders with different seeds.
Cycles runs twice: unbiased, and with its defaults, which clamp, blur caustics and stop paths early.
"""

import argparse
import math
import time
from pathlib import Path
from typing import Any

import numpy as np
import studio
from studio import Array, bpy, camera, configure, connect, light, material, node, primitive

CM = 0.01


def lathe(name: str, rings: list[tuple[float, float, float]], look: Any, sides: int = 96) -> Any:
    """Each ring is a radius, a height and the depth of the cuts in it, in centimetres."""
    angles = np.arange(sides) * 2 * math.pi / sides
    vertices = []
    for row, (radius, height, depth) in enumerate(rings):
        # Two families of V grooves cross, and leave diamonds between them.
        cuts = [np.abs((np.arange(sides) + way * row) % 8 - 4) / 4 for way in (1, -1)]
        reach = radius - depth * np.maximum(*cuts)
        vertices += np.stack(
            [reach * np.cos(angles), reach * np.sin(angles), np.full(sides, height)], 1
        ).tolist()
    faces = [list(range(sides))[::-1], list(range(len(vertices) - sides, len(vertices)))]
    for first in range(0, len(vertices) - sides, sides):
        for side in range(sides):
            a, b = first + side, first + (side + 1) % sides
            rises = (side + first // sides) % 2
            faces += (
                [[a, b, b + sides], [a, b + sides, a + sides]]
                if not rises
                else [[a, b, a + sides], [b, b + sides, a + sides]]
            )
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(CM * np.array(vertices), [], faces)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=math.radians(14))
    mesh.materials.append(look)
    return studio.place(mesh)


def clear(name: str, ior: float, priority: int) -> Any:
    made = material("BsdfGlass", name, IOR=ior)
    made.frazil.priority = priority
    return made


def table() -> None:
    across, along = np.meshgrid(np.linspace(0, 2 * math.pi, 512), np.linspace(0, 2 * math.pi, 512))
    grain = (
        np.sin(23 * along + 2 * np.sin(across) + np.sin(3 * across + 4 * along))
        + np.sin(71 * along) / 2
    )
    wood = bpy.data.materials.new("Wood")
    tiled = node(
        wood, "Mapping", node(wood, "TexCoord").outputs["UV"], Scale=(6, 6, 1), Rotation=(0, 0, 0.3)
    )
    picture = studio.texture(
        wood, np.array([0.5, 0.33, 0.2]) * (1 + 0.12 * grain[..., None]), Vector=tiled
    )
    primitive("plane", connect(wood, node(wood, "BsdfPrincipled", picture, Roughness=0.4)), size=2)


def build(size: tuple[int, int], is_unbiased: bool) -> None:
    scene = studio.empty_scene(size, is_unbiased)
    table()
    cut = [(4.0, height, 0.3) for height in np.linspace(0.6, 5.4, 17)]
    outside = [(3.7, 0.005, 0), (4, 0.3, 0), *cut, (4, 5.7, 0), (4, 8.4, 0), (3.9, 8.5, 0)]
    lathe("Glass", [*outside, (3.5, 8.5, 0), (3.4, 8.4, 0), (3.4, 1.3, 0)], clear("Glass", 1.52, 1))
    whisky = clear("Whisky", 1.36, 3)
    connect(whisky, node(whisky, "VolumeAbsorption", (0.93, 0.6, 0.08), 45), "Volume")
    lathe("Whisky", [(3.5, 1.2, 0), (3.5, 5, 0)], whisky)

    ice = clear("Ice", 1.31, 2)
    for place, turn in [
        ((-1.25, 0.3, 2.85), (0.1, 0.1, 0.3)),
        ((1.55, -0.5, 3.9), (0.3, 0.1, 0.1)),
        ((-0.6, 0.7, 5.9), (0.5, 0.3, 0.9)),
    ]:
        cube = primitive("cube", ice, size=2.3 * CM, location=CM * np.array(place), rotation=turn)
        melt = cube.modifiers.new("Melt", "BEVEL")
        configure(melt, width=0.3 * CM, segments=4, harden_normals=True)
        cube.data.shade_smooth()

    glass = (0, 0, 4 * CM)
    light("AREA", (-0.3, 0.25, 0.35), glass, energy=5, size=0.12, color=(1, 0.9, 0.75))
    light("AREA", (0.4, -0.1, 0.2), glass, energy=1.2, shape="RECTANGLE", size=0.06, size_y=0.3)
    world = studio.world()
    room = Path(bpy.utils.system_resource("DATAFILES"), "studiolights", "world", "interior.exr")
    picture = configure(node(world, "TexEnvironment"), image=bpy.data.images.load(str(room)))
    connect(world, node(world, "Background", picture, 0.3))
    lens = camera((0.03, -0.3, 0.17), (0.004, 0, 3.6 * CM), lens=70)
    configure(lens.dof, use_dof=True, focus_distance=0.31, aperture_fstop=8)
    scene.view_settings.view_transform = "AgX"


def timed(engine: str, samples: int, seed: int) -> tuple[Array, float]:
    start = time.perf_counter()
    return studio.render(engine, samples, seed)[..., :3], time.perf_counter() - start


def displayed(radiance: Array) -> Array:
    """Reinhard's curve and a gamma, so that a firefly counts as it shows."""
    return np.asarray((radiance.clip(0) / (1 + radiance.clip(0))) ** (1 / 2.2))


def noise(engine: str, samples: int) -> tuple[float, float]:
    """The displayed RMS error of one render, and its time from F12 to the result."""
    (first, second), seconds = zip(*(timed(engine, samples, seed) for seed in (1, 2)), strict=True)
    error = math.sqrt(np.mean((displayed(first) - displayed(second)) ** 2) / 2)
    print(f"{engine:7} {samples:5} spp {np.mean(seconds):7.1f} s   error {error:.4f}", flush=True)
    return error, float(np.mean(seconds))


def save(path: Path) -> None:
    configure(bpy.context.scene.render.image_settings, file_format="PNG", color_mode="RGB")
    bpy.data.images["Render Result"].save_render(str(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, nargs=2, default=(240, 180))
    parser.add_argument("--spp", type=int, default=64, help="Cycles' samples, which set the error")
    parser.add_argument("-o", "--output", type=Path, default=Path("target/blender"))
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)

    theirs = {}
    for name in "default", "unbiased":
        build(arguments.size, is_unbiased=name == "unbiased")
        theirs[name] = noise("CYCLES", arguments.spp)
        save(arguments.output / f"cocktail-cycles-{name}.png")

    # frazil's samples are doubled until its errors bracket both of theirs.
    runs = [noise("FRAZIL", 4)]
    while runs[-1][0] > min(error for error, _ in theirs.values()):
        runs.append(noise("FRAZIL", 2 ** (len(runs) + 2)))
    save(arguments.output / "cocktail-frazil.png")
    errors, seconds = np.log(sorted(runs)).T
    for name, (error, their_seconds) in theirs.items():
        ours = math.exp(np.interp(math.log(error), errors, seconds))
        times = f"frazil {ours:.1f} s, Cycles ({name}) {their_seconds:.1f} s"
        print(f"To an error of {error:.4f}: {times}, {their_seconds / ours:.2f}x")


if __name__ == "__main__":
    main()
