"""A SIMD ray tracer for overlapping dielectrics and bubble clouds.

`Bvh` casts rays at triangles and spheres, `bubbles` fills a solid, and `Scene` renders. Long calls
release the GIL, show their progress and stop on Ctrl-C. Bad arguments raise `ValueError` or
`TypeError`.
"""

from ._bubbles import bubbles, droplets
from ._bvh import AllHits, Bvh, ClosestPoints, Hits
from ._files import read_mesh, write_scene
from ._image import Image
from ._job import FrazilWarning, Progress
from ._native import VERSION
from ._scene import Scene

__version__ = VERSION
__all__ = [
    "AllHits",
    "Bvh",
    "ClosestPoints",
    "FrazilWarning",
    "Hits",
    "Image",
    "Progress",
    "Scene",
    "bubbles",
    "droplets",
    "read_mesh",
    "write_scene",
]
