"""Renders cloud.toml or milk.toml with Mitsuba 3 and prints its timings as JSON.

Usage: mitsuba_render.py BUBBLES.npy|milk SIZE SPP THREADS ROULETTE_DEPTH IMAGE.npy
"""

import json
import sys
import time
from typing import Any

import drjit
import mitsuba as mi
import numpy as np

size, spp, threads, roulette_depth = map(int, sys.argv[2:6])
mi.set_variant("scalar_rgb")
drjit.set_thread_count(threads)
place = mi.ScalarTransform4f


def cube(ior: float) -> dict[str, Any]:
    return {"type": "cube", "bsdf": {"type": "dielectric", "int_ior": ior, "ext_ior": 1.0}}


def cloud(path: str) -> dict[str, Any]:
    # One shape a bubble: Mitsuba's `ellipsoids` shape cannot be hit from inside.
    air = mi.load_dict({"type": "dielectric", "int_ior": 1.0, "ext_ior": 1.31})
    return {
        "integrator": {"type": "path", "max_depth": 1024, "rr_depth": roulette_depth},
        "ice": cube(1.31),
    } | {
        f"bubble{i}": {"type": "sphere", "center": row[:3], "radius": row[3], "bsdf": air}
        for i, row in enumerate(np.load(path).tolist())
    }


def milk() -> dict[str, Any]:
    scattering = 50.0
    extinction = scattering + np.array([0.005, 0.01, 0.05])
    medium = {
        "type": "homogeneous",
        "sigma_t": {"type": "rgb", "value": (extinction / 100).tolist()},
        "scale": 100.0,
        "albedo": {"type": "rgb", "value": (scattering / extinction).tolist()},
        "phase": {"type": "hg", "g": 0.7},
    }
    return {
        "integrator": {"type": "volpath", "max_depth": -1, "rr_depth": roulette_depth},
        "milk": cube(1.35) | {"interior": medium},
    }


start = time.perf_counter()
stage = {
    "type": "scene",
    "camera": {
        "type": "perspective",
        "fov": 30,
        "fov_axis": "y",
        "to_world": place().look_at([3.3, 2.4, 5.2], [0, -0.1, 0], [0, 1, 0]),
        "film": {"type": "hdrfilm", "width": size, "height": size, "rfilter": {"type": "box"}},
    },
    "sky": {"type": "constant", "radiance": 0.2},
    "lamp": {
        "type": "rectangle",
        "to_world": place().translate([-1, 5, 0]).rotate([1, 0, 0], 90).scale(2),
        "emitter": {"type": "area", "radiance": 6.0},
        "bsdf": {"type": "diffuse", "reflectance": 0.0},
    },
    "floor": {
        "type": "rectangle",
        "to_world": place().translate([0, -1.01, 0]).rotate([1, 0, 0], -90).scale(20),
        "bsdf": {"type": "diffuse", "reflectance": 0.4},
    },
}
subject = milk() if sys.argv[1] == "milk" else cloud(sys.argv[1])
scene = mi.load_dict(stage | subject, parallel=False)
load_seconds = time.perf_counter() - start

mi.render(scene, spp=1)  # A warm-up.
start = time.perf_counter()
image = np.array(mi.render(scene, spp=spp))
render_seconds = time.perf_counter() - start
np.save(sys.argv[6], image)
print(json.dumps({"load_seconds": load_seconds, "render_seconds": render_seconds}))
