//! `frazil trace`: the user's own rays, with no shading and no repair.

mod flattened;

use crate::accel::{Backend, Bvh, Caster, Hit, Query, Ray, Splits, SurfaceHit};
use crate::cli::console::units::{self, Bytes, Count};
use crate::cli::console::{Console, Report, Table};
use crate::cli::interrupt;
use crate::cli::options::Tracing;
use crate::error::Result;
use crate::output::{check_not_an_input, check_writable, write_atomically};
use crate::progress::Progress;
use crate::scene::RawGeometry;
use crate::simd::Isa;
use crate::tools::tables::{read_rays, write_hits};
use flattened::Flattened;

use serde::Serialize;
use std::fmt::Display;
use std::path::PathBuf;
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  frazil trace statue.obj rays.npy -o hits.npy
  frazil trace cloud.csv rays.npy --any --repeat 5 --threads 1     Time shadow rays";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene, a mesh file, or a sphere list (.csv or .npy)
    geometry: String,
    /// A float array of shape (n, 8): origin, near, direction, far
    #[arg(value_name = "RAYS.npy")]
    rays: PathBuf,
    /// Write each ray's `distance` and `primitive`; a miss has infinity and 0xFFFFFFFF
    #[arg(short, long, value_name = "HITS.npy")]
    output: Option<PathBuf>,
    /// Also write the barycentrics `u` and `v` and the geometric `normal` of each hit
    #[arg(long, requires = "output")]
    surface: bool,
    /// Stop at any hit, which need not be the closest
    #[arg(long)]
    any: bool,
    /// Cast the rays this many times, and report the best time
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    #[command(flatten)]
    tracing: Tracing,
}

#[derive(Serialize)]
struct Traced {
    triangles: usize,
    spheres: usize,
    rays: usize,
    hits: usize,
    backend: Backend,
    isa: Isa,
    threads: usize,
    bvh_bytes: usize,
    build_seconds: f64,
    trace_seconds: f64,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let Tracing { backend, isa } = self.tracing.resolved()?;
        self.output.iter().try_for_each(|path| check_writable(path))?;
        let RawGeometry { shapes, mut inputs, warnings } =
            RawGeometry::load(&self.geometry, console)?;
        console.warn(warnings);
        inputs.push(self.rays.clone());
        self.output.iter().try_for_each(|path| check_not_an_input(path, &inputs))?;
        let flattened = Flattened::of(shapes);
        let primitives = &flattened.primitives;
        let rays = read_rays(&self.rays, flattened.origin)?;

        let started = Instant::now();
        let bvh = Bvh::build_with(primitives.as_set(), Splits::Spatial, console)?;
        let build_seconds = started.elapsed().as_secs_f64();
        let (hits, trace_seconds) = self.cast(&bvh, bytemuck::cast_slice(&rays), console)?;

        let _saving = interrupt::defer();
        if let Some(path) = &self.output {
            let number = |hit: &Hit| hit.primitive().map_or(u32::MAX, |n| flattened.in_input(n));
            let records = hits.iter().map(|hit| (hit.distance, number(hit)));
            let surface = |(&ray, &hit)| {
                let surface = primitives.as_set().surface(bytemuck::cast(ray), hit);
                surface
                    .map_or([0.0; 5], |SurfaceHit { barycentrics: [u, v], normal: [x, y, z] }| {
                        [u, v, x, y, z]
                    })
            };
            let surfaces = self.surface.then(|| rays.iter().zip(&hits).map(surface));
            write_atomically(path, |out| write_hits(records, surfaces, out))?;
        }
        console.print(&Traced {
            triangles: primitives.triangles.len(),
            spheres: primitives.spheres.len(),
            rays: rays.len(),
            hits: hits.iter().filter(|hit| hit.primitive().is_some()).count(),
            backend,
            isa,
            threads: rayon::current_num_threads(),
            bvh_bytes: bvh.bytes(),
            build_seconds,
            trace_seconds,
        })
    }

    /// The hits, and the seconds of the quickest pass.
    fn cast(&self, bvh: &Bvh, rays: &[Ray], console: &Console) -> Result<(Vec<Hit>, f64)> {
        let caster = Caster::new(bvh, self.tracing.backend, self.tracing.isa)?;
        let query = if self.any { Query::Any } else { Query::Closest };
        let (mut hits, mut best) = (vec![Hit::MISS; rays.len()], f64::INFINITY);
        for pass in 0..self.repeat {
            console.report("tracing", pass.into(), self.repeat.into());
            let started = Instant::now();
            caster.cast_in_parallel(rays, &mut hits, query);
            best = best.min(started.elapsed().as_secs_f64());
        }
        Ok((hits, best))
    }
}

impl Report for Traced {
    fn text(&self) -> impl Display {
        let [triangles, spheres, rays, hits] =
            [self.triangles, self.spheres, self.rays, self.hits].map(|n| Count(n as u64));
        let (build, trace) =
            (units::seconds(self.build_seconds), units::seconds(self.trace_seconds));
        let mut table = Table::default();
        table
            .row("geometry", format!("{triangles} triangles, {spheres} spheres"))
            .row("tree", format!("{}, built in {build}", Bytes(self.bvh_bytes as u64)))
            .row("rays", format!("{rays}, of which {hits} hit"))
            .row("time", format!("{trace}, {}", units::ray_rate(rays.0, self.trace_seconds)))
            .row("ran on", units::machine(self.backend, self.isa, self.threads));
        table
    }
}
