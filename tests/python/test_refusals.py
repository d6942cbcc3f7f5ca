"""Bad arguments raise ValueError or TypeError, with a message that names the cause."""

import contextlib
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import frazil

BALL = {"shape": "sphere", "radius": 1, "material": "ice"}
BVH, SCENE = (
    frazil.Bvh(spheres=[[0, 0, 0, 1]]),
    frazil.Scene({"environment": {"radiance": 1}, "objects": [BALL]}),
)
LOOP: list[Any] = []
LOOP.append(LOOP)


def scene(**keys: object) -> frazil.Scene:
    return frazil.Scene(
        {"environment": {"radiance": 1}, "objects": [BALL, {"material": "ice", **keys}]}
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: frazil.Bvh(np.eye(3), [[0, 1, 3]]), r"faces\[0\] .* there are 3 vertices"),
        (lambda: frazil.Bvh(np.eye(3), [[0, 1, -1]]), r"faces\[0\]"),
        (lambda: frazil.Bvh(np.eye(3), [[0, 1, 2**32 + 2]]), r"faces\[0\]"),
        (lambda: frazil.Bvh(np.eye(3), [[0, 1, 1.5]]), r"faces\[0\]"),
        (lambda: frazil.Bvh(np.eye(3)), "need faces"),
        (lambda: frazil.Bvh(np.full((3, 3), np.nan), [[0, 1, 2]]), r"vertices\[0\] .* finite"),
        (lambda: frazil.Bvh(spheres=[[0, 0, 0, 1], [0, 0, 0, -1]]), r"spheres\[1\] .* above zero"),
        (lambda: frazil.Bvh(spheres=np.ones((4, 3))), r"\(n, 4\), not \(4, 3\)"),
        (lambda: frazil.Bvh(spheres=np.broadcast_to(1.0, (10**10, 4))), "200 million"),
        (lambda: BVH.cast(np.ones((2, 3)), np.ones((5, 3))), r"origins has \(2,\)"),
        (lambda: BVH.cast(np.ones((10**6, 1, 3)), np.ones((10**6, 3))), "GB of memory"),
        (lambda: BVH.cast([0, 0, 0], [0, 0, 1], threads=0), "threads"),
        (lambda: frazil.bubbles(10**6, radius=0.5), "fit"),
        (lambda: frazil.bubbles(9, profile="cor"), "profile"),
        (lambda: frazil.Scene.load("ice-cub"), "ice-cube"),
        (lambda: frazil.Scene({}), "no objects"),
        (lambda: scene(shape="sphere", raduis=1), r"^objects\[1\].raduis: unknown key.*`radius`"),
        (lambda: scene(shape="sphere", radius=-1), r"^objects\[1\].radius: "),
        (
            lambda: scene(shape="box", size=1, copies=[{}, {"scale": 0}]),
            r"^objects\[1\].copies\[1\]",
        ),
        (lambda: scene(shape="box", size=LOOP), "nested too deeply"),
        (lambda: scene(shape="mesh", file="no.obj"), r"^objects\[1\].file: .*no.obj"),
        (
            lambda: scene(shape="mesh", vertices=np.eye(3), faces=[[0, 1, 5]]),
            r"^objects\[1\]: faces",
        ),
        (
            lambda: scene(shape="mesh", vertices=[np.eye(3)], uvs=[[0, 0]]),
            "uvs must have the shape",
        ),
        (lambda: frazil.Scene({"environment": {"image": np.ones((2, 2, 2))}}), "3 or 4 channels"),
        (lambda: SCENE.render((8, 8), 1, crop=(4, 4, 8, 8)), "crop"),
        (lambda: SCENE.render((8, 8), 1, masks=["nothing"]), "nothing"),
        (lambda: SCENE.render((8, 8), 1, camera={"fov": 200}), "camera.fov"),
        (lambda: SCENE.render((8, 8), 1).save("image.gif"), "gif"),
    ],
)
def test_the_message_names_the_cause(call: Callable[[], object], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        call()


ODD: list[Any] = [
    None,
    True,
    -1,
    0,
    10**400,
    1e308,
    np.nan,
    -np.inf,
    1j,
    "",
    "x\0\ud800",
    b"x",
    object(),
]
ODD += [
    [],
    [[]],
    [None],
    [[1, 2], [3]],
    {},
    {1: 2},
    LOOP,
    np.array(1),
    np.ones((0, 0)),
    (0, 0),
    (1e9, 1e9),
]
ODD += [np.ones((1,) * 32), np.array(["a"]), np.broadcast_to(np.int8(1), (10**14, 3))]

RAY = {"origins": [0, 0, 0], "directions": [0, 0, 1]}
CALLS: list[tuple[Callable[..., object], dict[str, Any]]] = [
    (frazil.Bvh, {"vertices": np.eye(3), "faces": [[0, 1, 2]]}),
    *((query, dict(RAY)) for query in (BVH.cast, BVH.occluded, BVH.all_hits)),
    *((query, {"points": [0, 0, 0]}) for query in (BVH.contains, BVH.closest_point)),
    (frazil.bubbles, {"count": 3}),
    (frazil.bubbles, {"air_fraction": 0.01, "radius": 0.1}),
    (frazil.droplets, {"count": 3}),
    (frazil.read_mesh, {}),
    (frazil.Scene, {"description": {"environment": {"radiance": 1}}}),
    (frazil.Scene.load, {"source": "nothing.toml"}),
    (SCENE.render, {"size": (2, 2), "spp": 1, "photons": "off"}),
    (SCENE.render((2, 2), 1).png, {}),
]


@pytest.mark.filterwarnings("ignore::frazil.FrazilWarning")
@pytest.mark.parametrize(("call", "good"), CALLS)
def test_no_argument_raises_anything_else(
    call: Callable[..., object], good: dict[str, Any]
) -> None:
    # A render of the scene's own size is right, but slow. So is finding the denoiser.
    for name in inspect.signature(call).parameters.keys() - {"denoise"}:
        for value in ODD[name == "size" :]:
            with contextlib.suppress(ValueError, TypeError):
                call(**{**good, name: value})


@pytest.mark.filterwarnings("ignore::frazil.FrazilWarning")
def test_no_key_raises_anything_else() -> None:
    mesh = {"shape": "mesh", "vertices": [np.eye(3)], "material": "paint"}
    for value in ODD:
        keys = ["vertices", "faces", "normals", "uvs", "file", "shape", "name", "copies", "bubbles"]
        scenes: list[dict[str, object]] = [{"objects": [{**mesh, key: value}]} for key in keys]
        scenes += [{"objects": [{"shape": "spheres", "spheres": value, "material": "ice"}]}]
        scenes += [{"environment": {key: value}} for key in ("image", "background", "radiance")]
        scenes += [{key: value} for key in ("objects", "materials", "environment", "camera")]
        for description in scenes:
            with contextlib.suppress(ValueError, TypeError):
                frazil.Scene({"materials": {"paint": {"type": "diffuse"}}, **description})
