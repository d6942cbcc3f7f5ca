#!/usr/bin/env python3
"""Packs the Blender extension into one zip, with frazil's wheel inside."""

import argparse
import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCES, ROOT = HERE / "extension", HERE.parent.parent
MANIFEST = "blender_manifest.toml"


def build_wheel(folder: Path) -> Path:
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, ROOT], check=True
    )
    return next(folder.glob("frazil-*.whl"))


def platform(wheel: Path) -> str:
    """Blender's name for the platform in a wheel's name."""
    tag = wheel.stem.split("-")[-1]
    system = "linux" if "linux" in tag else "macos" if "macos" in tag else "windows"
    return f"{system}-{'arm64' if tag.endswith(('arm64', 'aarch64')) else 'x64'}"


def pack(wheel: Path, folder: Path) -> Path:
    version = wheel.name.split("-")[1]
    added = {
        "version": version,
        "platforms": [platform(wheel)],
        "wheels": [f"./wheels/{wheel.name}"],
    }
    header = "".join(f"{key} = {json.dumps(value)}\n" for key, value in added.items())
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"frazil-{version}-{platform(wheel)}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, header + (SOURCES / MANIFEST).read_text(encoding="utf-8"))
        archive.write(wheel, f"wheels/{wheel.name}")
        for source in sorted(SOURCES.rglob("*.py")):
            archive.write(source, source.relative_to(SOURCES))
        for licence in ROOT.glob("LICENSE-*"):
            archive.write(licence, licence.name)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheel", type=Path, help="pack this wheel, and build none")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", help="the zip's folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(pack(arguments.wheel or build_wheel(Path(scratch)), arguments.output))


if __name__ == "__main__":
    main()
