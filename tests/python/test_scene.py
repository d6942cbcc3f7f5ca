"""Scenes of arrays, renders and their files."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import frazil

CARD = {
    "vertices": [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]],
    "faces": [[0, 1, 2], [0, 2, 3]],
}
UVS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
FACING = {"position": [0, 0, 5], "look_at": [0, 0, 0], "orthographic": 2}
BALL = {"name": "ball", "shape": "sphere", "radius": 0.5, "material": "glass"}


def command(*arguments: object) -> str:
    words = [str(Path(sys.executable).with_name("frazil")), *map(str, arguments)]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def card(material: dict[str, Any], **keys: object) -> dict[str, Any]:
    objects = [{"shape": "mesh", **CARD, "uvs": UVS, "material": "card", **keys}]
    return {"camera": FACING, "materials": {"card": material}, "objects": objects}


def test_a_render_and_its_files_are_those_of_the_command(tmp_path: Path) -> None:
    """The scene has no camera, so it must be framed for the size of the render."""
    ours, theirs, path = tmp_path / "ours", tmp_path / "theirs", tmp_path / "drink.toml"
    path.write_text(
        "environment.radiance = [1, 0.5, 0.2]\n"
        "lights = [{ type = 'point', position = [0, 4, 0], intensity = 9 }]\n"
        "objects = [{ shape = 'box', size = [4, 1, 1], material = 'ice', bubbles.count = 99 }]"
    )
    scene = frazil.Scene.load(path, overrides={"objects.0.rotate": [0, 20, 0]})
    scene.render((12, 20), 4, seed=7, depth=True).save(f"{ours}.exr", f"{ours}.png", exposure=1)
    options = "--size=12x20 --spp=4 --seed=7 --depth --exposure=1 --set=objects.0.rotate=[0,20,0]"
    command("render", path, *options.split(), "-o", f"{theirs}.exr", "-o", f"{theirs}.png")
    for suffix in ".exr", ".png":
        assert ours.with_suffix(suffix).read_bytes() == theirs.with_suffix(suffix).read_bytes()


def test_the_command_exits_with_its_status_and_a_farm_starts_it_again(tmp_path: Path) -> None:
    assert command("--version").split() == ["frazil", frazil.__version__]
    failed = subprocess.run(
        [sys.executable, "-m", "frazil", "check", "no.toml"], capture_output=True
    )
    assert failed.returncode == 2 and b"no.toml" in failed.stderr
    command("farm", "frosted-cube", "--parts=2", "-o", tmp_path / "farm")
    scripts = "".join(it.read_text() for it in (tmp_path / "farm").iterdir() if it.is_file())
    assert str(Path(sys.executable).with_name("frazil")) in scripts


@pytest.mark.parametrize("uvs", [UVS, UVS[CARD["faces"]]], ids=["by vertex", "by corner"])
@pytest.mark.parametrize(("kind", "level", "linear"), [("f8", 0.5, 0.5), ("u1", 188, 0.503)])
def test_a_picture_stands_upright(uvs: object, kind: str, level: float, linear: float) -> None:
    picture = np.zeros((32, 32, 3), kind)
    picture[:16, :16, 0] = picture[16:, :, 2] = level
    rgb = (
        frazil.Scene(card({"type": "emissive", "radiance": picture}, uvs=uvs)).render((6, 6), 4).rgb
    )
    expected = np.array([[[1, 0, 0], [0, 0, 0]], [[0, 0, 1], [0, 0, 1]]]) * linear
    np.testing.assert_allclose(rgb[1::3, 1::3], expected, atol=1e-3)


def test_normals_shade_a_mesh() -> None:
    sun = {"lights": [{"type": "sun", "direction": [0, 0, -1], "irradiance": np.pi}]}
    scene = frazil.Scene(card({"type": "diffuse"}, normals=[[0, 3, 4]] * 4) | sun)
    np.testing.assert_allclose(scene.render((2, 2), 4).normal[0, 0], [0, 0.6, 0.8], atol=1e-3)


def test_bubbles_as_an_array_keep_a_furnace_white() -> None:
    spheres = frazil.bubbles(300, radius=0.05, profile="uniform")
    objects = [
        {"shape": "box", "size": 2, "material": "ice"},
        {"shape": "spheres", "spheres": spheres, "material": "air"},
    ]
    scene = frazil.Scene({"environment": {"radiance": 1}, "objects": objects})
    assert repr(scene) == "<frazil.Scene of 12 triangles, 300 spheres and 1 lights>"
    assert scene.render((16, 16), 16).rgb.mean() == pytest.approx(1, abs=0.01)


def test_bubbles_are_those_of_the_command(tmp_path: Path) -> None:
    host = Path(__file__).parents[1] / "cases" / "octahedron.obj"
    command(
        "bubbles", host, "--count=200", "--radius=0.01,0.03", "--seed=5", "-o", tmp_path / "b.npy"
    )
    vertices, faces = frazil.read_mesh(host)
    ours = frazil.bubbles(200, vertices=vertices, faces=faces, radius=(0.01, 0.03), seed=5)
    np.testing.assert_allclose(ours, np.load(tmp_path / "b.npy"), atol=1e-7)


@pytest.mark.parametrize(
    ("options", "make"),
    [
        ("--profile=foam --radius=0.3", lambda: frazil.bubbles(profile="foam", radius=0.3)),
        (
            "--air-fraction=0.02 --radius=0.05 --spread=0.3",
            lambda: frazil.bubbles(air_fraction=0.02, radius=0.05, spread=0.3),
        ),
        (
            "--profile=rising --count=99 --frame=12",
            lambda: frazil.bubbles(99, profile="rising", time=0.5),
        ),
        ("--droplets --count=99 --below=0.5", lambda: frazil.droplets(99, below=0.5)),
    ],
)
def test_each_kind_of_population_is_that_of_the_command(
    tmp_path: Path, options: str, make: Callable[[], Any]
) -> None:
    command("bubbles", *options.split(), "-o", tmp_path / "b.npy")
    np.testing.assert_allclose(make(), np.load(tmp_path / "b.npy"), atol=1e-7)


def test_a_noise_target_spends_samples_where_the_error_is() -> None:
    sky = {"image": np.random.default_rng(0).random((16, 32)) ** 8, "background": 0}
    ball = {"materials": {"glass": {"type": "diffuse"}}, "objects": [BALL]}
    scene = frazil.Scene({"camera": FACING, "environment": sky, **ball})
    image = scene.render((96, 96), noise=0.005, photons="off")
    assert image.error is not None and image.error[48, 48] > image.error[0, 0] == 0
    assert image.spp >= image.samples[48, 48] > 2 * image.samples[0, 0]


def test_rising_bubbles_move_with_the_frames_time() -> None:
    fizz = {
        "shape": "box",
        "size": 1,
        "material": "water",
        "bubbles": {"profile": "rising", "count": 200, "radius": 0.01},
    }
    description = {"environment": {"image": np.eye(4)}, "objects": [fizz]}
    times = [(12, 24), (24, 48), (13, 48)]
    first, same, other = (
        frazil.Scene(description, frame=frame, fps=fps).render((8, 8), 2) for frame, fps in times
    )
    assert np.array_equal(first, same) and not np.array_equal(first, other)


def test_alpha_depth_masks_and_crops_measure_a_ball() -> None:
    sky = {"radiance": 1, "background": "transparent"}
    ball = {"materials": {"glass": {"type": "diffuse"}}, "objects": [BALL]}
    scene = frazil.Scene({"camera": FACING, "environment": sky, **ball})
    image = scene.render((32, 32), 16, depth=True, masks=["ball"])
    assert image.alpha is not None and image.depth is not None
    for cover in image.alpha, image.masks["ball"]:
        assert 4 * cover.mean() == pytest.approx(np.pi / 4, rel=0.01)
    assert image.depth.min() == pytest.approx(4.5, abs=0.01)
    assert np.array_equal(scene.render((32, 32), 16, crop=(8, 4, 9, 12)), image.rgb[4:16, 8:17])
    moved = scene.render((32, 32), 16, camera={"shift": (0.25, 0)}).alpha
    assert moved is not None and moved[:, 16:].max() == 0 < moved[:, :16].max()
    assert image._repr_png_().startswith(b"\x89PNG")


def test_a_written_scene_renders_as_its_description_does(tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    paint = {"type": "glossy", "image": random.integers(256, size=(4, 6, 3), dtype=np.uint8)}
    description = card(
        paint | {"roughness": random.random((3, 3))},
        uvs=UVS[CARD["faces"]],
        normals=[[0, 0.6, 0.8]] * 4,
    )
    beads = {
        "name": 'a "b" #1/\\\n',
        "shape": "spheres",
        "spheres": [[0, 0, 1, 0.4]],
        "material": "ice",
    }
    description["objects"].append(beads)
    description["environment"] = {"image": random.random((4, 8, 3))}
    frazil.write_scene(description, tmp_path / "my shot.toml")
    assert sorted(it.name for it in tmp_path.iterdir()) == ["my shot.toml", "my_shot_files"]
    written = frazil.Scene.load(tmp_path / "my shot.toml").render((8, 8), 4)
    assert np.array_equal(written, frazil.Scene(description).render((8, 8), 4))


def test_a_failed_write_replaces_nothing(tmp_path: Path) -> None:
    frazil.write_scene(card({"type": "diffuse"}), tmp_path / "a.toml")
    before = {it: it.read_bytes() for it in tmp_path.rglob("*.*")}
    with pytest.raises(TypeError):
        frazil.write_scene(card({"type": object()}, uvs=2 * UVS), tmp_path / "a.toml")
    assert {it: it.read_bytes() for it in tmp_path.rglob("*.*")} == before


def test_the_librarys_warnings_are_pythons() -> None:
    with pytest.warns(frazil.FrazilWarning, match="nothing gives light") as caught:
        scene = frazil.Scene({"objects": [BALL]})
    assert caught[0].filename == __file__ and len(scene.warnings) == 1
