"""The camera."""

import math
from typing import Any

import numpy as np

from .report import Note, note_those
from .space import tidy, y_up


def camera(owner: Any, size: list[int], note: Note) -> dict[str, Any]:
    lens, matrix = owner.data, np.array(owner.matrix_world, np.float64)
    (width, height), position = size, matrix[:3, 3]
    up, forward = (axis / np.linalg.norm(axis) for axis in (matrix[:3, 1], -matrix[:3, 2]))
    note_those(
        note,
        {
            "a panoramic or custom lens": lens.type not in ("PERSP", "ORTHO"),
            "clipping": lens.clip_start > 0.11 or lens.clip_end < 99,
            "the shape of the aperture": lens.dof.use_dof
            and (lens.dof.aperture_blades >= 3 or lens.dof.aperture_ratio != 1),
            "a mirrored view": np.linalg.det(matrix) < 0,
        },
    )

    # The sensor, the orthographic scale and the shift are all measured along one side of the image.
    sides = {"AUTO": max(width, height), "HORIZONTAL": width, "VERTICAL": height}
    heights = sides[lens.sensor_fit] / height
    sensor = lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
    focus = _focus_distance(lens.dof, position, forward)
    keys = {
        "position": y_up(position).tolist(),
        "look_at": y_up(position + focus * forward).tolist(),
        "up": tidy(y_up(up)),
        "shift": tidy([lens.shift_x * heights, lens.shift_y * heights]),
    }
    if lens.type == "ORTHO":
        keys["orthographic"] = tidy(lens.ortho_scale / heights)
    else:
        keys["fov"] = tidy(math.degrees(2 * math.atan(sensor / heights / (2 * lens.lens))))
    if lens.dof.use_dof:
        focal_length = 1 if lens.type == "ORTHO" else lens.lens / 1000
        keys["aperture"] = tidy(focal_length / (2 * max(lens.dof.aperture_fstop, 1e-5)))
    return keys


def _focus_distance(dof: Any, position: Any, forward: Any) -> float:
    """The camera looks at a point this far away, which `--orbit` then turns about."""
    distance, target = dof.focus_distance, dof.focus_object
    if target:
        matrix = target.matrix_world
        if target.pose and dof.focus_subtarget in target.pose.bones:
            matrix = matrix @ target.pose.bones[dof.focus_subtarget].matrix
        distance = abs((np.array(matrix.translation) - position) @ forward)
    return float(max(distance, 1e-4))
