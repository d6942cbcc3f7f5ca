//! Two backends, ray by ray and pixel by pixel, bit for bit.

use crate::accel::Backend;
use crate::film::Film;
use crate::render::Event;
use crate::simd::Isa;
use crate::wavefront::Cast;
use bytemuck::bytes_of;
use serde::Serialize;
use std::fmt;

/// A backend on an instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Variant {
    /// How it traverses the tree.
    pub backend: Backend,
    /// What it runs on.
    pub isa: Isa,
}

/// One ray of a render.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct RayId {
    /// Its column and row, from the top left.
    pub pixel: [u32; 2],
    /// The index of its sample.
    pub sample: u32,
    /// The true hits before it.
    pub bounce: u32,
}

/// The first ray on which two tracers differ.
#[derive(Clone, Debug, Serialize)]
pub struct Divergence {
    /// Which ray it is.
    #[serde(flatten)]
    pub place: RayId,
    /// What the reference found.
    pub expected: String,
    /// What the tracer under test found.
    pub found: String,
}

/// How a backend compares with the scalar one that rounds as it does.
#[derive(Clone, Debug, Serialize)]
pub struct Agreement {
    /// The backend under test.
    #[serde(flatten)]
    pub contender: Variant,
    /// The scalar backend that it must match.
    pub reference: Variant,
    /// The path and shadow rays of the reference.
    pub rays: u64,
    /// The samples in which any ray or hit differs.
    pub differing_samples: u64,
    /// The pixels in which any bit differs.
    pub differing_pixels: u64,
    /// The first such pixel, row by row.
    pub first_pixel: Option<[u32; 2]>,
    /// The first ray that differs.
    pub parting: Option<Divergence>,
}

/// A film and all its rays, sorted by row, column and sample.
pub(super) struct Recording {
    pub film: Film,
    pub events: Vec<Event>,
}

impl fmt::Display for Variant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.isa, self.backend)
    }
}

impl fmt::Display for RayId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { pixel: [x, y], sample, bounce } = self;
        write!(out, "pixel {x},{y}, sample {sample}, bounce {bounce}")
    }
}

impl From<&Event> for RayId {
    fn from(&Event { pixel, sample, bounce, .. }: &Event) -> Self {
        Self { pixel, sample, bounce }
    }
}

impl Recording {
    pub fn new(film: Film, mut events: Vec<Event>) -> Self {
        events.sort_by_key(|event| (event.pixel[1], event.pixel[0], event.sample));
        Self { film, events }
    }

    fn samples(&self) -> impl Iterator<Item = &[Event]> {
        self.events.chunk_by(|a, b| (a.pixel, a.sample) == (b.pixel, b.sample))
    }
}

impl Agreement {
    pub(super) fn new(contender: Variant, reference: Variant) -> Self {
        Self {
            contender,
            reference,
            rays: 0,
            differing_samples: 0,
            differing_pixels: 0,
            first_pixel: None,
            parting: None,
        }
    }

    /// Whether every ray, hit and pixel is the same.
    pub fn holds(&self) -> bool {
        self.differing_samples == 0 && self.differing_pixels == 0
    }

    /// Compares the rays of the same samples of the same pixels.
    pub(super) fn add_rays(&mut self, expected: &Recording, found: &Recording) {
        self.rays += expected.events.len() as u64;
        let mut samples = found.samples();
        for expected in expected.samples() {
            let found = samples.next().unwrap_or_default();
            let alike = expected.iter().zip(found).take_while(|(a, b)| is_same(a, b)).count();
            let (expected, found) = (expected.get(alike), found.get(alike));
            if let Some(event) = expected.or(found) {
                self.differing_samples += 1;
                self.parting.get_or_insert_with(|| Divergence {
                    place: event.into(),
                    expected: describe(expected),
                    found: describe(found),
                });
            }
        }
    }

    /// Compares two finished films, and raises `errors` to the differences between them.
    pub(super) fn add_pixels(&mut self, expected: &Film, found: &Film, errors: &mut [[f64; 3]]) {
        let window = expected.window;
        for (at, (a, b)) in (0..).zip(expected.radiance.iter().zip(found.radiance.iter())) {
            if bytes_of(a) != bytes_of(b) {
                self.differing_pixels += 1;
                self.first_pixel
                    .get_or_insert([window.x + at % window.width, window.y + at / window.width]);
                let error = &mut errors[at as usize];
                *error = [0, 1, 2].map(|i| error[i].max((a[i] - b[i]).abs() / expected.weight()));
            }
        }
    }
}

/// Whether two events match. A shadow ray may stop at any hit, so only whether it hit is compared.
/// If it goes on, the `near` of its next event shows which hit that was.
fn is_same(a: &Event, b: &Event) -> bool {
    let same_hit = match a.cast {
        Cast::Path => bytes_of(&a.hit) == bytes_of(&b.hit),
        Cast::Shadow => a.hit.primitive().is_some() == b.hit.primitive().is_some(),
    };
    same_hit && (a.bounce, a.cast) == (b.bounce, b.cast) && bytes_of(&a.ray) == bytes_of(&b.ray)
}

pub(super) fn describe(event: Option<&Event>) -> String {
    let Some(Event { cast, ray, hit, .. }) = event else { return "the path has ended".into() };
    let kind = if *cast == Cast::Shadow { "shadow ray" } else { "ray" };
    let outcome = describe_hit(hit.primitive().map(|primitive| (hit.distance, primitive)));
    format!(
        "the {kind} from {:?} along {:?}, past {}, {outcome}",
        ray.origin, ray.direction, ray.near
    )
}

pub(super) fn describe_hit(hit: Option<(f32, u32)>) -> String {
    hit.map_or("hits nothing".into(), |(distance, primitive)| {
        format!("hits primitive {primitive} at {distance}")
    })
}
