"""Renders the scene of cloud.toml with Mitsuba 3 and prints its timings as JSON.

Usage: mitsuba_render.py BUBBLES.npy SIZE SPP THREADS ROULETTE_DEPTH IMAGE.npy
"""

import json
import sys
import time

import drjit
import mitsuba as mi
import numpy as np

bubbles = np.load(sys.argv[1])
size, spp, threads, roulette_depth = map(int, sys.argv[2:6])
mi.set_variant("scalar_rgb")
drjit.set_thread_count(threads)
place = mi.ScalarTransform4f

start = time.perf_counter()
# One shape a bubble: Mitsuba's `ellipsoids` shape cannot be hit from inside.
air = mi.load_dict({"type": "dielectric", "int_ior": 1.0, "ext_ior": 1.31})
spheres = {
    f"bubble{i}": {"type": "sphere", "center": row[:3], "radius": row[3], "bsdf": air}
    for i, row in enumerate(bubbles.tolist())
}
scene = mi.load_dict(
    {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": 1024, "rr_depth": roulette_depth},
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
        "ice": {"type": "cube", "bsdf": {"type": "dielectric", "int_ior": 1.31, "ext_ior": 1.0}},
        **spheres,
    },
    parallel=False,
)
load_seconds = time.perf_counter() - start

mi.render(scene, spp=1)  # A warm-up.
start = time.perf_counter()
image = np.array(mi.render(scene, spp=spp))
render_seconds = time.perf_counter() - start
np.save(sys.argv[6], image)
print(json.dumps({"load_seconds": load_seconds, "render_seconds": render_seconds}))
