"""From Blender's evaluated scene to the description that `frazil.Scene` takes.

Units and meanings are those of Cycles. Whatever has no counterpart goes into one `Report`.
"""

from .report import Report
from .scene import describe

__all__ = ["Report", "describe"]
