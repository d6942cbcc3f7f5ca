"""The examples of docs/python.md, and what the package ships."""

import inspect
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import frazil

Array = NDArray[np.float64]
ICE = 1.31


def fresnel(cos: Array, eta: float) -> Array:
    """The reflectance into a medium whose index is `eta` times this one's."""
    refracted = np.sqrt((1 - (1 - cos**2) / eta**2).clip(0))
    s, p = (
        (cos - eta * refracted) / (cos + eta * refracted),
        (eta * cos - refracted) / (eta * cos + refracted),
    )
    return np.asarray((s**2 + p**2) / 2)


def slab_reflectance(optical_depth: float, count: int = 200_000) -> float:
    """Radiative transfer in a plane layer of ice, whose bubbles scatter by geometrical optics."""
    random, face = np.random.default_rng(0), fresnel(np.ones(1), ICE)[0]
    depth, down, reflected = np.zeros(count), np.ones(count), 0
    while len(depth):
        depth = depth + down * random.exponential(size=len(depth))
        at_face = (depth < 0) | (depth > optical_depth)
        leaves = at_face & (random.random(len(depth)) > fresnel(abs(down), 1 / ICE))
        reflected += int(np.count_nonzero(leaves & (depth < 0)))

        incidence = np.arcsin(np.sqrt(random.random(len(depth))))
        refraction = np.arcsin((ICE * np.sin(incidence)).clip(0, 1))
        share = fresnel(np.cos(incidence), 1 / ICE)
        chords = random.geometric((1 - share).clip(1e-9, 1)) * (random.random(len(depth)) > share)
        turn = np.cos(2 * incidence - np.pi + chords * (np.pi - 2 * refraction))
        aside = np.sqrt((1 - turn**2) * (1 - down**2).clip(0)) * np.cos(
            random.uniform(0, np.pi, len(depth))
        )
        down = np.where(at_face, -down, down * turn + aside)[~leaves]
        depth = depth.clip(0, optical_depth)[~leaves]
    return float(face + (1 - face) * reflected / count)


def test_the_examples_run_and_the_slab_agrees_with_radiative_transfer(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    names: dict[str, Any] = {}
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    radii, numbers = np.array(names["radii"]), np.array(names["per_cubic_mm"])
    air = (numbers * 4 / 3 * np.pi * radii**3).sum()
    optical_depth = 10 * (numbers * np.pi * radii**2).sum() / (1 - air)
    assert names["reflectance"] == pytest.approx(slab_reflectance(optical_depth), rel=0.05)


def test_everything_public_has_a_docstring() -> None:
    things = [getattr(frazil, name) for name in frazil.__all__ if name != "Progress"]
    for owner in filter(inspect.isclass, things.copy()):
        things += [it for name, it in vars(owner).items() if not name.startswith("_")]
    assert len(things) > 25 and [it for it in things if not it.__doc__] == []


def test_the_shipped_stubs_match_the_native_module(tmp_path: Path) -> None:
    assert Path(frazil.__file__).with_name("py.typed").exists()
    subprocess.run(
        [sys.executable, "-m", "mypy.stubtest", "frazil._native"], check=True, cwd=tmp_path
    )
