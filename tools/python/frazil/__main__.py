"""The `frazil` command."""

import shutil
import signal
import sys
import sysconfig

from . import _native


def main(script: str | None = None) -> int:
    """Runs the command. `script` is the file that the jobs of `frazil farm` will start."""
    # The command handles signals by itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(script or sys.argv[0], sys.argv[1:])


if __name__ == "__main__":
    sys.exit(
        main(shutil.which("frazil", path=sysconfig.get_path("scripts")) or shutil.which("frazil"))
    )
