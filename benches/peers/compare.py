"""Times frazil beside Embree, OSPRay and Mitsuba on one thread, and prints Markdown tables.

The programs take turns on the same work, and a time counts only if their answers agree.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import OpenEXR

import paths
import workloads
from workloads import Array

HERE = Path(__file__).parent
PEERS = Path(os.environ["FRAZIL_PEERS"])
SIZE = 256
# Samples a pixel, so that each renderer runs for about as long.
OUR_SAMPLES, PEER_SAMPLES = 32, 8
# The bounce at which the peers may start to end paths at random: never, since their roulette
# also ends lossless paths, which makes a cloud far noisier.
ROULETTE_DEPTH = 1024
MILK_SIZE, MILK_SAMPLES = 32, (2048, 256)
# Timing to an error: the image's side, frazil's seconds, the samples of Mitsuba and of each
# reference, and the error in levels of 255.
NOISE_SIZE, NOISE_SECONDS, NOISE_SAMPLES, CLEAN = 128, 4, (128, 1024), 2
# How far the mean brightness of Mitsuba's image may be from frazil's.
BRIGHTNESS_TOLERANCE = 0.05

TABLES = ["rays", "build", "render", "noise", "milk"]

Report = dict[str, Any]
Row = list[str]


def run(*words: object) -> Report:
    """Runs a program whose last line of output is JSON."""
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"error: {words[0]} failed:\n{done.stderr}")
    return dict(json.loads(done.stdout.splitlines()[-1]))


@dataclass
class Geometry:
    """Spheres or triangles, with a file of them for frazil and one for the peers."""

    name: str
    shapes: Array
    ours: Path
    theirs: Path

    @classmethod
    def saved(cls, name: str, shapes: Array, stem: Path) -> "Geometry":
        ours = theirs = stem.with_suffix(".npy")
        np.save(theirs, shapes.reshape(len(shapes), -1))
        if shapes.ndim == 3:
            ours = stem.with_suffix(".obj")
            workloads.write_obj(ours, shapes)
        return cls(f"{name}, {len(shapes):,}", shapes, ours, theirs)


@dataclass
class Contest:
    frazil: Path
    folder: Path
    rounds: int
    seed: int
    isa: str

    def trace(self, geometry: Geometry, rays: Array, any_hit: bool) -> list[tuple[Report, Report]]:
        """frazil's and Embree's reports of each round. On triangles both are watertight."""
        ray_file, our_hits, their_hits = (
            self.folder / n for n in ("rays.npy", "hits.npy", "hits.f32")
        )
        np.save(ray_file, rays)
        flags = ["--json", "--threads", "1", "--repeat", "2", "--isa", self.isa]
        flags += ["--any"] * any_hit
        modes = ["any" if any_hit else "closest", "robust" if geometry.shapes.ndim == 3 else "fast"]
        reports = []
        for _ in range(self.rounds):
            ours = run(self.frazil, "trace", geometry.ours, ray_file, "-o", our_hits, *flags)
            theirs = run(PEERS / "embree_trace", geometry.theirs, ray_file, *modes, their_hits)
            a, b = np.load(our_hits)["distance"], np.fromfile(their_hits, "f4")
            agree = (a == np.inf) == (b == np.inf) if any_hit else np.isclose(a, b, 1e-4, 1e-5)
            if (wrong := (~agree).sum()) > 2 + len(rays) * 1e-4:
                raise SystemExit(f"error: {geometry.name}: {wrong} hits differ from Embree's")
            reports.append((ours, theirs))
        return reports

    def rays(self, geometry: Geometry) -> Iterator[Row]:
        rng = np.random.default_rng(self.seed + 1)
        camera, bounce = workloads.camera_rays(rng), workloads.bounce_rays(geometry.shapes, rng)
        for kind, rays in (("camera", camera), ("bounce", bounce), ("shadow", bounce)):
            yield self.cast(geometry, kind, rays)

    def scene(self, geometry: Geometry, view: paths.View) -> Iterator[Row]:
        def trace(rays: Array) -> Array:
            ray_file, hits = self.folder / "rays.npy", self.folder / "hits.f32"
            np.save(ray_file, rays)
            run(PEERS / "embree_trace", geometry.theirs, ray_file, "land", "robust", hits)
            return np.fromfile(hits, "f4").reshape(-1, 4)

        for kind, rays in paths.ray_sets(view, trace, np.random.default_rng(self.seed + 1)).items():
            yield self.cast(geometry, kind, rays)

    def cast(self, geometry: Geometry, kind: str, rays: Array) -> Row:
        rates = [
            (len(rays) / ours["trace_seconds"] / 1e6, max(theirs["mrays_per_second"].values()))
            for ours, theirs in self.trace(geometry, rays, kind in paths.ANY_HIT)
        ]
        return [geometry.name, kind, *figures(rates)]

    def build(self, geometry: Geometry) -> Iterator[Row]:
        rays = workloads.camera_rays(np.random.default_rng(self.seed), 64)
        reports, count = self.trace(geometry, rays, False), len(geometry.shapes)
        rates = [[count / report["build_seconds"] / 1e6 for report in pair] for pair in reports]
        sizes = reports[0][0]["bvh_bytes"], reports[0][1]["bytes"]
        yield [geometry.name, *figures(rates), *(f"{size / count:.0f}" for size in sizes)]

    def render(self, cloud: Geometry) -> Iterator[Row]:
        scene = shutil.copy(HERE / "cloud.toml", self.folder)
        bubbles = shutil.copy(cloud.theirs, self.folder / "bubbles.npy")
        exr, raw, npy = (self.folder / f"image.{kind}" for kind in ("exr", "f32", "npy"))
        flags = f"--json --threads 1 --photons off --size {SIZE}x{SIZE} --spp {OUR_SAMPLES}".split()
        flags += ["--isa", self.isa]
        job = [bubbles, SIZE, PEER_SAMPLES, 1, ROULETTE_DEPTH]
        rates = []
        for _ in range(self.rounds):
            turns = [
                (OUR_SAMPLES, run(self.frazil, "render", scene, "-o", exr, *flags)),
                (PEER_SAMPLES, run(PEERS / "ospray_render", *job, raw)),
                (PEER_SAMPLES, run(sys.executable, HERE / "mitsuba_render.py", *job, npy)),
            ]
            rates.append([SIZE**2 * spp / report["render_seconds"] / 1e3 for spp, report in turns])
        ours = OpenEXR.File(str(exr)).channels()["RGB"].pixels.mean()
        if abs(off := np.load(npy).mean() / ours - 1) > BRIGHTNESS_TOLERANCE:
            raise SystemExit(f"error: {cloud.name}: Mitsuba's image is {off:+.0%} off frazil's")
        ospray = np.fromfile(raw, "f4").reshape(-1, 4)[:, :3].mean()
        yield [cloud.name, *figures(rates), f"{ospray / ours - 1:+.0%}"]

    def noise(self, cloud: Geometry) -> Iterator[Row]:
        """The product of the differences from two unbiased references has the squared error, bias
        included, as its mean. That error is taken to fall as one over the time."""
        scene = shutil.copy(HERE / "cloud.toml", self.folder)
        bubbles = shutil.copy(cloud.theirs, self.folder / "bubbles.npy")
        exr, npy, size = self.folder / "noise.exr", self.folder / "noise.npy", NOISE_SIZE
        their_samples, reference_samples = NOISE_SAMPLES

        def ours(flags: str) -> tuple[Array, float]:
            exr.unlink(missing_ok=True)
            flags += f" --json --size {size}x{size} --isa {self.isa}"
            report = run(self.frazil, "render", scene, "-o", exr, *flags.split())
            return shown(OpenEXR.File(str(exr)).channels()["RGB"].pixels), report["render_seconds"]

        a, b = (ours(f"--photons off --spp {reference_samples} --seed {n}")[0] for n in (1, 2))
        job = [bubbles, size, their_samples, 1, ROULETTE_DEPTH, npy]
        seconds = run(sys.executable, HERE / "mitsuba_render.py", *job)["render_seconds"]
        turns = [ours(f"--threads 1 --time {NOISE_SECONDS}s"), (shown(np.load(npy)), seconds)]
        times = [np.mean((image - a) * (image - b)) / CLEAN**2 * took for image, took in turns]
        yield [cloud.name, *(f"{time:.3g}" for time in times), f"{times[1] / times[0]:.0f}"]

    def milk(self) -> Iterator[Row]:
        exr, npy = self.folder / "milk.exr", self.folder / "milk.npy"
        size, rates = MILK_SIZE, []
        flags = f"--json --threads 1 --photons off --isa {self.isa} --size {size}x{size}".split()
        ours = [self.frazil, "render", HERE / "milk.toml", "-o", exr, *flags]
        theirs = [sys.executable, HERE / "mitsuba_render.py", "milk", size]
        our_samples, their_samples = MILK_SAMPLES
        for _ in range(self.rounds):
            turns = [
                (our_samples, run(*ours, "--spp", our_samples)),
                (their_samples, run(*theirs, their_samples, 1, 2**30, npy)),
            ]
            rates.append([size**2 * spp / report["render_seconds"] / 1e3 for spp, report in turns])
        cube = np.s_[size // 4 : -size // 4, size // 4 : -size // 4]
        off = (
            np.load(npy)[cube].mean() / OpenEXR.File(str(exr)).channels()["RGB"].pixels[cube].mean()
        )
        yield ["milk", *figures(rates), f"{off - 1:+.1%}"]


def shown(image: Array) -> Array:
    """In levels of 255, after x / (1 + x) and a gamma of 2.2."""
    light = np.maximum(image[..., :3], 0)
    return np.asarray(255 * (light / (1 + light)) ** (1 / 2.2))


def figures(rounds: Sequence[Sequence[float]]) -> Row:
    """Each program's median rate, then the first's ratio to each other, with its range."""
    ours, *peers = zip(*rounds, strict=True)
    ratios = [[a / b for a, b in zip(ours, peer, strict=True)] for peer in peers]
    rates = [f"{float(f'{median(rates):.3g}'):g}" for rates in (ours, *peers)]
    return rates + [f"{median(r):.2f} ({min(r):.2f} to {max(r):.2f})" for r in ratios]


def print_table(title: str, head: Row, groups: Iterable[Iterable[Row]]) -> None:
    print(f"### {title}\n\n| {' | '.join(head)} |\n|:---|{'---:|' * (len(head) - 1)}")
    for rows in groups:
        for row in rows:
            print("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |", flush=True)
    print()


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("benches/peers/run", description=__doc__)
    add = parser.add_argument
    add("meshes", nargs="*", type=Path, metavar="MESH.obj", help="adds rows of triangles")
    add("--frazil", type=Path, default=HERE.parents[1] / "target/release/frazil", help="the binary")
    add("--bubbles", type=int, nargs="+", default=[10_000, 100_000, 1_000_000], metavar="N")
    add("--subdivide", type=int, nargs="+", default=[0], metavar="N", help="quarterings of a mesh")
    add("--only", nargs="+", choices=TABLES, help="the tables to make")
    add("--isa", choices=["auto", "avx2"], default="auto", help="for frazil and Embree")
    add("--scene", type=Path, metavar="MESH.obj", help="times only the rays of paths in this mesh")
    for name, what in ("--eye", "the camera"), ("--look-at", "its aim"), ("--light", "a lamp"):
        add(name, type=float, nargs=3, metavar=("X", "Y", "Z"), help=f"for --scene: {what}")
    add("--fov", type=float, default=60, help="for --scene: degrees across the image")
    add("--rounds", type=int, default=3)
    add("--seed", type=int, default=1)
    given = parser.parse_args()
    if not given.frazil.is_file():
        parser.error(f"{given.frazil} is missing: run `cargo build --release`, or give --frazil")
    if given.scene and not (given.eye and given.look_at and given.light):
        parser.error("--scene needs --eye, --look-at and --light")
    if missing := [str(p) for p in [*given.meshes, given.scene] if p and not p.is_file()]:
        parser.error(f"no such file: {', '.join(missing)}")
    if given.rounds < 1 or min(given.bubbles) < 100:
        parser.error("it takes at least one round and 100 bubbles")
    return given


def main(given: argparse.Namespace, folder: Path) -> None:
    contest = Contest(given.frazil.resolve(), folder, given.rounds, given.seed, given.isa)
    if given.isa != "auto":
        os.environ["ISA"] = given.isa
    casting = ["Geometry", "Rays", "frazil", "Embree", "Ratio"]
    if given.scene:
        triangles = workloads.read_obj(given.scene).astype("f4")
        whole = Geometry.saved(given.scene.stem, triangles, folder / "scene")
        eye, look_at, light = map(np.array, (given.eye, given.look_at, given.light))
        view = paths.View(eye, look_at, given.fov, light)
        print_table("Casting, Mrays/s", casting, [contest.scene(whole, view)])
        return
    tables = given.only or TABLES
    if "milk" in tables:
        head = ["Medium", "frazil", "Mitsuba", "Ratio", "Mitsuba's brightness"]
        print_table("Rendering a cloudy medium, thousand paths a second", head, [contest.milk()])
    if tables == ["milk"]:
        return
    named = [
        ("bubbles", workloads.cloud(n, np.random.default_rng(given.seed))) for n in given.bubbles
    ]
    named += [(p.stem, workloads.mesh(p, n)) for p in given.meshes for n in given.subdivide]
    all_of = [Geometry.saved(name, s, folder / f"shapes{n}") for n, (name, s) in enumerate(named)]
    if "rays" in tables:
        print_table("Casting, Mrays/s", casting, map(contest.rays, all_of))
    if "build" in tables:
        head = ["Geometry", "frazil", "Embree", "Ratio", "frazil, bytes each", "Embree, bytes each"]
        print_table("Building, million primitives a second", head, map(contest.build, all_of))
    clouds = all_of[: len(given.bubbles)]
    if "render" in tables:
        head = ["Geometry", "frazil", "OSPRay", "Mitsuba", "Ratio to OSPRay", "Ratio to Mitsuba"]
        head.append("OSPRay's brightness")
        print_table("Rendering, thousand paths a second", head, map(contest.render, clouds))
    if "noise" in tables:
        head = ["Geometry", "frazil", "Mitsuba", "Ratio"]
        print_table(f"Seconds to an error of {CLEAN} levels", head, map(contest.noise, clouds))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments(), Path(scratch))
